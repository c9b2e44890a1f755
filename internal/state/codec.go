package state

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
)

// Format is the version of the layout that Encode writes: gzip around one JSON document.
const Format = 1

// maxDecoded is a hundred times what a workload of 64 containers needs.
const maxDecoded = 64 << 20

// ErrNewerFormat marks data that a later release wrote. It must be left as it is.
var ErrNewerFormat = errors.New("written by a newer release of Trimtab")

type document struct {
	*Workload
	// Usage holds each container's history in its own binary form, by name.
	Usage map[string][]byte `json:"usage"`
}

// A gzip writer holds about a megabyte, and histories are saved all the time.
var writers = sync.Pool{New: func() any { return gzip.NewWriter(io.Discard) }}

// Encode returns the data of a UsageHistory in the current Format.
func Encode(w *Workload) ([]byte, error) {
	doc := document{Workload: w, Usage: make(map[string][]byte, len(w.Containers))}
	for _, c := range w.Containers {
		usage, err := c.Usage.MarshalBinary()
		if err != nil {
			return nil, fmt.Errorf("encoding the usage of %s: %w", c.Name, err)
		}
		doc.Usage[c.Name] = usage
	}
	var data bytes.Buffer
	writer := writers.Get().(*gzip.Writer) //nolint:forcetypeassert // The pool holds nothing else.
	defer writers.Put(writer)
	writer.Reset(&data)
	if err := errors.Join(json.NewEncoder(writer).Encode(doc), writer.Close()); err != nil {
		return nil, fmt.Errorf("encoding the history: %w", err)
	}
	return data.Bytes(), nil
}

// Decode reads the data of a UsageHistory.
func Decode(format int32, data []byte) (*Workload, error) {
	if format > Format {
		return nil, fmt.Errorf("format %d was %w; this one reads up to %d", format, ErrNewerFormat, Format)
	}
	reader, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("the history is not gzip: %w", err)
	}
	text, err := io.ReadAll(io.LimitReader(reader, maxDecoded+1))
	if err != nil {
		return nil, fmt.Errorf("the history is damaged: %w", err)
	}
	if len(text) > maxDecoded {
		return nil, fmt.Errorf("the history is larger than %d MiB", maxDecoded>>20)
	}
	doc := document{Workload: &Workload{}}
	if err := json.Unmarshal(text, &doc); err != nil {
		return nil, fmt.Errorf("the history is damaged: %w", err)
	}
	for _, c := range doc.Containers {
		if c == nil {
			return nil, errors.New("the history is damaged: a container is null")
		}
		if err := c.Usage.UnmarshalBinary(doc.Usage[c.Name]); err != nil {
			return nil, fmt.Errorf("the usage of %s: %w", c.Name, err)
		}
	}
	return doc.Workload, nil
}
