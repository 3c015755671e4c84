// Package formats lists the formats that inquest reads.
package formats

import (
	"github.com/inquest/inquest/ingest"
	"github.com/inquest/inquest/ingest/claudecode"
	"github.com/inquest/inquest/ingest/codex"
	"github.com/inquest/inquest/ingest/dsh"
	"github.com/inquest/inquest/ingest/fullsend"
	"github.com/inquest/inquest/ingest/opencode"
	"github.com/inquest/inquest/ingest/pi"
	"github.com/inquest/inquest/ingest/rwx"
	"github.com/inquest/inquest/ingest/tangle"
)

// All is in the order in which formats are asked to recognise a file, the least particular last.
var All = []*ingest.Format{
	tangle.Format,
	dsh.Format,
	rwx.Format,
	fullsend.Format,
	codex.Format,
	pi.Format,
	opencode.Format,
	claudecode.Format,
}
