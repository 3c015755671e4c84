package queries

import (
	"iter"
	"strings"
	"unicode"
)

// Names ranges over the words of a query that could name a table, in lower case:
// those after FROM, JOIN, a comma and the like, outside comments and strings.
func Names(query string) iter.Seq[string] {
	return func(yield func(string) bool) {
		previous := ""
		for word := range words(strings.ToLower(query)) {
			switch previous {
			case "from", "join", ",", "main", "describe", "summarize", "table", "copy", "show", "pivot", "unpivot":
				if !yield(word) {
					return
				}
			}
			previous = word
		}
	}
}

// words ranges over a query's words and commas.
func words(query string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for query != "" {
			end := strings.IndexFunc(query, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
			switch {
			case strings.HasPrefix(query, "--"):
				_, query, _ = strings.Cut(query, "\n")
			case strings.HasPrefix(query, "/*"):
				_, query, _ = strings.Cut(query, "*/")
			case query[0] == '\'':
				_, query, _ = strings.Cut(query[1:], "'")
			case end == 0 && query[0] != ',':
				query = query[1:]
			default:
				if end < 0 {
					end = len(query)
				}
				end = max(end, 1)
				if !yield(query[:end]) {
					return
				}
				query = query[end:]
			}
		}
	}
}
