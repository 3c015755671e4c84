package ingest

import "github.com/inquest/inquest/ingest/table"

// An exchange is a call and its first result. Readers add them in either order.
type exchange struct {
	ordinal table.Ref
	call    table.Call
	result  table.Result
}

// exchanges holds the half that came first, so that a call that went as it should can take one narrow row in place of two.
type exchanges struct{ halves []exchange }

// mostHalves is above the parallel calls of a response. Past it a half is written in full, which is never wrong.
const mostHalves = 32

func (x *exchanges) addCall(rows *table.Writer, c *table.Call) {
	e := x.find(rows, c.Ordinal)
	e.call = *c
	x.settle(rows, e)
}

func (x *exchanges) addResult(rows *table.Writer, r *table.Result) {
	e := x.find(rows, r.Ordinal)
	e.result = *r
	x.settle(rows, e)
}

// find returns the exchange of that ordinal, which it moves to the end.
func (x *exchanges) find(rows *table.Writer, ordinal table.Ref) *exchange {
	last := len(x.halves) - 1
	for i := last; i >= 0; i-- {
		if x.halves[i].ordinal == ordinal {
			x.halves[i], x.halves[last] = x.halves[last], x.halves[i]
			return &x.halves[last]
		}
	}
	if len(x.halves) == mostHalves {
		x.flush(rows)
	}
	x.halves = append(x.halves, exchange{ordinal: ordinal})
	return &x.halves[len(x.halves)-1]
}

func (x *exchanges) settle(rows *table.Writer, e *exchange) {
	if e.call.Ordinal != 0 && e.result.Ordinal != 0 {
		e.write(rows)
		x.halves = x.halves[:len(x.halves)-1]
	}
}

func (x *exchanges) flush(rows *table.Writer) {
	for i := range x.halves {
		x.halves[i].write(rows)
	}
	x.halves = x.halves[:0]
}

func (e *exchange) write(rows *table.Writer) {
	c, r := &e.call, &e.result
	if e.isRoutine() {
		table.RoutineCalls.Add(rows, &table.RoutineCall{
			LogID: c.LogID, FileID: c.FileID, Line: c.Line, Key: c.Key, Time: c.Time, ResultTime: r.Time, Inherited: c.Inherited,
		})
		return
	}
	if c.Ordinal != 0 {
		table.Calls.Add(rows, c)
	}
	if r.Ordinal != 0 {
		table.Results.Add(rows, r)
	}
}

func (e *exchange) isRoutine() bool {
	c, r := &e.call, &e.result
	return c.Ordinal == r.Ordinal && c.Key == r.Key && c.Inherited == r.Inherited &&
		c.Intent == "" && !c.NeverStarted && !r.IsError && !r.BadExit
}
