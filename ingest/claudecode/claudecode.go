// Package claudecode reads Claude Code's session files, subagents and side requests.
package claudecode

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"

	"github.com/inquest/inquest/ingest"
)

// Name is the source and the harness.
const Name = "claude-code"

const sideRequests = "calls.jsonl.record"

// Format registers the reader.
var Format = &ingest.Format{
	Name:      Name,
	Sought:    "Claude Code projects/*/*.jsonl",
	Homes:     homes,
	Suffixes:  []string{".jsonl", sideRequests},
	Recognise: recognise,
	Read: func(unit *ingest.Unit) {
		role := "session"
		if filepath.Base(unit.Path) == sideRequests {
			role = ingest.Companion
		}
		ReadInto(unit.NewLog(unit.Open(unit.Path, role)))
	},
}

func homes() []string {
	places := []string{ingest.Home("CLAUDE_CONFIG_DIR", ".claude", "projects")}
	if os.Getenv("CLAUDE_CONFIG_DIR") == "" {
		// Some 1.0 releases kept them here.
		places = append(places, ingest.Home("XDG_CONFIG_HOME", ".config", "claude", "projects"))
	}
	return places
}

var sessionName = regexp.MustCompile(`^(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|agent-[\w-]+)\.jsonl$`)

// recognise goes by name and place where the first bytes are damaged, missing or off the chain.
func recognise(path string, head []byte) bool {
	has := func(text string) bool { return bytes.Contains(head, []byte(text)) }
	// Qwen Code has the same envelope around messages of Gemini's shape. Read as ours, they would seem to cost nothing.
	if first, _, _ := bytes.Cut(head, []byte("\n")); bytes.Contains(first, []byte(`"parts":[`)) && !bytes.Contains(first, []byte(`"content":`)) {
		return false
	}
	if has(`"parentUuid"`) || has(`"leafUuid"`) || has(`"file-history-snapshot"`) || has(`"queue-operation"`) {
		return true
	}
	if has(`"sessionId"`) && (has(`"uuid"`) && has(`"message"`) || sessionName.MatchString(filepath.Base(path))) {
		return true
	}
	absolute, _ := filepath.Abs(path)
	folder := filepath.Dir(absolute)
	return sessionName.MatchString(filepath.Base(path)) && (filepath.Base(filepath.Dir(folder)) == "projects" || filepath.Base(folder) == "subagents")
}
