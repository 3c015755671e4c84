package claudecode

import (
	"fmt"

	"github.com/inquest/inquest/ingest"
	"github.com/inquest/inquest/ingest/table"
)

// The faults of the chain of parents.
const (
	MissingParent = "missing-parent"
	ParentCycle   = "parent-cycle"
)

// A chain is the tree that parentUuid makes. A resume walks it back from a leaf.
type chain struct {
	parents map[table.Ref]table.Ref
	// ahead holds the records whose parent had not been seen when they came.
	ahead []link
}

type link struct {
	self, parent table.Ref
	defect       table.Defect
}

// add reports whether the record is new.
func (c *chain) add(log *ingest.Log, at table.Origin, r *record) bool {
	if c.parents == nil {
		c.parents = make(map[table.Ref]table.Ref, 64)
	}
	self, parent := table.Ref(0).And(r.uuid), table.Ref(0)
	if _, seen := c.parents[self]; seen {
		return false
	}
	if len(r.parent) > 0 {
		parent = table.Ref(0).And(r.parent)
		// A file's first record may continue another file.
		if _, seen := c.parents[parent]; !seen && (len(c.parents) > 0 || log.File.AfterDamage()) {
			c.ahead = append(c.ahead, link{self, parent, table.Defect{
				Origin: at, Category: table.History, Effect: table.Blocks, Ref: string(r.parent), AfterDamage: log.File.AfterDamage(),
			}})
		}
	}
	c.parents[self] = parent
	return true
}

func (c *chain) finish(log *ingest.Log) {
	walked := map[table.Ref]int{}
	for i, l := range c.ahead {
		d := l.defect
		if _, found := c.parents[l.parent]; !found {
			d.Kind, d.Detail = MissingParent, fmt.Sprintf("parent %s is not in the file, so a resume loses what came before", d.Ref)
		} else if c.cycles(l.self, i+1, walked) {
			d.Kind, d.Detail = ParentCycle, fmt.Sprintf("the chain of parents through %s is a circle", d.Ref)
		} else {
			continue
		}
		if d.Line < log.Session.SentFrom {
			d.Effect = table.Heals
		}
		log.Defect(d)
	}
}

// cycles reports whether the walk up from a record meets itself. No record is walked twice.
func (c *chain) cycles(from table.Ref, walk int, walked map[table.Ref]int) bool {
	for at := from; at != 0; at = c.parents[at] {
		if earlier := walked[at]; earlier != 0 {
			return earlier == walk
		}
		walked[at] = walk
	}
	return false
}
