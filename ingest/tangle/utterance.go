package tangle

import (
	"github.com/inquest/inquest/ingest"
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
