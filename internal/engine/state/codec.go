package state

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"trimtab.dev/trimtab/internal/engine/size"
)

// Format is the version of the layout that Encode writes: gzip around one JSON document.
const Format = 2

// The limits on what Decode reads. Each is several times what a workload of 64 containers needs,
// and together they bound the memory that a damaged history can claim.
const (
	maxDecoded    = 16 << 20
	maxObjects    = 500_000
	maxContainers = 512
)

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
	for _, v := range w.All() {
		for _, c := range v.Containers {
			usage, err := c.Usage.MarshalBinary()
			if err != nil {
				return nil, fmt.Errorf("encoding the usage of %s: %w", c.Name, err)
			}
			doc.Usage[w.usageKey(v, c.Name)] = usage
		}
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
	if format < 1 {
		return nil, fmt.Errorf("there is no format %d", format)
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
	w, err := parse(text)
	if err == nil && format == 1 {
		err = migrateFormat1(text, w)
	}
	if err != nil {
		return nil, fmt.Errorf("the history is damaged: %w", err)
	}
	return w, nil
}

func parse(text []byte) (*Workload, error) {
	if bytes.Count(text, []byte("{")) > maxObjects {
		return nil, fmt.Errorf("it has more than %d objects", maxObjects)
	}
	// A container takes kilobytes however short its text, so they are counted first.
	var count outline
	if err := json.Unmarshal(text, &count); err != nil {
		return nil, err
	}
	if count.containers() > maxContainers {
		return nil, fmt.Errorf("it has more than %d containers", maxContainers)
	}
	doc := document{Workload: &Workload{}}
	if err := json.Unmarshal(text, &doc); err != nil {
		return nil, err
	}
	if err := doc.checkVariants(); err != nil {
		return nil, err
	}
	for _, v := range doc.All() {
		for _, c := range v.Containers {
			if c == nil || v.Find(c.Name) != c {
				return nil, errors.New("a container is null or listed twice")
			}
			if err := errors.Join(c.check(), c.Usage.UnmarshalBinary(doc.Usage[doc.usageKey(v, c.Name)])); err != nil {
				return nil, fmt.Errorf("container %q: %w", c.Name, err)
			}
		}
	}
	return doc.Workload, nil
}

// check refuses sizes that no decision can have made, since pods would be given them.
func (c *Container) check() error {
	for _, r := range size.Resources {
		track := &c.Decisions.Resources[r]
		for _, p := range []size.Pair{track.InForce, track.Trial.Before, track.Undo.Floor, c.Signs.Kill.Memory} {
			if min(p.Request, p.Limit) < 0 || max(p.Request, p.Limit) > size.Ceiling {
				return fmt.Errorf("a request of %d with a limit of %d is no size", p.Request, p.Limit)
			}
		}
	}
	return nil
}
