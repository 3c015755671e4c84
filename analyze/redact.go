package analyze

import (
	"strings"

	"github.com/inquest/inquest/internal/excerpt"
	"github.com/inquest/inquest/internal/result"
)

// RedactPaths masks the secrets in a report's paths. The tables keep paths whole, to find the files
// again, so this comes last. Occurrences, which no output shows, stay as they are.
func RedactPaths(r *result.Report) {
	for _, f := range r.Findings {
		var path, redacted string
		for i, e := range f.Evidence {
			if e.Path != path {
				path, redacted = e.Path, excerpt.RedactPath(withoutProject(e.Path, f.Project))
			}
			f.Evidence[i].Path = redacted
		}
	}
	for i, p := range r.Coverage.Problems {
		r.Coverage.Problems[i].Path, r.Coverage.Problems[i].Reason = excerpt.RedactPath(p.Path), excerpt.Redact(p.Reason)
	}
}

// withoutProject masks a folder that is named after a project whose path holds a secret. Such a
// name begins with a hyphen, and may have lost the punctuation that gives the secret away.
func withoutProject(path, project string) string {
	const mask = "[redacted]"
	if !strings.Contains(project, mask) {
		return path
	}
	names := strings.Split(path, "/")
	for i, name := range names {
		if strings.HasPrefix(name, "-") {
			names[i] = mask
		}
	}
	return strings.Join(names, "/")
}
