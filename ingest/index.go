package ingest

import (
	"sync"

	"github.com/inquest/inquest/ingest/table"
)

// Indexes lends out the maps that follow one log, since growing a new one for each of many small logs is dear.
type Indexes[V any] struct{ free sync.Pool }

// Borrow returns an empty map.
func (x *Indexes[V]) Borrow() map[table.Ref]V {
	if index, ok := x.free.Get().(map[table.Ref]V); ok {
		return index
	}
	return map[table.Ref]V{}
}

// Return takes back a map, which may be nil. A large one is dropped, or each later log would pay for clearing it.
func (x *Indexes[V]) Return(index map[table.Ref]V) {
	const largest = 400
	if index != nil && len(index) <= largest {
		clear(index)
		x.free.Put(index)
	}
}
