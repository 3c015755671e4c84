package transcript

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/inquest/inquest/ingest"
	"github.com/inquest/inquest/repair/edit"
	"github.com/inquest/inquest/repair/mend"
)

// Damage lists the kinds of fault that Salvage mends.
var Damage = []string{ingest.BadLine, ingest.GluedLine, ingest.TornTail, ingest.ZeroTail}

// maxTornInARow is more lines than crashes leave next to each other. A longer stretch was reformatted or overwritten.
const maxTornInARow = 3

// Round returns the faults to mend now, with the user's items. A damaged line can hold the call or the parent
// that seems to be missing, so damage goes first, and only the kinds in alongside go with it.
func Round(job *mend.Job, alongside ...string) Faults {
	all := Faults(job.Faults)
	damage := all.Of(Damage...)
	if len(damage) == 0 {
		return all.WithItems(job)
	}
	for i := maxTornInARow; i < len(damage) && !job.AllowLoss; i++ {
		if first := damage[i-maxTornInARow].Line; damage[i].Line == first+maxTornInARow {
			for _, fault := range all {
				job.MayLose(fault, fmt.Sprintf("the stretch of unreadable lines from line %d, which is more than a crash leaves", first))
			}
			return nil
		}
	}
	return append(damage, all.Of(alongside...)...).WithItems(job)
}

// HidesNothing reports whether no damaged line holds a whole record, so that the other faults are what they seem.
func HidesNothing(job *mend.Job) (bool, error) {
	damage := Faults(job.Faults).Of(Damage...)
	byLine, last, hides := damage.ByLine(), damage.LastLine(), damage.Has(ingest.GluedLine)
	err := job.ReadLines(job.Path, func(l *edit.Line) error {
		if hides || l.Number > last {
			return mend.ErrStop
		}
		if byLine[l.Number] != nil {
			records, _ := wholeFromStart(l.Text, gjson.ValidBytes)
			hides = len(records) > 0
		}
		return nil
	})
	return !hides, err
}

// Salvage leaves a damaged line with its last whole record, or drops it. It returns the earlier ones, which the
// caller inserts, and the fragment that goes.
// openings are how records begin, and a record has one of the fields in marks, which tells it from a part of a torn one.
func Salvage(job *mend.Job, l *edit.Line, openings []string, marks ...string) (earlier [][]byte, fragment []byte) {
	isRecord := func(text []byte) bool {
		if !bytes.HasPrefix(text, []byte("{")) || !bytes.HasSuffix(text, []byte("}")) || !gjson.ValidBytes(text) {
			return false
		}
		for _, mark := range marks {
			if gjson.GetBytes(text, mark).Exists() {
				return true
			}
		}
		return false
	}
	records, fragment := wholeFromStart(l.Text, isRecord)
	if len(fragment) > 0 {
		start := ingest.GluedRecord(fragment, openings, func(rest []byte) bool {
			_, left := wholeFromStart(rest, isRecord)
			return len(left) == 0
		})
		if start > 0 {
			glued, _ := wholeFromStart(fragment[start:], isRecord)
			records, fragment = append(records, glued...), fragment[:start]
		}
	}
	if len(fragment) > 0 || len(records) == 0 {
		job.Did(mend.Change{What: "drop the fragment of a torn record"})
	}
	if len(records) == 0 {
		l.Drop()
		return nil, fragment
	}
	job.Did(mend.Change{What: "put a record that was glued to another on its own line", Count: len(records)})
	l.Text = records[len(records)-1]
	l.Finish()
	return records[:len(records)-1], fragment
}

// wholeFromStart cuts records off the start of text for as long as they are whole.
func wholeFromStart(text []byte, isRecord func([]byte) bool) (records [][]byte, rest []byte) {
	for {
		text = bytes.Trim(text, "\x00 \t\r\uFEFF")
		var record json.RawMessage
		if json.NewDecoder(bytes.NewReader(text)).Decode(&record) != nil || !isRecord(record) {
			return records, text
		}
		records, text = append(records, record), text[len(record):]
	}
}

// LastRecord returns a line if it is whole, else the record that is glued to its end, else nil.
func LastRecord(line []byte, openings []string) []byte {
	if gjson.ValidBytes(line) {
		return line
	}
	if len(line) > 0 {
		if start := ingest.GluedRecord(line, openings, gjson.ValidBytes); start > 0 {
			return line[start:]
		}
	}
	return nil
}

// IsRecord tells a record from a blank line and a torn tail, in a file whose other damage has been mended.
func IsRecord(l *edit.Line) bool {
	return !l.Dropped() && bytes.HasPrefix(bytes.TrimSpace(l.Text), []byte("{")) && (!l.Unended || gjson.ValidBytes(l.Text))
}
