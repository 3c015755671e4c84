package report

import (
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"
	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/tw"
)

// alignedTable lays a table out in plain text. With a width above 0 it cuts the widest columns of text to fit.
func alignedTable(columns []Column, rows [][]string, width int) string {
	cells := [][]string{make([]string, len(columns))}
	alignments, widths := make([]tw.Align, len(columns)), make([]int, len(columns))
	for i, column := range columns {
		if cells[0][i], alignments[i] = column.Name, tw.AlignLeft; column.Number {
			alignments[i] = tw.AlignRight
		}
	}
	for _, row := range rows {
		cells = append(cells, slices.Clone(row))
	}
	for _, row := range cells {
		for i := range row {
			row[i] = Inert(row[i])
			widths[i] = max(widths[i], runewidth.StringWidth(row[i]))
		}
	}
	if width > 0 {
		narrow(columns, widths, width)
	}
	var laidOut strings.Builder
	table := tablewriter.NewTable(&laidOut,
		tablewriter.WithRendition(tw.Rendition{Borders: tw.BorderNone, Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone}}),
		tablewriter.WithPadding(tw.Padding{Right: "  ", Overwrite: true}),
		tablewriter.WithRowAlignmentConfig(tw.CellAlignment{PerColumn: alignments}),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithTrimSpace(tw.Off),
	)
	for _, row := range cells {
		for i := range row {
			if strings.HasPrefix(row[i], "/") {
				row[i] = keepEnd(row[i], widths[i])
			}
			row[i] = runewidth.Truncate(row[i], widths[i], "…")
		}
		_ = table.Append(row) // fails only for cells that are not strings
	}
	_ = table.Render() // fails only if the writer does
	var text strings.Builder
	for line := range strings.Lines(laidOut.String()) {
		text.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return text.String()
}

func narrow(columns []Column, widths []int, width int) {
	const narrowest = 8
	excess := 2*(len(widths)-1) - width
	for _, w := range widths {
		excess += w
	}
	for ; excess > 0; excess-- {
		widest := -1
		for i, w := range widths {
			if !columns[i].Number && w > narrowest && (widest < 0 || w > widths[widest]) {
				widest = i
			}
		}
		if widest < 0 {
			return
		}
		widths[widest]--
	}
}
