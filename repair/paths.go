package repair

import (
	"path/filepath"
	"slices"
)

// resolved returns an absolute path with the links among its folders followed. The file itself need not exist.
func resolved(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if folder := filepath.Dir(path); folder != path {
		return filepath.Join(followed(folder), filepath.Base(path))
	}
	return path
}

// followed also follows the path's last element, if that is a link.
func followed(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		if absolute, err := filepath.Abs(target); err == nil {
			if target == absolute {
				return target
			}
			return followed(absolute) // the working directory may itself be reached by a link
		}
	}
	return resolved(path)
}

func holds(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

// A territory is the given paths, with their links followed.
type territory []string

func (t territory) holds(path string) bool {
	path = followed(path)
	return slices.ContainsFunc(t, func(root string) bool { return holds(root, path) })
}
