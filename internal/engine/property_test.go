package engine_test

import (
	"flag"
	"fmt"
	"maps"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/profile"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// The same cases run every time. To look further: go test -run Property -rapid.seed=0 -rapid.checks=10000.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func oneOf[T any](t *rapid.T, label string, choices ...T) T {
	return rapid.SampledFrom(choices).Draw(t, label)
}

func sometimes(t *rapid.T, label string) bool { return rapid.IntRange(0, 4).Draw(t, label) == 4 }

func drawAmount(t *rapid.T, r size.Resource) int64 {
	return oneOf[int64](t, "amount", 100, 20, 50, 64, 128, 250, 333, 512, 1000, 2048) * r.Unit()
}

func drawPair(t *rapid.T, r size.Resource) size.Pair {
	a, b := drawAmount(t, r), drawAmount(t, r)
	return oneOf(t, "form", size.Pair{Request: a}, size.Pair{Request: min(a, b), Limit: max(a, b)}, size.Pair{Request: a, Limit: a}, size.Pair{Limit: a}, size.Pair{})
}

func drawSize(t *rapid.T, class corev1.PodQOSClass) (s size.Size) {
	for _, r := range size.Resources {
		switch class {
		case corev1.PodQOSGuaranteed:
			s[r] = size.Pair{Limit: drawAmount(t, r)}.Defaulted()
		case corev1.PodQOSBurstable:
			s[r] = drawPair(t, r)
		default:
		}
	}
	return s
}

func drawLoad(t *rapid.T) load {
	usage := size.Usage{float64(drawAmount(t, cpu)) * 0.7, float64(drawAmount(t, memory)) * 0.45}
	return func(time.Duration) size.Usage { return usage }
}

func drawPolicy(t *rapid.T) policyEdit {
	spec := v1alpha1.SizingPolicySpec{
		Mode:       oneOf(t, "mode", v1alpha1.ModeAuto, v1alpha1.ModeAuto, v1alpha1.ModeOnCreate, v1alpha1.ModeRecommend),
		Limits:     oneOf(t, "limits", v1alpha1.LimitsAuto, v1alpha1.LimitsUnchanged, v1alpha1.LimitsEqualRequests),
		Guaranteed: oneOf(t, "guaranteed", "", v1alpha1.GuaranteedRelax, v1alpha1.GuaranteedShrink),
		Disruption: oneOf(t, "disruption", v1alpha1.DisruptionRescue, v1alpha1.DisruptionNever, v1alpha1.DisruptionAllowed),
		Namespaces: v1alpha1.NamespaceSelection{Include: []string{"*"}},
	}
	spec.Strategy.Type = oneOf(t, "strategy", v1alpha1.StrategyAdaptive, v1alpha1.StrategyStep, v1alpha1.StrategyHeadroom)
	spec.Strategy.Adaptive.WarmUp, spec.Timing.Hold = v1alpha1.NewDuration(5*time.Minute), v1alpha1.NewDuration(30*time.Minute)
	if sometimes(t, "minimum") {
		atLeast("100m", "100Mi")(&spec)
	}
	if sometimes(t, "maximum") {
		atMost("600m", "600Mi")(&spec)
	}
	return func(to *v1alpha1.SizingPolicySpec) { *to = spec }
}

func drawClass(t *rapid.T) corev1.PodQOSClass {
	return oneOf(t, "class", corev1.PodQOSBurstable, corev1.PodQOSGuaranteed, corev1.PodQOSBurstable, corev1.PodQOSBestEffort)
}

func drawWorld(t *rapid.T) *world {
	class := drawClass(t)
	w := newWorld(t, rapid.IntRange(1, 3).Draw(t, "replicas"), drawSize(t, class), drawLoad(t), drawPolicy(t))
	if rapid.Bool().Draw(t, "second container") {
		w.add("proxy", drawSize(t, class), drawLoad(t))
		w.Containers[1].Sidecar = rapid.Bool().Draw(t, "sidecar")
	}
	if sometimes(t, "init container") {
		w.Shape.Inits = []fit.Init{{Size: drawSize(t, class).Defaulted()}}
	}
	if sometimes(t, "profile") {
		w.app().Profile = profiles[oneOf(t, "name", profiles.Names()...)]
	}
	if sometimes(t, "heap") {
		w.app().Heap = oneOf(t, "setting", profile.Heap{Setting: "-Xmx150m", MinLimit: 200 * size.Mi}, profile.Heap{Setting: "MaxRAMPercentage=75", FollowsLimit: true})
	}
	if sometimes(t, "small nodes") {
		w.Constraints.Node = size.Amounts{4500, 4608 * size.Mi}
	}
	w.app().RestartsOnResize[memory], w.Stateful, w.trapFixed = sometimes(t, "restarts"), sometimes(t, "stateful"), sometimes(t, "trap fixed")
	w.InPlace = oneOf(t, "cluster", decide.InPlace{}, decide.InPlace{}, decide.InPlace{}, decide.InPlace{NoLowerMemoryLimit: true}, decide.InPlace{Unsupported: true})
	return w
}

// happen lets a few things happen to a world, with time between them.
func happen(t *rapid.T, w *world) {
	somePod := func() *simPod { return w.live()[rapid.IntRange(0, len(w.live())-1).Draw(t, "pod")] }
	flip := func(fault *bool) func() { return func() { *fault = !*fault } }
	events := map[string]func(){
		"load":     func() { w.loads[rapid.IntRange(0, len(w.loads)-1).Draw(t, "container")] = drawLoad(t) },
		"kill":     func() { w.stop(somePod(), 0, true) },
		"crash":    func() { w.stop(somePod(), 0, false) },
		"eviction": func() { w.evict(somePod()) },
		"unready":  func() { p := somePod(); p.unready = !p.unready },
		"owner": func() {
			r := oneOf(t, "resource", cpu, memory)
			w.app().Owner[r] = decide.OwnerOf(drawPair(t, r))
		},
		"template": func() { w.editTemplate(drawSize(t, drawClass(t))) },
		"policy":   func() { w.setPolicy(drawPolicy(t)) },
		"scale":    func() { w.Replicas = rapid.IntRange(1, 3).Draw(t, "replicas") },
		"rollout": func() {
			w.Rollout.State = oneOf(t, "state", "", v1alpha1.RolloutInProgress, v1alpha1.RolloutUnschedulable)
		},
		"pause":    func() { w.Freeze = oneOf(t, "freeze", paused(), reason.Reason{}) },
		"new pods": w.replacePods, "restart": w.restartOperator,
		"lost history": func() { w.state = &state.Workload{} },
		"metrics":      flip(&w.metricsDown), "webhook": flip(&w.webhookDown), "full node": flip(&w.nodeFull), "full CPU": flip(&w.cpuFull),
		"kubelet": flip(&w.kubeletFails), "budget": flip(&w.evictionBlocked),
	}
	names := slices.Sorted(maps.Keys(events))
	w.run(time.Minute)
	for _, name := range rapid.SliceOfN(rapid.SampledFrom(names), 0, 10).Draw(t, "events") {
		w.runNode()
		if len(w.live()) > 0 {
			events[name]()
		}
		w.run(oneOf(t, "wait", 10*time.Second, 3*time.Minute, 20*time.Minute, time.Hour))
	}
}

// The world's API server fails on a resize that changes the QoS class, removes a value or puts a request above its limit.
func TestPropertyEverySizeIsValidAndExplained(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := drawWorld(t)
		w.check = func() {
			for i, c := range w.plan.Containers {
				for _, r := range size.Resources {
					for _, p := range []size.Pair{c.Resources[r].To, w.atCreation[i][r]} {
						w.expect(p.Request >= 0 && (p.Limit == 0 || (p.Request > 0 && p.Request <= p.Limit)), "a valid size, not %v", p)
					}
					why := c.Resources[r].Reason
					w.expect(!why.IsZero() && !strings.Contains(why.Message(), "%!"), "a reason for the %s of %s", r, c.Name)
				}
			}
		}
		happen(t, w)
	})
}

func TestPropertyAutomaticChangesKeepTheQoSClassOfNewPods(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := drawWorld(t)
		w.Rules.Limits = oneOf(t, "limits", v1alpha1.LimitsAuto, v1alpha1.LimitsUnchanged)
		w.Rules.Guaranteed = oneOf(t, "setting", v1alpha1.GuaranteedKeep, v1alpha1.GuaranteedShrink)
		var admitted []size.Size
		for _, c := range w.Containers {
			admitted = append(admitted, c.Admitted)
		}
		declared := w.classOf(admitted)
		w.check = func() {
			w.expect(declared == corev1.PodQOSBestEffort || w.classOf(slices.Clone(w.atCreation)) == declared, "new pods of %v to be %s", w.atCreation, declared)
		}
		for range 3 {
			w.run(time.Hour)
			w.loads[0] = drawLoad(t)
		}
	})
}

// resizes is false for taking back a raise of CPU that the node has deferred, which leaves the container with what it has.
func resizes(action act.Action, container int, r size.Resource) bool {
	return action.Kind == act.ActionResize &&
		(r != cpu || action.Pod.Resize.State != decide.StateDeferred || action.Sizes[container].To[r] != action.Pod.Containers[container].Actual[r])
}

func TestPropertyAnOwnersValueIsNeverCrossed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := drawWorld(t)
		w.check = func() {
			for _, r := range size.Resources {
				owner, outcome := w.app().Owner[r], w.outcome(r)
				if owner.Values.IsZero() || w.Rules.Max[r] != 0 {
					continue
				}
				inside := func(p size.Pair) bool {
					values := owner.Values.Defaulted()
					if owner.Control == v1alpha1.ControlBounded {
						return p.Limit == values.Limit && p.Request >= values.Request
					}
					return p.Request == values.Request && (values.Limit == 0 || p.Limit == values.Limit)
				}
				// New values may wait, but nothing moves to anywhere else.
				w.expect(outcome.To == outcome.From || inside(outcome.To), "the %s in force inside the owner's %v", r, owner.Values)
				w.expect(!inside(outcome.To) || inside(w.atCreation[0][r]), "the %s of new pods, %v, inside the owner's %v", r, w.atCreation[0][r], owner.Values)
				for _, action := range w.work.Actions {
					from, to := action.Sizes[0].From[r], action.Sizes[0].To[r]
					w.expect(!resizes(action, 0, r) || !inside(from) || !inside(outcome.To) || inside(to), "%s to stay inside the owner's %v", action.Summary(), owner.Values)
				}
			}
		}
		happen(t, w)
	})
}

func TestPropertyNothingShrinksWithoutData(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := drawWorld(t)
		happen(t, w)
		w.run(time.Minute)
		nonsense := oneOf(t, "reading", math.NaN(), math.Inf(1), -1, 1e300)
		w.tamper = oneOf(t, "fault",
			eachReading(func(_ *decide.Pod, c *decide.PodContainer) { c.Sampled = false }),
			eachReading(func(_ *decide.Pod, c *decide.PodContainer) { c.Usage = size.Usage{nonsense, 1} }),
			eachReading(func(p *decide.Pod, _ *decide.PodContainer) { p.SampledAt = monday.Add(-day) }),
			eachReading(func(p *decide.Pod, _ *decide.PodContainer) { p.SampledAt = monday.Add(365 * day) }))
		for i := range w.loads {
			w.loads[i] = uses("1m", "1Mi")
		}
		w.check = func() {
			for i, c := range w.plan.Containers {
				for _, r := range size.Resources {
					outcome := c.Resources[r]
					// A size that a person chose needs no data.
					chosen := outcome.Cause < decide.CauseStrategy
					w.expect(chosen || !outcome.To.Below(outcome.From), "the %s of %s not to shrink", r, c.Name)
					for _, action := range w.work.Actions {
						pod := action.Sizes[i]
						w.expect(!resizes(action, i, r) || !w.Containers[i].Owner[r].Values.IsZero() || !pod.To[r].Below(pod.From[r]), "no %s", action.Summary())
					}
				}
			}
		}
		w.run(3 * time.Hour)
	})
}

func eachReading(change func(*decide.Pod, *decide.PodContainer)) func(*decide.Snapshot) {
	return func(s *decide.Snapshot) {
		for i := range s.Pods {
			for j := range s.Pods[i].Containers {
				change(&s.Pods[i], &s.Pods[i].Containers[j])
			}
		}
	}
}

func TestPropertyConstantLoadEndsInNoFurtherChange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := drawWorld(t)
		happen(t, w)
		w.metricsDown, w.webhookDown, w.nodeFull, w.cpuFull, w.kubeletFails, w.evictionBlocked = false, false, false, false, false, false
		// Readings far apart let the earlier load leave a week of history quickly.
		w.Rules.Timing.Interval, w.Rules.Timing.StaleAfter = 10*time.Minute, 30*time.Minute
		quietFor := func(span time.Duration) bool {
			w.forget()
			return !w.runUntil(span, func() bool { return len(w.changes)+len(w.actions) > 0 })
		}
		for changes := 0; !quietFor(12 * time.Hour); changes++ {
			w.expect(changes < 150, "the sizes to settle")
		}
	})
}

func TestPropertyDecideAndActChangeNothingAndARestartForgetsNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := drawWorld(t)
		happen(t, w)
		w.now = w.now.Add(time.Minute)
		w.runNode()
		s := w.snapshot()
		decide.Record(s, w.state, w.now)
		saved := func() string {
			data, err := state.Encode(w.state)
			w.expect(err == nil, "the state to be saved: %v", err)
			return string(data)
		}
		before := saved()
		decide.Record(s, w.state, w.now)
		w.expect(saved() == before, "a second Record to change nothing")

		outcome := func() string {
			plan := decide.Decide(s, w.state, w.now)
			text := fmt.Sprint(plan.StartSizes(), recommended(s, w.state, w.now))
			for _, c := range plan.Containers {
				text += fmt.Sprint(c.Size(), c.Resources[cpu].Reason, c.Resources[memory].Reason)
			}
			for _, action := range act.Act(s, w.state, plan, w.now).Actions {
				text += action.Summary()
			}
			return text
		}
		first := outcome()
		w.expect(saved() == before && reflect.DeepEqual(s, w.snapshot()), "the arguments to be unchanged")
		w.restartOperator()
		w.expect(outcome() == first, "the same outcome after a restart:\n%s\n%s", first, outcome())
	})
}
