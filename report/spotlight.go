package report

import (
	"iter"
	"slices"
)

// spotlight chooses about limit of count entries: both ends, those that matter, in the order of the tests,
// as many as reach on either side of those, and then the earliest.
func spotlight(count, limit, reach int, style Style, matters ...func(int) bool) []bool {
	if style.All || count <= limit {
		return slices.Repeat([]bool{true}, count)
	}
	kept := make([]bool, count)
	keep := func(i int) {
		if i >= 0 && i < count && limit > 0 && !kept[i] {
			kept[i], limit = true, limit-1
		}
	}
	for i := range 3 {
		keep(i)
		keep(count - 1 - i)
	}
	for _, test := range matters {
		for distance := range reach + 1 {
			for i := range count {
				if test(i) {
					keep(i - distance)
					keep(i + distance)
				}
			}
		}
	}
	for i := range count {
		keep(i)
	}
	for i := 1; i < count-1; i++ {
		kept[i] = kept[i] || kept[i-1] && kept[i+1] // saying that one is left out takes as much room
	}
	return kept
}

// stretches ranges over the bounds of each run of equal values.
func stretches(kept []bool) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		from := 0
		for to := 1; to <= len(kept); to++ {
			if to == len(kept) || kept[to] != kept[from] {
				if !yield(from, to) {
					return
				}
				from = to
			}
		}
	}
}
