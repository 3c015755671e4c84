//go:build !linux && !darwin

package ingest

import "os"

func statusChanged(os.FileInfo) int64 { return 0 }
