package tangle

import (
	"bytes"
	"cmp"
	"regexp"
	"strings"

	"github.com/inquest/inquest/ingest"
	"github.com/inquest/inquest/ingest/table"
	"github.com/inquest/inquest/internal/jsonscan"
)

// An utterance is a piece of the root's text, a tool call, a result, or a call with its result.
// The root stream and the turn blobs spell them differently, and can both hold the same ones.
type utterance struct {
	kind, id, tool, status []byte
	at                     []byte
	start                  int64
	// These stay raw.
	text, input, output, failure []byte
}

var streamScanner = ingest.Scanner[utterance]{
	Opening: []string{`{"seq":`},
	Decode: func(c *jsonscan.Cursor, u *utterance) {
		*u = utterance{}
		u.decode(c)
	},
}

func (u *utterance) decode(c *jsonscan.Cursor) {
	for key := range c.Fields {
		switch string(key) {
		case "event", "state", "time":
			u.decode(c)
		case "kind", "type":
			u.kind = c.Bytes()
		case "toolCallId", "callID":
			u.id = c.Bytes()
		case "id":
			if u.id == nil {
				u.id = c.Bytes()
			}
		case "toolName", "tool":
			u.tool = c.Bytes()
		case "status":
			u.status = c.Bytes()
		case "at":
			u.at = c.Bytes()
		case "start":
			u.start = c.Int()
		case "text":
			u.text = c.Raw()
		case "args", "input":
			u.input = c.Raw()
		case "result", "output":
			u.output = c.Raw()
		case "error":
			u.failure = c.Raw()
		}
	}
}

// words follows what a root says and does.
type words struct {
	*run
	// calls holds the intent of each call that was written, and answered those that got a result.
	calls    map[string]table.Intent
	answered map[string]bool
	// sentence is streamed text that has not ended yet.
	sentence []byte
	said     map[string]bool
	unnamed  int64
}

var blobRef = regexp.MustCompile(`^sha256:[0-9a-f]{64}$`)

func (d directory) readWords(r *run) {
	w := &words{run: r, calls: map[string]table.Intent{}, answered: map[string]bool{}, said: map[string]bool{}}
	if d.has(streamFile) {
		file := d.Open(d.path(streamFile), ingest.Companion)
		r.log.File = file
		streamScanner.Scan(file, file, ingest.Handler[utterance]{Record: w.streamed, Damage: w.damage})
		w.endText(r.log.At(0))
	}
	for _, ref := range r.turnBlobs {
		if !blobRef.MatchString(ref) || !d.has(blobFolder) {
			continue
		}
		// Copies of a run often lack blobs.
		if file := d.OpenIfThere(d.path(blobFolder, strings.Replace(ref, ":", "-", 1)+".json")); file != nil {
			r.log.File, file.Line = file, 1
			file.Document(w.blob)
		}
	}
}

func (w *words) damage(d ingest.Damage) {
	if !d.AtTail() {
		w.log.Damage(d, table.Latent)
	}
}

// origin does not widen the run's span, which is the journal's.
func (w *words) origin(u *utterance) table.Origin {
	at := w.log.At(0)
	at.Time = cmp.Or(table.ParseTime(u.at), table.Millis(u.start))
	return at
}

func (w *words) streamed(u *utterance, _ ingest.Line) {
	if bytes.HasSuffix(u.kind, []byte("_delta")) {
		if w.sentence = append(w.sentence, jsonscan.On(u.text).Bytes()...); len(w.sentence) > 16<<10 {
			w.endSentences(w.origin(u))
		}
		return
	}
	at := w.origin(u)
	w.endText(at)
	switch string(u.kind) {
	case "tool_call":
		w.call(at, u)
	case "tool_result":
		w.result(at, u)
	}
}

func (w *words) blob(c *jsonscan.Cursor) {
	for key := range c.Fields {
		if string(key) != "events" {
			continue
		}
		for range c.Elements {
			for key := range c.Fields {
				if string(key) == "data" {
					w.blobEvent(c)
				}
			}
		}
	}
}

func (w *words) blobEvent(c *jsonscan.Cursor) {
	for key := range c.Fields {
		switch string(key) {
		case "backend":
			w.log.Session.Harness = cmp.Or(w.log.Session.Harness, c.Text())
		case "part":
			var u utterance
			u.decode(c)
			w.part(w.origin(&u), &u)
		}
	}
}

// part takes a part each time that it is restated.
func (w *words) part(at table.Origin, u *utterance) {
	if string(u.kind) != "tool" {
		w.sentence = append(w.sentence[:0], jsonscan.On(u.text).Bytes()...)
		w.endText(at)
		return
	}
	switch string(u.status) {
	case "pending": // its input is not there yet
	case "running":
		w.call(at, u)
	default:
		w.call(at, u)
		w.result(at, u)
	}
}

func (w *words) call(at table.Origin, u *utterance) {
	call := table.Call{Origin: at, ID: string(u.id), Tool: string(u.tool), Intent: intentOf(string(u.tool), u.input)}
	if call.Key = w.log.Session.Identity.And(u.id); call.ID == "" {
		w.unnamed++
		call.Key = call.Key.With(w.unnamed)
	} else if _, written := w.calls[call.ID]; written {
		return // a resumed attempt replays the one before it
	}
	w.calls[call.ID] = call.Intent
	w.log.Call(call, u.input)
}

func (w *words) result(at table.Origin, u *utterance) {
	id := string(u.id)
	if w.answered[id] {
		return
	}
	w.answered[id] = id != ""
	failure := u.failure
	if !jsonscan.Present(failure) {
		failure = jsonscan.Get(u.output, "error")
	}
	result := table.Result{Origin: at, CallID: id, Key: w.log.Session.Identity.And(u.id).With(w.unnamed)}
	result.IsError = jsonscan.Present(failure) || string(u.status) == "error" || string(u.status) == "failed" ||
		string(jsonscan.Get(u.output, "isError")) == "true"
	if result.IsError {
		result.Excerpt = cmp.Or(jsonscan.Prose(failure), jsonscan.GetText(failure, "message"), jsonscan.Prose(u.output),
			jsonscan.Prose(jsonscan.Get(u.output, "content")), ingest.Start(failure), ingest.Start(u.output))
	}
	w.log.Result(result)
	intent := cmp.Or(w.calls[id], intentOf(string(u.tool), nil))
	if text := cmp.Or(result.Excerpt, ingest.Start(u.output)); answers401(intent, result.IsError, text) {
		w.log.Event(table.Event{Origin: at, Key: result.Key, Kind: table.CoordinationDenied, State: "tool", Ref: id, Excerpt: text})
	}
}

// endSentences looks at the finished sentences of a long text, and keeps the rest.
func (w *words) endSentences(at table.Origin) {
	const keep = 512
	rest := bytes.Clone(w.sentence[len(w.sentence)-keep:])
	w.endText(at)
	w.sentence = append(w.sentence, rest...)
}

func (w *words) endText(at table.Origin) {
	if sentence := denial(string(w.sentence)); sentence != "" && !w.said[sentence] {
		w.said[sentence] = true
		w.log.Event(table.Event{
			Origin: at, Key: w.log.Session.Identity.And([]byte(sentence)), Kind: table.CoordinationDenied, State: "said", Excerpt: sentence,
		})
	}
	w.sentence = w.sentence[:0]
}
