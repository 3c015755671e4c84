// Package sqltext writes values as SQL that both DuckDB and Trino read.
package sqltext

import (
	"fmt"
	"strings"
)

var escaper = strings.NewReplacer("'", "''", "\x00", "")

// Quote makes a literal of text. Neither engine gives a backslash a meaning.
func Quote(text string) string {
	return "'" + escaper.Replace(strings.ToValidUTF8(text, "\uFFFD")) + "'"
}

// Values selects rows of literals, of which there may be none, as columns given by "name TYPE".
func Values(rows []string, columns ...string) string {
	var names, casts []string
	for _, column := range columns {
		name, sqlType, _ := strings.Cut(column, " ")
		names, casts = append(names, name), append(casts, fmt.Sprintf("CAST(%s AS %s) AS %s", name, sqlType, name))
	}
	limit := ""
	if len(rows) == 0 {
		rows, limit = []string{strings.Repeat("NULL, ", len(columns)-1) + "NULL"}, " WHERE false"
	}
	return fmt.Sprintf("SELECT %s FROM (VALUES (%s)) AS literals (%s)%s",
		strings.Join(casts, ", "), strings.Join(rows, "),\n("), strings.Join(names, ", "), limit)
}
