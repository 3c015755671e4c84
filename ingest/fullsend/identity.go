package fullsend

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"

	"github.com/inquest/inquest/ingest/table"
)

// sandboxName is what the runner calls a run and its folder. The oldest form holds the agent's name.
var sandboxName = regexp.MustCompile(`(fs-\S{1,3}-[0-9a-f]{12}|fs-[0-9a-f]{16}|agent-(.+?)-\d+-\d{10})(?:[^[:alnum:]]|$)`)

// identify names the run. Its identity comes from what is written first, so a shorter or renamed copy has the same.
// A copy without telemetry cannot have it, and the view run_aliases joins that to the others.
func (r *run) identify() {
	origin := r.telemetry.runID()
	for _, it := range r.iterations {
		origin = cmp.Or(origin, it.SessionID)
	}
	path, _ := filepath.Abs(r.unit.Path)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	s := &r.log.Session
	s.ID = filepath.Base(path)
	if r.unit.Archived() && filepath.Dir(r.unit.Path) == filepath.Clean(r.unit.Scratch()) {
		s.ID = cmp.Or(origin, "unnamed") // the archive has the run's files at its top
	} else if match := sandboxName.FindStringSubmatch(s.ID); match != nil {
		s.ID, s.Label = match[1], match[2] // without the "-old" or " (1)" of a copy
	}
	s.Identity = table.Key(Name, cmp.Or(origin, s.ID))
}

// runID is the id of the run's span, which any of its children also gives. A trace alone can be shared with other runs.
func (t *telemetry) runID() string {
	for _, s := range t.spans {
		switch s.name {
		case "run":
			return s.trace + s.id
		case "sandbox_create", "agent":
			return s.trace + cmp.Or(s.parent, s.id)
		}
	}
	return ""
}

// standInID is the id of an iteration that has no session. Where that is the run's own, run_aliases joins copies by it,
// so it must not be a name such as "output", which unrelated runs can share.
func (r *run) standInID(it *iteration) string {
	name := r.log.Session.ID
	if sandboxName.MatchString(name) {
		return name
	}
	return fmt.Sprint(name, "/iteration-", it.Number)
}

// key is the same in every copy of the run that has its identity.
func (r *run) key(it *iteration, what string) table.Ref {
	return table.Key(what).With(int64(r.log.Session.Identity), it.Number)
}
