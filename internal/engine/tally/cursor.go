package tally

import (
	"hash/maphash"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/status"
)

// LongestGap is how long what was seen at one look is taken to last. Beyond it, the operator was not watching.
func LongestGap(interval time.Duration) time.Duration { return max(5*interval, time.Minute) }

// Cursor is how far one workload has been counted. The operator holds one for each workload, so it is small.
type Cursor struct {
	unixMillis int64
	last       level
	// marks is nil unless something has befallen a pod that still exists.
	marks []mark
}

// level is a workload at one moment.
type level struct {
	pods, sized, measured int32
	above                 [len(size.Resources)]int32
	declared, reserved    [len(size.Resources)]float32
}

// mark is what has been counted of one container, or of a pod as a whole.
type mark struct {
	id       uint64
	killedAt int64
	restarts int32
}

// Step is what a workload adds to its namespace's totals at one look.
type Step struct {
	Totals
	// Sized is true if Trimtab sizes the workload, and SizedEarlier if it did so before the counting began.
	Sized, SizedEarlier bool
}

// Advance counts the time since the last look, and what has befallen the pods meanwhile.
// What a pod's status shows at the first look is older than the counting, unless the pod is younger than it.
func (c *Cursor) Advance(d *status.Decision, pods []*corev1.Pod, countingSince time.Time) (step Step) {
	first, gap := c.unixMillis == 0, LongestGap(d.Snapshot.Rules.Timing.Interval)
	if !first {
		step.Totals = c.last.lasting(min(max(d.Now.Sub(time.UnixMilli(c.unixMillis)), 0), gap).Seconds())
	}
	c.unixMillis, c.last = d.Now.UnixMilli(), level{}
	step.Sized = c.last.add(d)
	for _, other := range d.Others {
		step.Sized = c.last.add(other) || step.Sized
	}
	var marks []mark
	for _, pod := range pods {
		into, created := &step.Totals, pod.CreationTimestamp.Time
		if first && (created.Before(countingSince.Truncate(time.Second)) || d.Now.Sub(created) > gap) {
			into, step.SizedEarlier = &Totals{}, step.Sized
		}
		marks = c.countIncidents(pod, into, marks)
	}
	c.marks = marks
	return step
}

func (l *level) lasting(seconds float64) Totals {
	t := Totals{PodSeconds: float64(l.pods) * seconds, SizedSeconds: float64(l.sized) * seconds, MeasuredSeconds: float64(l.measured) * seconds}
	for _, r := range size.Resources {
		t.AboveSeconds[r], t.Declared[r], t.Reserved[r] = float64(l.above[r])*seconds, float64(l.declared[r])*seconds, float64(l.reserved[r])*seconds
	}
	return t
}

// add adds the pods of one variant, and reports whether Trimtab sizes them.
func (l *level) add(d *status.Decision) (sized bool) {
	s := d.Snapshot
	sized = s.Acting()
	for i := range s.Pods {
		if p := &s.Pods[i]; !p.Finished {
			sized = sized || slices.ContainsFunc(p.Containers, func(c decide.PodContainer) bool { return c.Sized })
			l.addReading(s, p, d.Now)
		}
	}
	live := s.LivePods()
	if live == 0 {
		return sized
	}
	reserved := d.Reserved()
	if l.pods += int32(live); sized {
		l.sized += int32(live)
	} else {
		reserved.Declared = reserved.Present
	}
	for _, r := range size.Resources {
		l.declared[r] += float32(reserved.Declared[r] * int64(live))
		l.reserved[r] += float32(reserved.Present[r] * int64(live))
	}
	return sized
}

// addReading judges the pod as a whole, as a kubelet does when it picks one to evict.
func (l *level) addReading(s *decide.Snapshot, p *decide.Pod, now time.Time) {
	var excess size.Usage
	measured := false
	for i := range p.Containers {
		if usage, ok := s.Reading(p, i, now); ok {
			measured = true
			for _, r := range size.Resources {
				excess[r] += usage[r] - float64(p.Containers[i].Actual[r].Request)
			}
		}
	}
	if !measured {
		return
	}
	l.measured++
	for _, r := range size.Resources {
		if excess[r] > 0 {
			l.above[r]++
		}
	}
}

var seed = maphash.MakeSeed()

// countIncidents adds what is new of a pod to the totals, and appends its marks.
func (c *Cursor) countIncidents(pod *corev1.Pod, into *Totals, marks []mark) []mark {
	find := func(container string) (mark, bool) {
		id := maphash.Comparable(seed, [2]string{string(pod.UID), container})
		if i := slices.IndexFunc(c.marks, func(m mark) bool { return m.id == id }); i >= 0 {
			return c.marks[i], true
		}
		return mark{id: id}, false
	}
	for _, statuses := range [][]corev1.ContainerStatus{pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses} {
		for i := range statuses {
			container := &statuses[i]
			if container.RestartCount == 0 && !isKill(container.State.Terminated) && !isKill(container.LastTerminationState.Terminated) {
				continue
			}
			seen, _ := find(container.Name)
			into.Restarts += float64(max(container.RestartCount-seen.restarts, 0))
			seen.restarts = container.RestartCount
			for _, ended := range []*corev1.ContainerStateTerminated{container.LastTerminationState.Terminated, container.State.Terminated} {
				if isKill(ended) && ended.FinishedAt.Unix() > seen.killedAt {
					seen.killedAt = ended.FinishedAt.Unix()
					into.Kills++
				}
			}
			marks = append(marks, seen)
		}
	}
	if counter := evictionCounter(pod, into); counter != nil {
		seen, counted := find("")
		if marks = append(marks, seen); !counted {
			*counter++
		}
	}
	return marks
}

func isKill(ended *corev1.ContainerStateTerminated) bool {
	return ended != nil && ended.Reason == "OOMKilled"
}

// evictionCounter is the total to which an evicted pod belongs, or nil. A node that shuts down or vanishes evicts nothing.
func evictionCounter(pod *corev1.Pod, t *Totals) *float64 {
	if pod.Status.Reason == "Evicted" {
		return &t.Evictions
	}
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.DisruptionTarget && c.Status == corev1.ConditionTrue && (c.Reason == "EvictionByEvictionAPI" || c.Reason == corev1.PodReasonPreemptionByScheduler) {
			return &t.Drains
		}
	}
	return nil
}
