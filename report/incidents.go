package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/excerpt"
	"github.com/inquest/inquest/internal/human"
	"github.com/inquest/inquest/internal/result"
)

const (
	maxIncidents = 5
	maxStory     = 8
)

func incidentSections(page Page, r *result.Report, style Style) {
	index := r.ByFingerprint()
	shown := first(r.Incidents, maxIncidents, style)
	for i, incident := range shown {
		story, lead := pick(index, incident.Findings), index[incident.Lead]
		label := fmt.Sprintf("%d %s", i+1, incident.Label)
		if incident.Members > 0 {
			page.Heading(result.Error, label, incident.Title+"; "+firstAndLatest(lead, style.Zone))
			groupStory(page, r, incident, story[1:])
		} else {
			page.Heading(result.Error, label, whereabouts(lead, r)+": "+lead.Message)
			sessionStory(page, lead, story, style)
		}
		if incident.Waste != nil && (len(story) > 1 || lead.Waste == nil) {
			page.Item("", "Wasted in all: "+human.Waste(incident.Waste))
		}
		page.Command("Next:", nextStep(incident, story, style)...)
	}
	if more := len(r.Incidents) - len(shown); more > 0 {
		page.Text(fmt.Sprintf("The findings of %s are summarised below; --all tells each.", human.Count(more, "more incident")))
	}
}

func whereabouts(f *result.Finding, r *result.Report) string {
	text := human.ShortID(f.Subject)
	if f.Project != "" {
		text += " in " + keepEnd(f.Project, 40)
	}
	if len(r.Coverage.Hosts) > 1 {
		text += " on " + f.Host
	}
	return text
}

// sessionStory tells the findings in time order. The logs prove only that order, so it says "followed by".
func sessionStory(page Page, lead *result.Finding, story []*result.Finding, style Style) {
	if len(story) == 1 {
		page.Place(lead.Evidence[0].Path, lead.Evidence[0].Line)
		return
	}
	story = slices.Clone(story)
	slices.SortStableFunc(story, func(a, b *result.Finding) int { return a.FirstSeen.Compare(b.FirstSeen) })
	dates, shown := calendar{page: page, zone: style.Zone}, first(story, maxStory, style)
	for i, f := range shown {
		text := f.Message
		if f == lead {
			text, _, _ = strings.Cut(text, ": ") // the heading has the rest
		}
		if f.Subject != lead.Subject {
			text = human.ShortID(f.Subject) + " " + text
		}
		if i > 0 {
			text = "followed by: " + text
		}
		page.Item(dates.clock(f.FirstSeen), excerpt.Cut(text, 260))
	}
	andMore(page, len(story)-len(shown), "finding")
}

func groupStory(page Page, r *result.Report, incident result.Incident, story []*result.Finding) {
	for _, group := range byRule(story) {
		explains := func(cause result.Cause) bool { return cause.Rule == group.rule }
		if group.severity != result.Error || slices.ContainsFunc(incident.Causes, explains) {
			continue
		}
		text := r.Rule(group.rule).Summary
		if group.waste.Tokens > 0 {
			text += " These spent " + human.Waste(&group.waste) + "."
		}
		page.Item("", fmt.Sprintf("%s × %s: %s", human.Number(int64(len(group.findings))), group.rule, text))
	}
	page.Item("", "Causes: "+causesText(incident))
}

func causesText(incident result.Incident) string {
	var causes []string
	for _, cause := range incident.Causes {
		causes = append(causes, fmt.Sprintf("%d %s", cause.Runs, cause.Label))
	}
	return strings.Join(append(causes, fmt.Sprintf("%d unexplained", incident.Unexplained)), ", ")
}
