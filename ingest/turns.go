package ingest

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/inquest/inquest/ingest/table"
	"github.com/inquest/inquest/internal/jsonscan"
)

// The states of a turn's end.
const (
	TurnCompleted   = "completed"
	TurnError       = "error"
	TurnAborted     = "aborted"
	TurnInterrupted = "interrupted"
	turnOpen        = "open"
)

type turnState struct {
	responses int64
	earlier   int64 // responses in earlier turns
	described int64 // failures so far, in any turn
	last      table.Origin
	// failures wait to learn whether a retry succeeds.
	failures []table.Event
}

// RequestFailed notes one failed model request. status is 0 where only the text gives it.
func (l *Log) RequestFailed(at table.Origin, status int64, text string) {
	if l.SpendOnly() {
		return
	}
	// Past so many, a success would not be their retry, and waiting for one would take memory without bound.
	const mostWaiting = 10_000
	if len(l.turn.failures) == mostWaiting {
		l.settleFailures("failed")
	}
	l.turn.failures = append(l.turn.failures, l.Failure(at, table.APIError, status, text))
}

// Responded notes a model request that succeeded.
func (l *Log) Responded(at table.Origin) {
	l.turn.responses++
	l.turn.last = at
	l.settleFailures("recovered")
}

// EndTurn adds the end of the open turn, as Turn has it, unless no turn is open.
func (l *Log) EndTurn() {
	e := l.Turn
	if l.Turn = (table.Event{}); e.State == "" {
		return
	}
	l.settleFailures("failed")
	e.Kind, e.Amount = table.TurnEnd, table.Some(l.turn.responses)
	l.turn.earlier, l.turn.responses = l.turn.earlier+l.turn.responses, 0
	l.Event(e)
}

func (l *Log) closeTurn() {
	l.settleFailures("failed")
	if l.turn.responses > 0 {
		l.Turn = table.Event{Origin: l.turn.last, State: turnOpen}
		l.EndTurn()
	}
}

func (l *Log) settleFailures(state string) {
	for _, failure := range l.turn.failures {
		failure.State = state
		l.Event(failure)
	}
	l.turn.failures = l.turn.failures[:0]
}

// Failure describes an error from a model API as an event in the state "error".
func (l *Log) Failure(at table.Origin, kind table.EventKind, status int64, text string) table.Event {
	text = strings.Clone(text[:min(len(text), 1024)])
	status = cmp.Or(status, HTTPStatus(text))
	l.turn.described++
	return table.Event{
		Origin: at, Kind: kind, State: TurnError, Status: table.Ref(status), Cause: failureCause(status, text),
		Excerpt: gist(status, text), Ref: callPattern.FindString(text), Amount: table.Some(l.turn.earlier + l.turn.responses),
		// A fork may copy the record under its own session id, but keeps its time, text and order.
		Key: table.Key(l.Session.Harness, l.Session.Project, text).With(int64(at.Time), l.turn.described),
	}
}

// gist reduces an API's JSON body to its message, and puts the status first: "400: No tool output found".
func gist(status int64, text string) string {
	if start := strings.IndexByte(text, '{'); start >= 0 && start < 40 {
		body := []byte(text[start:])
		text = cmp.Or(jsonscan.GetText(body, "error", "message"), jsonscan.GetText(body, "message"), text)
	}
	if status == 0 {
		return text
	}
	code := strconv.FormatInt(status, 10)
	for _, prefix := range []string{"API Error: ", "HTTP ", "unexpected status ", code} {
		text = strings.TrimPrefix(text, prefix)
	}
	return code + ": " + strings.TrimLeft(text, ": ")
}

var callPattern = regexp.MustCompile(`\b(?:call|toolu)_[A-Za-z_]*\d[\w-]*`)

var statusPattern = regexp.MustCompile(`(?i)(?:^|error:? |http:? |status(?: ?code)?"?[:=]? ?|returned |answered )([45]\d\d)\b`)

// HTTPStatus finds the status in an error's text, or returns 0.
func HTTPStatus(text string) int64 {
	if match := statusPattern.FindStringSubmatch(text[:min(len(text), 200)]); match != nil {
		status, _ := strconv.ParseInt(match[1], 10, 64)
		return status
	}
	if strings.Contains(text, "invalid_request_error") {
		return 400
	}
	return 0
}

var (
	// historyErrors are how model APIs name a fault that the log itself shows.
	historyErrors = []string{
		"no tool output found", "no tool call found", "insufficient tool messages", "tool_use", "tool_result",
		"text content blocks must", "surrogate", "does not match pattern", "should match pattern",
		"must have non-empty content", "could not process image",
	}
	transientErrors = []string{
		"timeout", "timed out", "connect", "network", "socket", "fetch failed", "overload", "rate limit", "rate_limit",
		"usage limit", "hit your limit", "limit reached", "try again", "temporar", "unavailable", "stream", "terminated", "abort",
	}
)

func failureCause(status int64, text string) string {
	text = strings.ToLower(text)
	switch {
	case status >= 500 || status == 408 || status == 409 || status == 429:
		return "transient"
	case status >= 401 && status <= 403:
		return "denied"
	case mentions(text, historyErrors...) && !strings.Contains(text, "tools."): // a tool's definition is not in the log
		return "history"
	case status != 0:
		return "rejected"
	case mentions(text, transientErrors...):
		return "transient"
	}
	return "other"
}
