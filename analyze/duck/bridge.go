package duck

/*
#include <stdlib.h>

// Public functions of duckdb.h, which the driver links but wraps only behind a build tag. Handles are opaque pointers.
void *duckdb_schema_from_arrow(void *connection, void *schema, void **converted);
void *duckdb_data_chunk_from_arrow(void *connection, void *array, void *converted, void **chunk);
void duckdb_destroy_arrow_converted_schema(void **converted);
*/
import "C"

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/cdata"
	"github.com/duckdb/duckdb-go/v2/mapping"

	"github.com/inquest/inquest/ingest/table"
)

// A Sink appends one goroutine's Arrow batches to the tables, through a connection of its own.
type Sink struct {
	database   func() (*Database, error)
	connection mapping.Connection
	targets    map[*table.Table]*target
}

type target struct {
	converted unsafe.Pointer
	appender  mapping.Appender
}

// NewSink returns a sink that asks for the database at its first batch, so that reading need not wait for it to start.
func NewSink(database func() (*Database, error)) *Sink {
	return &Sink{database: database, targets: map[*table.Table]*target{}}
}

// Write appends a batch.
func (s *Sink) Write(t *table.Table, batch arrow.RecordBatch) error {
	to, err := s.target(t)
	if err == nil {
		err = s.append(to, batch)
	}
	if err != nil {
		return fmt.Errorf("loading %s: %w", t.Name, err)
	}
	return nil
}

func (s *Sink) append(to *target, batch arrow.RecordBatch) error {
	array := (*cdata.CArrowArray)(C.calloc(1, C.size_t(unsafe.Sizeof(cdata.CArrowArray{}))))
	defer C.free(unsafe.Pointer(array))
	cdata.ExportArrowRecordBatch(batch, array, nil)
	defer cdata.ReleaseCArrowArray(array)
	var handle unsafe.Pointer
	if err := errorOf(C.duckdb_data_chunk_from_arrow(s.connection.Ptr, unsafe.Pointer(array), to.converted, &handle)); err != nil {
		return err
	}
	chunk := mapping.DataChunk{Ptr: handle}
	defer mapping.DestroyDataChunk(&chunk)
	return to.check(mapping.AppendDataChunk(to.appender, chunk))
}

func (s *Sink) target(t *table.Table) (*target, error) {
	if to := s.targets[t]; to != nil {
		return to, nil
	}
	if s.connection.Ptr == nil {
		database, err := s.database()
		if err != nil {
			return nil, err
		}
		if mapping.Connect(database.handle, &s.connection) == mapping.StateError {
			return nil, errors.New("cannot connect to DuckDB")
		}
	}
	schema := (*cdata.CArrowSchema)(C.calloc(1, C.size_t(unsafe.Sizeof(cdata.CArrowSchema{}))))
	defer C.free(unsafe.Pointer(schema))
	cdata.ExportArrowSchema(t.Schema, schema)
	defer cdata.ReleaseCArrowSchema(schema)
	var converted unsafe.Pointer
	if err := errorOf(C.duckdb_schema_from_arrow(s.connection.Ptr, unsafe.Pointer(schema), &converted)); err != nil {
		return nil, err
	}
	to := &target{converted: converted}
	s.targets[t] = to
	return to, to.check(mapping.AppenderCreate(s.connection, "", t.Name, &to.appender))
}

// Close commits what was appended.
func (s *Sink) Close() (err error) {
	for _, to := range s.targets {
		err = errors.Join(err, to.check(mapping.AppenderClose(to.appender)))
		mapping.AppenderDestroy(&to.appender)
		converted := to.converted
		C.duckdb_destroy_arrow_converted_schema(&converted)
	}
	mapping.Disconnect(&s.connection)
	return err
}

func (to *target) check(state mapping.State) error {
	if state != mapping.StateError {
		return nil
	}
	if err := errorOf(mapping.AppenderErrorData(to.appender).Ptr); err != nil {
		return err
	}
	return errors.New("DuckDB refused the rows")
}

// errorOf converts and frees a duckdb_error_data.
func errorOf(handle unsafe.Pointer) error {
	if handle == nil {
		return nil
	}
	data := mapping.ErrorData{Ptr: handle}
	defer mapping.DestroyErrorData(&data)
	if !mapping.ErrorDataHasError(data) {
		return nil
	}
	return errors.New(mapping.ErrorDataMessage(data))
}
