package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/inquest/inquest/internal/result"
	"github.com/inquest/inquest/repair"
	"github.com/inquest/inquest/report"
)

var undoCommand = &command{
	name:      "undo",
	arguments: "[ID]",
	summary:   "restore the files of the last repair, or of that one",
	about: `Gives the files of a repair their old bytes, mode and owner back. It refuses a session that has
changed since, and then exits 1. The start of an ID is enough.`,
	examples: []example{
		{"inquest undo", "the last repair that is still in effect"},
		{"inquest undo --list", "past repairs"},
	},
	define: func(flags *pflag.FlagSet) func(*invocation) error {
		list := flags.Bool("list", false, "list past repairs, and change nothing")
		assumeStopped := flags.Bool("assume-stopped", false, assumeStoppedHelp)
		output := defineOutput(flags, report.Undo)
		return func(call *invocation) (err error) {
			if len(call.arguments) > 1 || *list && len(call.arguments) > 0 || slices.Contains(call.arguments, "") {
				return errors.New("undo takes one ID, or none, or --list")
			}
			if err := output.check(nil); err != nil {
				return err
			}
			var u *result.Undo
			if *list {
				u, err = repair.List()
			} else {
				u, err = repair.Undo(call.ctx, strings.Join(call.arguments, ""), *assumeStopped)
			}
			if err != nil {
				return asExit(err)
			}
			if err := output.write(call, u, report.Style{}); err != nil {
				return err
			}
			return repairExit(statusesOf(slices.Concat(u.Interrupted, u.Sessions)), false)
		}
	},
}
