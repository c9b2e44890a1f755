package main

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"time"

	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/test/simnode"
)

const (
	mebibyte              = 1 << 20
	workloadsPerNamespace = 20
	podsPerNode           = 100
	week                  = 7 * 24 * time.Hour
	historyStep           = 5 * time.Minute
	// A starved container requests this fraction of the CPU that it needs.
	starvation = 4
)

// fleet is the same on every run.
type fleet struct {
	workloads []*workload
	nodes     []simnode.Node
	replicas  int
	// podBytes is the mean size of a running pod as JSON.
	podBytes int
}

type workload struct {
	index           int
	namespace, name string
	containers      []container
	// starved workloads only get advice until the resizes are measured.
	starved bool
}

type container struct {
	name string
	seed uint64
	mean size.Usage
	// request is what the contender whose turn it is would choose, but for the CPU of a starved workload.
	request size.Amounts
}

func newFleet(workloads, replicas, change int) *fleet {
	f := &fleet{replicas: replicas}
	random := rand.New(rand.NewPCG(1, 2))
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64()*random.Float64() }
	for i := range workloads {
		namespace := i / workloadsPerNamespace
		w := &workload{
			index: i, namespace: fmt.Sprintf("team-%d", namespace), name: fmt.Sprintf("service-%d", i),
			starved:    namespace*workloadsPerNamespace*replicas < change,
			containers: []container{{name: "app", seed: random.Uint64(), mean: size.Usage{between(60, 900), between(150, 2000) * mebibyte}}},
		}
		if i%3 == 0 {
			w.containers = append(w.containers, container{name: "proxy", seed: random.Uint64(), mean: size.Usage{between(20, 100), between(50, 150) * mebibyte}})
		}
		f.workloads = append(f.workloads, w)
	}
	for i := range (f.pods() + podsPerNode - 1) / podsPerNode {
		f.nodes = append(f.nodes, simnode.Node{Name: fmt.Sprintf("node-%d", i), Size: simnode.Use("128", "512Gi")})
	}
	return f
}

func (f *fleet) pods() int { return len(f.workloads) * f.replicas }

// starved returns the first workloads, which fill whole namespaces.
func (f *fleet) starved() []*workload {
	for i, w := range f.workloads {
		if !w.starved {
			return f.workloads[:i]
		}
	}
	return f.workloads
}

func (f *fleet) String() string {
	return fmt.Sprintf("%d workloads, %d pods of %.1f kB on %d nodes, %d pods to resize",
		len(f.workloads), f.pods(), float64(f.podBytes)/1000, len(f.nodes), len(f.starved())*f.replicas)
}

// opensNamespace is true for one workload of each namespace.
func (w *workload) opensNamespace() bool { return w.index%workloadsPerNamespace == 0 }

func (w *workload) setRequests(chosen []size.Amounts) {
	for i := range w.containers {
		w.containers[i].request = chosen[i]
	}
	if w.starved {
		w.containers[0].request[size.CPU] /= starvation
	}
}

// usage wavers by 10% for CPU and 1% for memory, with no trend, so that a fitting size stays so.
func (c *container) usage(at time.Time) size.Usage {
	var source rand.PCG
	source.Seed(c.seed, uint64(at.Unix()))
	noise := float64(source.Uint64()>>11)/(1<<52) - 1
	return size.Usage{c.mean[size.CPU] * (1 + noise/10), c.mean[size.Memory] * (1 + noise/100)}
}

// lastWeek yields the usage of the week that ends now.
func (c *container) lastWeek(now time.Time) iter.Seq2[time.Time, size.Usage] {
	return func(yield func(time.Time, size.Usage) bool) {
		for at := now.Add(-week); !at.After(now); at = at.Add(historyStep) {
			if !yield(at, c.usage(at)) {
				return
			}
		}
	}
}
