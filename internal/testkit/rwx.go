package testkit

import (
	"path/filepath"
	"strings"
	"testing"
)

// RwxProject is where the corpus's stores were written.
const RwxProject = "/home/dev/proj"

// RwxCase builds the repository of a case of the rwx corpus, with its store in place.
func RwxCase(t testing.TB, name string) (dir, store string) {
	t.Helper()
	corpus := ReadJSON[struct {
		Commits map[string]string
		Cases   map[string]struct {
			Head      string
			GitConfig map[string]string `json:"git_config"`
		}
	}](t, Shared(t, "corpus", "rwx", "expected.json"))
	repository, want := NewRepository(t), corpus.Cases[name]
	repository.Feed(Read(t, Shared(t, "corpus", "rwx", "history.fast-import")), "fast-import")
	repository.Git("reset", "--hard", "main")
	if commit, isDetached := corpus.Commits[want.Head]; isDetached {
		repository.Git("checkout", "--detach", commit)
	} else {
		repository.Git("checkout", strings.Fields(want.Head)[1])
	}
	for key, value := range want.GitConfig {
		repository.Git("config", key, value)
	}
	content := strings.ReplaceAll(string(Read(t, Shared(t, "corpus", "rwx", name, "sandboxes.json"))), RwxProject, repository.Dir)
	return repository.Dir, Write(t, filepath.Join(repository.Dir, ".rwx", "sandboxes", "sandboxes.json"), content)
}
