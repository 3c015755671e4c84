package result

import "time"

// Measures are what a later comparison needs to know of one source, beyond its findings.
type Measures struct {
	Source string `json:"source"`
	// Units counts what varies independently: runs, and sessions outside a run with their subagents.
	Units int64 `json:"units"`
	// Samples are keyed by the name of their rate.
	Samples map[string]*Sample `json:"samples"`
}

// A Sample sums up a numerator x and a denominator y over N units.
type Sample struct {
	N  int64   `json:"n"`
	X  float64 `json:"x"`
	Y  float64 `json:"y"`
	XX float64 `json:"xx"`
	XY float64 `json:"xy"`
	YY float64 `json:"yy"`
	// Spread counts the units by their own x/y, rounded to two digits.
	Spread map[string]int64 `json:"spread,omitempty"`
	// Unknown counts the units whose x is only a floor.
	Unknown int64 `json:"unknown,omitempty"`
}

// A NamedHost is one that logs are expected from.
type NamedHost struct {
	Host string `json:"host"`
	// LastSeen is the clock of the latest report that had logs from it, and Sources are what it had then.
	LastSeen time.Time `json:"last_seen,omitzero"`
	Sources  []string  `json:"sources"`
}
