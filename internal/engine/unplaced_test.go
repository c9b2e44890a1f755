package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/size"
)

func (w *world) replaceWithUnplacedPod(lacking size.Resource) *simPod {
	w.pods = nil
	w.createPod()
	p := w.pods[0]
	p.Unscheduled, p.NoNodeHas[lacking] = true, true
	return p
}

// withUnplacedPod grows a workload, and then gives it a new pod for which no node has enough of a resource.
func withUnplacedPod(t *testing.T, declared size.Size, lacking size.Resource, edits ...policyEdit) (*world, *simPod) {
	t.Helper()
	w := newWorld(t, 1, declared, uses("800m", "200Mi"), edits...)
	w.run(50 * time.Minute)
	p := w.replaceWithUnplacedPod(lacking)
	w.expect(p.Containers[0].Spec[lacking].Request > declared[lacking].Request, "a raised request to begin with")
	w.forget()
	return w, p
}

var tooSmall = declares("100m/2", "128Mi/1Gi")

func TestAPodThatFindsNoNodeGivesUpARaisedCPURequestUntilItHasOne(t *testing.T) {
	for name, c := range map[string]struct {
		declared size.Size
		edits    []policyEdit
		want     string
	}{
		"as declared":           {tooSmall, nil, "100m/2"},
		"with nothing declared": {declares("", "256Mi/1Gi"), nil, "1m"},
		"at a policy's minimum": {tooSmall, []policyEdit{atLeast("300m", "")}, "300m/2"},
	} {
		t.Run(name, func(t *testing.T) {
			w, p := withUnplacedPod(t, c.declared, cpu, c.edits...)
			raised := p.Containers[0].Spec
			w.run(4 * time.Minute)
			w.expect(p.Containers[0].Spec == raised, "time for a new node to arrive")
			w.run(3 * time.Minute)
			w.expectPods(cpu, c.want)
			w.expect(p.Containers[0].Spec[memory] == raised[memory], "its memory to stay")
			w.expectAlert(v1alpha1.SeverityWarning, act.NoNodeRoom, p.Name, "it asks for less")

			p.NoNodeHas[cpu] = false
			w.run(time.Hour)
			w.expectPods(cpu, c.want)
			w.expectSays(w.work.Obstacle, act.NoNodeRoom, "once it has a node")

			p.Unscheduled = false
			w.run(2 * time.Minute)
			w.expect(p.Containers[0].Actual[cpu].Request >= raised[cpu].Request, "it to grow on its node")
		})
	}
}

func TestEveryRoutineRaiseGivesWayToFindANode(t *testing.T) {
	for name, c := range map[string]struct {
		declared size.Size
		lacking  size.Resource
		because  func(*world)
		want     string
	}{
		"memory":                   {tooSmall, memory, func(*world) {}, "128Mi/1Gi"},
		"a Guaranteed pod's CPU":   {declares("500m/500m", "256Mi/256Mi"), cpu, func(*world) {}, "500m/500m"},
		"CPU that needs a restart": {tooSmall, cpu, func(w *world) { w.app().RestartsOnResize[cpu] = true }, "100m/2"},
		"during a pause":           {tooSmall, cpu, func(w *world) { w.Freeze = paused() }, "100m/2"},
		"after a restore":          {tooSmall, cpu, func(w *world) { w.Mode = v1alpha1.ModeRecommend }, "100m/2"},
		"in OnCreate":              {tooSmall, cpu, func(w *world) { w.Mode = v1alpha1.ModeOnCreate }, "100m/2"},
	} {
		t.Run(name, func(t *testing.T) {
			w, _ := withUnplacedPod(t, c.declared, c.lacking)
			c.because(w)
			w.run(7 * time.Minute)
			w.expectPods(c.lacking, c.want)
		})
	}
}

func TestAPodThatFindsNoNodeKeepsWhatItCannotGiveUp(t *testing.T) {
	for name, c := range map[string]struct {
		declared size.Size
		because  func(*world)
	}{
		"memory that a kill called for": {declares("1/1", "128Mi/128Mi"), func(*world) {}},
		"with no resize in place":       {tooSmall, func(w *world) { w.InPlace.Unsupported = true }},
	} {
		t.Run(name, func(t *testing.T) {
			w, p := withUnplacedPod(t, c.declared, memory)
			raised := p.Containers[0].Spec
			c.because(w)
			w.run(time.Hour)
			w.expect(p.Containers[0].Spec == raised, "it to keep %v", raised)
			w.expectAlert(v1alpha1.SeverityWarning, act.NoNodeRoom, p.Name, "Add a node")
			w.expect(!slices.ContainsFunc(w.alerts, func(a decide.Alert) bool { return strings.Contains(a.Reason.Message(), "asks for less") }), "no false promise")
		})
	}
}

func TestAPodThatFindsNoNodeThroughNoRaiseIsLeftAlone(t *testing.T) {
	for name, because := range map[string]func(*world, *simPod){
		"when room is not the cause": func(_ *world, p *simPod) { p.NoNodeHas[cpu] = false },
		"at an owner's size": func(w *world, p *simPod) {
			w.app().Owner[cpu] = decide.OwnerOf(size.Pair{Request: p.Containers[0].Spec[cpu].Request})
		},
	} {
		t.Run(name, func(t *testing.T) {
			w, p := withUnplacedPod(t, declares("100m", "256Mi/1Gi"), cpu)
			raised := p.Containers[0].Spec[cpu]
			because(w, p)
			w.run(time.Hour)
			w.expect(p.Containers[0].Spec[cpu] == raised, "it to keep %v", raised)
			if p.NoNodeHas[cpu] {
				w.expectAlert(v1alpha1.SeverityWarning, act.NoNodeRoom, "whose owner set its CPU request")
			} else {
				w.expectNothingHappened()
			}
		})
	}
}

func TestAPodThatWaitsForANodeGetsARescue(t *testing.T) {
	w := newWorld(t, 2, declares("100m", "128Mi/256Mi"), uses("50m", "100Mi"))
	w.runNode()
	w.pods[1].Unscheduled = true
	waiting := w.pods[1]
	w.run(10 * time.Minute)
	w.loads[0] = uses("50m", "400Mi")
	w.run(5 * time.Minute)
	w.expect(waiting.Containers[0].Spec[memory].Limit >= 512*size.Mi, "the waiting pod to have the raised limit")
}

func TestOnAFullClusterPodsAreNotReplacedAgainAndAgain(t *testing.T) {
	const room = 300
	for name, cannotGrow := range map[string]func(*world, *decide.Pod){
		"the node is full":  func(w *world, _ *decide.Pod) { w.nodeFull = true },
		"the kubelet fails": func(w *world, _ *decide.Pod) { w.kubeletFails = true },
		"it cannot resize":  func(_ *world, p *decide.Pod) { p.NotResizable = "its node does not support that" },
	} {
		for _, replicas := range []int{1, 3} {
			t.Run(fmt.Sprint(name, " ", replicas), func(t *testing.T) {
				w := newWorld(t, replicas, tooSmall, uses("50m", "100Mi"), disruption(v1alpha1.DisruptionAllowed))
				w.run(10 * time.Minute)
				w.loads[0] = uses("800m", "100Mi")
				w.tamper = func(s *decide.Snapshot) {
					for i, p := range w.pods {
						if p.Unscheduled || p.CreatedAt.Equal(w.now) {
							p.Unscheduled, p.WaitedForNode = p.Containers[0].Spec[cpu].Request > room, w.now.Sub(p.CreatedAt)
							p.NoNodeHas[cpu] = p.Unscheduled
						}
						if !p.Unscheduled {
							cannotGrow(w, &s.Pods[i])
						}
					}
				}
				w.run(6 * time.Hour)
				w.expect(w.count(act.ActionReplace)+w.count(act.ActionRollingRestart) == 1, "one try")
				w.expect(w.steady(), "every pod to run")
			})
		}
	}
}

func TestAPodThatFindsNoNodeKeepsItsDeclaredRequest(t *testing.T) {
	w := newWorld(t, 1, declares("500m/2", "256Mi/1Gi"), uses("400m", "200Mi"))
	// An owner who wrote only the limit leaves the request free to fall.
	w.app().Owner[cpu] = decide.Owner{Control: v1alpha1.ControlBounded, Values: size.Pair{Request: 1, Limit: 2000}, FromTemplate: true}
	w.run(20 * time.Minute)
	w.replaceWithUnplacedPod(cpu)
	w.run(10 * time.Minute)
	w.expectPods(cpu, "500m/2")
}

func TestALongWaitForANodeDoesNotStopReplacementWhereThereIsRoom(t *testing.T) {
	w := newWorld(t, 3, tooSmall, uses("50m", "100Mi"), disruption(v1alpha1.DisruptionAllowed))
	w.InPlace.Unsupported = true
	w.run(10 * time.Minute)
	w.pods[2].WaitedForNode, w.loads[0] = 6*time.Minute, uses("800m", "100Mi")
	w.run(2 * time.Hour)
	w.expectPods(cpu, "800m..2/*")
}
