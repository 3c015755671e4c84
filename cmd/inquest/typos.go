package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/pflag"
)

// didYouMean proposes the nearest of some names, if one is near.
func didYouMean(typed, prefix string, names []string) string {
	distance := func(name string) int { return levenshtein.ComputeDistance(strings.ToLower(typed), name) }
	nearest := slices.MinFunc(append(names, ""), func(a, b string) int { return distance(a) - distance(b) })
	if nearest == "" || distance(nearest) > 2 {
		return ""
	}
	return fmt.Sprintf(" (did you mean %s%s?)", prefix, nearest)
}

// parseFlags refuses a long flag with one dash, which pflag takes for short ones: -hosts would ask for help, and exit 0.
func parseFlags(flags *pflag.FlagSet, arguments []string) error {
	var names []string
	for _, flag := range listFlags(flags) {
		names = append(names, flag.Name)
	}
	for _, argument := range arguments {
		if argument == "--" {
			break
		}
		name, _, _ := strings.Cut(strings.TrimPrefix(argument, "-"), "=")
		if strings.HasPrefix(argument, "-") && (flags.Lookup(name) != nil || len(name) > 1 && name[0] == 'h' && name != "help") {
			return fmt.Errorf("unknown flag: %s%s", argument, didYouMean(name, "--", names))
		}
	}
	err := flags.Parse(arguments)
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		return fmt.Errorf("%w%s", err, didYouMean(unknown.GetSpecifiedName(), "--", names))
	}
	return err
}

// firstArgument splits what a command takes first from the paths, and notices when they came in the wrong order.
func firstArgument(arguments []string, missing string) (first string, paths []string, err error) {
	if len(arguments) == 0 || strings.TrimSpace(arguments[0]) == "" {
		return "", nil, errors.New(missing)
	}
	exists := func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	}
	if last := arguments[len(arguments)-1]; exists(arguments[0]) && !exists(last) {
		return "", nil, fmt.Errorf("%s: no such file or directory; if it is not a PATH, put it before them", last)
	}
	return strings.TrimSpace(arguments[0]), arguments[1:], nil
}
