package commit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// A Refusal is a reason not to write, as opposed to a write that failed.
type Refusal struct{ Why string }

func (r *Refusal) Error() string { return r.Why }

// Refuse formats a Refusal.
func Refuse(format string, values ...any) error { return &Refusal{fmt.Sprintf(format, values...)} }

// IsRefusal tells a reason not to write from a failure.
func IsRefusal(err error) bool {
	_, refused := errors.AsType[*Refusal](err)
	return refused
}

// unchanged refuses a file that is no longer as it was when it was read.
func unchanged(path string, then fs.FileInfo) error {
	now, err := os.Lstat(path)
	if err != nil || !os.SameFile(now, then) || now.Size() != then.Size() || !now.ModTime().Equal(then.ModTime()) {
		return Changed(path)
	}
	return nil
}

// Changed is the refusal of a file that was written to during the repair.
func Changed(path string) error {
	return Refuse("%s changed while the repair was planned; stop what writes to it and run the repair again", path)
}
