package process

import (
	"os"
	"strconv"

	"github.com/shirou/gopsutil/v4/process"
)

// openFiles maps each open file to a process that has it. This program only reads logs, and is left out.
func openFiles() map[string]int32 {
	holders := map[string]int32{}
	self, _ := os.Readlink("/proc/self/exe")
	pids, _ := process.Pids()
	for _, pid := range pids {
		if program, _ := os.Readlink("/proc/" + strconv.Itoa(int(pid)) + "/exe"); program == self {
			continue
		}
		files, _ := (&process.Process{Pid: pid}).OpenFiles() // another user's are hidden
		for _, file := range files {
			holders[file.Path] = pid
		}
	}
	return holders
}

func unnamedHolder(string) string { return "" }
