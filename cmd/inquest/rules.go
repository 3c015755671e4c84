package main

import (
	"errors"

	"github.com/spf13/pflag"

	"github.com/inquest/inquest/report"
)

var rulesCommand = &command{
	name:      "rules",
	arguments: "[ID]",
	summary:   "what each rule means, and what to do about it",
	about:     "Lists the rules, or explains one. The JSON format also gives each rule's query.",
	examples: []example{
		{"inquest rules escalation-storm", "one rule, with its thresholds"},
		{"inquest rules", "all of them"},
	},
	define: func(flags *pflag.FlagSet) func(*invocation) error {
		output := defineOutput(flags, report.Rules)
		var f ruleFlags
		f.define(flags)
		return func(call *invocation) error {
			f.only = append(f.only, call.arguments...)
			rules, err := f.load()
			if err := errors.Join(err, output.check(nil)); err != nil {
				return err
			}
			texts := make([]report.RuleText, len(rules))
			for i, rule := range rules {
				texts[i] = report.RuleText{Rule: rule.Rule, SQL: rule.Query()}
			}
			return output.write(call, texts, report.Style{})
		}
	},
}
