package dsh

import (
	"bytes"
	"encoding/json"
	"path/filepath"

	"github.com/inquest/inquest/ingest"
	"github.com/inquest/inquest/ingest/table"
	"github.com/inquest/inquest/internal/jsonscan"
)

const teamFile = "team.json"

// A team is the state of the AgentTeams plugin, which is not in any session's log.
type team struct {
	ID        string `json:"id"`
	Captain   string `json:"captainSessionId"`
	CreatedAt int64  `json:"createdAt"`
	Members   []struct {
		ID   string `json:"id"`
		Name string `json:"name"`
	} `json:"members"`
	Tasks []json.RawMessage `json:"tasks"`
}

func readTeam(unit *ingest.Unit) {
	file := unit.Open(unit.Path, "team file")
	content := file.Whole()
	var t team
	if err := json.Unmarshal(content, &t); err != nil {
		file.Refuse("not a valid team file: " + err.Error())
		return
	}
	file.Count()
	log := unit.NewLog(file)
	row := &log.Session
	row.Kind, row.ID, row.Label = table.Record, t.Captain, "team "+t.ID
	row.Identity, row.ParentIdentity = table.Key(Name, t.Captain, "team", t.ID), ingest.Identity(Name, t.Captain)
	log.At(table.Millis(t.CreatedAt))
	sessionOf := map[string]string{"captain": t.Captain}
	for _, member := range t.Members {
		sessionOf[member.Name] = member.ID
	}
	finished := filepath.Base(filepath.Dir(filepath.Dir(unit.Path))) == "archive"
	file.Line = 1
	for _, task := range t.Tasks {
		before, after, _ := bytes.Cut(content, task)
		file.Line += int64(bytes.Count(before, []byte("\n")))
		at := log.At(table.Millis(jsonscan.GetInt(task, "updatedAt")))
		if text := func(key string) string { return jsonscan.GetText(task, key) }; !finished {
			log.Event(table.Event{
				Origin: at, Kind: table.Task, Ref: text("id"), State: text("status"), Target: sessionOf[text("assignee")], Excerpt: text("subject"),
			})
		}
		content, file.Line = after, file.Line+int64(bytes.Count(task, []byte("\n")))
	}
	row.Completeness = int64(row.EndedAt) // the file is rewritten, so the latest copy is the one to believe
}
