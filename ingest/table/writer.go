package table

import (
	"errors"
	"strings"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory/mallocator"

	"github.com/inquest/inquest/internal/excerpt"
)

const (
	batchRows = 16384
	// maxText bounds ids and names, which a log can make as long as it likes.
	maxText = 1024
)

// A Sink takes the batches of one Writer. A batch is released when Write returns.
type Sink interface {
	Write(t *Table, batch arrow.RecordBatch) error
	Close() error
}

// A Writer gathers rows into Arrow batches for one goroutine. After a failure it drops rows, and Err says why.
type Writer struct {
	sink     Sink
	builders []*array.RecordBuilder
	err      error
}

// NewWriter returns a writer that owns sink.
func NewWriter(sink Sink) *Writer {
	return &Writer{sink: sink, builders: make([]*array.RecordBuilder, len(All))}
}

// Add appends a row.
func (t Of[Row]) Add(w *Writer, row *Row) { w.add(t.Table, unsafe.Pointer(row)) }

func (w *Writer) add(t *Table, row unsafe.Pointer) {
	builder := w.builders[t.index]
	if builder == nil {
		// The buffers are handed to C, so they must not be Go memory.
		builder = array.NewRecordBuilder(mallocator.NewMallocator(), t.Schema)
		w.builders[t.index] = builder
	}
	for i, column := range builder.Fields() {
		appendField(column, t.Columns[i].storage, unsafe.Add(row, t.Columns[i].offset))
	}
	if builder.Field(0).Len() >= batchRows {
		w.flush(t)
	}
}

// appendField reads a field as the type that declare found at its offset.
func appendField(column array.Builder, stored storage, field unsafe.Pointer) {
	switch stored {
	case asText:
		text := excerpt.Printable(excerpt.Cut(*(*string)(field), maxText))
		appendIf(column.(*array.StringBuilder), text, text != "")
	case asPath:
		text := strings.ToValidUTF8(*(*string)(field), "\uFFFD")
		appendIf(column.(*array.StringBuilder), text, text != "")
	case asInt:
		column.(*array.Int64Builder).Append(*(*int64)(field))
	case asRef:
		appendIf(column.(*array.Int64Builder), *(*int64)(field), *(*int64)(field) != 0)
	case asTime:
		appendIf(column.(*array.TimestampBuilder), arrow.Timestamp(*(*Time)(field)*1000), *(*Time)(field) != 0)
	case asBool:
		column.(*array.BooleanBuilder).Append(*(*bool)(field))
	case asMaybeInt:
		maybe := (*Maybe[int64])(field)
		appendIf(column.(*array.Int64Builder), maybe.Value, maybe.Known)
	case asMaybeFloat:
		maybe := (*Maybe[float64])(field)
		appendIf(column.(*array.Float64Builder), maybe.Value, maybe.Known)
	case asMaybeBool:
		maybe := (*Maybe[bool])(field)
		appendIf(column.(*array.BooleanBuilder), maybe.Value, maybe.Known)
	}
}

type builderOf[T any] interface {
	Append(T)
	AppendNull()
}

func appendIf[T any, Builder builderOf[T]](column Builder, value T, known bool) {
	if known {
		column.Append(value)
	} else {
		column.AppendNull()
	}
}

func (w *Writer) flush(t *Table) {
	batch := w.builders[t.index].NewRecordBatch()
	defer batch.Release()
	if w.err == nil && batch.NumRows() > 0 {
		w.err = w.sink.Write(t, batch)
	}
}

// Err returns the sink's first failure.
func (w *Writer) Err() error { return w.err }

// Close writes the last batches and closes the sink.
func (w *Writer) Close() error {
	for _, t := range All {
		if builder := w.builders[t.index]; builder != nil {
			w.flush(t)
			builder.Release()
		}
	}
	return errors.Join(w.err, w.sink.Close())
}
