package process

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/shirou/gopsutil/v4/process"
)

// A Table is the other processes at one moment, as far as this user may see them. It looks only when asked.
type Table struct {
	processes func() []Process
	holders   func() map[string]int32
}

// A Process is a running program.
type Process struct {
	handle    *process.Process
	arguments []string
}

// Look returns the table for this moment.
func Look() *Table { return &Table{sync.OnceValue(list), sync.OnceValue(openFiles)} }

func list() (processes []Process) {
	pids, _ := process.Pids() // where none can be listed, the other signs of life remain
	for _, pid := range pids {
		handle := &process.Process{Pid: pid}
		if arguments, _ := handle.CmdlineSlice(); len(arguments) > 0 && int(pid) != os.Getpid() {
			processes = append(processes, Process{handle, arguments})
		}
	}
	return processes
}

// Running lists the processes that run a program of one of these names.
func (t *Table) Running(names []string) []Process {
	if len(names) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(t.processes()), func(p Process) bool { return !runs(p.arguments, names) })
}

var interpreters = []string{"node", "nodejs", "bun", "deno", "sh", "bash", "dash"}

// runs looks at the executable and at an interpreter's script, never at arguments: "less dsh" is not dsh.
func runs(arguments, names []string) bool {
	if slices.Contains(names, programName(arguments[0])) {
		return true
	}
	at := slices.IndexFunc(arguments[1:], func(argument string) bool { return !strings.HasPrefix(argument, "-") && argument != "run" })
	if at < 0 || !slices.Contains(interpreters, programName(arguments[0])) || arguments[at] == "-c" {
		return false
	}
	script := filepath.ToSlash(arguments[1+at])
	_, inPackage, _ := strings.Cut(script, "/node_modules/")
	return slices.ContainsFunc(names, func(name string) bool {
		return programName(script) == name || strings.Contains("/"+inPackage, "/"+name+"/")
	})
}

func programName(path string) string {
	name := filepath.Base(path)
	for _, extension := range []string{".exe", ".js", ".mjs", ".cjs"} {
		name = strings.TrimSuffix(name, extension)
	}
	return name
}

// String names the process for a message.
func (p Process) String() string { return describe(p.handle.Pid) }

func describe(pid int32) string {
	if name, err := (&process.Process{Pid: pid}).Name(); err == nil && name != "" {
		return fmt.Sprintf("process %d (%s)", pid, name)
	}
	return fmt.Sprintf("process %d", pid)
}

// Folder is the working directory, or "" if that is not known.
func (p Process) Folder() string {
	folder, _ := p.handle.Cwd()
	return folder
}

// Environment returns the variables that it started with, or nil if they are not known.
func (p Process) Environment() map[string]string {
	pairs, err := p.handle.Environ()
	if err != nil {
		return nil
	}
	variables := map[string]string{}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		variables[name] = value
	}
	return variables
}

// Holder names a process that has a file open, or returns "". path is absolute, with its links resolved.
func (t *Table) Holder(path string) string {
	if pid, open := t.holders()[path]; open {
		return describe(pid)
	}
	return unnamedHolder(path)
}

// Exists reports whether a process has this pid.
func Exists(pid int64) bool {
	if pid <= 0 || pid != int64(int32(pid)) {
		return false
	}
	exists, _ := process.PidExists(int32(pid))
	return exists
}
