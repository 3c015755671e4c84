package menders

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/ingest"
	"github.com/inquest/inquest/ingest/formats"
	"github.com/inquest/inquest/internal/result"
	"github.com/inquest/inquest/internal/synth"
	"github.com/inquest/inquest/internal/testkit"
	"github.com/inquest/inquest/queries"
	mender "github.com/inquest/inquest/repair"
)

func FuzzClaudeCode(f *testing.F) { fuzz(f, synth.ClaudeCode) }
func FuzzCodex(f *testing.F)      { fuzz(f, synth.Codex) }
func FuzzPi(f *testing.F)         { fuzz(f, synth.Pi) }

// fuzz spoils a healthy session by a script, in which each five bytes are an edit of a line, and by a stray text.
// The repair runs in this process, so that its coverage guides the fuzzer.
func fuzz(f *testing.F, format synth.Format) {
	for _, seed := range []string{"", "a few edits of lines, as bytes", "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", "\x03\x00\x00\x10\x00\x05\x09\x01\x80\x07"} {
		f.Add([]byte(seed), `\ud83d"}]}`)
	}
	f.Fuzz(func(t *testing.T, script []byte, stray string) {
		t.Setenv("XDG_STATE_HOME", t.TempDir())
		home := t.TempDir()
		l := generate(t, home, format, 1)
		for step := range slices.Chunk(script[:min(len(script), 100)], 5) {
			if len(step) == 5 {
				spoil(l, step, stray)
			}
		}
		l.save()
		before := stateOf(t, home)
		first := repairInProcess(t, home)
		if first.ID == "" {
			before.expect(t, home, "after a repair that says it changed nothing")
			return
		}
		after := stateOf(t, home)
		for _, line := range l.lines {
			if m := mark.FindString(sent(line)); strings.HasPrefix(m, "ASK") && len(l.all(line)) > 0 && !strings.Contains(after[l.path], m) {
				t.Errorf("the prompt %s was lost", m)
			}
		}
		repairInProcess(t, home)
		after.expect(t, home, "after a second repair")
	})
}

func spoil(l *log, step []byte, stray string) {
	i, j := int(step[1])%len(l.lines), int(step[2])%len(l.lines)
	at := (int(step[3])<<8 | int(step[4])) % (len(l.lines[i]) + 1)
	switch step[0] % 7 {
	case 0:
		l.lines = slices.Delete(l.lines, i, i+1)
	case 1:
		l.lines[i], l.lines[j] = l.lines[j], l.lines[i]
	case 2:
		l.lines = slices.Insert(l.lines, j, l.lines[i])
	case 3:
		l.lines[i] = l.lines[i][:at]
	case 4:
		l.lines[i] = l.lines[i][:at] + glued
	case 5:
		l.lines[i] = l.lines[i][:at] + stray + l.lines[i][at:]
	case 6:
		if id, parent := l.links(); len(l.all(l.lines[i])) > 0 && strings.HasPrefix(l.lines[i], "{") {
			l.set(i, parent, l.get(j, id).Str)
		}
	}
}

func repairInProcess(t *testing.T, home string) *result.Repair {
	t.Helper()
	rules, err := queries.LoadRules()
	testkit.Must(t, err)
	prices, err := analyze.LoadPrices()
	testkit.Must(t, err)
	read := ingest.Options{Formats: formats.All, Roots: []ingest.Root{{Host: "here", Path: filepath.Clean(home)}}}
	r, err := mender.Run(t.Context(), mender.Options{
		Analysis: analyze.Options{Read: read, Rules: rules, Prices: prices, AsOf: time.Now()}, Apply: true, AssumeStopped: true,
	})
	testkit.Must(t, err)
	for _, session := range r.Sessions {
		if session.Status == result.Errored || strings.Contains(session.Reason, "did not come to an end") {
			t.Errorf("%s: %s", session.Status, session.Reason)
		}
	}
	return r
}
