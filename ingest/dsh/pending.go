package dsh

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/inquest/inquest/ingest/table"
	"github.com/inquest/inquest/internal/jsonscan"
)

// pending holds what a later event can still change. It is written at the end of the log.
type pending struct {
	calls   []table.Call
	splices []splice
	// hidden holds the ranges of seqs that were replaced on the surface while something was held.
	hidden    [][2]int64
	approvals map[string]table.Event
	tasks     map[string]table.Event

	compactCommand string
	neverAsks      bool
}

// A splice is a tool call in a message that is not the model's.
type splice struct {
	table.Event
	message string
}

func (s *session) holdCall(call table.Call) { s.pending.calls = append(s.pending.calls, call) }

func (s *session) noteReplacement(r *record) {
	if p := &s.pending; r.replaces() && len(p.calls)+len(p.splices) > 0 {
		for first, last := range SeqRanges(r.sources) {
			p.hidden = append(p.hidden, [2]int64{first, last})
		}
	}
}

func (s *session) userMessage(at table.Origin, r *record) { s.findSplices(at, &r.message, "delivered") }

func (s *session) inboxSplice(at table.Origin, r *record) {
	if !bytes.Contains(r.data, []byte(`"tool-call"`)) {
		return
	}
	c := jsonscan.On(jsonscan.Get(r.data, "inserted"))
	for range c.Elements {
		var queued record
		queued.decodeData(c)
		s.findSplices(at, &queued.message, "queued")
	}
}

func (s *session) findSplices(at table.Origin, m *message, state string) {
	for _, b := range m.blocks {
		if string(b.kind) == "tool-call" {
			s.pending.splices = append(s.pending.splices, splice{message: string(m.id), Event: table.Event{
				Origin: at, Kind: table.SplicedCall, State: state, Ref: string(b.id), Target: string(m.sender), Excerpt: string(b.name),
			}})
		}
	}
}

func (s *session) approval(at table.Origin, r *record) {
	p, id := &s.pending, jsonscan.GetText(r.data, "id")
	if string(r.kind) == "approval/decided" {
		if asked, open := p.approvals[id]; open {
			asked.State = cmp.Or(jsonscan.GetText(r.data, "outcome"), "decided")
			s.log.Event(asked)
			delete(p.approvals, id)
		}
		return
	}
	if p.approvals == nil {
		p.approvals = map[string]table.Event{}
	}
	p.approvals[id] = table.Event{
		Origin: at, Kind: table.Approval, Key: s.key.And([]byte(id)), Ref: id,
		Target: jsonscan.GetText(r.data, "toolName"), Excerpt: jsonscan.GetText(r.data, "reason"),
	}
}

// teamTask keeps the last snapshot of a task of the built-in team.
func (s *session) teamTask(at table.Origin, r *record) {
	if jsonscan.GetText(r.data, "teamId") != s.log.Session.ID {
		return // the team of the session that this one was forked from
	}
	if s.pending.tasks == nil {
		s.pending.tasks = map[string]table.Event{}
	}
	text := func(key string) string { return jsonscan.GetText(r.data, "task", key) }
	s.pending.tasks[text("id")] = table.Event{
		Origin: at, Kind: table.Task, Ref: text("id"), State: text("status"), Target: text("ownerId"), Excerpt: text("subject"),
	}
}

func (s *session) emitHeld() {
	p := &s.pending
	isHidden := covering(p.hidden)
	for _, call := range p.calls {
		if isHidden(call.Seq.Value) {
			call.IfUnanswered = table.Latent // no model sees it, but the upgrade to a newer format refuses it
		}
		s.log.Call(call, nil)
	}
	// The queued copy of a message matters only as long as the delivered one does.
	gone := map[string]bool{}
	for _, splice := range p.splices {
		gone[splice.message] = gone[splice.message] || isHidden(splice.Seq.Value)
	}
	for _, splice := range p.splices {
		if gone[splice.message] {
			splice.State = "hidden"
		}
		s.log.Event(splice.Event)
	}
	for _, events := range []map[string]table.Event{p.approvals, p.tasks} {
		for _, e := range events {
			s.log.Event(e)
		}
	}
}

// covering returns a test for whether any of the ranges holds a seq.
func covering(ranges [][2]int64) func(seq int64) bool {
	slices.SortFunc(ranges, func(a, b [2]int64) int { return cmp.Compare(a[0], b[0]) })
	for i := 1; i < len(ranges); i++ {
		ranges[i][1] = max(ranges[i][1], ranges[i-1][1])
	}
	return func(seq int64) bool {
		after, _ := slices.BinarySearchFunc(ranges, seq+1, func(r [2]int64, seq int64) int { return cmp.Compare(r[0], seq) })
		return after > 0 && ranges[after-1][1] >= seq
	}
}
