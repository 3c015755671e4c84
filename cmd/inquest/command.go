package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// A command is the one definition that dispatch, help, the manual page and the completions all derive from.
type command struct {
	name      string
	arguments string
	summary   string
	about     string
	examples  []example
	// define declares the flags, and returns what to run once they are parsed.
	define func(*pflag.FlagSet) func(*invocation) error
}

type example struct{ line, meaning string }

// commands is in the order of the help.
var commands = []*command{
	reportCommand,
	usageCommand,
	showCommand,
	sqlCommand,
	rulesCommand,
	collectCommand,
	repairCommand,
	undoCommand,
	checkCommand,
	compareCommand,
	completionCommand,
}

// An invocation is what a command runs with.
type invocation struct {
	ctx            context.Context
	arguments      []string
	stdout, stderr io.Writer
}

func findCommand(name string) (*command, error) {
	at := slices.IndexFunc(commands, func(c *command) bool { return strings.EqualFold(c.name, name) })
	if at < 0 {
		var names []string
		for _, c := range commands {
			names = append(names, c.name)
		}
		return nil, fmt.Errorf("there is no command %q%s; \"inquest --help\" lists them", name, didYouMean(name, "", names))
	}
	return commands[at], nil
}

func (c *command) flags() (*pflag.FlagSet, func(*invocation) error) {
	flags := pflag.NewFlagSet(c.name, pflag.ContinueOnError)
	flags.SortFlags = false
	flags.SetOutput(io.Discard)
	return flags, c.define(flags)
}

func dispatch(call *invocation, arguments []string) error {
	if len(arguments) == 0 {
		writeOverview(call.stderr)
		return exit{status: exitTrouble}
	}
	switch name := arguments[0]; {
	case name == "--version" || name == "-V" || name == "version":
		_, err := fmt.Fprintln(call.stdout, "inquest", buildName())
		return err
	case name == "manual":
		writeManual(call.stdout)
		return nil
	case name == "help" && len(arguments) > 1:
		arguments = []string{arguments[1], "--help"}
	case name == "help" || name == "--help" || name == "-h":
		writeOverview(call.stdout)
		return nil
	}
	c, err := findCommand(arguments[0])
	if err != nil {
		return err
	}
	flags, run := c.flags()
	if err := parseFlags(flags, arguments[1:]); errors.Is(err, pflag.ErrHelp) {
		c.writeHelp(call.stdout)
		return nil
	} else if err != nil {
		return fmt.Errorf("%w; see \"inquest %s --help\"", err, c.name)
	}
	call.arguments = flags.Args()
	return run(call)
}
