package dsh

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

func isPacked(kind string) bool { return strings.HasSuffix(kind, "-chunks") }

func piecesKey(kind string) string {
	if kind == "tool-call-chunks" {
		return "args"
	}
	return "texts"
}

// expand returns the events that a line stands for: itself, or the chunks of a packed row.
func expand(text string) []string {
	row := gjson.Parse(text)
	kind, data := row.Get("type").Str, row.Get("data")
	if !isPacked(kind) {
		return []string{text}
	}
	chunk := fmt.Sprintf(`"type":"%s-delta","index":%d`, strings.TrimSuffix(kind, "-chunks"), data.Get("index").Int())
	piece := "text"
	if kind == "tool-call-chunks" {
		piece, chunk = "argumentsDelta", chunk+`,"id":`+cmp.Or(data.Get("id").Raw, `""`)
		if name := data.Get("name"); name.Exists() {
			chunk += `,"name":` + name.Raw
		}
	}
	var events []string
	seq, time, pauses := row.Get("seq0").Int(), row.Get("time0").Int(), data.Get("dt").Array()
	for i, value := range data.Get(piecesKey(kind)).Array() {
		if i > 0 && i <= len(pauses) {
			time += pauses[i-1].Int()
		}
		events = append(events, fmt.Sprintf(`{"type":"assistant/chunk","seq":%d,"time":%d,"data":{"turn":%d,"step":%d,"chunk":{%s,"%s":%s}}}`,
			seq+int64(i), time, data.Get("turn").Int(), data.Get("step").Int(), chunk, piece, value.Raw))
	}
	return events
}
