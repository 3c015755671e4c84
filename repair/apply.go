package repair

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/inquest/inquest/internal/lock"
	"github.com/inquest/inquest/repair/commit"
	"github.com/inquest/inquest/repair/mend"
)

// A committer commits the sets of one repair.
type committer struct {
	*plan
	store *commit.Store
	id    string
	watch watch
	// waiting are the sets that have yet to be tried, and amended the caches that need nothing more.
	waiting []*set
	amended map[string]bool
}

// apply commits each set that is ready. It returns the repair's id, if anything was changed.
func (p *plan) apply(ctx context.Context, store *commit.Store) (id string, err error) {
	c := &committer{
		plan: p, store: store, id: commit.NewID(time.Now()),
		watch: watch{assumeStopped: p.AssumeStopped}, waiting: p.ready(), amended: map[string]bool{},
	}
	for len(c.waiting) > 0 && ctx.Err() == nil {
		s := c.waiting[0]
		c.waiting = c.waiting[1:]
		if s.err = c.commit(s); s.err == nil {
			s.done, id = true, c.id
		}
	}
	return id, ctx.Err()
}

func (c *committer) commit(s *set) error {
	var locks lock.Set
	defer locks.Release()
	if err := c.watch.hold(&locks, s.source(), s.edited()); err != nil {
		return err
	}
	var changes []commit.Change
	for _, path := range s.edited() {
		change := commit.Change{Staged: *c.stage.Files[path]}
		change.Path = resolved(path)
		changes = append(changes, change)
	}
	caches, err := c.amend(s)
	if err != nil {
		return err
	}
	lead := s.members[0]
	err = c.store.Commit(&commit.Set{Repair: c.id, Source: s.source(), Subject: c.subject(lead.Path)}, slices.Concat(caches, changes))
	for _, cache := range caches {
		c.amended[cache.Path] = err == nil
	}
	return err
}

// amend stages the caches of a set. The first set to change a cache also makes the edits of those that wait,
// or a thousand sessions would leave a thousand backups of it. An entry that goes too early is only rebuilt.
func (c *committer) amend(s *set) (changes []commit.Change, err error) {
	for _, own := range s.amendments() {
		path := resolved(own.Path)
		info, err := os.Lstat(path)
		if err != nil || !info.Mode().IsRegular() || c.amended[path] ||
			slices.ContainsFunc(changes, func(known commit.Change) bool { return known.Path == path }) {
			continue
		}
		before, err := mend.ReadSmall(path)
		if err != nil {
			return nil, err
		}
		content := before
		for _, amendment := range c.amendmentsOf(own.Path, s) {
			if content == nil {
				break
			}
			if content, err = amendment.Edit(content); err != nil {
				return nil, err
			}
		}
		if content != nil && bytes.Equal(content, before) {
			continue
		}
		staged := mend.Staged{Path: path, Original: info, Removed: content == nil}
		staged.Content = filepath.Join(c.stage.Folder, "cache-"+strconv.Itoa(len(changes)))
		if err := os.WriteFile(staged.Content, content, 0o600); err != nil {
			return nil, err
		}
		changes = append(changes, commit.Change{Staged: staged, Cache: true})
	}
	return changes, nil
}

func (c *committer) amendmentsOf(cache string, first *set) (all []mend.Amendment) {
	for _, s := range append([]*set{first}, c.waiting...) {
		own := slices.DeleteFunc(s.amendments(), func(a mend.Amendment) bool { return a.Path != cache })
		if len(own) > 0 && (s == first || c.watch.foresee(s.source(), s.edited()) == nil) {
			all = append(all, own...)
		}
	}
	return all
}
