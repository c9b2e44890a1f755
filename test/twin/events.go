package twin

import (
	"cmp"
	"slices"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/internal/engine/size"
)

// happenings are the events that are drawn. One that is listed twice is twice as likely.
var happenings = []func(*world, *workload){
	changeLoad, changeLoad, changeLoad, changeLoad, rollOut, rollOut, drain, drain, scale, scale,
	changeMode, changeMode, restore, changeGuaranteed, setOwnersValues, setOwnersValues,
	addPolicy, addPolicy, addRival, toggleAutoscaler, toggleAutoscaler, breakKubelet,
	addQuota, addQuota, fillNodes, heatNode, releaseALeak, releaseALeak, lagCaches, failDryRuns,
}

func (w *world) drawEvents() {
	for range 2 + w.IntN(10) {
		happen, app := pick(w, happenings...), pick(w, w.workloads...)
		w.after(w.upTo(eventful), func() { happen(w, app) })
	}
	for _, app := range w.workloads {
		if w.crowded {
			w.after(w.upTo(eventful/2), func() { heatNode(w, app) })
		}
	}
	if w.oneIn(4) {
		wait := 4*check + w.upTo(eventful-4*check)
		w.operator.crashes = append(w.operator.crashes, w.now.Add(wait))
		w.after(wait, func() {
			w.note(nil, "the operator crashes")
			w.operator.down = true
			for _, t := range w.operator.tracked {
				t.forgetRounds() // Neither count is saved at once.
				for _, p := range t.pods {
					p.retries = 0
				}
			}
			w.after(w.upTo(2*check), w.operator.start)
		})
	}
}

// later ends a state of affairs before the calm, in two cases of three.
func (w *world) later(app *workload, what string, do func()) {
	if wait := w.upTo(eventful / 2); !w.oneIn(3) && w.now.Add(wait).Sub(epoch) < eventful {
		w.after(wait, func() {
			w.note(app, "%s", what)
			do()
		})
	}
}

func (w *world) inBoth(app *workload, do func(*cluster, *deployment)) {
	do(w.here, w.here.deployments[app.index])
	do(w.twin, w.twin.deployments[app.index])
}

func changeLoad(w *world, app *workload) {
	if !w.steady {
		w.drawDemand(app, w.IntN(len(app.containers)))
	}
}

func rollOut(w *world, app *workload) {
	if !w.steady && w.oneIn(2) {
		image := app.template.image
		app.template = w.drawTemplate(app)
		app.template.image = image + 1
	}
	w.note(app, "a rollout to %s", app.text(app.template.defaulted))
	w.inBoth(app, (*cluster).startRollout)
	w.operator.of(app).forgetRounds() // It is another cause for a pod to go.
}

// releaseALeak changes the image and no size, and so does the fix.
func releaseALeak(w *world, app *workload) {
	release := func(fault leak) {
		next := *app.template
		next.image, next.leak = next.image+1, fault
		app.template = &next
		w.inBoth(app, (*cluster).startRollout)
		w.operator.of(app).forgetRounds()
	}
	if !w.steady && !app.placeholder {
		release(pick(w, slow, endless, endless))
		w.note(app, "a release that %s", app.template.leak)
		w.later(app, "a release that fixes the leak", func() { release("") })
	}
}

func drain(w *world, app *workload) {
	n := 1 + w.IntN(3)
	w.note(app, "a drain evicts up to %d pods", n)
	w.inBoth(app, func(c *cluster, d *deployment) {
		for _, p := range slices.Clone(d.pods[:min(n, len(d.pods))]) {
			c.remove(d, p, true)
		}
	})
}

func scale(w *world, app *workload) {
	app.replicas = w.IntN(6)
	w.note(app, "scaled to %d", app.replicas)
	w.operator.of(app).forgetRounds() // It is another cause for a pod to go.
}

func changeMode(w *world, app *workload) {
	app.mode = pick(w, v1alpha1.ModeAuto, v1alpha1.ModeOnCreate, v1alpha1.ModeRecommend)
	w.note(app, "the mode is set to %s", app.mode)
}

func restore(w *world, app *workload) {
	app.restored = true
	w.note(app, "trimtab restore")
	w.later(app, "trimtab resume", func() { w.resume(app) })
}

// resume also asks for another try against a rival, and ends the wait for an absent HPA.
func (w *world) resume(app *workload) {
	t := w.operator.of(app)
	app.restored, app.resumedAt, t.autoscaledSince = false, w.now, time.Time{}
	t.forgetRounds()
}

func (d *deployment) forgetRounds() {
	d.deletions = 0
	for _, p := range d.pods {
		p.undone = 0
	}
}

func changeGuaranteed(w *world, app *workload) {
	w.remember(w.operator.of(app)) // The setting may not last until a check.
	app.guaranteed = w.drawGuaranteed()
	w.note(app, "guaranteed: %s", app.guaranteed)
}

func setOwnersValues(w *world, app *workload) {
	i, r := w.IntN(len(app.containers)), pick(w, size.CPU, size.Memory)
	amount := r.Ceil(app.containers[i].demand[r]*pick(w, 1.2, 2, 3)) + 32*r.Unit()
	app.owned[i][r] = pick(w, size.Pair{Request: amount, Limit: amount}, size.Pair{Request: amount}, size.Pair{Request: amount / 2 / r.Unit() * r.Unit(), Limit: amount})
	w.note(app, "the owner sets the %s of %s to %s", r, app.containers[i].name, r.PairText(app.owned[i][r]))
	w.operator.of(app).excusedAt[i][r] = w.now
	w.later(app, "the owner hands "+r.String()+" back", func() { app.owned[i][r] = size.Pair{} })
}

func addPolicy(w *world, app *workload) {
	app.policy = w.drawPolicy(app)
	w.note(app, "a policy: %s; on resizes %t", app.policy.text, app.policy.onResize)
	w.later(app, "the policy goes", func() { app.policy = nil })
}

func addRival(w *world, app *workload) {
	app.rival = pick(w, resizesBack, deletesPods)
	w.note(app, "a rival %s", app.rival)
}

func toggleAutoscaler(w *world, app *workload) {
	app.autoscaled = !app.autoscaled
	w.note(app, "HPA %t", app.autoscaled)
	w.later(app, "the HPA comes or goes again", func() { app.autoscaled = !app.autoscaled })
}

func breakKubelet(w *world, app *workload) {
	app.kubelet = pick(w, infeasible, runtimeError)
	w.note(app, "kubelets answer %s", app.kubelet)
	w.later(app, "kubelets resize again", func() { app.kubelet = "" })
}

// addQuota leaves room for the twin's pods and a few more.
func addQuota(w *world, app *workload) {
	w.hard = size.Size{}
	hard := quota.Sum(w.twin.sum((*pod).held), quota.Times(app.declared(app.template).total(), w.IntN(4)))
	for _, d := range quota.Dimensions {
		if *d.In(&w.hard) = d.Of(hard); d.Of(hard) != 0 {
			*d.In(&w.hard) += 40 * d.Resource.Unit() // No resize takes a request below 1m or 1Mi, so each container may keep that.
		}
		if w.oneIn(3) || slices.ContainsFunc(w.workloads, func(app *workload) bool { return w.unspecified(app, app.declared(app.template)) != "" }) {
			*d.In(&w.hard) = 0
		}
	}
	w.note(nil, "a quota of %s", w.hard)
	w.later(nil, "the quota goes", func() { w.hard = size.Size{} })
}

// fillNodes gives the same room to others in both clusters.
func fillNodes(w *world, app *workload) {
	w.room = w.here.requested(w.here.nodes[0], (*pod).held).Max(w.twin.requested(w.twin.nodes[0], (*pod).held)).Plus(app.declared(app.template).total().Requests().Times(int64(w.IntN(2)))).Plus(size.Amounts{1, 1})
	w.room = size.Amounts{min(w.room[size.CPU], nodeSize[size.CPU]), min(w.room[size.Memory], nodeSize[size.Memory])}
	w.wasFull = true
	w.note(nil, "the first node is full at %s and %s", size.CPU.Text(w.room[size.CPU]), size.Memory.Text(w.room[size.Memory]))
	w.later(nil, "the first node has room", func() { w.room = size.Amounts{} })
}

// heatNode is a busy hour: others fill the first node and use nearly all of it, and a workload needs more.
func heatNode(w *world, app *workload) {
	fillNodes(w, app)
	r := pick(w, size.CPU, size.CPU, size.Memory)
	w.busy[r] = pick(w, 0.8, 0.93, 0.96, 0.96)
	w.note(nil, "others use %g of its %s", w.busy[r], r)
	if c, declared := &app.containers[0], app.declared(app.template)[0][r]; !w.steady && !app.placeholder {
		c.demand[r] = max(c.demand[r], 0.9*float64(cmp.Or(declared.Limit, 3*declared.Request)))
		w.note(app, "%s needs %s of %s", c.name, r.UsageText(c.demand[r]), r)
	}
	w.later(nil, "others are idle", func() { w.busy = size.Usage{} })
}

func lagCaches(w *world, _ *workload) {
	w.operator.lag = w.upTo(10 * tick)
	w.note(nil, "caches lag by up to %s", w.operator.lag)
	w.later(nil, "caches keep up", func() {
		w.operator.lag = 0
		for _, t := range w.operator.tracked {
			t.forgetRounds() // Some may have passed unseen.
		}
	})
}

func failDryRuns(w *world, _ *workload) {
	w.operator.dryRunsFail = true
	w.note(nil, "dry runs time out")
	w.later(nil, "dry runs answer", func() { w.operator.dryRunsFail = false })
}
