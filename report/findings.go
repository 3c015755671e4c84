package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/excerpt"
	"github.com/inquest/inquest/internal/human"
	"github.com/inquest/inquest/internal/result"
)

// A ruleGroup is the findings of one rule at one severity.
type ruleGroup struct {
	rule     string
	severity result.Severity
	findings []*result.Finding
	waste    result.Waste
}

func byRule(findings []*result.Finding) []*ruleGroup {
	var groups []*ruleGroup
	for _, f := range findings {
		at := slices.IndexFunc(groups, func(g *ruleGroup) bool { return g.rule == f.Rule && g.severity == f.Severity })
		if at < 0 {
			at, groups = len(groups), append(groups, &ruleGroup{rule: f.Rule, severity: f.Severity})
		}
		groups[at].findings = append(groups[at].findings, f)
		groups[at].waste.Add(f.Waste)
	}
	slices.SortStableFunc(groups, func(a, b *ruleGroup) int {
		return cmp.Or(a.severity.Rank()-b.severity.Rank(), cmp.Compare(b.waste.Tokens, a.waste.Tokens), len(b.findings)-len(a.findings))
	})
	return groups
}

// findingSections counts the findings of each rule, and gives examples of those that no incident above has told.
func findingSections(page Page, r *result.Report, style Style) {
	if len(r.Findings) == 0 {
		return
	}
	told := map[string]bool{}
	for _, incident := range first(r.Incidents, maxIncidents, style) {
		for _, fingerprint := range incident.Findings {
			told[fingerprint] = !style.All
		}
	}
	var all, rest []*result.Finding
	for i, f := range r.Findings {
		if all = append(all, &r.Findings[i]); !told[f.Fingerprint] && (f.Accepted == "" || style.All) {
			rest = append(rest, &r.Findings[i])
		}
	}
	ruleTable(page, byRule(all))
	for _, group := range byRule(rest) {
		examples(page, r, group, style)
	}
}

func ruleTable(page Page, groups []*ruleGroup) {
	var rows [][]string
	for _, g := range groups {
		repairable, waste := "", ""
		if n := len(slices.DeleteFunc(slices.Clone(g.findings), func(f *result.Finding) bool { return !f.Repairable })); n > 0 {
			repairable = human.Number(int64(n))
		}
		if g.waste.Tokens > 0 {
			waste = human.Waste(&g.waste)
		}
		rows = append(rows, []string{string(g.severity), g.rule, human.Number(int64(len(g.findings))), repairable, waste})
	}
	page.Heading("", "", "Findings by rule")
	page.Table(Columns("severity", "rule", ">findings", ">repairable", "wasted"), rows)
}

func examples(page Page, r *result.Report, group *ruleGroup, style Style) {
	limit := 2
	if group.severity == result.Note {
		limit = 1
	}
	page.Heading(group.severity, string(group.severity), group.rule)
	shown := first(group.findings, limit, style)
	for _, f := range shown {
		page.Item(f.Fingerprint[:8], whereabouts(f, r)+": "+f.Message)
		page.Place(f.Evidence[0].Path, f.Evidence[0].Line)
	}
	if more := len(group.findings) - len(shown); more > 0 {
		page.Item("", fmt.Sprintf("and %s more; --rule %s --all lists them", human.Number(int64(more)), group.rule))
	}
	if advice := r.Rule(group.rule).Advice; advice != "" && group.severity != result.Note {
		page.Item("", advice)
	}
	if command := repairCommand(group.findings, style); command != nil {
		page.Command("Next:", command...)
	}
}

// repairCommand names, under each root, the narrowest path that holds all that is repairable. It is nil if nothing is.
func repairCommand(findings []*result.Finding, style Style) []string {
	narrowest := make([]string, len(style.Roots))
	for _, f := range findings {
		if !f.Repairable {
			continue
		}
		for _, path := range pathsToRepair(f) {
			path = excerpt.AboveSecrets(path, f.Project)
			if i := slices.IndexFunc(style.Roots, func(root string) bool { return holds(root, path) }); i >= 0 {
				for narrowest[i] = cmp.Or(narrowest[i], path); !holds(narrowest[i], path); {
					narrowest[i] = filepath.Dir(narrowest[i])
				}
			}
		}
	}
	command := []string{"inquest", "repair"}
	for _, path := range narrowest {
		if strings.HasPrefix(path, "-") {
			path = "./" + path
		}
		if path != "" {
			command = append(command, path)
		}
	}
	if len(command) == 2 {
		return nil
	}
	return command
}

// pathsToRepair are the files of a finding, and the one without which it would not be found again.
func pathsToRepair(f *result.Finding) (paths []string) {
	for _, o := range f.Occurrences {
		if !o.Archived {
			paths = append(paths, o.Path)
		}
	}
	if related, ok := f.Details["related_path"].(string); ok {
		paths = append(paths, related)
	}
	return paths
}

func holds(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}
