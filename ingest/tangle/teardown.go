package tangle

import (
	"cmp"
	"strings"

	"github.com/inquest/inquest/ingest/table"
	"github.com/inquest/inquest/internal/jsonscan"
)

// teardown keeps the last word on each sandbox of a node. An event that names none speaks of the node as a whole.
func (r *run) teardown(at table.Origin, e *event) {
	n, state := r.node(e.id), strings.TrimPrefix(string(e.kind), "teardown-")
	switch {
	case string(e.kind) != "environment-teardown":
	case e.failed:
		state = "unconfirmed"
	default:
		state = "confirmed"
	}
	ids := sandboxIDs(e.sandboxes)
	if n.teardowns == nil || len(ids) == 0 && state == "confirmed" {
		n.teardowns = map[string]table.Event{}
	}
	delete(n.teardowns, string(e.id))
	if len(ids) == 0 {
		ids = []string{string(e.id)}
	}
	for _, id := range ids {
		n.teardowns[id] = table.Event{
			Origin: at, Key: r.key(e).And([]byte(id)), Kind: table.Teardown, Ref: id, Target: string(e.id), State: state, Excerpt: string(e.text),
		}
	}
}

func sandboxIDs(raw []byte) (ids []string) {
	add := func(raw []byte) {
		if id := cmp.Or(jsonscan.On(raw).Text(), jsonscan.GetText(raw, "environmentId"), jsonscan.GetText(raw, "id")); id != "" {
			ids = append(ids, id)
		}
	}
	add(raw)
	c := jsonscan.On(raw)
	for range c.Elements {
		add(c.Raw())
	}
	return ids
}
