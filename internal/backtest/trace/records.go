package trace

import (
	"encoding/csv"
	"errors"
	"io"
	"sync"
)

// batchBytes bounds the text in a batch, so that long lines take no more memory than short ones.
const batchBytes = 128 << 10

// batch is a run of CSV records, and the error that ended it, if any.
type batch struct {
	fields  []string
	records []record
	err     error
}

// record is where one record ends in its batch's fields, and the line that it begins on.
type record struct{ end, line int }

func (b *batch) fill(source *csv.Reader) {
	b.fields, b.records = b.fields[:0], b.records[:0]
	for start := source.InputOffset(); source.InputOffset()-start < batchBytes; {
		var fields []string
		if fields, b.err = source.Read(); b.err != nil {
			return
		}
		line, _ := source.FieldPos(0)
		b.fields = append(b.fields, fields...)
		b.records = append(b.records, record{len(b.fields), line})
	}
}

// eachRecord visits the records in order until one fails. Unzipping and splitting cost as much as
// reading the values, so they run ahead on another core.
func eachRecord(source *csv.Reader, visit func(fields []string, line int) error) error {
	const ahead = 3
	empty, full, stop := make(chan *batch, ahead), make(chan *batch, ahead), make(chan struct{})
	for range ahead {
		empty <- &batch{}
	}
	var splitter sync.WaitGroup
	defer splitter.Wait()
	defer close(stop)
	splitter.Go(func() {
		for more := true; more; {
			select {
			case <-stop:
				return
			case b := <-empty:
				b.fill(source)
				more = b.err == nil
				full <- b
			}
		}
	})
	for {
		b, start := <-full, 0
		for _, r := range b.records {
			if err := visit(b.fields[start:r.end], r.line); err != nil {
				return err
			}
			start = r.end
		}
		if errors.Is(b.err, io.EOF) {
			return nil
		} else if b.err != nil {
			return b.err
		}
		empty <- b
	}
}
