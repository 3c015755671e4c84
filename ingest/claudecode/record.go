package claudecode

import (
	"bytes"

	"github.com/go-faster/jx"

	"github.com/inquest/inquest/ingest"
	"github.com/inquest/inquest/ingest/table"
	"github.com/inquest/inquest/internal/jsonscan"
)

// Openings are how records begin.
var Openings = []string{`{"parentUuid":`, `{"type":"`}

var scanner = ingest.Scanner[record]{
	Decode:  decodeRecord,
	Opening: Openings,
	Spends:  spends,
}

// spends looks for the tail of "input_tokens", since a search is fastest from a rare letter. Most bytes are
// in users' records, where only the end can have it: that of a response glued to a torn line.
func spends(line []byte) bool {
	const typeWithin, usageWithin = 512, 4096
	if len(line) > usageWithin && bytes.Contains(line[:typeWithin], []byte(`ype":"user","message"`)) {
		line = line[len(line)-usageWithin:]
	}
	return bytes.Contains(line, []byte(`kens"`))
}

// A record is one line. Its slices point into that line.
type record struct {
	kind, subtype         []byte
	uuid, parent          []byte
	session, agent        []byte
	cwd, version, request []byte
	time                  table.Time
	sidechain, meta       bool
	apiError, withdrawn   bool
	status                int64
	denial                []byte
	// Rare values stay raw.
	failure, modelUsage, compaction []byte
	costUSD                         float64

	id, model []byte
	prompt    []byte // content that is one string, raw
	blocks    []block
	usage     usage
	// A side request is an attachment that holds what was sent, or what came back.
	sideModel []byte
}

type usage struct {
	table.Tokens
	hour    int64
	present bool
}

type block struct {
	kind, id, name []byte
	isError        bool
	badImage       bool
	// These stay raw.
	text, input, content []byte
}

func decodeRecord(c *jsonscan.Cursor, r *record) {
	*r = record{blocks: r.blocks[:0]}
	for key := range c.Fields {
		switch string(key) {
		case "type":
			r.kind = c.Bytes()
		case "subtype":
			r.subtype = c.Bytes()
		case "uuid":
			r.uuid = c.Bytes()
		case "parentUuid":
			r.parent = c.Bytes()
		case "sessionId", "session_id":
			r.session = c.Bytes()
		case "agentId":
			r.agent = c.Bytes()
		case "cwd":
			r.cwd = c.Bytes()
		case "version":
			r.version = c.Bytes()
		case "requestId":
			r.request = c.Bytes()
		case "timestamp":
			r.time = table.ParseTime(c.Bytes())
		case "isSidechain":
			r.sidechain = c.Bool()
		case "isMeta", "isCompactSummary":
			r.meta = c.Bool() || r.meta
		case "isApiErrorMessage":
			r.apiError = c.Bool()
		case "apiErrorStatus":
			r.status = c.Int()
		case "toolDenialKind":
			r.denial = c.Bytes()
		case "error":
			r.failure = c.Raw()
		case "compactMetadata":
			r.compaction = c.Raw()
		case WithdrawnField:
			r.withdrawn = true
		case "modelUsage":
			r.modelUsage = c.Raw()
		case "totalCostUSD", "costUSD":
			r.costUSD = c.Float()
		case "message":
			r.decodeMessage(c)
		case "attachment":
			r.decodeAttachment(c)
		}
	}
}

func (r *record) decodeMessage(c *jsonscan.Cursor) {
	for key := range c.Fields {
		switch string(key) {
		case "id":
			r.id = c.Bytes()
		case "model":
			r.model = c.Bytes()
		case "usage":
			r.usage = decodeUsage(c)
		case "content":
			if c.Is(jx.String) {
				r.prompt = c.Raw()
			}
			for range c.Elements {
				r.blocks = append(r.blocks, decodeBlock(c))
			}
		}
	}
}

func (r *record) decodeAttachment(c *jsonscan.Cursor) {
	for key := range c.Fields {
		switch string(key) {
		case "sent":
			r.sideModel = []byte(jsonscan.GetText(c.Raw(), "model"))
		case "came":
			came := c.Raw()
			r.request = []byte(jsonscan.GetText(came, "requestId"))
			r.usage = decodeUsage(jsonscan.On(jsonscan.Get(came, "usage")))
		}
	}
}

func decodeBlock(c *jsonscan.Cursor) (b block) {
	for key := range c.Fields {
		switch string(key) {
		case "type":
			b.kind = c.Bytes()
		case "id", "tool_use_id":
			b.id = c.Bytes()
		case "name":
			b.name = c.Bytes()
		case "is_error":
			b.isError = c.Bool()
		case "text":
			b.text = c.Raw()
		case "input":
			b.input = c.Raw()
		case "content":
			b.content = c.Raw()
		case "source":
			b.badImage = IsBadImage(c)
		}
	}
	return b
}

// DecodeTokens reads an API usage object, or one model's entry in a modelUsage object.
func DecodeTokens(c *jsonscan.Cursor) table.Tokens { return decodeUsage(c).Tokens }

func decodeUsage(c *jsonscan.Cursor) (u usage) {
	for key := range c.Fields {
		u.present = true
		switch string(key) {
		case "input_tokens", "inputTokens":
			u.Input = c.Int()
		case "output_tokens", "outputTokens":
			u.Output = c.Int()
		case "cache_read_input_tokens", "cacheReadInputTokens":
			u.CacheRead = c.Int()
		case "cache_creation_input_tokens", "cacheCreationInputTokens":
			u.CacheWrite = c.Int()
		case "cache_creation":
			for part := range c.Fields {
				if string(part) == "ephemeral_1h_input_tokens" {
					u.hour = c.Int()
				}
			}
		}
	}
	return u
}
