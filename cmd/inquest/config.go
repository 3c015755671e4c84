package main

import (
	"os"

	"github.com/inquest/inquest/analyze/gate"
	"github.com/inquest/inquest/queries"
)

// usualConfigs are looked for in the working directory.
var usualConfigs = []string{"inquest.yaml", "inquest.yml"}

// loadConfig reads the config at path, or else the usual one if there is one, and sets its thresholds in rules.
func loadConfig(path string, rules queries.Rules) (*gate.Config, error) {
	for _, usual := range usualConfigs {
		if _, err := os.Lstat(usual); err == nil && path == "" {
			path = usual
		}
	}
	if path == "" {
		return gate.Defaults(), nil
	}
	return gate.LoadConfig(path, rules)
}
