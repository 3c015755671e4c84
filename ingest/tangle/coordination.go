package tangle

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/inquest/inquest/ingest/table"
)

const verbs = "spawn_worker|observe_agent|steer_agent|cancel_worker|read_journal|ask_parent|submit_result"

// No field records whether a root could reach its coordination tools, so these signs are read from what it did.
var (
	// verb matches a coordination tool however a harness spells its server's prefix.
	verb  = regexp.MustCompile(`(?i)coordination|(?:^|[_.:/-])(?:` + verbs + `)$`)
	shell = regexp.MustCompile(`(?i)bash|shell|exec|command|terminal|pwsh|python|fetch|http|^sh$`)

	status401     = regexp.MustCompile(`(?:^|[^\w.-])401(?:$|[^\w.,-]|[.,](?:$|\D))`)
	opensWith401  = regexp.MustCompile(`(?i)^\W*(?:(?:error|http|mcp|status|unauthori[sz]ed)\W+)*401\b`)
	unauthorised  = regexp.MustCompile(`(?i)unauthori[sz]ed|(?:http|status|code|error)\S{0,8} ?401|^"?401\b`)
	coordination  = regexp.MustCompile(`(?i)\bcoordinat(?:ion|or)\b|_coordination_|(?:^|\b(?:the|my|our|its|this|from|to|on|by|and|but) )mcp\b`) // not "the GitHub MCP server"
	anyVerb       = regexp.MustCompile(`(?i)coordinat(?:ion|or)|` + verbs)
	publicURL     = regexp.MustCompile(`https?://[a-zA-Z][\w-]*(?:\.[\w-]+)+`)
	sentenceBreak = regexp.MustCompile(`[.!?;]\s+|\n`)
)

func intentOf(tool string, input []byte) table.Intent {
	has := func(text string) bool { return bytes.Contains(input, []byte(text)) }
	switch {
	case strings.Contains(tool, "coordination") || strings.ContainsAny(tool, "_-") && verb.MatchString(tool):
		return table.Coordination
	case has("jsonrpc") && (has("tools/call") || has("tools/list")) && shell.MatchString(tool):
		// A call to a named host that has no word of coordination is for some other server.
		if anyVerb.Match(input) || !publicURL.Match(input) {
			return table.JSONRPC
		}
	}
	return ""
}

// answers401 judges a call's result. A result that succeeded can quote a 401 from anywhere, such as a child's report.
func answers401(intent table.Intent, failed bool, text string) bool {
	if !strings.Contains(text, "401") || !status401.MatchString(text) {
		return false
	}
	switch intent {
	case table.Coordination:
		return failed || opensWith401.MatchString(text)
	case table.JSONRPC:
		return unauthorised.MatchString(text)
	}
	return false
}

// denial returns the first sentence of text that names both coordination and a 401, or "".
func denial(text string) string {
	if !strings.Contains(text, "401") {
		return ""
	}
	for _, sentence := range sentenceBreak.Split(text, -1) {
		if status401.MatchString(sentence) && coordination.MatchString(sentence) {
			return strings.TrimRight(sentence, ". ")
		}
	}
	return ""
}

func deniesCoordination(text string) bool { return denial(text) != "" }
