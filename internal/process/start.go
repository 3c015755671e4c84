// Package process looks at this machine's processes.
package process

import (
	"bytes"
	"fmt"
	"os"
)

// StartToken returns the start time of a running process as Linux gives it, which tells it from
// a later one with the same pid. It returns "" if there is no such process, and on other systems.
func StartToken(pid int64) string {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return ""
	}
	// The start time is field 22. Field 2, the name, is in brackets and can hold anything.
	const startField = 22 - 3
	if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > startField {
		return string(fields[startField])
	}
	return ""
}
