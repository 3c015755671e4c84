package store

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/inquest/inquest/ingest/table"
	"github.com/inquest/inquest/internal/sqltext"
)

// An Engine is what it takes to make tables of Parquet files.
type Engine interface {
	Define(ctx context.Context, name, query string, materialise bool) error
	// Scan returns a query for the rows of some files, with the table's columns. Those that a file lacks are NULL.
	Scan(t *table.Table, files []table.Parquet) string
	// XOR names the function for a bitwise exclusive or.
	XOR() string
}

// A Layer is rows in which no log occurs twice.
type Layer struct {
	// Select gives the query for a table's rows.
	Select func(*table.Table) string
	// Machines has the machine of each host.
	Machines map[string]string
	// Salt sets apart the ids of rows that stay although a newer layer has the same.
	Salt table.Ref
	// Successors is as in ingest.Changes.
	Successors map[table.Ref]table.Ref
}

// LayerOf returns the rows of manifests that all have different hosts. purpose goes into the salt.
func LayerOf(engine Engine, purpose string, manifests ...*Manifest) Layer {
	layer, files := Layer{Machines: map[string]string{}, Salt: table.Key(purpose)}, map[string][]table.Parquet{}
	for _, m := range manifests {
		layer.Machines[m.Host], layer.Salt = m.Machine, layer.Salt.And([]byte(m.ID))
		for _, segment := range m.Segments {
			for _, f := range segment.Files {
				files[f.Table] = append(files[f.Table], table.Parquet{Path: m.store.Path(f), Columns: f.Columns})
			}
		}
	}
	layer.Select = func(t *table.Table) string { return engine.Scan(t, files[t.Name]) }
	return layer
}

// Define makes the snapshot's rows the engine's tables. raw, if it has any hosts, is what was just read from logs.
// ofFiles, unless it is empty, is a condition on the table files, and only the logs of those files are kept.
func (sn *Snapshot) Define(ctx context.Context, engine Engine, raw Layer, ofFiles string) error {
	alone, stacked := sn.stack(raw.Machines)
	var layers []Layer
	if len(raw.Machines) > 0 {
		layers = append(layers, raw)
	}
	for _, manifests := range stacked {
		layers = append(layers, LayerOf(engine, "read", manifests...))
	}
	if len(layers) > 1 {
		if err := Merge(ctx, engine, layers); err != nil {
			return err
		}
	}
	plain := LayerOf(engine, "read", alone...)
	// Each table is chosen by way of one before it.
	first := []*table.Table{table.Files.Table, table.Sessions.Table}
	conditions := map[*table.Table]string{first[0]: ofFiles, first[1]: "file_id IN (SELECT file_id FROM files)"}
	rest := slices.DeleteFunc(slices.Clone(table.All), func(t *table.Table) bool { return slices.Contains(first, t) })
	for _, t := range slices.Concat(first, rest) {
		query := plain.Select(t)
		if len(layers) > 1 {
			query += fmt.Sprintf("\nUNION ALL SELECT %s FROM %s", strings.Join(t.ColumnNames(), ", "), Merged(t))
		} else if len(layers) == 1 {
			query += "\nUNION ALL " + layers[0].Select(t)
		}
		if ofFiles != "" {
			query = fmt.Sprintf("SELECT * FROM (%s) r WHERE %s", query, cmp.Or(conditions[t], "log_id IN (SELECT log_id FROM raw_sessions)"))
		}
		if err := engine.Define(ctx, t.Name, query, false); err != nil {
			return fmt.Errorf("the store's table %s: %w", t.Name, err)
		}
	}
	return nil
}

// stack returns the heads whose host occurs nowhere else, and the others by their age among those of their host.
func (sn *Snapshot) stack(rawHosts map[string]string) (alone []*Manifest, stacked [][]*Manifest) {
	count, depth := map[string]int{}, map[string]int{}
	for _, m := range sn.Heads {
		count[m.Host]++
	}
	for _, m := range sn.Heads {
		if count[m.Host] == 1 && rawHosts[m.Host] == "" {
			alone = append(alone, m)
			continue
		}
		if depth[m.Host] == len(stacked) {
			stacked = append(stacked, nil)
		}
		stacked[depth[m.Host]] = append(stacked[depth[m.Host]], m)
		depth[m.Host]++
	}
	return alone, stacked
}

//go:embed merge.sql
var mergeSQL string

// Merged names the view in which Merge leaves a table's rows, with the place of their layer in the column layer.
func Merged(t *table.Table) string { return "merged_" + t.Name }

// Merge defines views of layers, given newest first, in which a log gives way to a later reading of itself
// unless that has lost something. merge.sql has the terms.
func Merge(ctx context.Context, engine Engine, layers []Layer) error {
	steps := []step{{name: "merge_machines", query: machinesQuery(layers)}, {name: "merge_successors", query: successorsQuery(layers)}}
	var references []string
	for _, t := range table.All {
		var parts []string
		for i, layer := range layers {
			parts = append(parts, fmt.Sprintf("SELECT %d AS layer, CAST(%d AS BIGINT) AS salt, r.* FROM (%s) r", i, layer.Salt, layer.Select(t)))
		}
		steps = append(steps, step{name: "layered_" + t.Name, query: strings.Join(parts, "\nUNION ALL ")})
		for _, column := range t.ColumnNames() {
			if t != table.Files.Table && strings.HasSuffix(column, "file_id") {
				references = append(references, fmt.Sprintf("SELECT layer, log_id, %s AS file_id FROM layered_%s", column, t.Name))
			}
		}
	}
	steps = append(steps, step{name: "merge_references", query: strings.Join(references, "\nUNION ALL ")})
	for _, text := range strings.Split(mergeSQL, "\n-- step: ")[1:] {
		name, query, _ := strings.Cut(text, "\n")
		steps = append(steps, step{name, query, true})
	}
	for _, t := range table.All {
		steps = append(steps, step{name: Merged(t), query: survivorsQuery(t, engine.XOR())})
	}
	for _, s := range steps {
		if err := engine.Define(ctx, s.name, s.query, s.materialise); err != nil {
			return fmt.Errorf("merging rows, at %s: %w", s.name, err)
		}
	}
	return nil
}

type step struct {
	name, query string
	materialise bool
}

func machinesQuery(layers []Layer) string {
	var rows []string
	for i, layer := range layers {
		for host, machine := range layer.Machines {
			rows = append(rows, fmt.Sprintf("%d, %s, %s", i, sqltext.Quote(host), sqltext.Quote(machine)))
		}
	}
	return sqltext.Values(rows, "layer INTEGER", "host VARCHAR", "machine VARCHAR")
}

func successorsQuery(layers []Layer) string {
	var rows []string
	for i, layer := range layers {
		for unit, successor := range layer.Successors {
			rows = append(rows, fmt.Sprintf("%d, %d, %d", i, unit, successor))
		}
	}
	return sqltext.Values(rows, "layer INTEGER", "unit_id BIGINT", "successor BIGINT")
}

// A retired log keeps what happened, and loses what says that its file is at fault: the later reading judges that.
var (
	retiredColumns = []string{"if_unanswered", "if_no_call", "if_early_result", "if_second_result", "open_step", "open_turn"}
	retiredRows    = map[*table.Table]string{
		table.Defects.Table: "true",
		table.Events.Table: fmt.Sprintf("r.kind IN ('%s', '%s', '%s', '%s')",
			table.StepStart, table.StepEnd, table.Message, table.SplicedCall),
	}
	retiredFile = map[string]string{
		"status": sqltext.Quote(string(table.Superseded)),
		"note":   "'an earlier state of the file, which held what it has since lost'",
	}
)

func survivorsQuery(t *table.Table, xor string) string {
	fates, key := "merge_log_fates", "log_id"
	if t == table.Files.Table {
		fates, key = "merge_file_fates", "file_id"
	}
	columns := t.ColumnNames()
	for i, name := range columns {
		value := "r." + name
		switch {
		case strings.HasSuffix(name, "file_id") || strings.HasSuffix(name, "log_id"):
			value = fmt.Sprintf("CASE WHEN f.fate IS NULL THEN %s ELSE %s(%[1]s, r.salt) END", value, xor)
		case slices.Contains(retiredColumns, name):
			value = "CASE WHEN f.fate = 'retired' THEN NULL ELSE " + value + " END"
		case t == table.Files.Table && retiredFile[name] != "":
			value = "CASE WHEN f.fate = 'retired' THEN " + retiredFile[name] + " ELSE " + value + " END"
		}
		columns[i] = value + " AS " + name
	}
	gone := "f.fate = 'replaced'"
	if condition := retiredRows[t]; condition != "" {
		gone += " OR f.fate = 'retired' AND " + condition
	}
	return fmt.Sprintf("SELECT r.layer, %s FROM layered_%s r LEFT JOIN %s f ON f.layer = r.layer AND f.%s = r.%[4]s WHERE f.fate IS NULL OR NOT (%s)",
		strings.Join(columns, ", "), t.Name, fates, key, gone)
}
