package dsh

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/inquest/inquest/repair/edit"
	"github.com/inquest/inquest/repair/mend"
)

// above returns the folder that many levels above a log: 1 is the session's, 2 the project's, 3 the root of sessions.
func (l *log) above(levels int) string {
	path, _ := filepath.Abs(l.job.Path)
	for range levels {
		path = filepath.Dir(path)
	}
	return path
}

func (l *log) id() string { return gjson.GetBytes(l.header, "id").Str }

// clearCache removes the session's projections. The harness matches them by header alone, so they would outlive the edit.
func (l *log) clearCache() error {
	if l.job.Copy || len(l.job.Outcome.Amendments) > 0 || filepath.Base(l.above(3)) != "sessions" {
		return nil
	}
	storages, entry := filepath.Join(l.above(4), "storages"), "tables.sessions."+gjson.Escape(l.id())
	shared, err := l.job.Amend(filepath.Join(storages, "session_projcache.json"), func(cache []byte) ([]byte, error) {
		return edit.Document(cache, func(text []byte) ([]byte, error) {
			if !gjson.GetBytes(text, entry).Exists() || !gjson.ValidBytes(text) {
				return text, nil
			}
			return sjson.DeleteBytes(text, entry)
		})
	})
	if err != nil {
		return err
	}
	// The name comes from the folder, never from the log.
	file := filepath.Join(storages, "session_projcache", "sessions", filepath.Base(l.above(1))+".json")
	own, err := l.job.Amend(file, func([]byte) ([]byte, error) { return nil, nil })
	if shared || own {
		l.job.Did(mend.Change{What: "remove the session's entry from the projection cache, which the harness rebuilds"})
	}
	return err
}

// nameOutsiders names the forks and team files that the given paths leave out.
func (l *log) nameOutsiders() {
	if project := l.above(2); !l.job.Stage.Inside(project) && strings.HasPrefix(filepath.Base(project), "--") {
		for _, folder := range entriesOf(project) {
			if !l.job.Stage.Inside(folder) && slices.ContainsFunc(entriesOf(folder), l.isForkedInto) {
				l.job.Reaches(folder, "a fork has its own copy of this history, and may have the same fault")
			}
		}
	}
	workspace := gjson.GetBytes(l.header, "cwd").Str
	if !filepath.IsAbs(workspace) || strings.HasPrefix(workspace, `\\`) { // a log must not send us to another machine
		return
	}
	for _, folder := range entriesOf(filepath.Join(workspace, ".agent-teams")) {
		path := filepath.Join(folder, teamFile)
		team, _ := mend.ReadText(path) // what cannot be read is not named
		working := gjson.GetBytes(team, `tasks.#(status=="in_progress")`).Exists() || gjson.GetBytes(team, `tasks.#(status=="claimed")`).Exists()
		if working && gjson.GetBytes(team, "captainSessionId").Str == l.id() {
			l.job.Reaches(path, "the session's team has a task in progress, which may be stranded")
		}
	}
}

func (l *log) isForkedInto(path string) bool {
	if name := filepath.Base(path); !strings.HasPrefix(name, "session.") || !strings.Contains(name, ".jsonl") {
		return false
	}
	header, _, _ := readHeader(path, path)
	seeded := gjson.GetBytes(header, "seedLength").Int() > 0 || gjson.GetBytes(header, "isSeeded").Bool()
	return seeded && gjson.GetBytes(header, "parentSession").Str == l.id()
}

func entriesOf(folder string) (paths []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		paths = append(paths, filepath.Join(folder, entry.Name()))
	}
	return paths
}
