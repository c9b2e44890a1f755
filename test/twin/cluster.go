package twin

import (
	"slices"
	"strconv"
	"time"

	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/internal/engine/size"
)

const (
	// termination is how long a deleted pod keeps its share of the quota and the node.
	termination = 3 * tick
	// createRetry is a refused ReplicaSet's wait. The real one doubles, which at most doubles the time without the pod.
	createRetry = check / 2
	// progressDeadline is a Deployment's default.
	progressDeadline = 10 * time.Minute
)

type cluster struct {
	*world
	deployments []*deployment
	nodes       []*node
	// trimtab is its webhook. The twin has none.
	trimtab func(app *workload, p *pod, trial *sizes)
}

// deployment is a workload in one cluster.
type deployment struct {
	*workload
	// sets and pods are oldest first.
	sets              []*replicaSet
	pods, terminating []*pod
	born              int
	rollingOut        bool
	progressedAt      time.Time
	// changedAt is the latest change that a watch would show.
	changedAt time.Time
	// deletions counts the rounds in which a rival deleted pods, the latest at deletedAt.
	deletions int
	deletedAt time.Time
	// outgrown is true once a container has been killed at its declared memory limit, or has come within a tenth of it.
	outgrown bool
	// killedNeeding is the most memory that each container has needed at a kill.
	killedNeeding [2]float64
	// resizedAt is the latest change of a pod's spec or of the size in force, and undoneAt the latest by a rival.
	resizedAt, undoneAt time.Time
	moving              *move
}

type replicaSet struct {
	template *template
	revision int
	wanted   int
	// refusal is the ReplicaFailure condition.
	refusal string
	retryAt time.Time
}

// pod is a plain value, so that a cache can hold a copy.
type pod struct {
	name       string
	set        *replicaSet
	template   *template
	createdAt  time.Time
	generation int64
	// declared is what it would have had without Trimtab, spec what it asks for, and actual what the kubelet has given.
	declared, spec, actual sizes
	specAt                 time.Time
	deletedAt              time.Time
	drained                bool
	// movedAt is the move that it follows, and hops how many in a row have led to it.
	movedAt time.Time
	hops    int

	annotations
	kubeletState
	// undone counts the resizes that a rival took back in a row, and everUndone all of them.
	undone, everUndone int
	// refusals counts the resizes that the API server or the kubelet refused, from firstRefusal to lastRefusal.
	// retries counts those that came after a wait, since the operator last started.
	refusals, retries         int
	firstRefusal, lastRefusal time.Time
}

func (c *cluster) add(app *workload) {
	c.deployments = append(c.deployments, &deployment{workload: app, sets: []*replicaSet{{template: app.template}}})
}

func (c *cluster) run() {
	for _, d := range c.deployments {
		d.terminating = slices.DeleteFunc(d.terminating, func(p *pod) bool {
			gone := c.due(p.deletedAt.Add(termination))
			if gone {
				c.touch(d)
			}
			return gone
		})
		for _, p := range d.pods {
			c.runKubelet(d, p)
		}
		c.runRival(d)
		c.roll(d)
		for _, set := range d.sets {
			c.replicate(d, set)
		}
	}
}

func (c *cluster) touch(d *deployment) {
	d.changedAt = c.now
	c.wake(c.now.Add(tick))
}

// log tells only of the cluster that has Trimtab.
func (c *cluster) log(d *deployment, format string, args ...any) {
	if c.trimtab != nil {
		c.note(d.workload, format, args...)
	}
}

func (d *deployment) newest() *replicaSet { return d.sets[len(d.sets)-1] }

// count gives a set's pods, and how many of them are ready.
func (d *deployment) count(set *replicaSet) (pods, ready int) {
	for _, p := range d.pods {
		if p.set == set {
			if pods++; p.ready {
				ready++
			}
		}
	}
	return pods, ready
}

func (c *cluster) startRollout(d *deployment) {
	d.sets, d.rollingOut, d.progressedAt = append(d.sets, &replicaSet{template: d.template, revision: d.newest().revision + 1}), true, c.now
	c.touch(d)
}

// roll is the Deployment controller's rolling update.
func (c *cluster) roll(d *deployment) {
	newest, wanted, ready := d.newest(), 0, 0
	for _, set := range d.sets {
		_, n := d.count(set)
		wanted, ready = wanted+set.wanted, ready+n
	}
	scale := func(set *replicaSet, by int) {
		if by != 0 {
			set.wanted, wanted, set.retryAt, d.progressedAt = set.wanted+by, wanted+by, time.Time{}, c.now
			c.touch(d)
		}
	}
	scale(newest, min(d.replicas-newest.wanted, max(d.replicas+d.surge-wanted, 0)))
	_, newReady := d.count(newest)
	least := d.replicas - d.unavailable
	spare := wanted - least - max(newest.wanted-newReady, 0)
	for _, old := range d.sets[:len(d.sets)-1] {
		_, healthy := d.count(old)
		unhealthy := max(min(spare, old.wanted-healthy), 0)
		surplus := max(min(spare-unhealthy, ready-least, old.wanted-unhealthy), 0)
		spare, ready = spare-unhealthy-surplus, ready-surplus
		scale(old, -unhealthy-surplus)
	}
	if d.rollingOut && wanted == newest.wanted && newReady == d.replicas && len(d.pods) == d.replicas {
		d.sets, d.rollingOut = d.sets[len(d.sets)-1:], false
		c.touch(d)
	}
}

// replicate is the ReplicaSet controller.
func (c *cluster) replicate(d *deployment, set *replicaSet) {
	have, _ := d.count(set)
	for ; have > set.wanted; have-- {
		var victim *pod // Those that are not ready go first, and of equals the newest.
		for _, p := range d.pods {
			if p.set == set && (victim == nil || victim.ready || !p.ready) {
				victim = p
			}
		}
		c.remove(d, victim, false)
	}
	for ; have < set.wanted; have++ {
		if !c.due(set.retryAt) {
			return
		}
		p, refusal := c.admit(d.workload, set.template, nil)
		if refusal != "" {
			if refusal != set.refusal {
				c.log(d, "a pod of %s is refused: %s", d.text(p.spec), refusal)
				c.touch(d)
			}
			set.refusal, set.retryAt = refusal, c.now.Add(createRetry)
			c.wake(set.retryAt)
			return
		}
		d.born++
		p.name, p.set, p.createdAt, p.generation, p.actual = d.name+strconv.Itoa(d.born), set, c.now, 1, p.spec
		if d.moving != nil {
			p.movedAt, p.hops, d.moving = d.moving.at, d.moving.hops, nil
		}
		d.pods = append(d.pods, p)
		c.log(d, "%s is created with %s", p.name, d.text(p.spec))
		c.touch(d)
	}
	set.refusal = ""
}

func (c *cluster) remove(d *deployment, p *pod, evicted bool) {
	p.deletedAt, p.drained, p.set.retryAt = c.now, evicted, time.Time{}
	d.pods, d.terminating = slices.DeleteFunc(d.pods, func(other *pod) bool { return other == p }), append(d.terminating, p)
	c.touch(d)
}

// held is what a quota and the scheduler count for a pod: the larger of old and new, unless the kubelet has ruled the new out.
func (p *pod) held() size.Size {
	if p.spec == p.actual || p.resize.State == decide.StateInfeasible {
		return p.actual.total()
	}
	return sizes{quota.Max(p.spec[0], p.actual[0]), quota.Max(p.spec[1], p.actual[1])}.total()
}

// sum adds something up over all pods, those that are being deleted too.
func (c *cluster) sum(of func(*pod) size.Size) (total size.Size) {
	for _, d := range c.deployments {
		for _, pods := range [][]*pod{d.pods, d.terminating} {
			for _, p := range pods {
				total = sizes{total, of(p)}.total()
			}
		}
	}
	return total
}

// rival is an operator that wants its pods as it made them.
type rival string

const (
	resizesBack rival = "resizes pods back"
	deletesPods rival = "deletes pods that differ"
)

func (c *cluster) runRival(d *deployment) {
	if d.rival == "" {
		return
	}
	deleted := false
	for _, p := range slices.Clone(d.pods) {
		if p.spec == p.declared || !c.due(p.specAt.Add(5*tick)) {
			continue
		}
		if d.rival == deletesPods {
			c.log(d, "the rival deletes %s", p.name)
			c.remove(d, p, false)
			deleted = deleted || p.kills == 0 // People delete pods that were killed, so Trimtab takes that for no round.
		} else if c.resizeRefusal(d.workload, p, p.declared) == "" {
			c.log(d, "the rival resizes %s back", p.name)
			c.setSpec(d, p, p.declared)
			p.undone, p.everUndone, d.undoneAt = p.undone+1, p.everUndone+1, c.now
		}
	}
	if deleted {
		d.deletions, d.deletedAt = d.deletions+1, c.now
	}
}

func (c *cluster) setSpec(d *deployment, p *pod, to sizes) {
	if to == p.spec {
		return
	}
	p.spec, p.specAt, p.generation, p.resize = to, c.now, p.generation+1, decide.Resize{State: decide.StateInProgress}
	if d.resizedAt = c.now; p.scheduledAt.IsZero() {
		p.actual, p.resize = to, decide.Resize{}
	}
	c.touch(d)
}

func (p *pod) refused(now time.Time) {
	if p.refusals++; p.refusals == 1 {
		p.firstRefusal = now
	}
	if now.Sub(p.lastRefusal) >= check {
		p.retries++
	}
	p.lastRefusal = now
}
