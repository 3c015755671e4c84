package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

func printHeading(w io.Writer, suite string) {
	fmt.Fprintf(w, "\n### %s\n\n", suite)
	fmt.Fprintln(w, "| Case | Input | Program | Seconds | MB/s | Peak MB | Ratio | Check |")
	fmt.Fprintln(w, "|---|--:|---|--:|--:|--:|---|---|")
}

// printRows prints a case. A program that failed or gave other totals gets no figures.
func printRows(w io.Writer, title string, results []*result) {
	for _, r := range results {
		input := humanize.Bytes(uint64(r.corpus.Bytes))
		if r.err != nil {
			fmt.Fprintf(w, "| %s | %s | %s | | | | | **failed** |\n", title, input, r.name)
			continue
		}
		seconds, peak := r.median().Seconds(), "unknown"
		if r.peak > 0 {
			peak = fmt.Sprint(r.peak / 1e6)
		}
		fmt.Fprintf(w, "| %s | %s | %s | %.3f | %.0f | %s | %s | %s |\n",
			title, input, r.name, seconds, float64(r.corpus.Bytes)/1e6/seconds, peak, ratios(r, results), r.note)
	}
}

func ratios(r *result, results []*result) string {
	var parts []string
	for _, other := range results {
		if other.err != nil || !slices.Contains(r.against, other.name) {
			continue
		}
		if ratio := r.median().Seconds() / other.median().Seconds(); ratio < 1 {
			parts = append(parts, fmt.Sprintf("%.2fx as fast as %s", 1/ratio, other.name))
		} else {
			parts = append(parts, fmt.Sprintf("%.2fx the time of %s", ratio, other.name))
		}
	}
	return strings.Join(parts, "; ")
}
