package twin

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// This file holds every case in which a promise is not asked for. Each must stay as narrow as its reason.

// fitsNowhere is a pod that no node would have room for if every pod gave back all that it can of what it has above its declared size.
func (w *world) fitsNowhere(p *pod) bool {
	return p.node == nil && !slices.ContainsFunc(w.here.nodes, func(n *node) bool { return w.here.fits(n, w.unraised, w.unraised(p).Requests()) })
}

// unraised leaves a pod its owner's values, the memory that it counts on, and what Kubernetes does not let it give back.
func (w *world) unraised(p *pod) size.Size {
	t, least := w.operator.tracked[p.name[0]-'a'], p.spec
	for i := range t.containers {
		for _, r := range size.Resources {
			nature, tied := t.containers[i].nature, t.qos(p.spec) == corev1.PodQOSGuaranteed
			needed := r == size.Memory && ((nature == readsRequest && p.node != nil) || (tied && (t.outgrown || nature == jvm)))
			if least[i][r].Request = max(p.spec[i][r].Request, p.actual[i][r].Request); !needed && t.owned[i][r].IsZero() && !w.resizeIsRefused(t, value{pod: p, i: i, r: r}) {
				least[i][r].Request = min(least[i][r].Request, max(p.declared[i][r].Request, r.Unit())) // No resize removes a request.
			}
		}
	}
	return least.total()
}

// awaitsAutoscaler is a pod for which a node may yet be added. Nothing tells an autoscaler at its maximum from a slow one.
func (w *world) awaitsAutoscaler(p *pod) bool {
	return p.node == nil && w.autoscaler != "" && w.now.Sub(p.createdAt) <= few*check
}

// isMeantToWait is a placeholder with no node. Its priority says that every other pod comes first.
func (t *tracked) isMeantToWait(p *pod) bool { return t.placeholder && p.node == nil }

// changedUnseen is true while a lagging cache may not show what has just happened to a workload.
func (w *world) changedUnseen(t *tracked) bool {
	return w.operator.lag > 0 && t.changedAt.After(t.cache.at)
}

func (w *world) allowsDisruption() bool {
	return w.operator.rules.Disruption == v1alpha1.DisruptionAllowed
}

// wasTrappedByOthers is true after a rival's resize, which may have left a pod's cgroup behind with no sign of it.
func (w *world) wasTrappedByOthers(t *tracked) bool { return t.cgroupTrap && !t.undoneAt.IsZero() }

func (w *world) mayBeDown(t *tracked, p *pod) bool {
	return w.fitsNowhere(p) || w.awaitsAutoscaler(p) || t.isMeantToWait(p) || p.template.leak != "" || t.trappedByRival(p) || w.cannotBeReached(t, p) || w.killedAtOwnersLimit(t, p)
}

// rolloutIsHeldUp is a rollout that waits for a pod which may be down.
func (w *world) rolloutIsHeldUp(t *tracked) bool {
	return t.rollingOut && slices.ContainsFunc(t.pods, func(p *pod) bool { return !p.ready && w.mayBeDown(t, p) })
}

// twinLacksRoom is true while the quota or the nodes are too small for the declared pods. Who gets the room is then a race.
func (w *world) twinLacksRoom() bool {
	return slices.ContainsFunc(w.twin.deployments, func(d *deployment) bool {
		return slices.ContainsFunc(d.sets, func(set *replicaSet) bool { return isOverQuota(set.refusal) }) ||
			slices.ContainsFunc(d.pods, func(p *pod) bool { return p.lacks[size.CPU] || p.lacks[size.Memory] })
	})
}

// refusedAsDeclared is true where the twin's pods run only because they are older than the rule that would refuse them.
func (w *world) refusedAsDeclared(t *tracked) bool {
	declared := t.declared(t.template)
	return t.invalid(declared, false) != "" || w.unspecified(t.workload, declared) != ""
}

// killedAtOwnersLimit is a pod whose owner chose too little memory, or whose new choice a quota keeps out. That stays, by design, with an alert.
func (w *world) killedAtOwnersLimit(t *tracked, p *pod) bool {
	for i, c := range t.containers {
		owned, limit, demand := t.owned[i][size.Memory], p.spec[i][size.Memory].Limit, c.demand[size.Memory]
		if !owned.IsZero() && limit != 0 && demand > float64(limit) && (demand > float64(max(owned.Request, owned.Limit)) || !w.hard[size.Memory].IsZero()) {
			return true
		}
	}
	return false
}

// quotaIsSpokenFor is true where the quota refuses pods for a resource that Trimtab may not take back: an owner asks for more
// than is declared, pods hold more memory because the declared limit proved too low or because they sized themselves from it,
// or Kubernetes refuses their resize.
func (w *world) quotaIsSpokenFor(t *tracked) bool {
	for _, r := range size.Resources {
		refused := slices.ContainsFunc(t.sets, func(set *replicaSet) bool {
			return isOverQuota(set.refusal) && strings.Contains(set.refusal, string(r.Name()))
		})
		refused = refused || (r == size.Memory && !w.hard[r].IsZero() && t.first(func(v value) bool {
			return v.r == r && !v.ready && v.has.LimitBelow(v.was) && w.cannotReturn(t, v) // The way back to its declared limit is refused.
		}) != "")
		if refused && slices.ContainsFunc(w.operator.tracked, func(other *tracked) bool {
			return other.ownerAsksForMore(r) || other.first(func(v value) bool {
				nature := other.containers[v.i].nature
				needed := r == size.Memory && (nature == readsRequest || ((other.outgrown || nature == jvm || other.followsLimit(v.i)) && v.was.LimitBelow(v.has)))
				stuck := v.resize.State != decide.StateDone && v.was.Below(v.actual[v.i][r]) && v.has == v.was
				return v.r == r && (stuck || v.was.Below(v.has) && (needed || w.cannotReturn(other, v)))
			}) != ""
		}) {
			return true
		}
	}
	return false
}

// followsLimit is a container that was seen to take the same share of two limits. Trimtab treats it as it does a JVM.
func (t *tracked) followsLimit(i int) bool {
	if t.state == nil {
		return false
	}
	past := t.state.Find(t.containers[i].name)
	return past != nil && past.Signs.FollowsLimit
}

func (app *workload) ownerAsksForMore(r size.Resource) bool {
	declared := app.declared(app.template)
	for i := range app.containers {
		if owned := app.owned[i][r]; max(owned.Request, owned.Limit) > declared[i][r].Request {
			return true
		}
	}
	return false
}

// missesRounds is true while a rival's rounds can pass unseen, between two states of the cache.
func (w *world) missesRounds() bool { return w.operator.lag > 0 }

// cannotBeForeseen is true where no reading shows what Auto will meet: a rival that has yet to strike, a demand that the
// declared limit cuts off, a boot that the readings missed and that brings a lowered limit back, or a heap
// that will follow a limit which its pods have yet to start under.
func (t *tracked) cannotBeForeseen() bool {
	for i := range t.containers {
		if t.containers[i].nature == jvm && (t.outgrown || !t.excusedAt[i][size.Memory].IsZero()) {
			return true
		}
		if t.containers[i].bootCPU > 0 && t.mayShrink(i, size.CPU) {
			return true
		}
		if t.containers[i].nature == readsRequest && t.later == halvesLimit { // It keeps the request that the webhook derives from a raised limit.
			return true
		}
		for r, p := range t.declared(t.template)[i] {
			if p.Limit != 0 && t.containers[i].demand[r] > float64(p.Limit) {
				return true
			}
		}
	}
	return t.rival != ""
}

// mayHaveBeenExcused is true if the pod was there while Shrink or its owner allowed a lower value. A pod that comes
// within two checks of the end may still get what was published before.
func (w *world) mayHaveBeenExcused(t *tracked, v value) bool {
	at := t.excusedAt[v.i][v.r]
	return !at.IsZero() && v.createdAt.Sub(at) <= 2*check
}

// cannotReturn is true where the way back to the declared size is refused, or the node has no room for it.
func (w *world) cannotReturn(t *tracked, v value) bool {
	var more size.Amounts
	for i := range t.containers {
		more[v.r] += max(v.declared[i][v.r].Request-v.spec[i][v.r].Request, 0)
	}
	if refused := w.resizeIsRefused(t, v); refused || v.node == nil {
		return refused
	}
	return !w.here.fits(v.node, (*pod).held, more) || v.held()[v.r].Request+more[v.r] > (&fit.Constraints{Node: v.node.allocatable}).NodeRoom(v.r)
}

// waitsWithOwnersRange is a Guaranteed pod whose owner has given another container a range. A resource changes in all containers or in none.
func (t *tracked) waitsWithOwnersRange(v value) bool {
	other := t.owned[1-v.i][v.r]
	return t.qos(v.spec) == corev1.PodQOSGuaranteed && other.Request < other.Limit && v.spec[1-v.i][v.r].Limit != other.Limit && t.showsWaiting(v.pod)
}

// resizeIsRefused is true where Kubernetes refuses the declared size, or has refused a resize so lately that the growing wait still lasts.
func (w *world) resizeIsRefused(t *tracked, v value) bool {
	back := v.spec
	for i := range t.containers { // A quota counts the pod as a whole.
		if back[i][v.r] = v.declared[i][v.r]; t.later == halvesLimit { // The pod's record is from before that webhook.
			back[i][v.r].Request = max(back[i][v.r].Request, v.recorded[i][v.r].Request)
		}
	}
	if t.qos(v.spec) == corev1.PodQOSBurstable && t.qos(back) == corev1.PodQOSGuaranteed {
		back[v.i][v.r].Request -= v.r.Unit()
	}
	return w.here.resizeRefusal(t.workload, v.pod, back) != "" ||
		(v.refusals > 0 && w.now.Sub(v.lastRefusal) < w.operator.rules.Timing.RetryAfter<<min(v.refusals, 8))
}

// limitIsStuck is a limit that an owner's values added. No running pod can lose one.
func (v value) limitIsStuck() bool { return v.was.Limit == 0 }

// laterWebhookRaised is a request that is too high because of a webhook after Trimtab's: that derives a new pod's request from
// a raised limit, and a pod records as declared what it had before that webhook.
func (t *tracked) laterWebhookRaised(v value) bool {
	return t.later == halvesLimit && v.has.Request > v.was.Request
}

// replacesOnePod is a move, or what disruption: Allowed asks for where no resize gives a pod its size. Each pod in turn is away for a moment.
func (w *world) replacesOnePod(t *tracked) bool { return w.now.Sub(t.replacedAt) < check }

// trappedByRival is a pod whose cgroup kept a low limit through someone else's resize. Trimtab has given way, and alerts.
func (t *tracked) trappedByRival(p *pod) bool {
	return t.rival == resizesBack && t.gaveWay() && p.cgroup < t.podLimit(p.actual)
}

// cannotBeReached is a killed pod that no resize reaches, because of the cgroup trap, a refusal or a full node, and that may not be evicted. An alert says so.
func (w *world) cannotBeReached(t *tracked, p *pod) bool {
	if p.downAt.IsZero() || (!t.protects(p, t.newest()) && !t.budgetRefuses(p)) {
		return false
	}
	var more size.Amounts // Only a request that must rise with the limit needs room.
	for i := range t.containers {
		if owned := t.owned[i][size.Memory]; t.qos(p.spec) == corev1.PodQOSGuaranteed || !owned.IsZero() {
			more[size.Memory] += max(max(p.declared[i][size.Memory].Request, owned.Request)-p.spec[i][size.Memory].Request, 0)
		}
	}
	return p.cgroup < t.podLimit(p.actual) || t.kubelet != "" || (p.refusals > 0 && p.lastRefusal.After(p.downAt)) || !w.here.fits(p.node, (*pod).held, more)
}

// overQuotaAsDeclared is true where the quota is full of pods that the twin lacks, because only here a rescue or an owner let them run.
func (w *world) overQuotaAsDeclared(t *tracked) bool {
	declared := quota.Sum(w.here.sum(func(p *pod) size.Size { return p.declared.total() }), t.declared(t.template).total())
	return slices.ContainsFunc(t.sets, func(set *replicaSet) bool { return isOverQuota(set.refusal) }) &&
		slices.ContainsFunc(quota.Dimensions[:], func(d quota.Dimension) bool { return d.Of(w.hard) != 0 && d.Of(declared) > d.Of(w.hard) })
}

// requestWaitsForRollout is a request that OnCreate gives back only after a rollout, whose new pods need the room first.
func (t *tracked) requestWaitsForRollout(v value) bool {
	return t.rollingOut && t.mode == v1alpha1.ModeOnCreate && !t.restored && !v.has.LimitBelow(v.was)
}

// awaitsRetry is true while a size is still taken as refused by a policy that has gone. No promise can know that it has.
func (w *world) awaitsRetry(t *tracked) bool {
	return slices.ContainsFunc(t.state.Containers, func(c *state.Container) bool {
		return c.Admission.RefusedNow(size.CPU, w.now) != nil || c.Admission.RefusedNow(size.Memory, w.now) != nil
	})
}

// cpuWaitsForRescue is the CPU of a pod in a crash loop. A rescue changes memory alone, so that nothing can hold it back.
func (v value) cpuWaitsForRescue() bool { return v.r == size.CPU && v.kills > 0 && !v.ready }

// firstRequestIsPending is a pod whose kubelet has not granted a request where there was none. That cannot be withdrawn,
// so each later change of it counts as refused as well.
func (p *pod) firstRequestIsPending() bool {
	return slices.ContainsFunc([]int{0, 1}, func(i int) bool {
		return slices.ContainsFunc(size.Resources[:], func(r size.Resource) bool { return p.actual[i][r].Request == 0 && p.spec[i][r].Request != 0 })
	})
}

// tookMovedPodsPlace is the successor of a moved pod that found no node, and so asks for what that pod had.
func (t *tracked) tookMovedPodsPlace(v value) bool {
	return t.state != nil && !v.createdAt.Before(t.state.Moves.At) && t.state.Moves.Had[t.containers[v.i].name][v.r] == v.has.Request
}
