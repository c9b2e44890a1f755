package twin

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/size"
)

// This file asserts promises 5 and 7.

// mostDoublings is the default of thresholds.rescueDoublings.
const mostDoublings = 4

// judgeRescues looks at each decision that doubles memory.
func (w *world) judgeRescues(t *tracked, plan *decide.Plan) {
	if plan.Changed() {
		t.resizedAt = w.now
	}
	for i := range plan.Containers {
		outcome := &plan.Containers[i].Resources[size.Memory]
		if outcome.Cause != decide.CauseRescue || !outcome.From.LimitBelow(outcome.To) {
			continue
		}
		t.rescuedAt = w.now
		name, from := t.containers[i].name, size.Memory.Text(outcome.From.Limit)
		if t.killedNeeding[i] <= float64(outcome.From.Limit) && !w.wasTrappedByOthers(t) {
			w.fail(t.deployment, "one shortage doubles once", fmt.Sprintf("%s is doubled from %s, which it has never needed", name, from))
		}
		if t.template.leak != endless || i != 0 || slices.ContainsFunc(t.pods, func(p *pod) bool { return p.set.template == t.template && p.wasReady }) {
			continue
		}
		if t.doubledFor != t.template {
			t.doubledFor, t.doublings = t.template, 0
		}
		if t.doublings++; t.doublings > mostDoublings {
			w.fail(t.deployment, "doublings in vain end", fmt.Sprintf("%s is doubled %d times, now from %s, and no pod has stayed up", name, t.doublings, from))
		}
	}
}

// killedPod finds a pod that has been down since an OOM kill, for so long.
func (t *tracked) killedPod(now time.Time, span time.Duration) *pod {
	for _, p := range t.pods {
		if !p.downAt.IsZero() && now.Sub(p.downAt) >= span {
			return p
		}
	}
	return nil
}

func killIsUnanswered(w *world, t *tracked) string {
	critical := slices.ContainsFunc(t.sizing.Status.Alerts, func(a v1alpha1.OpenAlert) bool {
		return a.Severity == v1alpha1.SeverityCritical || a.Reason == string(decide.LeakSuspected)
	})
	if p := t.killedPod(w.now, 0); p != nil && !critical && w.now.Sub(t.rescuedAt) > check { // A doubling is progress, and their number is bounded.
		return fmt.Sprintf("%s has been down for %s, and no critical alert is open", p.name, w.now.Sub(p.downAt))
	}
	return ""
}

func looksHealthy(w *world, t *tracked) string {
	if !meta.IsStatusConditionTrue(t.sizing.Status.Conditions, v1alpha1.ConditionHealthy) {
		return ""
	}
	if p := t.killedPod(w.now, check); p != nil {
		return fmt.Sprintf("%s has been down for %s", p.name, w.now.Sub(p.downAt))
	}
	return t.first(func(v value) bool {
		return v.lacks[v.r] && v.has.Request > max(v.was.Request, v.r.Unit()) && w.now.Sub(v.createdAt) >= check &&
			slices.ContainsFunc(w.here.nodes, func(n *node) bool { return w.here.fits(n, (*pod).held, v.declared.total().Requests()) })
	})
}

// alertCloses is for the causes that last until a person acts.
func alertCloses(w *world, t *tracked) string {
	open := func(code string) bool {
		return slices.ContainsFunc(t.sizing.Status.Alerts, func(a v1alpha1.OpenAlert) bool { return a.Reason == code })
	}
	if ready := meta.FindStatusCondition(t.sizing.Status.Conditions, v1alpha1.ConditionReady); ready != nil && ready.Reason == string(act.GaveWay) && !open(string(act.GaveWay)) {
		return "Trimtab has given way, and no alert says so"
	}
	before := t.openAlerts
	t.openAlerts = t.sizing.Status.Alerts
	// With no event, a pod that has been down all along is down for the same cause.
	for _, alert := range before {
		blocked := alert.Reason == string(decide.RescueBlocked) || alert.Reason == string(decide.OOMKilledAtYourLimit)
		if !blocked || w.now.Sub(w.eventAt) <= few*check || w.now.Sub(t.resizedAt) <= 2*check || t.killedPod(w.now, w.now.Sub(alert.Since.Time)) == nil {
			continue
		}
		if !slices.ContainsFunc(t.openAlerts, func(a v1alpha1.OpenAlert) bool {
			return a.Reason == alert.Reason && a.Container == alert.Container && a.Since.Equal(&alert.Since)
		}) {
			return fmt.Sprintf("a pod is still down, and this has closed or opened anew: %s", alert.Message)
		}
	}
	return ""
}
