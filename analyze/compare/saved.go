package compare

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"strconv"
	"time"

	"github.com/inquest/inquest/internal/result"
	"github.com/inquest/inquest/internal/textfile"
)

const howToSave = `"inquest report -o FILE.json" writes one`

// A savedReport shadows the fields that must be there, and those that may be empty text.
type savedReport struct {
	result.Report
	Schema   *int             `json:"schema"`
	Coverage *result.Coverage `json:"coverage"`
	Findings []struct {
		result.Finding
		FirstSeen string `json:"first_seen"`
		LastSeen  string `json:"last_seen"`
	} `json:"findings"`
}

// Load reads a report that was saved as JSON. Its errors name the file.
func Load(path string) (*result.Report, error) {
	text, err := textfile.Read(path)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("%s: cannot read the saved report: %w; %s", path, failure.Err, howToSave)
	}
	var r *result.Report
	if err == nil {
		r, err = decode(text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}

func decode(text []byte) (*result.Report, error) {
	var saved savedReport
	err := json.Unmarshal(text, &saved)
	syntax, malformed := errors.AsType[*json.SyntaxError](err)
	switch text = bytes.TrimSpace(text); {
	case len(text) == 0:
		return nil, errors.New("the file is empty, and not a saved report; " + howToSave)
	case malformed && text[0] == '{' && syntax.Error() == "unexpected end of JSON input":
		return nil, errors.New("the saved report is truncated: its JSON ends early")
	case malformed:
		return nil, fmt.Errorf("not a report in JSON (byte %d: %w); %s", syntax.Offset, err, howToSave)
	case saved.Schema != nil && *saved.Schema > result.Schema:
		return nil, fmt.Errorf("the saved report has schema %d, from a newer version of inquest; this one reads schema %d",
			*saved.Schema, result.Schema)
	case saved.Schema == nil || *saved.Schema < 1 || saved.Coverage == nil || saved.Findings == nil:
		return nil, errors.New("this JSON is not a report, which has a schema, coverage and findings; " + howToSave)
	case err != nil:
		return nil, fmt.Errorf("the saved report is damaged: %w", err)
	}
	r := &saved.Report
	r.Schema, r.Coverage, r.Findings = *saved.Schema, *saved.Coverage, make([]result.Finding, len(saved.Findings))
	for i, f := range saved.Findings {
		if f.Severity, err = result.ParseSeverity(string(f.Severity)); err != nil {
			return nil, fmt.Errorf("the saved report is damaged: finding %d: %w", i+1, err)
		}
		f.Finding.FirstSeen, _ = time.Parse(time.RFC3339, f.FirstSeen) // else it is unknown
		f.Finding.LastSeen, _ = time.Parse(time.RFC3339, f.LastSeen)
		r.Findings[i] = f.Finding
	}
	return r, checkMeasures(r.Measures)
}

func checkMeasures(measures []result.Measures) error {
	for _, m := range measures {
		for _, r := range rates {
			if s := m.Samples[r.name]; s != nil && !r.plausible(s) || m.Units > maxUnits {
				return fmt.Errorf("the saved report is damaged: the measures of %s for %s do not add up", r.name, m.Source)
			}
		}
	}
	return nil
}

const maxUnits = 100_000_000

func (r rate) plausible(s *result.Sample) bool {
	var spread int64
	for text, count := range s.Spread {
		value, err := strconv.ParseFloat(text, 64)
		if err != nil || finite(value) == nil || value < 0 || value == 0 && r.shape == typical || count < 0 || count > maxUnits {
			return false
		}
		spread += count
	}
	switch {
	case s.N < 1 || s.N > maxUnits || s.X < 0 || s.Y < 0:
		return false
	case r.shape == proportion:
		return s.Y == float64(s.N) && s.X <= s.Y && s.X == math.Trunc(s.X)
	}
	return spread == s.N || !NeedsSpread(r.name)
}
