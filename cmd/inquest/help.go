package main

import (
	"fmt"
	"io"
	"runtime/debug"

	"github.com/spf13/pflag"
)

const (
	tagline = "find, price and repair the failures in the logs of AI agents"

	pathHelp = `A PATH is a file, a folder, an archive (.zip, .tar.gz, .tar.zst) or a store. Formats are recognised
by content. With no PATH, inquest reads each harness's usual place on this machine.`

	exitHelp = `Exit status: 0 done; 1 check failed, or repair leaves a session blocked; 2 bad usage or failure;
3 nothing to read, or coverage was lost.`
)

// version is set by the release build.
var version string

func buildName() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

func writeOverview(w io.Writer) {
	fmt.Fprintf(w, "inquest: %s\n\nUsage:\n", tagline)
	for _, c := range commands {
		fmt.Fprintf(w, "  inquest %-24s %s\n", fmt.Sprintf("%-7s %s", c.name, c.arguments), c.summary)
	}
	fmt.Fprintf(w, "\n%s\n\nExamples:\n", pathHelp)
	for _, c := range commands {
		writeExamples(w, c.examples[:1])
	}
	fmt.Fprintf(w, "\n%s\n\n\"inquest COMMAND --help\" lists a command's flags; \"inquest --version\" names this build.\n", exitHelp)
}

func (c *command) writeHelp(w io.Writer) {
	fmt.Fprintf(w, "Usage: inquest %s %s [flags]\n\n%s\n\nExamples:\n", c.name, c.arguments, c.about)
	writeExamples(w, c.examples)
	flags, _ := c.flags()
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Value.Type() == "bool" {
			flag.Value = bareSwitch{flag.Value}
		}
	})
	fmt.Fprintf(w, "\nFlags:\n%s", flags.FlagUsagesWrapped(100))
}

// A bareSwitch hides a boolean flag's IsBoolFlag method, for which pflag would print "[=true|false]" after its name.
type bareSwitch struct{ pflag.Value }

func writeExamples(w io.Writer, examples []example) {
	const column = 50
	for _, e := range examples {
		if len(e.line) > column {
			fmt.Fprintf(w, "  %s\n", e.line)
			e.line = ""
		}
		fmt.Fprintf(w, "  %-*s # %s\n", column, e.line, e.meaning)
	}
}
