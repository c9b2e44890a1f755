package engine_test

import (
	"testing"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/internal/engine/reason"
)

func TestAPauseHoldsNoSizeThatDoesHarm(t *testing.T) {
	for name, c := range map[string]struct {
		declared, usage, held string
		harm                  func(*world)
		code                  reason.Code
	}{
		"a raise that fills a quota":     {"100m", "500m", "500m..750m", func(w *world) { w.PodsRefused = cpuQuotaFull }, decide.YieldsQuota},
		"a lowered request under an HPA": {"1", "100m", "100m..200m", (*world).addAutoscaler, decide.TrackedByAutoscaler},
		"a raised request under an HPA":  {"100m", "500m", "500m..750m", (*world).addAutoscaler, decide.TrackedByAutoscaler},
	} {
		for _, freeze := range []reason.Code{"Paused", "ExpertMode", "PolicyInvalid", "ObjectUnreadable", "HistoryTooNew"} {
			t.Run(name+"/"+string(freeze), func(t *testing.T) {
				w := newWorld(t, 2, declares(c.declared, "1Gi"), uses(c.usage, "100Mi"))
				w.run(2 * day)
				w.expectSize(cpu, c.held)
				w.Freeze = reason.New(freeze, "Sizes hold.")
				w.forget()
				before := w.inForce(memory)
				c.harm(w)
				w.run(2 * time.Minute)
				w.expect(w.inForce(memory) == before, "memory to stay")
				w.expectUndisturbed()
				if freeze == "Paused" || freeze == "ExpertMode" {
					w.expectSize(cpu, c.declared)
					return
				}
				w.expectSize(cpu, c.held)
				w.expectAlert(v1alpha1.SeverityWarning, c.code, "Sizes hold.")
			})
		}
	}
}

func TestAClaimOffersOnlyTheRaisesThatPodsWouldGiveBack(t *testing.T) {
	for name, c := range map[string]struct {
		hold   func(*world)
		offers bool
	}{
		"in Auto":                   {func(*world) {}, true},
		"in Recommend mode":         {func(w *world) { w.setPolicy(mode(v1alpha1.ModeRecommend)) }, true},
		"in a pause":                {func(w *world) { w.Freeze = paused() }, true},
		"under an invalid policy":   {func(w *world) { w.Freeze = reason.New("PolicyInvalid", "Sizes hold.") }, false},
		"at an owner's values":      {func(w *world) { w.own(cpu, "600m") }, false},
		"where a resize restarts":   {func(w *world) { w.app().RestartsOnResize[cpu] = true }, false},
		"without in-place resizing": {func(w *world) { w.InPlace.Unsupported = true }, false},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 2, declares("100m", "128Mi"), uses("500m", "100Mi"))
			w.run(20 * time.Minute)
			c.hold(w)
			w.Quota.Caps = quota.Caps{{Quota: "team", Key: "requests.cpu", Dimension: quota.Dimension{Resource: cpu}, Hard: 10000}}
			w.run(time.Minute)
			before := w.live()[0].Containers[0].Actual[cpu].Request
			offered := act.QuotaClaim(w.snapshot(), w.state, w.plan, &w.work, w.now).Raises[cpu].Request
			w.Quota.Caps[0].RefusesPod = "runner"
			w.run(time.Minute)
			given := 2 * (before - w.live()[0].Containers[0].Actual[cpu].Request)
			w.expect(offered == given && (given > 0) == c.offers, "an offer of the %dm that was given back, not of %dm", given, offered)
		})
	}
}
