package fullsend

import (
	"regexp"
	"slices"
	"strings"

	"github.com/inquest/inquest/ingest/table"
	"github.com/inquest/inquest/internal/excerpt"
)

// passing matches what changes between two runs of a script that fails alike: clock times, durations, temporary paths
// and the iteration's own folder. Other numbers stay, since "3 tests failed" after "5 tests failed" is progress.
var passing = regexp.MustCompile(`(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?` +
	`|\b(?:\d+h)?(?:\d+m)?\d+(?:\.\d+)? ?(?:[nµum]?s|secs?|seconds?)\b` +
	`|(?:/tmp|/var/folders|/_temp)/[^\s/]+|\btmp[._-]?\w{6,}|\biteration-\d+`)

var telling = regexp.MustCompile(`(?i)\b(?:fail|failed|error)\b`)

// stockWords open most messages of the stock script, and would fill a narrow column.
var stockWords = strings.NewReplacer("FAIL: ", "", "schema validation error: ", "schema: ")

// describeFailure sets the columns that a validation's message gives, and returns the line that it chose, from 1.
func describeFailure(attempt *table.Attempt, message string) int {
	lines := strings.Split(message, "\n")
	// The stock script names its files first, and their paths can hold any word.
	says := func(line string) bool {
		return strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "Validating: ")
	}
	chosen := slices.IndexFunc(lines, func(line string) bool { return says(line) && telling.MatchString(line) })
	if chosen < 0 {
		chosen = max(0, slices.IndexFunc(lines, says))
	}
	attempt.Failure = excerpt.Of(lines[chosen])
	attempt.Signature = excerpt.Signature(stockWords.Replace(attempt.Failure))
	words := strings.Fields(passing.ReplaceAllString(excerpt.Printable(message), "#"))
	attempt.FailureHash = table.Key("failure", strings.Join(words, " "))
	return chosen + 1
}

// describeError sets the columns that an agent's error result gives.
func describeError(attempt *table.Attempt, text string) {
	attempt.Result, attempt.ResultError = table.EndedError, excerpt.Of(text)
	attempt.ErrorSignature = excerpt.Signature(attempt.ResultError)
}
