package compare

import (
	"maps"
	"slices"

	"github.com/inquest/inquest/internal/result"
)

// A shape says how a rate is estimated, and how chance is ruled out.
type shape int

const (
	proportion shape = iota // each unit is a hit or a miss
	clustered               // each unit has many tries, which go wrong together
	typical                 // each unit has an amount, and a few have very much
	ratio                   // a sum of amounts over a count
)

// A rate describes the samples of that name in the views unit_samples and run_samples.
type rate struct {
	name, label, per string
	unit             result.Unit
	shape            shape
	margin           float64
	// good says that more is better, and gates that a worse value fails check.
	good, gates bool
}

const winners = "winners"

var rates = []rate{
	{name: winners, label: "winners a run", per: "run", unit: result.Share, margin: 0.05, good: true, gates: true},
	{name: "validation_passes", label: "validation passes", per: "run", unit: result.Share, margin: 0.05, good: true, gates: true},
	{name: "first_passes", label: "passes without a retry", per: "run", unit: result.Share, margin: 0.1, good: true, gates: true},
	{name: "tool_errors", label: "errors a call", per: "call", unit: result.Share, shape: clustered, margin: 0.02, gates: true},
	{name: "run_tokens", label: "tokens a run", per: "run", unit: result.TokenCount, shape: typical, margin: 0.25, gates: true},
	{name: "duration", label: "duration", per: "run", unit: result.Seconds, shape: typical, margin: 0.1},
	{name: "success_cost", label: "cost a success", per: "success", unit: result.Dollars, shape: ratio, margin: 0.1},
	{name: "rescue_cost", label: "cost a rescue", per: "rescue", unit: result.Dollars, shape: ratio, margin: 0.1},
	// Sessions grow when they are resumed, which is no regression.
	{name: "session_tokens", label: "tokens a session", per: "session", unit: result.TokenCount, shape: typical, margin: 0.25},
	{name: "session_cost", label: "cost a session", per: "session", unit: result.Dollars, shape: ratio, margin: 0.1},
}

var kindRate = rate{name: "kind", label: "frequency", per: "session", unit: result.Share, margin: 0.02}

// NeedsSpread reports whether the rate of that name is judged by how its units are spread.
func NeedsSpread(name string) bool {
	return slices.ContainsFunc(rates, func(r rate) bool { return r.name == name && (r.shape == clustered || r.shape == typical) })
}

func (r rate) of(source string) result.Rate {
	return result.Rate{Name: r.name, Label: r.label, Source: source, Unit: r.unit, Per: r.per}
}

// Readings returns the rates of one report.
func Readings(r *result.Report) []result.Reading {
	readings := []result.Reading{}
	for _, m := range r.Measures {
		for _, rate := range rates {
			if sample := m.Samples[rate.name]; sample != nil {
				readings = append(readings, result.Reading{Rate: rate.of(m.Source), Estimate: rate.shape.estimate(sample)})
			}
		}
	}
	return readings
}

func measuresBySource(r *result.Report) map[string]result.Measures {
	index := map[string]result.Measures{}
	for _, m := range r.Measures {
		index[m.Source] = m
	}
	return index
}

func compareRates(before, after *result.Report, policy Policy) (trials []*trial) {
	earlier, later := measuresBySource(before), measuresBySource(after)
	sources := slices.AppendSeq(slices.Collect(maps.Keys(earlier)), maps.Keys(later))
	slices.Sort(sources)
	if sources = slices.Compact(sources); len(sources) == 0 {
		sources = []string{""}
	}
	for _, source := range sources {
		for _, r := range rates {
			a, b := earlier[source].Samples[r.name], later[source].Samples[r.name]
			// Without measures, the table of placements is all that both sides count alike.
			if r.name == winners && (before.Measures == nil || after.Measures == nil) && (a != nil || b != nil || source == "") {
				a, b = placedWinners(before), placedWinners(after)
			}
			if (a != nil || b != nil) && (source == "" || among(policy.Sources, source)) {
				trials = append(trials, newTrial(r, source, a, b))
			}
		}
	}
	return trials
}

func placedWinners(r *result.Report) *result.Sample {
	var won, runs int64
	for _, p := range r.Placements {
		won, runs = won+p.Winners, runs+p.Runs
	}
	return hits(won, runs)
}

// hits is the sample of a proportion, or nil if there were no tries.
func hits(count, tries int64) *result.Sample {
	if tries <= 0 {
		return nil
	}
	return &result.Sample{N: tries, X: float64(max(0, min(count, tries))), Y: float64(tries)}
}
