package repair

import (
	"github.com/inquest/inquest/repair/dsh"
	"github.com/inquest/inquest/repair/mend"
	"github.com/inquest/inquest/repair/rwx"
	"github.com/inquest/inquest/repair/tangle"
)

// Menders lists the formats that can be mended.
var Menders = []*mend.Mender{
	dsh.Mender,
	rwx.Mender,
	tangle.Mender,
}
