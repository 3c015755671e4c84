package testkit

import (
	"fmt"
	"slices"

	"github.com/inquest/inquest/internal/result"
)

// ByIteration lists a report's findings in a sorted form that tests can spell out: "warning cold-retry 2" for
// each iteration that a finding names, and just "error validation-exhausted" where it names none.
func ByIteration(r *result.Report) []string {
	var found []string
	for _, f := range r.Findings {
		iterations, _ := f.Details["iterations"].([]any)
		for _, n := range iterations {
			found = append(found, fmt.Sprint(f.Severity, " ", f.Rule, " ", n))
		}
		if len(iterations) == 0 {
			found = append(found, fmt.Sprint(f.Severity, " ", f.Rule))
		}
	}
	slices.Sort(found)
	return found
}
