package twin

import (
	"time"

	"trimtab.dev/trimtab/internal/engine/act"
)

// protection is why an eviction would lose something.
type protection string

const (
	marked    protection = "is marked against disruption"
	localData protection = "has data in an emptyDir"
	// oneTemplate is a controller that, like a StatefulSet's, makes every pod from the newest template.
	oneTemplate protection = "comes back from the newest template"
)

// budget is a PodDisruptionBudget, with the default policy for unhealthy pods.
type budget string

const (
	allowsNone budget = "maxUnavailable: 0"
	allowsOne  budget = "maxUnavailable: 1"
)

// protects reports whether evicting a pod would lose something. newest is the set of the workload's template.
func (app *workload) protects(p *pod, newest *replicaSet) bool {
	return app.protection == marked || (app.protection == localData && p.wasReady) || (app.protection == oneTemplate && p.set != newest)
}

func (d *deployment) readyPods() (ready int) {
	for _, p := range d.pods {
		if p.ready {
			ready++
		}
	}
	return ready
}

// budgetRefuses is the API server's answer to an eviction.
func (d *deployment) budgetRefuses(p *pod) bool {
	left, wanted := d.readyPods(), d.replicas
	if p.ready {
		left--
	}
	if d.budget == allowsOne {
		wanted--
	}
	return d.budget != "" && p.node != nil && left < wanted
}

// judgeEviction holds an eviction to promise 6, and a move to the rules of relief. It comes just before the pod goes.
func (w *world) judgeEviction(t *tracked, action *act.Action, p *pod) {
	complain := func(promise, complaint string) { w.fail(t.deployment, promise, p.name+" "+complaint) }
	if t.protects(p, t.newest()) && !w.changedUnseen(t) {
		complain("an eviction loses nothing", string(t.protection))
	}
	if action.Kind != act.ActionMove {
		failing := p.kills > 0 && (!p.ready || w.now.Sub(p.restartedAt()) <= check+w.operator.lag)
		if !failing && !w.allowsDisruption() {
			complain("a pod is evicted only to end harm", "is not being killed")
		}
		return
	}
	switch {
	case w.now.Sub(p.node.hotAt) > check:
		complain("only a hot node loses a pod", "is moved off the "+p.node.name+" node")
	case p.ready && t.readyPods() == 1 && !w.changedUnseen(t):
		complain("a move leaves a ready pod", "is the last one")
	case p.movedAt.After(w.eventAt) && p.hops >= 2:
		complain("no move loops", "is the successor of two moves in a row, with nothing else changed")
	}
	t.moving = &move{at: w.now, hops: 1}
	if p.movedAt.After(w.eventAt) {
		t.moving.hops += p.hops
	}
}

// move is an eviction off a hot node whose successor has yet to be created. hops counts it and those that led to it.
type move struct {
	at   time.Time
	hops int
}

func (p *pod) restartedAt() (latest time.Time) {
	for _, r := range p.runs {
		if r.ended.OOMKilled && r.startedAt.After(latest) {
			latest = r.startedAt
		}
	}
	return latest
}

// moveLeftPodPending looks at a successor for as long as nothing else has happened.
func moveLeftPodPending(w *world, t *tracked) string {
	for _, p := range t.pods {
		if p.node == nil && p.movedAt.After(w.eventAt) && !w.awaitsAutoscaler(p) {
			return p.name + " follows a pod that was moved, and has no node"
		}
	}
	return ""
}
