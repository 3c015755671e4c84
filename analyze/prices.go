package analyze

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"strings"

	"github.com/inquest/inquest/internal/sqltext"
	"github.com/inquest/inquest/internal/textfile"
)

//go:embed prices.json
var listPrices []byte

// Prices are list prices by model.
type Prices struct {
	Dated  string           `json:"dated"`
	Source string           `json:"source"`
	Models map[string]Price `json:"models"`
}

// A Price is in dollars for a million tokens. A cache price that is left out is the input price.
type Price struct {
	Input        *float64 `json:"input"`
	Output       *float64 `json:"output"`
	CacheRead    *float64 `json:"cache_read"`
	CacheWrite   *float64 `json:"cache_write"`
	CacheWrite1h *float64 `json:"cache_write_1h"`
}

// LoadPrices returns the built-in prices, extended and overridden by those in the files.
func LoadPrices(paths ...string) (Prices, error) {
	prices, err := parsePrices(listPrices)
	if err != nil {
		return prices, err
	}
	for _, path := range paths {
		text, err := textfile.Read(path)
		if err != nil {
			return prices, err
		}
		more, err := parsePrices(text)
		if err != nil {
			return prices, fmt.Errorf("%s: %w", path, err)
		}
		maps.Copy(prices.Models, more.Models)
	}
	return prices, nil
}

func parsePrices(text []byte) (Prices, error) {
	const shape = `a price file reads {"models": {"NAME": {"input": 3, "output": 15, "cache_read": 0.3, "cache_write": 3.75}}}`
	var prices Prices
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&prices); err != nil {
		return prices, fmt.Errorf("%s; %s", describeJSONError(text, err), shape)
	}
	if prices.Models == nil {
		return prices, errors.New(shape)
	}
	models := map[string]Price{}
	for name, p := range prices.Models {
		if p.Input == nil || p.Output == nil {
			return prices, fmt.Errorf("model %q needs both an input and an output price", name)
		}
		if min(*p.Input, *p.Output, orZero(p.CacheRead), orZero(p.CacheWrite), orZero(p.CacheWrite1h)) < 0 {
			return prices, fmt.Errorf("model %q has a negative price", name)
		}
		models[priceKey(name)] = p
	}
	prices.Models = models
	return prices, nil
}

func describeJSONError(text []byte, err error) string {
	line := func(offset int64) int { return 1 + bytes.Count(text[:min(int(offset), len(text))], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Sprintf("line %d: %v", line(syntax.Offset), err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Sprintf("line %d: a %s does not belong there", line(mismatch.Offset), mismatch.Value)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return "the file is empty or cut short"
	}
	return strings.TrimPrefix(err.Error(), "json: ")
}

// priceKey lets "Claude-Opus-4.6" and "claude-opus-4-6" meet.
func priceKey(model string) string { return strings.ReplaceAll(strings.ToLower(model), ".", "-") }

// decoration is what gateways and clouds put around a model's name: a region, a date or a variant.
var decoration = regexp.MustCompile(`^(?:[a-z]+-)?anthropic-|(?:\[.*\]|[-@](?:\d{8}|\d{4}-\d\d-\d\d|latest)|-v\d+(?::\d+)?)$`)

// find matches whole names only: a model that merely begins like a known one may cost many times more or less.
func (p Prices) find(model string) (Price, bool) {
	if _, bare, routed := strings.Cut(model, "/"); routed && p.Models[priceKey(model)] == (Price{}) {
		return p.find(bare) // before a date goes, since a dated name may have a price of its own
	}
	for name, before := priceKey(model), ""; name != before; name, before = decoration.ReplaceAllString(name, ""), name {
		if price, ok := p.Models[name]; ok {
			return price, true
		}
	}
	return Price{}, false
}

// pricesQuery gives the price of each model under the name that the logs use.
func (a *Analysis) pricesQuery(ctx context.Context) (string, error) {
	models, err := collect(ctx, a, "SELECT DISTINCT model FROM raw_usage WHERE model IS NOT NULL", func(m *string) []any { return []any{m} })
	var rows []string
	for _, model := range models {
		if p, ok := a.options.Prices.find(model); ok {
			write := cmp.Or(p.CacheWrite, p.Input)
			rows = append(rows, fmt.Sprintf("%s, %e, %e, %e, %e, %e",
				sqltext.Quote(model), *p.Input, *p.Output, *cmp.Or(p.CacheRead, p.Input), *write, *cmp.Or(p.CacheWrite1h, write)))
		}
	}
	return sqltext.Values(rows, "model VARCHAR", "input DOUBLE", "output DOUBLE", "cache_read DOUBLE", "cache_write DOUBLE", "cache_write_1h DOUBLE"), err
}
