package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/inquest/inquest/internal/excerpt"
	"github.com/inquest/inquest/internal/human"
	"github.com/inquest/inquest/internal/result"
)

const (
	// staticRows is how many findings can be read without JavaScript.
	staticRows     = 50
	quotedEvidence = 3
)

// A findingList is the data of the findings table. html/page.js reads it as JSON.
type findingList struct {
	Rows     []findingRow      `json:"rows"`
	Advice   map[string]string `json:"advice"`
	Activity []activityStrip   `json:"activity"`
	// Inputs completes the command "inquest show ID".
	Inputs string `json:"inputs"`
	// Compared says that there is a baseline.
	Compared bool `json:"compared"`
}

type findingRow struct {
	ID       string          `json:"id"`
	Severity result.Severity `json:"severity"`
	Rule     string          `json:"rule"`
	Host     string          `json:"host"`
	Source   string          `json:"source"`
	Subject  string          `json:"subject"`
	Short    string          `json:"short"`
	Project  string          `json:"project,omitempty"`
	Message  string          `json:"message"`
	Count    int64           `json:"count"`
	// Seen is when it began, in the report's zone, and Time the same in Unix milliseconds.
	Seen       string     `json:"seen"`
	Time       int64      `json:"time"`
	Tokens     int64      `json:"tokens"`
	Wasted     string     `json:"wasted"`
	New        bool       `json:"new,omitempty"`
	Accepted   string     `json:"accepted,omitempty"`
	Repairable bool       `json:"repairable,omitempty"`
	Evidence   [][]string `json:"evidence"` // places with their excerpts
	// Story is shared by the findings of one incident, or else of one run or session.
	Story int `json:"story"`
	// Strip is an index of Activity, or -1.
	Strip int `json:"strip"`
}

type activityStrip struct {
	From     int64   `json:"from"`
	To       int64   `json:"to"`
	Caption  string  `json:"caption"`
	Steps    []int64 `json:"steps"`
	Failures []int64 `json:"failures"`
}

// Static returns the rows that the page holds as markup.
func (l findingList) Static() []findingRow { return l.Rows[:min(len(l.Rows), staticRows)] }

func newFindingList(r *result.Report, style Style) findingList {
	list := findingList{Advice: map[string]string{}, Inputs: commandLine(style.Inputs...), Compared: r.Comparison != nil}
	for _, rule := range r.Rules {
		list.Advice[rule.ID] = rule.Advice
	}
	fresh, inIncident := map[string]bool{}, map[string]int{}
	for _, fingerprint := range cmp.Or(r.Comparison, new(result.Comparison)).New {
		fresh[fingerprint] = true
	}
	for i, incident := range r.Incidents {
		for _, fingerprint := range incident.Findings {
			if incident.Members == 0 { // a group's runs each have a story of their own
				inIncident[fingerprint] = -1 - i
			}
		}
	}
	strips, firstOf := map[int64]int{}, map[int64]int{}
	for i, f := range pointers(r.Findings) {
		row, owner := newFindingRow(f, style.Zone), f.Owner()
		if _, seen := firstOf[owner]; !seen || owner == 0 {
			firstOf[owner], strips[owner] = i, -1
			if a := r.Charts.Activity[owner]; a != nil {
				strips[owner], list.Activity = len(list.Activity), append(list.Activity, newActivityStrip(a, style.Zone))
			}
		}
		row.New, row.Strip, row.Story = fresh[f.Fingerprint], strips[owner], cmp.Or(inIncident[f.Fingerprint], firstOf[owner])
		list.Rows = append(list.Rows, row)
	}
	// What is new comes first, and the report's order holds otherwise.
	old := map[bool]int{false: 1}
	slices.SortStableFunc(list.Rows, func(a, b findingRow) int { return old[a.New] - old[b.New] })
	return list
}

func newFindingRow(f *result.Finding, zone *time.Location) findingRow {
	plain := excerpt.Printable
	row := findingRow{
		ID: f.Fingerprint, Severity: f.Severity, Rule: f.Rule, Host: plain(f.Host), Source: f.Source, Subject: plain(f.Subject),
		Short: plain(human.ShortID(f.Subject)), Project: plain(f.Project), Message: plain(f.Message), Count: f.Count,
		Repairable: f.Repairable, Accepted: plain(f.Accepted),
	}
	if !f.FirstSeen.IsZero() {
		row.Seen, row.Time = f.FirstSeen.In(zone).Format("2006-01-02 15:04"), f.FirstSeen.UnixMilli()
	}
	if f.Waste != nil {
		row.Tokens, row.Wasted = f.Waste.Tokens, human.Tokens(f.Waste.Tokens)
	}
	for _, e := range f.Evidence[:min(len(f.Evidence), quotedEvidence)] {
		row.Evidence = append(row.Evidence, []string{plain(place(e.Path, e.Line)), plain(e.Excerpt)})
	}
	return row
}

func newActivityStrip(a *result.Activity, zone *time.Location) activityStrip {
	return activityStrip{
		From: a.From.UnixMilli(), To: a.To.UnixMilli(), Steps: a.Steps[:], Failures: a.Failures[:],
		Caption: span(a.From, a.To) + " from " + human.Moment(a.From.In(zone)),
	}
}
