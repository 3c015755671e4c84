package repair

import (
	"github.com/inquest/inquest/repair/claudecode"
	"github.com/inquest/inquest/repair/codex"
	"github.com/inquest/inquest/repair/dsh"
	"github.com/inquest/inquest/repair/mend"
	"github.com/inquest/inquest/repair/opencode"
	"github.com/inquest/inquest/repair/pi"
	"github.com/inquest/inquest/repair/rwx"
	"github.com/inquest/inquest/repair/tangle"
)

// Menders lists the formats that can be mended.
var Menders = []*mend.Mender{
	dsh.Mender, rwx.Mender, tangle.Mender, claudecode.Mender, codex.Mender, pi.Mender, opencode.Mender,
}
