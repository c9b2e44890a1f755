package hpa

import (
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/internal/engine/size"
)

// Input is what the controller sees of a workload at one moment.
type Input struct {
	Now time.Time
	// Replicas is the count that the workload is set to, and Existing the count that it reports having.
	Replicas, Existing int32
	Pods               []Pod
	// Readings holds the values of custom and external metrics, by their index in the spec.
	Readings map[int]Reading
}

// Reading is the value of a custom or external metric, in thousandths.
type Reading struct {
	// Value is that of an Object or External metric.
	Value int64
	// ByPod holds those of a Pods metric, by pod name.
	ByPod map[string]int64
}

// Outcome is how one metric came to its count.
type Outcome int

// The outcomes. Those from NoReading on are failures, which kubectl shows as <unknown>.
const (
	// Scaled is the ratio times the pods, rounded up.
	Scaled Outcome = iota
	// Tolerated keeps the count, as the ratio is within the tolerance.
	Tolerated
	// Uncertain keeps the count, as the pods without a usable reading could turn the direction.
	Uncertain
	// NoReading means that nothing usable was measured.
	NoReading
	// NoRequest means that a container has no request to take a percentage of.
	NoRequest
)

// Proposal is one metric's count, with its arithmetic.
type Proposal struct {
	Metric   Metric
	Outcome  Outcome
	Replicas int32
	// Ready, Unready and Missing count the pods with a usable reading, those still starting, and those without.
	Ready, Unready, Missing int
	// Used and Requested are totals over the ready pods.
	Used, Requested int64
	// Level is the measurement in the terms of the target, and Ratio is that over the target.
	Level int64
	Ratio float64
	// Recount is the second pass, which includes the pods without a usable reading. It is zero if none was needed.
	Recount Recount
	// Lacking is the container without a request.
	Lacking string
}

// Recount is the average once the doubtful pods count against a change.
type Recount struct {
	Pods  int
	Level int64
	Ratio float64
}

// Failed reports whether the metric gave no count.
func (p *Proposal) Failed() bool { return p.Outcome >= NoReading }

// Tolerance is how far the ratio may be from 1, each way, without a change.
type Tolerance struct{ Down, Up float64 }

func (t Tolerance) within(ratio float64) bool { return 1-t.Down <= ratio && ratio <= 1+t.Up }

// tally sums a group of pods.
type tally struct {
	pods            int
	used, requested int64
}

func (t *tally) add(other tally) {
	t.pods, t.used, t.requested = t.pods+other.pods, t.used+other.used, t.requested+other.requested
}

// level is the group's average in the terms of the target, rounded down as the controller does.
func (t tally) level(m Metric) int64 {
	if m.IsUtilization() {
		return t.used * 100 / t.requested
	}
	return t.used / int64(t.pods)
}

// groups is a workload's pods, sorted by how far their readings can be trusted.
type groups struct {
	ready, unready, missing tally
	// assumed is what the missing pods are taken to use when scaling down.
	assumed int64
	lacking string
}

func propose(m Metric, in *Input, index int, tolerance Tolerance) Proposal {
	p := Proposal{Metric: m, Outcome: NoReading}
	reading, found := in.Readings[index]
	_, isResource := m.Resource()
	switch {
	case m.Target <= 0 || (!isResource && !found):
	case isResource || m.Source == autoscalingv2.PodsMetricSourceType:
		p.fromPods(in, sortPods(m, in, reading), tolerance)
	default:
		p.fromTotal(in, reading.Value, tolerance)
	}
	return p
}

func sortPods(m Metric, in *Input, reading Reading) groups {
	var g groups
	r, isResource := m.Resource()
	for i := range in.Pods {
		pod := &in.Pods[i]
		used, found := reading.ByPod[pod.Name]
		if isResource {
			used, found = pod.usage(m, r)
		}
		one, assumed := tally{pods: 1}, m.Target
		if m.IsUtilization() {
			// Even a pod that is otherwise ignored fails the metric if it has no request.
			var lacking string
			if one.requested, lacking = pod.Request(m, r); lacking != "" {
				g.lacking = lacking
			}
			assumed = one.requested * max(100, m.Target) / 100
		}
		switch {
		case pod.Ignored():
		case pod.Phase == corev1.PodPending, found && isResource && r == size.CPU && pod.startingUp(in.Now):
			g.unready.add(one)
		case !found:
			g.missing.add(one)
			g.assumed += assumed
		default:
			one.used = used
			g.ready.add(one)
		}
	}
	return g
}

func (p *Proposal) fromPods(in *Input, g groups, tolerance Tolerance) {
	m := p.Metric
	p.Ready, p.Unready, p.Missing = g.ready.pods, g.unready.pods, g.missing.pods
	if g.lacking != "" {
		p.Outcome, p.Lacking = NoRequest, g.lacking
		return
	}
	if g.ready.pods == 0 || (m.IsUtilization() && g.ready.requested == 0) {
		return
	}
	p.Used, p.Requested, p.Level = g.ready.used, g.ready.requested, g.ready.level(m)
	p.Ratio = float64(p.Level) / float64(m.Target)
	if p.Missing == 0 && (p.Unready == 0 || p.Ratio <= 1) {
		p.settle(in.Replicas, p.Ratio, p.Ready, tolerance)
		return
	}

	all := g.ready
	switch {
	case p.Ratio < 1:
		all.add(g.missing)
		all.used += g.assumed
	case p.Ratio > 1:
		all.add(g.missing)
		all.add(g.unready)
	}
	level := all.level(m)
	ratio := float64(level) / float64(m.Target)
	p.Recount = Recount{Pods: all.pods, Level: level, Ratio: ratio}
	p.settle(in.Replicas, ratio, all.pods, tolerance)
	turned := (p.Ratio < 1) != (ratio < 1)
	backwards := (ratio < 1) != (p.Replicas < in.Replicas) && p.Replicas != in.Replicas
	if p.Outcome == Scaled && (turned || backwards) {
		p.Outcome, p.Replicas = Uncertain, in.Replicas
	}
}

func (p *Proposal) settle(current int32, ratio float64, pods int, tolerance Tolerance) {
	if tolerance.within(ratio) {
		p.Outcome, p.Replicas = Tolerated, current
		return
	}
	p.Outcome, p.Replicas = Scaled, ceilCount(ratio*float64(pods))
}

// fromTotal handles Object and External metrics, which give one number for the whole workload.
func (p *Proposal) fromTotal(in *Input, value int64, tolerance Tolerance) {
	target := float64(p.Metric.Target)
	p.Used, p.Level, p.Ratio = value, value, float64(value)/target
	switch {
	case p.Metric.Type == autoscalingv2.AverageValueMetricType:
		p.Ready, p.Level = int(in.Existing), value/int64(max(in.Existing, 1))
		p.Ratio = float64(value) / (target * float64(in.Existing))
		p.Outcome, p.Replicas = Scaled, ceilCount(float64(value)/target)
		if tolerance.within(p.Ratio) {
			p.Outcome, p.Replicas = Tolerated, in.Existing
		}
	case in.Replicas == 0:
		p.Ready, p.Outcome, p.Replicas = 1, Scaled, ceilCount(p.Ratio)
	case len(in.Pods) > 0 || tolerance.within(p.Ratio):
		for i := range in.Pods {
			if pod := &in.Pods[i]; pod.Phase == corev1.PodRunning && pod.Ready == corev1.ConditionTrue {
				p.Ready++
			}
		}
		p.settle(in.Replicas, p.Ratio, p.Ready, tolerance)
	}
}
