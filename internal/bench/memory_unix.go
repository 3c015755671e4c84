//go:build unix

package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"syscall"
)

// peakMemory is the largest resident size of a finished process, in bytes.
func peakMemory(state *os.ProcessState) int64 {
	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak * 1024
}

// forgetOwnPeak keeps the memory that generating a corpus took out of the figures: on Linux a
// child's peak starts at its parent's.
func forgetOwnPeak() {
	debug.FreeOSMemory()
	if runtime.GOOS == "linux" {
		_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0) // if refused, peaks only read too high
	}
}
