package testkit

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A Repository is a git repository that owes nothing to the user's settings.
type Repository struct {
	t   testing.TB
	Dir string
}

// NewRepository returns an empty repository on the branch main.
func NewRepository(t testing.TB) Repository {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	Must(t, err)
	r := Repository{t, dir}
	r.Git("init", "-b", "main")
	return r
}

// Git runs a command that must succeed, and returns what it printed.
func (r Repository) Git(arguments ...string) string {
	r.t.Helper()
	return r.Feed(nil, arguments...)
}

// Feed is Git with standard input.
func (r Repository) Feed(input []byte, arguments ...string) string {
	r.t.Helper()
	settings := []string{"-c", "user.name=test", "-c", "user.email=test@example.com"}
	command := exec.CommandContext(r.t.Context(), Program(r.t, "git"), append(settings, arguments...)...)
	var complaint bytes.Buffer
	command.Dir, command.Stdin, command.Stderr = r.Dir, bytes.NewReader(input), &complaint
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}
	output, err := command.Output()
	if err != nil {
		r.t.Fatalf("git %s: %v\n%s", strings.Join(arguments, " "), err, &complaint)
	}
	return strings.TrimSpace(string(output))
}

// Commit adds an empty commit, and returns its short id.
func (r Repository) Commit(message string) string {
	r.t.Helper()
	r.Git("commit", "--allow-empty", "-m", message)
	return r.Git("rev-parse", "--short", "HEAD")
}
