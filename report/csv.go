package report

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/inquest/inquest/internal/excerpt"
	"github.com/inquest/inquest/internal/result"
)

func writeCSV(w io.Writer, table result.Table) error {
	out := csv.NewWriter(w)
	record := make([]string, len(table.Columns))
	for i, name := range table.Columns {
		record[i] = spreadsheetText(name)
	}
	_ = out.Write(record) // Error reports a failure
	for _, row := range table.Rows {
		for i, value := range row {
			record[i] = cellText(value)
			if _, isText := value.(string); isText {
				record[i] = spreadsheetText(record[i])
			}
		}
		_ = out.Write(record)
	}
	out.Flush()
	return out.Error()
}

// spreadsheetText keeps a spreadsheet from taking text for a formula.
func spreadsheetText(text string) string {
	text = excerpt.Printable(text)
	if start := strings.TrimSpace(text); start != "" && strings.ContainsRune("=+-@", rune(start[0])) {
		return "'" + text
	}
	return text
}

// cellText writes a cell of a result.Table. Unknown is empty.
func cellText(value any) string {
	switch v := value.(type) {
	case nil:
		return ""
	case string:
		return v
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case time.Time:
		if v.IsZero() {
			return ""
		}
		return v.Format(time.RFC3339Nano)
	}
	if text, err := json.Marshal(value); err == nil {
		return string(text)
	}
	return fmt.Sprint(value)
}

// known makes a cell of a value that may be unknown.
func known[T any](value *T) any {
	if value == nil {
		return nil
	}
	return *value
}
