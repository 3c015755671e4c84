package compare

import (
	"fmt"
	"math"

	"github.com/inquest/inquest/internal/result"
)

// A trial is a rate with the samples of both sides, which may be nil.
type trial struct {
	result.RateChange
	rate          rate
	before, after *result.Sample
}

func newTrial(r rate, source string, before, after *result.Sample) *trial {
	change := result.RateChange{Rate: r.of(source), Before: r.shape.estimate(before), After: r.shape.estimate(after), Gates: r.gates}
	return &trial{change, r, before, after}
}

// judge gives each trial its trend. Those that gate divide falseAlarms among themselves (Bonferroni);
// the others are held to a share among all.
func judge(trials []*trial, falseAlarms float64, policy Policy, coverageLost bool) {
	var gating, all float64
	for _, t := range trials {
		if t.Trend, t.Why = result.Inconclusive, t.lack(policy.MinSamples); t.Why == "" {
			if all++; t.Gates {
				gating++
			}
		}
	}
	for _, t := range trials {
		if t.Why != "" {
			continue
		}
		limit := falseAlarms / all
		if t.Gates {
			limit = falseAlarms / gating
		}
		if t.decide(limit, policy); t.Trend == result.Better && coverageLost {
			t.Trend, t.Why = result.Inconclusive, "coverage was lost"
		}
	}
}

// lack says why the two sides cannot be compared, if they cannot.
func (t *trial) lack(minSamples int64) string {
	switch {
	case t.before == nil:
		return "not in the baseline"
	case t.after == nil:
		return "nothing to measure now"
	case t.Before.AtLeast || t.After.AtLeast:
		return "cost is not all recorded"
	case min(t.Before.Samples, t.After.Samples, t.Before.Of, t.After.Of) < minSamples:
		return fmt.Sprintf("fewer than %d runs or sessions on one side", minSamples)
	case t.Before.Value == nil || t.After.Value == nil:
		return "not recorded"
	}
	return ""
}

func (t *trial) decide(limit float64, policy Policy) {
	before, after := *t.Before.Value, *t.After.Value
	change := after - before
	if t.Unit != result.Share {
		change /= before
	}
	if math.Abs(change) <= policy.Margins[t.Name]+1e-9 {
		// A handful of runs can land near the baseline by luck.
		if t.Trend = result.Steady; min(t.Before.Samples, t.After.Samples) < 2*policy.MinSamples {
			t.Trend, t.Why = result.Inconclusive, "too few to call it steady"
		}
		return
	}
	low, high := t.before, t.after
	if change < 0 {
		low, high = high, low
	}
	p := t.rate.shape.chance(low, high)
	switch t.P = finite(p); {
	case t.P == nil || p > limit:
		t.Why = "the change could be chance"
	case change > 0 == t.rate.good:
		t.Trend = result.Better
	default:
		t.Trend = result.Worse
	}
}
