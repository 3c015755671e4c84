package excerpt

import (
	"regexp"
	"strings"
)

// flattenedToken is a token whose underscores have become hyphens, as when a harness names a folder after a project's path.
var flattenedToken = regexp.MustCompile(`(?:gh[posur]|github-pat|[sr]k-(?:live|test)|npm|hf)-[A-Za-z0-9]{20,}[\w-]*`)

// RedactPath masks the secrets in a path, one name at a time, so that the rest still leads to the file.
func RedactPath(path string) string {
	if Redact(path) == path && !flattenedToken.MatchString(path) {
		return path
	}
	names := strings.Split(path, "/")
	for i, name := range names {
		names[i] = flattenedToken.ReplaceAllString(Redact(name), "[redacted]")
	}
	return strings.Join(names, "/")
}
