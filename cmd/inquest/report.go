package main

import (
	"github.com/spf13/pflag"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/result"
	"github.com/inquest/inquest/report"
)

var reportCommand = &command{
	name:      "report",
	arguments: "[PATH...]",
	summary:   "what went wrong, what it cost and what to do next",
	about:     "Runs every rule over the logs, and links the findings into incidents. It exits 0 whatever it finds.\n\n" + pathHelp,
	examples: []example{
		{"inquest report", "this machine's logs"},
		{"inquest report --hosts samples", "a fleet, with one folder a host"},
		{"inquest report --hosts samples --since 2026-11-01 -o report.json", "a period, saved as JSON"},
		{"inquest report samples --rule abandoned-run --all", "every finding of one rule"},
	},
	define: func(flags *pflag.FlagSet) func(*invocation) error {
		output := defineOutput(flags, report.Summary)
		var f analysisFlags
		f.define(flags)
		f.rules.define(flags)
		return func(call *invocation) error {
			if err := output.check(call.arguments); err != nil {
				return err
			}
			found, style, err := f.report(call, call.arguments)
			if err != nil {
				return err
			}
			return output.write(call, found, style)
		}
	},
}

// report analyses the logs under paths. Finding none is an error.
func (f *analysisFlags) report(call *invocation, paths []string) (*result.Report, report.Style, error) {
	options, err := f.options(paths)
	if err != nil {
		return nil, report.Style{}, err
	}
	found, err := ask(call, options, func(a *analyze.Analysis) (*result.Report, error) { return a.Report(call.ctx) })
	if err == nil {
		err = f.requireLogs(paths, found.Coverage)
	}
	return found, f.style(paths, options), err
}
