package replicas

import (
	"context"
	"fmt"
	"math"
	"time"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/backtest/replay"
	"trimtab.dev/trimtab/internal/engine"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/hpa"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// podStart is how long a new pod holds its request before it takes load.
const podStart = 30 * time.Second

// cluster plays one workload for the model of the HPA and for the engine. Resizes are instant.
type cluster struct {
	autoscaler *hpa.Controller
	nextSync   time.Time
	// pod is what every pod is like: its size, and its usage once it is ready.
	pod []hpa.Container
	// created has each pod's creation, oldest first.
	created []time.Time
	input   hpa.Input

	// snapshot has no rules where pods keep their declared size.
	snapshot decide.Snapshot
	state    state.Workload
	tally    tally
}

func play(ctx context.Context, w *workload, c contender, options *Options) (tally, error) {
	var k *cluster
	for p := range w.periods() {
		err := ctx.Err()
		if k == nil && err == nil {
			k, err = newCluster(w, c, options, p)
		}
		if err != nil {
			return tally{}, err
		}
		k.carry(p)
		if c.rules != nil {
			k.resize(p.to)
		}
	}
	return k.tally, nil
}

func newCluster(w *workload, c contender, options *Options, first period) (*cluster, error) {
	k := &cluster{snapshot: decide.Snapshot{Rules: c.rules, Mode: v1alpha1.ModeAuto}, tally: tally{from: first.from.Add(options.Settle)}}
	for _, s := range w.containers {
		start := replay.Start(s)
		declared := size.Size{{Request: start[size.CPU]}, {Request: start[size.Memory]}}
		k.pod = append(k.pod, hpa.Container{Name: s.Container, Size: declared, Sampled: true})
		if c.rules != nil {
			k.snapshot.Containers = append(k.snapshot.Containers, decide.NewContainer(s.Container, declared, c.rules))
		}
	}
	spec := hpa.Spec(v1alpha1.WorkloadReference{}, &options.Autoscale)
	if c.joint {
		var err error
		if spec, err = hpa.Joint(&spec, &hpa.Pod{Containers: k.pod}); err != nil {
			return nil, fmt.Errorf("%s: %w", w.name, err)
		}
	}
	k.autoscaler, k.snapshot.Autoscaler.Joint = hpa.NewController(&spec), c.joint
	k.snapshot.Autoscaler.Add(w.name, &spec)
	least, most := hpa.Bounds(&options.Autoscale)
	k.scale(first.from.Add(-24*time.Hour), min(max(first.pods, int(least)), int(most)))
	return k, nil
}

// carry shares a period's load among the ready pods, while the autoscaler changes their number.
func (k *cluster) carry(p period) {
	if !k.nextSync.After(p.from) {
		k.nextSync = p.from.Add(hpa.SyncPeriod)
	}
	for at := p.from; at.Before(p.to); {
		ready := k.ready(at)
		for i, usage := range p.usage {
			k.pod[i].Usage = size.Amounts{int64(math.Round(usage[size.CPU] / float64(ready))), int64(usage[size.Memory])}
		}
		until := k.nextSync
		if until.After(p.to) {
			until = p.to
		}
		k.tally.add(at, until, k.pod, len(k.created), ready)
		if at = until; !at.Equal(k.nextSync) {
			return
		}
		k.nextSync = at.Add(hpa.SyncPeriod)
		if settled := k.sync(at, ready); settled {
			// Until the load changes, every pass would do the same. The last one keeps the windows right.
			k.nextSync = at.Add(max(p.to.Sub(at).Truncate(hpa.SyncPeriod), hpa.SyncPeriod))
		}
	}
}

func (k *cluster) ready(at time.Time) int {
	ready := len(k.created)
	for ready > 1 && at.Sub(k.created[ready-1]) < podStart {
		ready--
	}
	return ready
}

// sync makes one pass of the autoscaler, and reports whether it has the count that the load calls for.
func (k *cluster) sync(at time.Time, ready int) (settled bool) {
	count := int32(len(k.created))
	k.input = hpa.Input{Now: at, Replicas: count, Existing: count, Pods: k.input.Pods[:0]}
	pod := hpa.ReadyPod(at, k.pod)
	for i := range k.created {
		if i == ready {
			pod.Phase = corev1.PodPending
		}
		k.input.Pods = append(k.input.Pods, pod)
	}
	d := k.autoscaler.Sync(k.input)
	k.scale(at, int(d.Replicas))
	return ready == int(count) && d.Replicas == count && min(max(d.Wish, d.Min), d.Max) == count
}

// scale removes the newest pods first, as a ReplicaSet does.
func (k *cluster) scale(at time.Time, count int) {
	for len(k.created) < count {
		k.created = append(k.created, at)
	}
	k.created = k.created[:count]
}

// resize lets sizing see the end of a period, so the size during a period comes from earlier ones alone.
func (k *cluster) resize(now time.Time) {
	s := &k.snapshot
	containers := make([]decide.PodContainer, len(k.created)*len(k.pod))
	s.Replicas, s.Pods = len(k.created), s.Pods[:0]
	ready := k.ready(now)
	for n, created := range k.created {
		pod := decide.Pod{CreatedAt: created, Ready: n < ready, SampledAt: now, Containers: containers[n*len(k.pod):][:len(k.pod)]}
		for i, c := range k.pod {
			pod.Containers[i] = decide.PodContainer{
				Present: true, Running: true, StartedAt: created, Spec: c.Size, Actual: c.Size,
				Sampled: pod.Ready, Usage: size.Usage{float64(c.Usage[size.CPU]), float64(c.Usage[size.Memory])},
			}
		}
		s.Pods = append(s.Pods, pod)
	}
	plan := engine.Step(s, &k.state, now).Plan
	for i := range k.pod {
		k.pod[i].Size = plan.Containers[i].Size()
	}
}
