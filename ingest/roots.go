package ingest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// UsualPlaces returns the harnesses' usual places on this host that exist.
func UsualPlaces(formats []*Format) []string {
	var places []string
	for _, format := range formats {
		for _, place := range format.Homes() {
			if _, err := os.Stat(place); err == nil {
				places = append(places, place)
			}
		}
	}
	return places
}

// HostRoots makes a host of each subfolder and archive in folder. A log that lies loose there belongs to looseHost.
func HostRoots(folder, looseHost string) ([]Root, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, fmt.Errorf("%s: %s", folder, Reason(err))
	}
	var roots []Root
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(folder, entry.Name())
		info, err := os.Stat(path)
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: %s", path, Reason(err))
		case name == ".git":
		case info.IsDir():
			roots = append(roots, Root{name, path})
		case isArchive(name):
			roots = append(roots, Root{strings.TrimSuffix(strings.TrimSuffix(name, filepath.Ext(name)), ".tar"), path})
		case strings.Contains(name, ".jsonl"):
			roots = append(roots, Root{looseHost, path})
		}
	}
	return roots, nil
}
