//go:build unix

package owner

import (
	"io/fs"
	"syscall"
)

// Of returns the owner of a file.
func Of(info fs.FileInfo) *Owner {
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return nil
	}
	return &Owner{int(stat.Uid), int(stat.Gid)}
}
