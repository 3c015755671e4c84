package analyze

import (
	"strings"

	"github.com/inquest/inquest/internal/excerpt"
	"github.com/inquest/inquest/internal/result"
)

// RedactPaths masks the secrets in a report's paths. The tables keep paths whole, to find the files
// again, so this comes last. Occurrences stay as they are.
func RedactPaths(r *result.Report) {
	redactFindings(r.Findings)
	for i, p := range r.Coverage.Problems {
		r.Coverage.Problems[i].Path, r.Coverage.Problems[i].Reason = excerpt.RedactPath(p.Path, ""), excerpt.Redact(p.Reason)
	}
}

// redactDossier does the same for a dossier.
func redactDossier(d *result.Dossier) {
	projects := map[string]string{}
	for _, f := range d.Findings {
		projects[f.Fingerprint] = f.Project
	}
	redactFindings(d.Findings)
	for i, node := range d.Tree {
		d.Tree[i].Path = excerpt.RedactPath(node.Path, node.Project)
	}
	for i, p := range d.Passages {
		d.Passages[i].Path = excerpt.RedactPath(p.Path, projects[p.Fingerprint])
	}
}

func redactFindings(findings []result.Finding) {
	type place struct{ path, project string }
	redacted := map[place]string{}
	for _, f := range findings {
		for i, e := range f.Evidence {
			at := place{e.Path, f.Project}
			if redacted[at] == "" {
				redacted[at] = excerpt.RedactPath(e.Path, f.Project)
			}
			f.Evidence[i].Path = redacted[at]
		}
		for name, value := range f.Details {
			if text, ok := value.(string); ok && strings.HasSuffix(name, "path") {
				f.Details[name] = excerpt.RedactPath(text, f.Project)
			}
		}
	}
}
