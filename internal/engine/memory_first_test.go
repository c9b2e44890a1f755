package engine_test

import (
	"strings"
	"testing"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/size"
)

// starvedOfCPU is a lone pod whose raise of CPU the node has just deferred.
func starvedOfCPU(t *testing.T, declared size.Size, edits ...policyEdit) (*world, *simPod) {
	t.Helper()
	w := newWorld(t, 1, declared, uses("50m", "100Mi"), edits...)
	w.run(10 * time.Minute)
	p := w.pods[0]
	w.cpuFull, w.loads[0] = true, uses("450m", "100Mi")
	w.await(time.Hour, "a deferred raise", func() bool { return p.Resize.State == decide.StateDeferred })
	w.forget()
	return w, p
}

func TestADeferredRaiseOfCPUDoesNotHoldARescueBack(t *testing.T) {
	for name, declared := range map[string]size.Size{"Burstable": declares("100m/2", "128Mi/512Mi"), "Guaranteed": declares("400m/400m", "512Mi/512Mi")} {
		for _, allowed := range []v1alpha1.Disruption{v1alpha1.DisruptionRescue, v1alpha1.DisruptionNever} {
			t.Run(name+" "+string(allowed), func(t *testing.T) {
				w, p := starvedOfCPU(t, declared, disruption(allowed))
				w.loads[0] = uses("450m", "100Mi").then(20*time.Second, uses("450m", "700Mi"))
				w.await(time.Minute, "the rescue", func() bool { return p.Containers[0].Actual[memory].Limit > 700*size.Mi })
				w.run(time.Hour)
				w.expect(w.kills == 1 && w.count(act.ActionReplace) == 0, "one kill and no eviction")
			})
		}
	}
}

func TestADeferredResizeThatKeepsAPodOffItsNodeIsWithdrawnAtOnce(t *testing.T) {
	w, p := starvedOfCPU(t, tooSmall)
	w.run(time.Minute)
	w.expect(w.count(act.ActionWithdraw) == 0, "it to wait while it is in nobody's way")
	w.tamper = func(s *decide.Snapshot) { s.Pods[0].Host.KeepsOut = "shop/db-0" }
	w.reconcile()
	w.expect(w.count(act.ActionWithdraw) == 1 && p.Containers[0].Spec == p.Containers[0].Actual, "a withdrawal")
	w.tamper, w.cpuFull = nil, false
	w.run(3 * time.Minute)
	w.expect(p.Containers[0].Actual[cpu] == w.inForce(cpu), "the raise as soon as there is room")
}

func TestMemoryGrowsOnANodeThatHasNoCPULeft(t *testing.T) {
	w, p := starvedOfCPU(t, tooSmall)
	w.loads[0] = uses("450m", "380Mi")
	w.run(time.Hour)
	w.expect(p.Containers[0].Actual[memory].Request >= 380*size.Mi, "the memory request, for which the node has room")
	w.cpuFull = false
	w.run(time.Hour)
	w.expectPods(cpu, "450m..2/*")
}

func TestANodeThatHasNothingLeftIsAskedSeldom(t *testing.T) {
	w, _ := starvedOfCPU(t, tooSmall)
	w.nodeFull, w.loads[0] = true, uses("450m", "380Mi")
	w.run(time.Hour)
	w.forget()
	w.run(2 * time.Hour)
	const tries = 6 // Each is deferred for 5 minutes, and then rests for 15.
	w.expect(w.count(act.ActionResize) <= 2*tries, "each try to ask for both, and then for memory alone")
}

// askForBoth stops when one resize of CPU and memory has been sent to a node with no CPU left.
func askForBoth(w *world) *simPod {
	w.run(10 * time.Minute)
	p := w.pods[0]
	w.cpuFull, w.loads[0] = true, uses("450m", "380Mi")
	w.await(time.Hour, "a raise of both", func() bool {
		c := p.Containers[0]
		return c.Actual[cpu].Below(c.Spec[cpu]) && c.Actual[memory].Below(c.Spec[memory])
	})
	w.forget()
	return p
}

func TestTakingCPUBackWaitsForNoBudgetAndIsToldAsTheRaiseOfMemory(t *testing.T) {
	w := newWorld(t, 1, tooSmall, uses("50m", "100Mi"))
	p := askForBoth(w)
	w.await(time.Minute, "CPU to be taken back", func() bool { return len(w.actions) > 0 })
	told := w.state.Progress(p.UID).Sent.Summary
	w.expect(w.actions[0].Urgent, "no budget to hold it back")
	w.expect(strings.Contains(told, "memory from 128Mi") && !strings.Contains(told, "CPU"), "the event to tell of memory alone, not %q", told)
}

func TestCPUIsNotTakenBackWhereNoResizeMayBeMade(t *testing.T) {
	for name, because := range map[string]func(*world){
		"during a pause":             func(w *world) { w.Freeze = paused() },
		"in Recommend mode":          func(w *world) { w.Mode = v1alpha1.ModeRecommend },
		"in OnCreate mode":           func(w *world) { w.Mode = v1alpha1.ModeOnCreate },
		"where memory would restart": func(w *world) { w.app().RestartsOnResize[memory] = true },
		"where CPU would restart":    func(w *world) { w.app().RestartsOnResize[cpu] = true },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 1, tooSmall, uses("50m", "100Mi"))
			askForBoth(w)
			because(w)
			w.run(30 * time.Second)
			w.expect(len(w.actions) == 0 && w.work.Resizing == 1, "the resize to be left waiting")
		})
	}
}

func TestASecondKillIsRescuedInPlaceOnANodeThatHasNoCPULeft(t *testing.T) {
	w, p := starvedOfCPU(t, declares("100m/2", "128Mi/512Mi"))
	w.loads[0] = uses("450m", "100Mi").then(20*time.Second, uses("450m", "1500Mi"))
	w.await(2*time.Minute, "two doublings", func() bool { return p.Containers[0].Actual[memory].Limit > 1500*size.Mi })
	w.expect(w.kills == 2 && w.count(act.ActionReplace) == 0, "two kills and no eviction")
}
