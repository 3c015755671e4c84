package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/inquest/inquest/internal/synth"
)

var sessionSources = []string{"dsh-v0", "dsh-v4", "claude-code", "codex", "pi", "opencode"}

var sessionFormats = map[string]synth.Format{
	"dsh-v0":      synth.DSH(0, synth.Batched),
	"dsh-v4":      synth.DSH(4, synth.Batched),
	"claude-code": synth.ClaudeCode,
	"codex":       synth.Codex,
	"pi":          synth.Pi,
	"opencode":    synth.Opencode,
}

// scaled is what a figure that holds for 1 GB comes to at the chosen size.
func (b *bench) scaled(atOneGB int) int { return max(1, int(float64(atOneGB)*float64(b.size)/1e9)) }

// ordinary is healthy work of mixed sizes.
func (b *bench) ordinary(source string, size int64) recipe {
	return func(g *synth.Gen, dir string) (synth.Written, error) {
		switch source {
		case "tangle":
			return g.FillRuns(dir, size)
		case "fullsend":
			return g.FillLoops(dir, size)
		case "rwx":
			return sandboxStores(g, dir, b.scaled(1000))
		}
		return g.Fill(dir, sessionFormats[source], size)
	}
}

// sandboxStores writes n stores. They are tiny, so no host has a gigabyte of them.
func sandboxStores(g *synth.Gen, dir string, n int) (total synth.Written, err error) {
	for i := range n {
		repository := fmt.Sprint("src/project-", i)
		config := "/home/dev/" + repository + "/.rwx/sandbox.yml"
		w, err := synth.WriteSandboxes(filepath.Join(dir, repository),
			synth.SandboxRecord{Branch: "main", Config: config, Created: g.Now},
			synth.SandboxRecord{Branch: fmt.Sprintf("detached@%07x", i), Config: config, Created: g.Now})
		if err != nil {
			return total, err
		}
		total.Paths, total.Bytes = w.Paths, total.Bytes+w.Bytes
	}
	return total, nil
}

// longSession writes one session of about size bytes. It opens with turns that plant may damage.
func longSession(format synth.Format, size int, plant func(*synth.Session)) recipe {
	return func(g *synth.Gen, dir string) (synth.Written, error) {
		// A short trial shows how many bytes of log this format makes of a byte of text.
		const trialText = 1 << 20
		trial := g.Session(0)
		trial.More = g.Turns(trialText)
		w, err := synth.Write(dir, format, trial)
		if err != nil {
			return w, err
		}
		if err := os.RemoveAll(dir); err != nil {
			return w, err
		}
		s := g.Session(3)
		s.More = g.Turns(int64(size) * trialText / w.Bytes)
		if plant != nil {
			plant(s)
		}
		return synth.Write(dir, format, s)
	}
}

func smallSession(format synth.Format) recipe {
	return func(g *synth.Gen, dir string) (synth.Written, error) { return synth.Write(dir, format, g.Session(3)) }
}

func tinySessions(format synth.Format, n int) recipe {
	return func(g *synth.Gen, dir string) (synth.Written, error) {
		g.OutputSize = 100
		sessions := make([]*synth.Session, n)
		for i := range sessions {
			sessions[i] = g.Session(0)
			sessions[i].Turns = []synth.Turn{g.Turn()}
		}
		return synth.Write(dir, format, sessions...)
	}
}

// longLine has a prompt of that size, since most harnesses would log a tool's output twice in one line.
func longLine(format synth.Format, size int) recipe {
	return func(g *synth.Gen, dir string) (synth.Written, error) {
		s := g.Session(3)
		s.Turns[1].Prompt = g.Text(size)
		return synth.Write(dir, format, s)
	}
}

func framePerLine(size int64) recipe {
	return func(g *synth.Gen, dir string) (synth.Written, error) {
		return g.Fill(dir, synth.DSH(0, synth.FramePerLine), size)
	}
}

// clutteredHome has a few sessions among n files of installed packages.
func clutteredHome(format synth.Format, n int, size int64) recipe {
	return func(g *synth.Gen, dir string) (synth.Written, error) {
		files := []string{
			"package.json", "README.md", "index.js", "index.d.ts", "lib/core.js",
			"lib/util.js", "lib/core.js.map", "lib/schema.json", "test/cases.jsonl", "LICENSE",
		}
		for i := range n {
			module := i / len(files)
			folder := fmt.Sprintf("src/app-%d/node_modules/module-%d", module/1000, module)
			path := filepath.Join(dir, folder, files[i%len(files)])
			if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
				return synth.Written{}, err
			}
			if err := os.WriteFile(path, fmt.Appendf(nil, "{\"name\":\"module-%d\"}\n", module), 0o644); err != nil {
				return synth.Written{}, err
			}
		}
		return g.Fill(dir, format, size)
	}
}

func identicalErrors(format synth.Format, n int) recipe {
	return func(g *synth.Gen, dir string) (synth.Written, error) {
		g.OutputSize = 100
		s := g.Session(1)
		failure := synth.Call{Input: "make deploy", Output: "make: *** No rule to make target 'deploy'.  Stop.", Exit: 2}
		s.Turns = append(s.Turns, g.Turn(slices.Repeat([]synth.Call{failure}, n)...))
		return synth.Write(dir, format, s)
	}
}

func deepTree(depth int) recipe {
	return func(g *synth.Gen, dir string) (synth.Written, error) {
		r := g.Run(1)
		r.Children, r.Duration = []synth.Worker{g.Chain(depth)}, 6*time.Hour
		return synth.WriteRuns(dir, r)
	}
}

// unansweredCall leaves a call of the first step without a result, so that a repair renumbers all the rest.
func unansweredCall(s *synth.Session) { s.Turns[0].Steps[0].Calls[0].Unanswered = true }

func danglingParent(s *synth.Session) { s.Turns[1].Detached = true }
