package twin

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/hpa"
	"trimtab.dev/trimtab/internal/engine/profile"
	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/status"
)

var standard = profile.NewCatalog(nil).For("", "shop/api", v1alpha1.StrategyAdaptive)

// cache is what the informers have of one workload.
type cache struct {
	at                time.Time
	pods, terminating []pod
	rollout           decide.Rollout
	refusal           string
	current           *replicaSet
	// sizing is what the webhook sees. The controller reads its own writes past the cache.
	sizing *v1alpha1.Sizing
}

// refresh lets the cache catch up, unless it lags. It reports whether that brought news.
func (o *operator) refresh(t *tracked) bool {
	c := &t.cache
	news := !t.changedAt.Before(c.at)
	if (!news && c.sizing == t.sizing && !o.atCheck()) || (!c.at.IsZero() && !o.due(c.at.Add(o.lag))) {
		return false
	}
	*c = cache{at: o.now, pods: c.pods[:0], terminating: c.terminating[:0], rollout: o.rollout(t.deployment), current: t.newest(), sizing: t.sizing}
	for _, p := range t.pods {
		c.pods = append(c.pods, *p)
	}
	for _, p := range t.terminating {
		c.terminating = append(c.terminating, *p)
	}
	for _, set := range t.sets {
		c.refusal = cmp.Or(c.refusal, set.refusal)
	}
	if news {
		o.followPods(t)
	}
	if t.changedAt.Equal(o.now) { // This news is told, and only the operator's own writes can follow in the same moment.
		t.changedAt = o.now.Add(-1)
	}
	return news
}

func (o *operator) rollout(d *deployment) decide.Rollout {
	refusal, state := d.newest().refusal, v1alpha1.RolloutInProgress
	has := func(test func(*pod) bool) bool {
		return slices.ContainsFunc(d.pods, func(p *pod) bool { return p.set == d.newest() && test(p) })
	}
	switch {
	case !d.rollingOut:
		return decide.Rollout{}
	case o.now.Sub(d.progressedAt) > progressDeadline:
		state = v1alpha1.RolloutDeadlineExceeded
	case isOverQuota(refusal):
		state = v1alpha1.RolloutQuotaExceeded
	case refusal != "":
		state = v1alpha1.RolloutPodsRefused
	case has(func(p *pod) bool { return p.lacks[size.CPU] || p.lacks[size.Memory] }):
		state = v1alpha1.RolloutUnschedulable
	case has(func(p *pod) bool { return p.kills > 0 && !p.ready }):
		state = v1alpha1.RolloutPodsNotStarting
	}
	return decide.Rollout{State: state, Detail: refusal}
}

// outline is the part of a snapshot that the controller and the webhook have in common.
func (o *operator) outline(app *workload, sizing *v1alpha1.Sizing, declared, admitted sizes) *decide.Snapshot {
	s := &decide.Snapshot{Rules: o.rules, Mode: app.mode, Guaranteed: app.guaranteed, ResumedAt: app.resumedAt, Containers: make([]decide.Container, len(app.containers))}
	if s.Constraints.Node = nodeSize; app.restored {
		s.Mode, s.ModeReason = v1alpha1.ModeRecommend, reason.New(act.Restored, "The workload is held at its declared size.")
	}
	for i, c := range app.containers {
		s.Containers[i] = decide.Container{
			Name: c.name, Declared: declared[i], Admitted: admitted[i], Profile: standard, Heap: c.heap, Reads: c.reads, Published: status.Published(sizing, c.name),
			Owner: [...]decide.Owner{decide.OwnerOf(app.owned[i][size.CPU]), decide.OwnerOf(app.owned[i][size.Memory])},
		}
	}
	return s
}

func (o *operator) caps() (caps quota.Caps) {
	if o.hard.IsZero() {
		return nil
	}
	used := o.here.sum((*pod).held)
	for _, d := range quota.Dimensions {
		if d.Of(o.hard) != 0 {
			caps = append(caps, quota.Cap{Quota: "shop", Key: d.Key(), Dimension: d, Hard: d.Of(o.hard), Used: d.Of(used)})
		}
	}
	return caps
}

// describe follows Observer.Describe.
func (o *operator) describe(t *tracked) *decide.Snapshot {
	seen := &t.cache
	s := o.outline(t.workload, t.sizing, seen.current.template.written, seen.current.template.defaulted)
	s.Replicas, s.Surges, s.Rollout, s.PodsRefused = t.replicas, t.unavailable == 0, seen.rollout, seen.refusal
	s.Revision, s.Nodes = strconv.Itoa(seen.current.revision), o.describeNodes(t)
	for i := range s.Containers {
		s.Containers[i].Image = seen.current.template.imageName()
	}
	s.LowPriority, s.Quota = t.placeholder && len(seen.pods) > 0, decide.Quota{Caps: o.caps(), Surge: t.surge}
	o.ledger.Annotate(s.Quota.Caps, "shop", t.name, o.now, func(name string) size.Size {
		return o.here.sum(func(p *pod) size.Size {
			if p.name != name {
				return size.Size{}
			}
			return p.held()
		})
	})
	if t.autoscaled {
		s.Autoscaler = decide.Autoscaler{Name: "hpa", MinReplicas: t.replicas, Foreign: true, Metrics: []hpa.Metric{{Source: "Resource", Name: "cpu", Type: "Utilization", Target: 70}}}
	}
	if n := len(seen.pods); n > 0 && seen.pods[n-1].set == seen.current {
		learnFromPod(s, &seen.pods[n-1])
	}
	s.Pods = make([]decide.Pod, len(seen.pods))
	for i := range seen.pods {
		s.Pods[i] = describePod(t, s, &seen.pods[i])
		s.Pods[i].Host = o.capacity.Host(types.UID(s.Pods[i].UID), o.now)
	}
	for i := range seen.terminating {
		p := &seen.terminating[i]
		if s.Terminating = append(s.Terminating, p.name); p.drained {
			s.Drained = append(s.Drained, p.name)
		}
	}
	return s
}

func learnFromPod(s *decide.Snapshot, p *pod) {
	for i := range s.Containers {
		c, neverResized := &s.Containers[i], p.generation <= 1
		if !p.sized[i] && !neverResized {
			continue
		}
		for r, seen := range p.arrived(i) {
			if seen.Limit == 0 && neverResized && c.Published.AtCreation[r].Limit == 0 && c.Published.InForce[r].Limit == 0 && !p.addedLimits[i][r] {
				seen.Limit = p.spec[i][r].Limit
			}
			if !seen.IsZero() {
				c.Admitted[r] = seen
			}
		}
	}
}

func describePod(t *tracked, s *decide.Snapshot, p *pod) decide.Pod {
	d := decide.Pod{
		Name: p.name, UID: p.name, CreatedAt: p.createdAt, Generation: p.generation, ResizedAt: p.resizedAt, RaisedAt: p.raisedAt, Unsized: !p.sized[0] && !p.sized[1],
		Unscheduled: p.scheduledAt.IsZero(), NoNodeHas: p.lacks, Ready: p.ready, SampledAt: p.sampledAt, Resize: p.resize,
		CgroupTrap: t.cgroupTrap && t.podLimit(p.spec) != 0, Containers: make([]decide.PodContainer, len(s.Containers)),
	}
	if !d.Unscheduled {
		d.Node, d.WaitedForNode = p.node.allocatable, p.scheduledAt.Sub(p.createdAt)
	}
	if p.resizedAt.After(s.ResumedAt) && p.generation > p.mark.generation && p.spec != p.mark.sizes {
		d.Undone = p.mark.undone + 1
		for r := range d.Untouched {
			d.Untouched[r] = p.spec[0][r] == p.mark.sizes[0][r] && p.spec[1][r] == p.mark.sizes[1][r]
		}
	}
	if d.OtherImage = p.set.template.image != t.cache.current.template.image; t.protects(p, t.cache.current) {
		d.NotReplaceable, d.OtherRevision = "it "+string(t.protection), t.protection == oneTemplate
	}
	for i := range s.Containers {
		c, r, own := &s.Containers[i], &p.runs[i], &d.Containers[i]
		*own = decide.PodContainer{Present: true, Spec: p.spec[i], Actual: p.reported(i), Sized: p.sized[i], Running: r.running, Restarts: r.restarts, Ended: r.ended}
		if r.running {
			own.StartedAt, own.Sampled, own.Usage = r.startedAt, !p.sampledAt.Before(r.startedAt), r.usage
		}
		if own.Sized {
			own.Declared = p.recorded[i]
			own.InferAddedLimits(c)
		}
		arrived := p.arrived(i)
		d.Outdated = d.Outdated || (p.set != t.cache.current && arrived.Defaulted() != c.Declared.Defaulted() && arrived != c.Admitted &&
			(arrived != c.Published.Admitted || c.Declared != c.Published.Declared))
	}
	return d
}

// reported is what the pod's status tells. It leaves out a request of zero, for which the spec stands in unless the kubelet has refused that.
func (p *pod) reported(container int) size.Size {
	actual := p.actual[container]
	if p.resize.State != decide.StateDone && p.resize.State != decide.StateInProgress {
		return actual
	}
	for r := range actual {
		actual[r].Request = cmp.Or(actual[r].Request, p.spec[container][r].Request)
	}
	return actual
}

func (t *template) imageName() string { return "shop/api:" + strconv.Itoa(t.image) }
