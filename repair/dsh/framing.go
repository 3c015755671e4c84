package dsh

import (
	"bytes"
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/inquest/inquest/ingest"
	"github.com/inquest/inquest/ingest/dsh"
	"github.com/inquest/inquest/internal/human"
	"github.com/inquest/inquest/repair/edit"
	"github.com/inquest/inquest/repair/mend"
)

func isRecord(text []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) && gjson.ValidBytes(text)
}

// recordIn returns the whole record that a line is or ends with, or nil.
func recordIn(text []byte) []byte {
	if isRecord(text) {
		return text
	}
	if start := ingest.GluedRecord(text, dsh.Openings, isRecord); start > 0 {
		return text[start:]
	}
	return nil
}

// firstLoss returns the line at which damage has swallowed events, or 0. Damage has swallowed
// none if the seqs go on right after it, or if it is the torn end of a write.
func (l *log) firstLoss() (loss int64, err error) {
	var next, line, damaged int64
	var torn bool
	suspect := func(at int64, isTorn bool) {
		if damaged == 0 {
			damaged, torn = at, true
		}
		torn = torn && isTorn
	}
	err = l.read(func(current *edit.Line) error {
		line = current.Number
		if line == 1 || len(bytes.TrimSpace(current.Text)) == 0 {
			return nil
		}
		record := recordIn(current.Text)
		if len(record) < len(current.Text) {
			suspect(line, current.Unended)
		}
		if record == nil {
			return nil
		}
		first, count := seqsOf(record)
		if damaged > 0 && first > next {
			torn = false
			return mend.ErrStop
		}
		damaged, next = 0, max(next, first+count)
		return nil
	}, func(gap *ingest.Gap) error {
		suspect(line+1, gap.Kind != dsh.BadFrame)
		return nil
	})
	if torn {
		return 0, err
	}
	return damaged, err
}

func (l *log) mendFraming() error {
	loss, err := l.firstLoss()
	if err != nil {
		return err
	}
	if loss > 0 {
		return l.cut(loss, "the damage", framingFaults...)
	}
	if len(l.faults(dsh.HeaderFrame)) > 0 {
		l.job.Did(mend.Change{What: "give the header a frame of its own"})
	}
	if len(l.faults(dsh.HeaderFrame)) < len(l.faults(framingFaults...)) {
		l.job.Did(mend.Change{What: "remove the bytes that hold no event"})
	}
	return l.rewrite(keepRecord, nil)
}

func keepRecord(line *edit.Line) error {
	if record := recordIn(line.Text); record != nil {
		line.Text = record
	} else if len(bytes.TrimSpace(line.Text)) > 0 {
		line.Drop()
	}
	return nil
}

// cut ends the log before a line, if the user allows that. The harness then closes the open turn by itself.
func (l *log) cut(at int64, place string, kinds ...string) error {
	var kept, lost int64
	seeded := gjson.GetBytes(l.header, "isSeeded").Bool()
	cutsSeed := seeded
	err := l.events(func(line *edit.Line) error {
		first, count := seqsOf(recordIn(line.Text))
		if line.Number < at {
			kept = max(kept, first+count)
		} else {
			lost += count
		}
		if seeded && endsSeed(line.Text) {
			cutsSeed = line.Number >= at
		}
		return nil
	})
	if err != nil {
		return err
	}
	what := fmt.Sprintf("all from seq %d on, with %s that can still be read", kept, human.Count(lost, "event"))
	switch {
	case cutsSeed || kept < gjson.GetBytes(l.header, "seedLength").Int():
		l.leaveLayer("events are lost inside the history that the fork inherited; fork its parent again", kinds...)
	case !l.job.AllowLoss:
		l.leaveLayer("mending it discards "+what+"; --allow-loss permits that", kinds...)
	default:
		l.job.Did(mend.Change{
			What: "end the log at " + place + ", which discards " + what, Loses: true,
			Reruns: "the model no longer knows of the work after the cut, and may do it again",
		})
		return l.rewrite(func(line *edit.Line) error {
			if line.Number >= at {
				line.Drop()
			}
			return keepRecord(line)
		}, nil)
	}
	return nil
}

func endsSeed(text []byte) bool {
	return gjson.GetBytes(text, "type").Str == "session/end-seed" && gjson.GetBytes(text, "data.inherited").Bool()
}
