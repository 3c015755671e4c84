package repair

import (
	"github.com/inquest/inquest/repair/mend"
)

// Menders lists the formats that can be mended.
var Menders = []*mend.Mender{}
