//go:build !unix

package owner

import "io/fs"

// Of returns nil: a new file takes its rights from its folder here.
func Of(fs.FileInfo) *Owner { return nil }
