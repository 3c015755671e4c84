package analyze

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/human"
)

// gatherLists turns a rule's integer column each_NAME into the detail NAME, which lists its values in all rows.
func gatherLists(details map[string]any, rows []*ruleRow) {
	for _, column := range slices.Collect(maps.Keys(details)) {
		name, isList := strings.CutPrefix(column, "each_")
		if !isList {
			continue
		}
		values := []int64{}
		for _, row := range rows {
			if value, ok := row.details[column].(int64); ok {
				values = append(values, value)
			}
		}
		slices.Sort(values)
		delete(details, column)
		details[name] = slices.Compact(values)
	}
}

// numbered writes such a list for a message: "iteration 2", "iterations 1 and 2".
func numbered(noun string, numbers []int64) string {
	const longest = 5
	if len(numbers) > longest {
		return human.Count(len(numbers), noun)
	}
	words := make([]string, len(numbers))
	for i, number := range numbers {
		words[i] = fmt.Sprint(number)
	}
	if len(numbers) > 1 {
		noun += "s"
	}
	return noun + " " + human.List(words)
}
