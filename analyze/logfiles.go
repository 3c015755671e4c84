package analyze

import (
	"cmp"
	"context"
	"strings"

	"github.com/inquest/inquest/ingest"
	"github.com/inquest/inquest/ingest/table"
	"github.com/inquest/inquest/internal/excerpt"
	"github.com/inquest/inquest/internal/result"
)

// A file of nothing but unknown records tells as little as an empty one.
const logFilesQuery = `SELECT f.host, f.source, f.role,
  CASE WHEN f.unknown > 0 AND f.unknown >= f.records THEN 'empty' ELSE f.status END, f.path, coalesce(s.project, '')
FROM chosen_files f
LEFT JOIN (SELECT file_id, max(project) AS project FROM raw_sessions GROUP BY file_id) s ON s.file_id = f.file_id
WHERE f.status IN ('whole', 'partial', 'superseded', 'empty') AND f.source IS NOT NULL
  AND (f.role <> 'companion' OR f.path LIKE '%.jsonl')
ORDER BY f.host, f.source, f.path`

type logFile struct {
	host, source, role, path, project string
	status                            table.Status
}

// logFiles lists the files that were read, or were empty. Their paths are redacted.
func (a *Analysis) logFiles(ctx context.Context) ([]result.LogFiles, error) {
	files, err := collect(ctx, a, logFilesQuery, func(f *logFile) []any {
		return []any{&f.host, &f.source, &f.role, &f.status, &f.path, &f.project}
	})
	redactLogFiles(files)
	all := []result.LogFiles{}
	for i, f := range files {
		if i == 0 || f.host != files[i-1].host || f.source != files[i-1].source {
			all = append(all, result.LogFiles{Host: f.host, Source: f.source})
		}
		switch logs := &all[len(all)-1]; {
		case f.status == table.Empty:
			logs.Empty = append(logs.Empty, f.path)
		case f.role == ingest.Companion:
			logs.Companions = append(logs.Companions, f.path)
		default:
			logs.Read = append(logs.Read, f.path)
		}
	}
	return all, err
}

// redactLogFiles masks a name in all paths once any gives it away, since a file without records has no project to do so.
func redactLogFiles(files []logFile) {
	masks := map[string]string{}
	for _, f := range files {
		redacted := excerpt.RedactPath(f.path, f.project)
		if redacted == f.path {
			continue
		}
		shown := strings.Split(redacted, "/")
		for i, name := range strings.Split(f.path, "/") {
			if shown[i] != name {
				masks[name] = shown[i]
			}
		}
	}
	if len(masks) == 0 {
		return
	}
	for i, f := range files {
		names := strings.Split(f.path, "/")
		for i, name := range names {
			names[i] = cmp.Or(masks[name], name)
		}
		files[i].path = strings.Join(names, "/")
	}
}
