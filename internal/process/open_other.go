//go:build !linux && !windows

package process

import (
	"os"
	"os/exec"
	"strconv"
	"strings"
)

// openFiles maps each open file to a process that has it. Only lsof can tell without cgo.
func openFiles() map[string]int32 {
	listing, _ := exec.Command("lsof", "-n", "-P", "-w", "-F", "pn").Output() // it fails if any process is hidden from it
	holders, pid := map[string]int32{}, 0
	for line := range strings.SplitSeq(string(listing), "\n") {
		if number, isProcess := strings.CutPrefix(line, "p"); isProcess {
			pid, _ = strconv.Atoi(number)
		} else if path, isName := strings.CutPrefix(line, "n"); isName && pid != os.Getpid() {
			holders[path] = int32(pid)
		}
	}
	return holders
}

func unnamedHolder(string) string { return "" }
