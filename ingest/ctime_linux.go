package ingest

import (
	"os"
	"syscall"
)

// statusChanged is the one time of a file that a copy or a restore cannot set back.
func statusChanged(info os.FileInfo) int64 { return info.Sys().(*syscall.Stat_t).Ctim.Nano() }
