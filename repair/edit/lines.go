// Package edit rewrites JSON lines as they stream past. What is not edited is copied byte for byte,
// and an edited record keeps the order and spelling of its other fields.
package edit

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/inquest/inquest/ingest"
)

const bufferSize = 256 << 10

// A Delta is a changed line. Before is nil for an added one, and After for a dropped one.
// The slices are valid during the call that it is passed to.
type Delta struct {
	Line          int64
	Before, After []byte
}

// An Editor passes lines through Visit. It counts on across calls of Copy, so that it can take a file frame by frame.
type Editor struct {
	// Visit sees each line, blank ones too. The Line is valid during the call.
	Visit func(*Line) error
	// Changed is told of each edit. Optional.
	Changed func(Delta)
	// DropsMark leaves out a byte order mark.
	DropsMark bool
	// Edits counts the lines changed so far.
	Edits int

	line   Line
	crlf   bool
	reader *bufio.Reader
	long   []byte
}

// Copy writes src to dst with the edits that Visit asks for.
func (e *Editor) Copy(dst io.Writer, src io.Reader) error {
	if e.reader == nil {
		e.reader = bufio.NewReaderSize(nil, bufferSize)
	}
	e.reader.Reset(src)
	for {
		raw, err := e.next()
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if len(raw) == 0 {
			return nil
		}
		if err := e.pass(dst, raw); err != nil {
			return err
		}
	}
}

func (e *Editor) next() ([]byte, error) {
	raw, err := e.reader.ReadSlice('\n')
	if !errors.Is(err, bufio.ErrBufferFull) {
		return raw, err
	}
	e.long = append(e.long[:0], raw...)
	for errors.Is(err, bufio.ErrBufferFull) {
		if len(e.long) > ingest.MaxLine {
			return nil, fmt.Errorf("line %d is longer than %d MB", e.line.Number+1, ingest.MaxLine>>20)
		}
		raw, err = e.reader.ReadSlice('\n')
		e.long = append(e.long, raw...)
	}
	return e.long, err
}

func (e *Editor) pass(dst io.Writer, raw []byte) error {
	l := &e.line
	*l = Line{Number: l.Number + 1, End: l.End + int64(len(raw))}
	if l.Number == 1 {
		mark, rest, err := cutMark(raw)
		if err == nil && len(mark) > 0 && !e.DropsMark {
			_, err = dst.Write(mark)
		}
		if err != nil {
			return err
		}
		raw = rest
	}
	text, ended := bytes.CutSuffix(raw, []byte("\n"))
	if ended {
		text, e.crlf = bytes.CutSuffix(text, []byte("\r"))
	} else if e.crlf { // only half of its ending may be missing
		text = bytes.TrimSuffix(text, []byte("\r"))
	}
	l.Text, l.Unended = text[:len(text):len(text)], !ended
	if err := e.Visit(l); err != nil {
		return err
	}
	if l.err != nil {
		return fmt.Errorf("line %d: %w", l.Number, l.err)
	}
	if err := e.add(dst, l.before); err != nil {
		return err
	}
	var err error
	switch {
	case l.dropped:
		e.note(text, nil)
	case !bytes.Equal(l.Text, text) || l.Unended && (l.finished || len(l.after) > 0):
		e.note(text, l.Text)
		err = e.WriteLine(dst, l.Text)
	default:
		_, err = dst.Write(raw)
	}
	if err != nil {
		return err
	}
	return e.add(dst, l.after)
}

func (e *Editor) add(dst io.Writer, lines [][]byte) error {
	for _, text := range lines {
		e.note(nil, text)
		if err := e.WriteLine(dst, text); err != nil {
			return err
		}
	}
	return nil
}

func (e *Editor) note(before, after []byte) {
	e.Edits++
	if e.Changed != nil {
		e.Changed(Delta{e.line.Number, before, after})
	}
}

// WriteLine writes a line that ends as the latest one read did. It does not count as an edit.
func (e *Editor) WriteLine(dst io.Writer, text []byte) error {
	ending := "\n"
	if e.crlf {
		ending = "\r\n"
	}
	if _, err := dst.Write(text); err != nil {
		return err
	}
	_, err := io.WriteString(dst, ending)
	return err
}
