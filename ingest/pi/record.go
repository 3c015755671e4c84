package pi

import (
	"bytes"

	"github.com/inquest/inquest/ingest"
	"github.com/inquest/inquest/ingest/table"
	"github.com/inquest/inquest/internal/jsonscan"
)

// Openings are how records begin. Content blocks begin with a type too, but none of these.
var Openings = []string{
	`{"type":"message",`, `{"type":"model_change",`, `{"type":"thinking_level_change",`, `{"type":"compaction",`,
	`{"type":"branch_summary",`, `{"type":"custom`, `{"type":"label",`, `{"type":"session`,
}

var scanner = ingest.Scanner[record]{Decode: decodeRecord, Opening: Openings, Spends: spends}

// spends looks for the role, and then for the tail of "cacheWrite", in case a response was glued to a torn line.
func spends(line []byte) bool {
	const roleWithin = 192
	return bytes.Contains(line[:min(len(line), roleWithin)], []byte(`"assistant"`)) || bytes.Contains(line, []byte(`Write"`))
}

// A record is one line. Its slices point into that line.
type record struct {
	kind, id, parent []byte
	time             table.Time
	firstKept        []byte
	firstKeptIndex   int64

	role, model, response []byte
	stop, failure         []byte
	requested             int64
	callID                []byte
	isError               bool
	unsent                bool // a command that the person kept from the model
	tokens                table.Tokens
	costUSD               float64
	blocks                []block
}

type block struct {
	kind, id, name []byte
	redacted       bool
	// These stay raw.
	text, arguments, signature []byte
}

func decodeRecord(c *jsonscan.Cursor, r *record) {
	*r = record{blocks: r.blocks[:0]}
	for key := range c.Fields {
		switch string(key) {
		case "type":
			r.kind = c.Bytes()
		case "id":
			r.id = c.Bytes()
		case "parentId":
			r.parent = c.Bytes()
		case "timestamp":
			r.time = table.ParseTime(c.Bytes())
		case "firstKeptEntryId":
			r.firstKept = c.Bytes()
		case "firstKeptEntryIndex":
			r.firstKeptIndex = c.Int()
		case "message":
			r.decodeMessage(c)
		}
	}
}

func (r *record) decodeMessage(c *jsonscan.Cursor) {
	for key := range c.Fields {
		switch string(key) {
		case "role":
			r.role = c.Bytes()
		case "model":
			r.model = c.Bytes()
		case "responseId":
			r.response = c.Bytes()
		case "stopReason":
			r.stop = c.Bytes()
		case "errorMessage":
			r.failure = c.Bytes()
		case "timestamp":
			r.requested = c.Int()
		case "toolCallId":
			r.callID = c.Bytes()
		case "isError":
			r.isError = c.Bool()
		case "excludeFromContext":
			r.unsent = c.Bool()
		case "usage":
			r.tokens, r.costUSD = DecodeUsage(c)
		case "content":
			for range c.Elements {
				r.blocks = append(r.blocks, decodeBlock(c))
			}
		}
	}
}

func decodeBlock(c *jsonscan.Cursor) (b block) {
	for key := range c.Fields {
		switch string(key) {
		case "type":
			b.kind = c.Bytes()
		case "id":
			b.id = c.Bytes()
		case "name":
			b.name = c.Bytes()
		case "redacted":
			b.redacted = c.Bool()
		case "text", "thinking":
			b.text = c.Raw()
		case "arguments":
			b.arguments = c.Raw()
		case "thinkingSignature":
			b.signature = c.Raw()
		}
	}
	return b
}

// DecodeUsage reads the usage object of an assistant message.
func DecodeUsage(c *jsonscan.Cursor) (tokens table.Tokens, costUSD float64) {
	for key := range c.Fields {
		switch string(key) {
		case "input":
			tokens.Input = c.Int()
		case "output":
			tokens.Output = c.Int()
		case "cacheRead":
			tokens.CacheRead = c.Int()
		case "cacheWrite":
			tokens.CacheWrite = c.Int()
		case "cost":
			for part := range c.Fields {
				if string(part) == "total" {
					costUSD = c.Float()
				}
			}
		}
	}
	return tokens, costUSD
}
