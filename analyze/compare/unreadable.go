package compare

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/human"
	"github.com/inquest/inquest/internal/result"
)

const unreadable = "unreadable"

var ownID = regexp.MustCompile(`[0-9a-f]{8}`)

// tail is the end of a path that survives moving: the file's name and, unless that holds an id or
// the file lies right under one of roots, its folder's.
func tail(file string, roots []string) string {
	folder, name := path.Split(filepath.ToSlash(file))
	atTop := func(root string) bool {
		return filepath.Clean(root) == filepath.Dir(file) || filepath.Clean(root) == filepath.Clean(file)
	}
	if ownID.MatchString(name) || slices.ContainsFunc(roots, atTop) {
		return name
	}
	return path.Base(folder) + "/" + name
}

// unreadableIndex gives the hosts that have an unreadable file, under each form of its tail.
func unreadableIndex(c result.Coverage) map[string][]string {
	index := map[string][]string{}
	for _, p := range c.Problems {
		if p.Status == unreadable {
			for _, key := range []string{tail(p.Path, nil), path.Base(filepath.ToSlash(p.Path))} {
				index[key] = append(index[key], p.Host)
			}
		}
	}
	return index
}

// newlyUnreadable goes by which files, not by how many: one that was mended does not excuse another.
func newlyUnreadable(before, after result.Coverage, roots []string) (lost []result.Loss) {
	known, listedBefore, listed := unreadableIndex(before), countUnreadable(before), countUnreadable(after)
	if listedBefore < before.Unreadable || listed < after.Unreadable {
		if more := after.Unreadable - before.Unreadable; more > 0 {
			message := fmt.Sprintf("%s cannot be read, against %d in the baseline", human.Count(after.Unreadable, "file"), before.Unreadable)
			lost = append(lost, result.Loss{What: result.UnreadableInput, Name: "files", Message: message})
		}
		return lost
	}
	for _, p := range after.Problems {
		hosts := known[tail(p.Path, roots)]
		// Every host has a file with a name such as opencode.db.
		sameHost := slices.ContainsFunc(before.NamedHosts, func(h result.NamedHost) bool { return strings.EqualFold(h.Host, p.Host) })
		if p.Status == unreadable && (len(hosts) == 0 || sameHost && !containsFold(hosts, p.Host)) {
			lost = append(lost, result.Loss{What: result.UnreadableInput, Name: p.Path, Message: p.Path + " cannot be read: " + p.Reason})
		}
	}
	return lost
}

func countUnreadable(c result.Coverage) (count int64) {
	for _, p := range c.Problems {
		if p.Status == unreadable {
			count++
		}
	}
	return count
}
