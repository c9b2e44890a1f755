package kubelet

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"math"
	"strconv"

	"trimtab.dev/trimtab/internal/engine/strain"
)

// The limits on one page. A node of 250 pods with three containers each sends about 25 MiB for 1,300 cgroups.
const (
	maxPage    = 64 << 20
	maxCgroups = 8192
	// maxLine is several times the longest line of a kubelet. A longer one is of no metric that is read here.
	maxLine = 16 << 10
)

var (
	errTooLarge = fmt.Errorf("its page is larger than %d MiB, or has more than %d cgroups", maxPage>>20, maxCgroups)
	errNoSeries = errors.New("its page has no container's series")
)

type metric int

const (
	periods metric = iota
	throttled
	cpuWait
	memoryWait
	workingSet
	activeFile
	charged
	cpuSeconds
	metrics
)

func metricNamed(name []byte) (metric, bool) {
	switch string(name) {
	case strain.PeriodsMetric:
		return periods, true
	case strain.ThrottledMetric:
		return throttled, true
	case strain.CPUWaitMetric:
		return cpuWait, true
	case strain.MemoryWaitMetric:
		return memoryWait, true
	case strain.WorkingSetMetric:
		return workingSet, true
	case strain.ActiveFileMetric:
		return activeFile, true
	case strain.CPUMetric:
		return cpuSeconds, true
	case strain.ChargedMetric:
		return charged, true
	default:
		return 0, false
	}
}

// cgroup is what a page says of one run of a container. That of a whole pod, or of its sandbox, names no container.
type cgroup struct {
	key strain.Key
	// millis is when the kubelet last looked at it.
	millis int64
	values [metrics]float64
}

// Page is what one kubelet said, by the hash of each cgroup's path.
type Page struct{ cgroups map[uint64]*cgroup }

var seed = maphash.MakeSeed()

// parsePage reads Prometheus' text format as a stream. Nine lines in ten are of no interest, and it passes over them
// without allocating, where expfmt would build every series of a page of megabytes. millis is for lines with no time.
func parsePage(from io.Reader, millis int64) (Page, error) {
	limited := &io.LimitedReader{R: from, N: maxPage + 1}
	lines, page := bufio.NewReaderSize(limited, maxLine), Page{map[uint64]*cgroup{}}
	for overlong := false; ; {
		line, err := lines.ReadSlice('\n')
		switch {
		case limited.N <= 0 || len(page.cgroups) > maxCgroups:
			return Page{}, errTooLarge
		case errors.Is(err, bufio.ErrBufferFull):
			overlong = true
		case errors.Is(err, io.EOF) && len(line) > 0:
			return Page{}, errors.New("its page ends in the middle of a line")
		case errors.Is(err, io.EOF) && !page.namesAContainer():
			return Page{}, errNoSeries
		case errors.Is(err, io.EOF):
			return page, nil
		case err != nil:
			return Page{}, err
		case overlong:
			overlong = false
		default:
			if err := page.add(line, millis); err != nil {
				return Page{}, err
			}
		}
	}
}

// namesAContainer is false where cAdvisor cannot reach the container runtime, and so knows only whole pods.
func (p Page) namesAContainer() bool {
	for _, c := range p.cgroups {
		if c.key.Container != "" {
			return true
		}
	}
	return false
}

func (p Page) add(line []byte, millis int64) error {
	name, rest, _ := bytes.Cut(line, []byte("{"))
	which, wanted := metricNamed(name)
	if !wanted {
		return nil
	}
	var of labels
	rest, ok := of.read(rest)
	number, stamp, stamped := bytes.Cut(bytes.TrimSpace(rest), []byte(" "))
	value, err := strconv.ParseFloat(string(number), 64)
	if err == nil && stamped {
		millis, err = strconv.ParseInt(string(stamp), 10, 64)
	}
	if !ok || err != nil {
		return fmt.Errorf("a line of %s on its page is not in Prometheus' format", name)
	}
	if len(of.pod) == 0 || !(value >= 0) || math.IsInf(value, 0) {
		return nil
	}
	id := of.hash()
	known := p.cgroups[id]
	if known == nil {
		known = &cgroup{key: strain.Key{Pod: strain.Pod{Namespace: string(of.namespace), Name: string(of.pod)}}}
		if string(of.container) != "POD" { // Some runtimes name the sandbox so.
			known.key.Container = string(of.container)
		}
		p.cgroups[id] = known
	}
	known.values[which], known.millis = value, max(known.millis, millis)
	return nil
}

// labels are those that say whose a series is. Names in Kubernetes have nothing to escape, so none is unescaped.
type labels struct{ id, namespace, pod, container []byte }

// maxName is the longest name that Kubernetes gives anything.
const maxName = 253

// read takes what follows "{", and returns what follows "}".
func (l *labels) read(text []byte) (rest []byte, ok bool) {
	for {
		if text = bytes.TrimPrefix(text, []byte(",")); len(text) > 0 && text[0] == '}' {
			return text[1:], max(len(l.namespace), len(l.pod), len(l.container)) <= maxName
		}
		name, quoted, found := bytes.Cut(text, []byte(`="`))
		end := closingQuote(quoted)
		if !found || end < 0 {
			return nil, false
		}
		switch value := quoted[:end]; string(name) {
		case "id":
			l.id = value
		case "namespace":
			l.namespace = value
		case "pod":
			l.pod = value
		case "container":
			l.container = value
		}
		text = quoted[end+1:]
	}
}

// closingQuote finds the first quote that no backslash escapes, or returns -1.
func closingQuote(text []byte) int {
	for from := 0; ; {
		i := bytes.IndexByte(text[from:], '"')
		if i < 0 {
			return -1
		}
		end := from + i
		if backslashes := end - len(bytes.TrimRight(text[:end], `\`)); backslashes%2 == 0 {
			return end
		}
		from = end + 1
	}
}

// hash tells cgroups apart. A container that restarts gets a new path, and with it new counters.
func (l *labels) hash() uint64 {
	var h maphash.Hash
	h.SetSeed(seed)
	for _, part := range [...][]byte{l.id, l.namespace, l.pod, l.container} {
		_, _ = h.Write(part) // It never fails.
		_ = h.WriteByte(0)
	}
	return h.Sum64()
}
