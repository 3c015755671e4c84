package analyze

import (
	"context"
	"fmt"
	"strconv"

	"github.com/inquest/inquest/analyze/compare"
	"github.com/inquest/inquest/internal/result"
)

// A sampleBin is a row of the views unit_sums and run_sums.
type sampleBin struct {
	source, name string
	value        float64
	result.Sample
}

// measures sums up, for each source, what a comparison needs.
func (a *Analysis) measures(ctx context.Context, hasRuns bool) ([]result.Measures, error) {
	query := "SELECT * FROM unit_sums"
	if hasRuns {
		query += " UNION ALL SELECT * FROM run_sums"
	}
	bins, err := collect(ctx, a, query+" ORDER BY source, name, bin", func(b *sampleBin) []any {
		return []any{&b.source, &b.name, &b.value, &b.N, &b.X, &b.Y, &b.XX, &b.XY, &b.YY, &b.Log, &b.LogSquares, &b.Unknown}
	})
	measures := []result.Measures{}
	for _, b := range bins {
		if len(measures) == 0 || measures[len(measures)-1].Source != b.source {
			measures = append(measures, result.Measures{Source: b.source, Samples: map[string]*result.Sample{}})
		}
		m := &measures[len(measures)-1]
		// Records, such as job logs, are the units only of a source that has nothing else. They sort first.
		if b.name == "records" || b.name == "units" {
			m.Units = b.N
			continue
		}
		if compare.NeedsSpread(b.name) {
			b.Spread = map[string]int64{strconv.FormatFloat(b.value, 'g', 2, 64): b.N}
		}
		if m.Samples[b.name] == nil {
			m.Samples[b.name] = new(result.Sample)
		}
		m.Samples[b.name].Add(b.Sample)
	}
	for _, m := range measures {
		for _, sample := range m.Samples {
			sample.Round()
		}
	}
	return measures, err
}

// setUnits says which run or session a finding belongs to, as the view unit_samples counts them.
func setUnits(f *result.Finding) {
	units := map[int64]bool{}
	for _, o := range f.Occurrences {
		units[o.Unit()] = true
	}
	if len(units) > 1 {
		f.Units = int64(len(units))
	} else {
		f.Unit = fmt.Sprintf("%016x", uint64(f.Occurrences[0].Unit()))
	}
}
