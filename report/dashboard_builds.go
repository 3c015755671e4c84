package report

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/inquest/inquest/internal/excerpt"
	"github.com/inquest/inquest/internal/human"
	"github.com/inquest/inquest/internal/result"
)

const openFigures = 6

// A buildTrend is the latest builds of a history, oldest first.
type buildTrend struct {
	Builds []buildMark
	// Further figures start folded.
	Figures, Further []figure
}

type buildMark struct {
	Name, When string
	Status     result.Status
}

// newBuildTrend returns nil if there is no history.
func newBuildTrend(history []result.Build, zone *time.Location) (*buildTrend, error) {
	if len(history) == 0 {
		return nil, nil
	}
	history = history[max(len(history)-maxPeriods, 0):]
	trend := new(buildTrend)
	findings := plot{title: "Findings by build", per: "build", format: asCount, whole: true}
	for _, kind := range severitySeries {
		findings.series = append(findings.series, dataset{Name: kind[0], Class: kind[1]})
	}
	for _, build := range history {
		when := build.Time.In(zone)
		mark := buildMark{Name: excerpt.Cut(excerpt.Printable(build.Name), 12), When: human.Moment(when), Status: build.Status}
		trend.Builds, findings.labels = append(trend.Builds, mark), append(findings.labels, cmp.Or(mark.Name, when.Format("2 Jan 15:04")))
		for i, severity := range result.Severities {
			findings.series[i].values = append(findings.series[i].values, float64(build.Findings[severity]))
		}
	}
	for _, p := range append([]plot{findings}, ratePlots(history, findings.labels)...) {
		f, err := p.figure()
		if err != nil {
			return nil, err
		}
		trend.Figures = append(trend.Figures, f)
	}
	open := min(len(trend.Figures), openFigures)
	trend.Figures, trend.Further = trend.Figures[:open], trend.Figures[open:]
	return trend, nil
}

// ratePlots has each rate that some build measured, those of the busiest source first. A build without it leaves a gap.
func ratePlots(history []result.Build, labels []string) (plots []plot) {
	index, sources, samples := map[string]int{}, map[string]string{}, map[string]int64{}
	for at, build := range slices.Backward(history) {
		for _, reading := range build.Rates {
			if reading.Value == nil {
				continue
			}
			key := reading.Title()
			sources[key], samples[reading.Source] = reading.Source, samples[reading.Source]+reading.Samples
			if _, known := index[key]; !known {
				index[key] = len(plots)
				unknown := slices.Repeat([]float64{math.NaN()}, len(history))
				plots = append(plots, plot{
					title: key, per: "build", labels: labels, lines: true,
					series: []dataset{{Name: "latest: " + human.Estimate(reading.Estimate, reading.Rate), Class: "known", values: unknown}},
					format: func(value float64) string { return human.Amount(value, reading.Unit) },
				})
			}
			plots[index[key]].series[0].values[at] = *reading.Value
		}
	}
	slices.SortStableFunc(plots, func(a, b plot) int { return cmp.Compare(samples[sources[b.title]], samples[sources[a.title]]) })
	return plots
}
