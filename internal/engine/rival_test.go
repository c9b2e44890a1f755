package engine_test

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/decide"
)

func raisedWorld(t *testing.T) *world {
	t.Helper()
	w := newWorld(t, 1, declares("100m", "128Mi/128Mi"), uses("500m", "100Mi"))
	w.run(20 * time.Minute)
	return w
}

// deleteEach deletes the pods so many times, each after they have lived so long.
func (w *world) deleteEach(times int, after time.Duration) {
	for range times {
		w.replacePods()
		w.run(after)
	}
}

func (w *world) gaveWay() bool { return w.state.Rival.GaveWay.Holds(w.now) }

func TestARivalThatDeletesPodsIsNoticedWhateverCameBefore(t *testing.T) {
	for name, before := range map[string]func(*world){
		"a rollout that it keeps from ending": func(w *world) { w.Rollout.State = v1alpha1.RolloutInProgress },
		"a kill": func(w *world) {
			w.stop(w.live()[0], 0, true)
			w.run(10 * time.Minute)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := raisedWorld(t)
			before(w)
			w.deleteEach(4, 10*time.Second)
			w.expect(w.gaveWay(), "Trimtab gives way")
		})
	}
}

func TestRolloutsInQuickSuccessionAreNoRival(t *testing.T) {
	w := raisedWorld(t)
	w.Rollout.State = v1alpha1.RolloutNotBecomingReady
	w.deleteEach(8, 2*time.Minute)
	w.expect(!w.gaveWay(), "Trimtab goes on")
}

func TestRoundsAreCountedThoughEachTakesTwoResizes(t *testing.T) {
	w := raisedWorld(t)
	p := w.live()[0]
	for range 3 {
		// The second resize of each round has set the pod's own count back.
		p.Containers[0].Spec, p.Containers[0].Actual, p.Undone = w.app().Declared, w.app().Declared, 1
		p.Generation++
		w.reconcile()
		p.Undone = 0
		w.run(10 * time.Second)
	}
	w.expect(w.gaveWay(), "Trimtab gives way")
}

func TestSomeoneElsesResizeIsNeverWithdrawn(t *testing.T) {
	w := newWorld(t, 1, declares("100m", "128Mi"), uses("500m", "100Mi"))
	w.kubeletFails = true
	w.await(20*time.Minute, "a resize is withdrawn", func() bool { return w.count(act.ActionWithdraw) == 1 })
	p := w.live()[0]
	p.Containers[0].Spec, p.Undone, p.Resize = declares("200m", "128Mi"), 1, decide.Resize{State: decide.StateError}
	p.Generation++
	w.reconcile()
	w.expect(w.count(act.ActionWithdraw) == 1, "no second withdrawal")
}

func TestARivalIsNoticedThatDeletesEachPodAfterItsStartUpGrace(t *testing.T) {
	w := raisedWorld(t)
	for range 4 {
		w.replacePods()
		w.run(6 * time.Minute)
		w.live()[0].ResizedAt = w.now
		w.run(10 * time.Second)
	}
	w.expect(w.gaveWay(), "Trimtab gives way")
}

func TestDeploysThatEachReplaceAYoungPodAreNoRival(t *testing.T) {
	w := raisedWorld(t)
	for deploy := range 8 {
		w.Revision, w.Rollout.State = strconv.Itoa(deploy), v1alpha1.RolloutInProgress
		w.deleteEach(1, 10*time.Second)
		w.Rollout.State = ""
		w.run(10 * time.Second)
	}
	w.expect(!w.gaveWay(), "Trimtab goes on")
}

func TestARivalIsNoticedThoughItSparesThePodThatIsWatched(t *testing.T) {
	w := newWorld(t, 2, declares("100m", "128Mi/128Mi"), uses("500m", "100Mi"))
	w.await(20*time.Minute, "a raise", func() bool { return w.count(act.ActionResize) == 2 })
	w.run(10 * time.Second)
	spared := w.state.Rival.Watched
	for range 5 {
		w.pods = slices.DeleteFunc(w.pods, func(p *simPod) bool { return p.UID != spared })
		w.run(10 * time.Second)
	}
	w.expect(spared != "" && w.gaveWay(), "Trimtab gives way")
}
