package nodes

import (
	"slices"

	"trimtab.dev/trimtab/internal/backtest/replay"
	"trimtab.dev/trimtab/internal/backtest/trace"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Follower gives pods the requests of a contender that knows nothing of nodes. It resizes a pod in place,
// and evicts it if the node has no room for that, as the Vertical Pod Autoscaler does.
func Follower(contender replay.Contender) Contender {
	return Contender{Name: contender.Name, new: func(w *world, of *workload) sizer {
		f := &follower{world: w, of: of, sweeps: make([]replay.Sweep, len(of.containers))}
		for _, c := range of.containers {
			f.sizers = append(f.sizers, contender.New(c.series))
		}
		return f
	}}
}

type follower struct {
	*world
	of     *workload
	sizers []replay.Sizer
	sweeps []replay.Sweep
}

func (f *follower) newPod() []size.Size {
	sizes := make([]size.Size, len(f.sizers))
	for i, each := range f.sizers {
		requests := each.Requests(f.now.UnixMilli())
		sizes[i] = size.Size{{Request: requests[size.CPU]}, {Request: requests[size.Memory]}}
	}
	return sizes
}

func (f *follower) wanted() size.Amounts { return f.requestsOf(f.newPod()) }

func (f *follower) check(measured bool) {
	for i, each := range f.sizers {
		if busiest, known := f.usage(f.of.pods[0], i); measured && known {
			f.sweeps[i].Advance([]trace.Row{{Millis: f.now.UnixMilli(), Usage: busiest}})
			each.Observe(&f.sweeps[i])
		}
	}
	sizes := f.newPod()
	for _, p := range slices.Clone(f.of.pods) {
		if !slices.Equal(p.sizes, sizes) && !f.resize(p, sizes) {
			f.evict(p, "")
		}
	}
}
