package scenario

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/inquest/inquest/internal/synth"
	"github.com/inquest/inquest/internal/testkit"
)

// mangle drops, repeats, moves, tears and glues about one line in every so many. The first line stays.
func mangle(random *rand.Rand, text []byte, every int) []byte {
	lines := slices.Collect(bytes.Lines(text))
	for range len(lines) / every {
		at := 1 + random.IntN(len(lines)-1)
		line, later := lines[at], min(at+1+random.IntN(6), len(lines)-1)
		switch random.IntN(6) {
		case 0:
			lines[at] = nil
		case 1:
			lines = slices.Insert(lines, later, line)
		case 2:
			lines = slices.Insert(lines, later, slices.Clone(lines[at:later])...)
		case 3:
			lines[at], lines[later] = lines[later], line
		case 4:
			lines[at] = cutShort(line)
		case 5:
			lines[at] = line[:len(line)/2]
		}
	}
	return bytes.Join(lines, nil)
}

// awkwardSession has the calls that are not routine, and more of them open at once than a reader holds back.
func (s stage) awkwardSession() *synth.Session {
	reused := synth.Call{ID: "call_0", Input: "ls", Output: "go.mod"}
	unique := synth.Call{ID: "call_000000000000000000000001", Input: "pwd", Output: "/"}
	failed := synth.Call{ID: unique.ID, Input: "make", Output: "make: no rule to make target", Exit: 2}
	parallel := s.Calls(70)
	parallel[3].Unanswered = true
	session := s.Session(2)
	session.Turns = append(session.Turns,
		synth.Turn{Prompt: "All at once", Steps: []synth.Step{s.Step(parallel...), s.Step(reused, reused), s.Step()}},
		s.Turn(reused, unique, failed, unique, synth.Call{Input: "sleep 5"}, synth.Call{Child: s.Session(1)}),
		s.repeating(9, synth.Call{Input: "lint", Output: "lint: the config cannot be read", Exit: 1}),
	)
	return session
}

// writeAwkwardFleet writes each format whole, as a mangled copy, and as a mangled fork under another id.
func writeAwkwardFleet(t *testing.T, seed uint64) string {
	fleet, random := t.TempDir(), rand.New(rand.NewPCG(seed, 0))
	s := newStage(t)
	s.dir = filepath.Join(fleet, "whole")
	var forks []string
	for _, format := range []synth.Format{synth.DSH(0, synth.Plain), synth.DSH(4, synth.Plain), synth.ClaudeCode, synth.Codex, synth.Pi, synth.Opencode} {
		session := s.awkwardSession()
		s.write(format, session, s.WedgedTeam(6))
		forks = append(forks, session.ID[len(session.ID)-12:], fmt.Sprintf("%012x", len(forks)))
	}
	s.runs(s.Run(3), s.SandboxRun(synth.HandBuiltRPC()...), s.SandboxRun(synth.RejectedSpawn))
	_, err := synth.WriteLoops(s.dir, s.Loop("FAIL: no output", ""))
	testkit.Must(t, err)
	for host, rename := range map[string]*strings.Replacer{"copy": strings.NewReplacer(), "fork": strings.NewReplacer(forks...)} {
		testkit.Must(t, filepath.WalkDir(s.dir, func(path string, _ os.DirEntry, err error) error {
			if filepath.Ext(path) == ".jsonl" {
				text := mangle(random, []byte(rename.Replace(string(testkit.Read(t, path)))), 25)
				testkit.Write(t, filepath.Join(fleet, host, rename.Replace(strings.TrimPrefix(path, s.dir))), text)
			}
			return err
		}))
	}
	return fleet
}

// A report reads less of the logs unless it is given rules, which here are the built-in ones again.
func TestLessDetailGivesTheSameReport(t *testing.T) {
	t.Parallel()
	fleet, shell := writeAwkwardFleet(t, 1), testkit.New(t)
	in := func(host string) string { return filepath.Join(fleet, host) }
	shell.Run("repair", in("copy"), "--copy-to", "mended", "--allow-loss")
	shell.Run("collect", "--store", "store", in("copy"))
	times := testkit.Query[struct{ At string }](t, "SELECT strftime(ts, '%xT%X.%gZ') AS at FROM tool_results WHERE ts IS NOT NULL ORDER BY ts", in("whole"))
	for name, arguments := range map[string][]string{
		"damaged logs alone":    {in("copy")},
		"copies and forks":      {"--hosts", fleet},
		"a period":              {"--hosts", fleet, "--since", times[len(times)/4].At, "--until", times[len(times)*3/4].At},
		"repaired copies":       {in("copy"), "mended"},
		"a store with raw logs": {"store", in("whole"), in("fork")},
	} {
		report := func(more ...string) string {
			return shell.Expect(0, slices.Concat([]string{"report", "--as-of", "2027-01-01"}, arguments, more)...).Stdout
		}
		rules := testkit.Root("queries", "rules")
		report("--rules", rules, "-o", "full.json", "-o", "full.html")
		for _, format := range []string{"json", "html"} {
			full := strings.ReplaceAll(string(testkit.Read(t, filepath.Join(shell.Dir, "full."+format))), " --rules "+rules, "")
			if difference := firstDifference(report("--format", format), full); difference != "" {
				t.Errorf("%s, as %s: %s", name, format, difference)
			}
		}
	}
}

func firstDifference(got, want string) string {
	if got == want {
		return ""
	}
	at := 0
	for at < min(len(got), len(want)) && got[at] == want[at] {
		at++
	}
	around := func(text string) string { return text[max(at-200, 0):min(at+100, len(text))] }
	return fmt.Sprintf("got\n%s\nwant\n%s", around(got), around(want))
}

// usage skims Codex's counts, where report decodes them all.
func TestUsageAndReportAgreeOnCodex(t *testing.T) {
	t.Parallel()
	folder, random := t.TempDir(), rand.New(rand.NewPCG(1, 0))
	for thread := range 200 {
		id := fmt.Sprintf("01a20000-0001-7000-8000-%012x", thread)
		records, last, total := []string{codexMeta(id, "")}, 0, 0
		for range 25 {
			roll := random.IntN(10)
			if roll < 7 {
				last = 1 + random.IntN(1_000_000)
				total += last
			}
			records = append(records, [][]string{
				0: {codexRecord(last), codexCount(last, total)}, 1: {codexRecord(last), codexCount(last, total)},
				2: {codexRecord(last), codexCount(last, total)}, 3: {codexRecord(last)},
				4: {codexCount(last, total)}, 5: {codexCount(0, total)}, 6: {codexCount(last, 0)},
				7: {codexCount(last, total)}, 8: {codexTurn(fmt.Sprint(total))}, 9: {codexReply},
			}[roll]...)
		}
		testkit.Write(t, filepath.Join(folder, rolloutPath(id)), mangle(random, []byte(rollout(-1, records...)), 8))
	}
	gistOf(t, folder)
}
