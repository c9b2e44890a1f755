package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// tenant is a workload under a quota, with two replicas and a surge of one. Its CPU is left out of sizing.
type tenant struct {
	decide.Snapshot
	state state.Workload
	now   time.Time
}

func memoryInMi(request, limit int64) size.Pair {
	return size.Pair{Request: request * size.Mi, Limit: limit * size.Mi}
}

// newTenant has run for ten minutes at a steady use, in Mi, with no change yet. The warm-up is five minutes.
func newTenant(memory size.Pair, use int64) *tenant {
	w := &tenant{now: time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)}
	declared := size.Size{size.CPU: {Request: 100, Limit: 200}, size.Memory: memory}
	w.Snapshot = decide.Snapshot{
		Rules: policy.NewRules("test", &v1alpha1.SizingPolicySpec{
			Strategy: v1alpha1.Strategy{Adaptive: v1alpha1.AdaptiveStrategy{WarmUp: v1alpha1.NewDuration(5 * time.Minute)}},
		}),
		Mode: v1alpha1.ModeAuto, Replicas: 2, Quota: decide.Quota{Surge: 1},
		Containers: []decide.Container{{Name: "app", Declared: declared, Admitted: declared, Owner: [2]decide.Owner{size.CPU: {Control: v1alpha1.ControlExcluded}}}},
	}
	started := w.now.Add(-time.Hour)
	for i := range w.Replicas {
		name := fmt.Sprint("pod-", i)
		w.Pods = append(w.Pods, decide.Pod{Name: name, UID: name, CreatedAt: started, Ready: true, Containers: []decide.PodContainer{{
			Present: true, Spec: declared, Actual: declared, Running: true, StartedAt: started, Sampled: true, Usage: size.Usage{50, float64(use * size.Mi)},
		}}})
	}
	for range 10 {
		w.now = w.now.Add(time.Minute)
		for i := range w.Pods {
			w.Pods[i].SampledAt = w.now
		}
		decide.Record(&w.Snapshot, &w.state, w.now)
	}
	return w
}

// leave puts the tenant under one cap on memory, which has so many Mi free.
func (w *tenant) leave(key string, free int64) *tenant {
	d := quota.Dimension{Resource: size.Memory, Limit: key == "limits"}
	w.Quota.Caps = quota.Caps{{Quota: "team", Key: d.Key(), Dimension: d, Hard: 8 * size.Gi, Used: 8*size.Gi - free*size.Mi}}
	return w
}

func (w *tenant) kill() *tenant {
	w.Pods[0].Containers[0].Ended = decide.Run{StartedAt: w.now.Add(-time.Hour), FinishedAt: w.now, OOMKilled: true}
	return w
}

func (w *tenant) decide() (*decide.Plan, *decide.Outcome, act.Work) {
	d := engine.Step(&w.Snapshot, &w.state, w.now)
	return d.Plan, &d.Plan.Containers[0].Resources[size.Memory], d.Work
}

func TestARescueWaitsForQuotaRoom(t *testing.T) {
	// Doubling takes 100Mi or 200Mi more for each of two pods, and a whole pod for the surge.
	for key, need := range map[string]int64{"requests": 400, "limits": 800} {
		t.Run(key, func(t *testing.T) {
			w := newTenant(memoryInMi(100, 200), 85).leave(key, need-1).kill()
			plan, memory, work := w.decide()
			if plan.Changed() || len(work.Actions) > 0 || memory.Reason.Code != decide.RescueBlocked {
				t.Fatalf("got %+v and %+v", memory, work.Actions)
			}
			if len(plan.Alerts) != 1 || plan.Alerts[0].Severity != v1alpha1.SeverityCritical ||
				!strings.Contains(plan.Alerts[0].Reason.Message(), "quota team has no room in "+key+".memory") {
				t.Errorf("the alerts are %v", plan.Alerts)
			}
			if claim := act.QuotaClaim(&w.Snapshot, &w.state, plan, &act.Work{}, w.now); len(claim.Shortfalls) != 1 || claim.Grants != nil {
				t.Errorf("the claim is %+v", claim)
			}

			plan, memory, work = w.leave(key, need).decide()
			if memory.To != memoryInMi(200, 400) || len(work.Actions) != 2 || plan.Alerts != nil {
				t.Errorf("with room: %+v, %+v, %v", memory, work.Actions, plan.Alerts)
			}
			if claim := act.QuotaClaim(&w.Snapshot, &w.state, plan, &act.Work{}, w.now); claim.Shortfalls != nil || len(claim.Grants) != 2 {
				t.Errorf("the claim is %+v", claim)
			}
		})
	}
}

func TestARoutineIncreaseOverQuotaIsNotMade(t *testing.T) {
	plan, memory, _ := newTenant(memoryInMi(100, 1000), 300).leave("requests", 100).decide()
	if plan.Changed() || memory.Reason.Code != quota.NoQuotaRoom || len(plan.Alerts) != 1 || plan.Alerts[0].Severity != v1alpha1.SeverityCritical {
		t.Errorf("got %+v and %v", memory, plan.Alerts)
	}
	w := newTenant(memoryInMi(100, 1000), 300).leave("requests", 4000)
	w.Quota.Caps[0].Uncounted = true
	if plan, memory, _ = w.decide(); plan.Changed() || memory.Reason.Code != quota.QuotaNotCounted || plan.Alerts != nil {
		t.Errorf("under a quota that is not yet counted: %+v and %v", memory, plan.Alerts)
	}
}

func TestADecreasePassesOverQuota(t *testing.T) {
	if _, memory, work := newTenant(memoryInMi(1000, 2000), 100).leave("requests", -500).decide(); memory.To.Request >= memory.From.Request || len(work.Actions) != 2 {
		t.Errorf("got %+v and %+v", memory, work.Actions)
	}
}

func TestTwoRescuesAreNotGrantedTheSameQuotaRoom(t *testing.T) {
	var ledger quota.Ledger
	var rescued []bool
	for _, name := range []string{"api", "web"} {
		w := newTenant(memoryInMi(100, 200), 85).leave("requests", 500).kill()
		ledger.Annotate(w.Quota.Caps, "shop", name, w.now, func(string) size.Size { return w.Containers[0].Declared })
		plan, _, _ := w.decide()
		claim := act.QuotaClaim(&w.Snapshot, &w.state, plan, &act.Work{}, w.now)
		claim.Until = w.now
		ledger.Set("shop", name, claim)
		rescued = append(rescued, plan.Changed())
	}
	if !slices.Equal(rescued, []bool{true, false}) {
		t.Errorf("rescued: %v", rescued)
	}
}

func TestAnEvictedPodsQuotaRoomIsKeptForItsSuccessor(t *testing.T) {
	w := newTenant(memoryInMi(100, 200), 85).leave("requests", 500).kill()
	plan, rescued, _ := w.decide()
	(&act.Action{Kind: act.ActionReplace, Pod: &w.Pods[0]}).Done(&w.Snapshot, &w.state, 0, w.now)
	w.Pods = w.Pods[1:]
	kept := func(after time.Duration) (total size.Pair) {
		for _, grant := range act.QuotaClaim(&w.Snapshot, &w.state, plan, &act.Work{}, w.now.Add(after)).Grants {
			if grant.Pod == "" {
				total = size.Pair{Request: total.Request + grant.Cost[size.Memory].Request, Limit: total.Limit + grant.Cost[size.Memory].Limit}
			}
		}
		return total
	}
	if got := kept(time.Second); got != rescued.To {
		t.Errorf("%v is kept, want %v", got, rescued.To)
	}
	if got := kept(time.Hour); !got.IsZero() {
		t.Errorf("%v is kept for a successor that never came", got)
	}
	if w.Replicas = 1; !kept(time.Second).IsZero() {
		t.Error("room is kept for a replica that is no longer wanted")
	}
}

func TestQuotaRoomIsKeptThroughEveryStageOfAnEviction(t *testing.T) {
	w := newTenant(memoryInMi(4000, 4000+1), 1000)
	plan, _, _ := w.decide()
	expect := func(stage string, work *act.Work, want ...string) {
		t.Helper()
		var got []string
		for _, grant := range act.QuotaClaim(&w.Snapshot, &w.state, plan, work, w.now).Grants {
			got = append(got, grant.Pod)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: room is kept for %q, want %q", stage, got, want)
		}
	}
	w.leave("requests", 500)
	expect("before", &act.Work{})
	first := act.Action{Kind: act.ActionReplace, Pod: &w.Pods[0]}
	expect("decided", &act.Work{Actions: []act.Action{first}}, first.Pod.Name)
	first.Done(&w.Snapshot, &w.state, 0, w.now)
	expect("not yet in the cache", &act.Work{}, first.Pod.Name)
	w.Pods, w.Terminating = w.Pods[1:], []string{first.Pod.Name}
	expect("terminating", &act.Work{}, first.Pod.Name)
	(&act.Action{Kind: act.ActionReplace, Pod: &w.Pods[0]}).Done(&w.Snapshot, &w.state, 0, w.now)
	w.Pods, w.Terminating = nil, nil
	expect("gone, and a second too", &act.Work{}, "", "")
}

func TestOnlySafeDecreasesMakeQuotaRoom(t *testing.T) {
	// A request a tenth above the recommendation is inside the dead band.
	_, probe, _ := newTenant(memoryInMi(4000, 4000+1), 1000).decide()
	slack := probe.To.Request / size.Mi * 11 / 10
	for name, c := range map[string]struct {
		change func(*tenant)
		funds  bool
	}{
		"a neighbour waits":            {func(*tenant) {}, true},
		"nobody waits":                 {func(w *tenant) { w.Quota.Caps[0].AwaitedBy = "" }, false},
		"it would not relieve the cap": {func(w *tenant) { w.leave("limits", 0).Quota.Caps[0].AwaitedBy = "api" }, false},
		"history is too short":         {func(w *tenant) { w.Rules.Strategy.WarmUp = time.Hour }, false},
		"readings are missing":         {func(w *tenant) { w.Pods[0].Containers[0].Sampled = false }, false},
		"the workload is paused":       {func(w *tenant) { w.Freeze = reason.New("Paused", "paused") }, false},
		"the mode is Recommend":        {func(w *tenant) { w.Mode = v1alpha1.ModeRecommend }, false},
		"a rollout is under way":       {func(w *tenant) { w.Rollout.State = v1alpha1.RolloutInProgress }, false},
	} {
		w := newTenant(memoryInMi(slack, 8000), 1000).leave("requests", 0)
		w.Quota.Caps[0].AwaitedBy = "api"
		c.change(w)
		plan, memory, work := w.decide()
		if plan.Changed() != c.funds || (c.funds && (memory.Reason.Code != decide.MakesQuotaRoom || !work.Actions[0].Funds(&w.Snapshot))) {
			t.Errorf("%s: got %+v", name, memory)
		}
	}
}

func TestQuotaRefusalOfAnOwnersValues(t *testing.T) {
	for name, c := range map[string]struct {
		// before is what the owner had set, and the pods have.
		before, after, free int64
		refused             bool
	}{
		"it just fits":                         {0, 300, 700, false},
		"the surge does not fit":               {0, 300, 699, true},
		"a decrease, over quota":               {0, 50, -100, false},
		"less than before, above the template": {400, 300, 0, false},
		"the same as before":                   {400, 400, 0, false},
		"more than before":                     {400, 401, 0, true},
	} {
		for _, mode := range []v1alpha1.Mode{v1alpha1.ModeAuto, v1alpha1.ModeRecommend} {
			w := newTenant(memoryInMi(100, 200), 20).leave("requests", c.free)
			container := &w.Containers[0]
			w.Mode, container.Owner[size.Memory] = mode, decide.Owner{Control: v1alpha1.ControlFixed, Values: memoryInMi(c.after, c.after)}
			container.Published = decide.Published{Acting: mode == v1alpha1.ModeAuto, Declared: container.Declared, InForce: container.Declared}
			if before := memoryInMi(c.before, c.before); c.before != 0 {
				container.Published.InForce[size.Memory], container.Published.Owner[size.Memory] = before, before
				for i := range w.Pods {
					pod := &w.Pods[i].Containers[0]
					pod.Spec, pod.Actual = container.Published.InForce, container.Published.InForce
				}
			}
			why := decide.QuotaRefusals(&w.Snapshot, w.now)[size.Memory]
			if why.IsZero() == c.refused {
				t.Errorf("%s, in %s: got %q", name, mode, why)
			}
			if c.before != 0 {
				continue
			}
			// Values that got past the webhook are refused in the same words.
			if plan, memory, _ := w.decide(); plan.Changed() == c.refused || (c.refused && memory.Reason.Message() != why.Message()) {
				t.Errorf("%s, in %s: the decision is %+v", name, mode, memory)
			}
		}
	}
}

func TestNoPodIsEvictedThatTheQuotaWouldNotReadmit(t *testing.T) {
	for free, evicted := range map[int64]bool{200: true, 199: false} {
		w := newTenant(memoryInMi(100, 200), 85).leave("limits", 4000).kill()
		w.decide()
		// The room is taken before the pod, which dies at once and cannot be resized, is replaced.
		w.InPlace.Unsupported = true
		pod := &w.Pods[0].Containers[0]
		w.Pods[0].Ready, pod.Running, pod.Restarts, pod.Ended.StartedAt = false, false, 3, w.now.Add(-time.Second)
		_, _, work := w.leave("limits", free).decide()
		replaces := slices.ContainsFunc(work.Actions, func(a act.Action) bool { return a.Kind == act.ActionReplace })
		if replaces != evicted || (!evicted && !strings.Contains(work.Obstacle.Message(), "quota team")) {
			t.Errorf("with %dMi free: %+v", free, work)
		}
	}
}
