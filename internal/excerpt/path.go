package excerpt

import (
	"path/filepath"
	"regexp"
	"strings"
)

const masked = "[redacted]"

// flattenedToken is a token whose underscores have become hyphens, as when a harness names a folder after a project's path.
var flattenedToken = regexp.MustCompile(`(?:gh[posur]|github-pat|[sr]k-(?:live|test)|npm|hf)-[A-Za-z0-9]{20,}[\w-]*`)

// RedactPath masks the secrets in a path, one name at a time, so that the rest still leads to the file.
// project, which may be empty, is the redacted working directory of the log at that path.
func RedactPath(path, project string) string {
	secretProject := strings.Contains(project, masked)
	if !secretProject && Redact(path) == path && (!hasLongWord(path) || !flattenedToken.MatchString(path)) {
		return path
	}
	names := strings.Split(path, "/")
	for i, name := range names {
		// A folder named after the project begins with a hyphen, and may have lost the punctuation that gives a secret away.
		if secretProject && strings.HasPrefix(name, "-") {
			names[i] = masked
		} else {
			names[i] = flattenedToken.ReplaceAllString(Redact(name), masked)
		}
	}
	return strings.Join(names, "/")
}

// hasLongWord spares most paths the pattern of a token, which is slow.
func hasLongWord(path string) bool {
	const shortestToken = 20
	length := 0
	for i := 0; i < len(path) && length < shortestToken; i++ {
		if length++; path[i] == '-' || path[i] == '/' || path[i] == '.' || path[i] == '_' {
			length = 0
		}
	}
	return length == shortestToken
}

// AboveSecrets returns path or, if it holds a secret, the nearest folder above it that holds none.
func AboveSecrets(path, project string) string {
	for strings.Contains(RedactPath(path, project), masked) && filepath.Dir(path) != path {
		path = filepath.Dir(path)
	}
	return path
}
