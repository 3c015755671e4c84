package mend

import "github.com/inquest/inquest/repair/edit"

// A Record is a changed record as --diff shows it. Before or After is "" where there is none.
type Record struct {
	Path          string
	Line          int64
	Before, After string
}

// Show keeps a changed record for --diff.
func (j *Job) Show(path string, delta edit.Delta) {
	if j.Stage.Describe != nil {
		before, after := j.Stage.Describe(delta.Before, delta.After)
		j.Outcome.Records = append(j.Outcome.Records, Record{path, delta.Line, before, after})
	}
}
