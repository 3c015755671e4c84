package repair

import (
	"strings"

	"github.com/inquest/inquest/internal/excerpt"
)

const (
	// A record longer than this is shown from a little before its first change.
	maxRecord   = 1500
	leadIn      = 300
	maxRedacted = 4 << 20
)

// describe turns a changed record into text that is safe to show.
func describe(before, after []byte) (string, string) {
	// Secrets are masked before anything is cut, or half of one would go unrecognised.
	was, is := safe(before), safe(after)
	if max(len(was), len(is)) <= maxRecord {
		return was, is
	}
	same := 0
	for same < min(len(was), len(is)) && was[same] == is[same] {
		same++
	}
	window := func(text string) string {
		if start := same - leadIn; start > 0 {
			text = "…" + strings.ToValidUTF8(text[start:], "")
		}
		return excerpt.Cut(text, maxRecord)
	}
	return window(was), window(is)
}

func safe(record []byte) string {
	return excerpt.OfLength(strings.ToValidUTF8(string(record[:min(len(record), 2*maxRedacted+1)]), "\uFFFD"), maxRedacted)
}
