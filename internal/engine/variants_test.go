package engine_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
	"trimtab.dev/trimtab/internal/engine/status"
	"trimtab.dev/trimtab/internal/engine/variant"
)

// family is a workload whose variants are each a world, with one operator and one state between them.
type family struct {
	t       *testing.T
	now     time.Time
	members []*world
	state   *state.Workload
	sizing  v1alpha1.Sizing
	last    *status.Decision
	entries []v1alpha1.JournalEntry
	// check runs after each decision, before the pods are touched.
	check func()
}

func newFamily(t *testing.T, members ...*world) *family {
	return &family{t: t, now: monday, members: members, state: &state.Workload{}}
}

// named makes a world a variant. Its pods' names are its own.
func named(w *world, name string, firstPod int) *world {
	w.Variant, w.born = decide.Variant{Name: name, Description: name}, firstPod
	return w
}

func onNodes(w *world, cores, gi int64) *world {
	w.Constraints.Node, w.Nodes.Bound = size.Amounts{cores * size.Core, gi * size.Gi}, true
	named(w, variant.Of(variant.Origin{Daemon: true, Node: w.Constraints.Node}), int(1000*gi))
	w.Variant.Returns = true
	return w
}

func (f *family) run(d time.Duration) {
	for end := f.now.Add(d); f.now.Before(end); {
		f.step()
		wait := end.Sub(f.now)
		for _, w := range f.members {
			wait = min(wait, w.nextEvent())
		}
		f.now = f.now.Add(wait)
	}
}

func (f *family) step() {
	var whole *decide.Snapshot
	for _, w := range f.members {
		w.now, w.state, w.Surges = f.now, f.state, false
		own := status.For(&f.sizing, w.Variant.Name)
		if whole != nil {
			own = status.Only(&f.sizing, w.Variant.Name)
		}
		w.app().Published = status.Published(own, "app")
		w.runNode()
		if s := w.snapshot(); whole == nil {
			whole = s
		} else {
			whole.Variants = append(whole.Variants, s)
		}
	}
	f.last = engine.Step(whole, f.state, f.now)
	f.sizing.Status, f.entries = f.last.Status(&f.sizing), append(f.entries, f.last.Entries(v1alpha1.WorkloadReference{})...)
	for i, d := range f.last.All() {
		f.members[i].plan, f.members[i].atCreation, f.members[i].work = d.Plan, d.Plan.StartSizes(), d.Work
	}
	if f.check != nil {
		f.check()
	}
	for i := range f.last.Work.Actions {
		action := &f.last.Work.Actions[i]
		f.members[slices.IndexFunc(f.members, func(w *world) bool { return w.find(action.Pod.UID) != nil })].carryOut(whole, action)
	}
}

func (f *family) restartOperator() {
	f.members[0].state = f.state
	f.members[0].restartOperator()
	f.state = f.members[0].state
}

func (f *family) expectRescues(n int) {
	f.t.Helper()
	if rescues := slices.DeleteFunc(slices.Clone(f.entries), func(e v1alpha1.JournalEntry) bool { return e.Action != v1alpha1.ActionRescue }); len(rescues) != n {
		f.t.Errorf("there were %d rescues, not %d: %v", len(rescues), n, rescues)
	}
}

func memoryOfPods(w *world) size.Pair { return w.pods[0].Containers[0].Spec[size.Memory] }

func (f *family) expectMemory(w *world, limit bool, least, most string) {
	f.t.Helper()
	got := memoryOfPods(w).Request
	if limit {
		got = memoryOfPods(w).Limit
	}
	if got < amount(size.Memory, least) || got > amount(size.Memory, most) {
		f.t.Fatalf("the pods of %s have %s, not %s to %s", w.Variant.Name, size.Memory.PairText(memoryOfPods(w)), least, most)
	}
}

func (f *family) expectRequest(w *world, least, most string) {
	f.t.Helper()
	f.expectMemory(w, false, least, most)
}

func (f *family) expectLimit(w *world, least, most string) {
	f.t.Helper()
	f.expectMemory(w, true, least, most)
}

func agent(t *testing.T, replicas int, memory string) *world {
	return newWorld(t, replicas, declares("100m", "200Mi"), uses("20m", memory))
}

func TestEachSizeOfNodeFollowsItsOwnUsage(t *testing.T) {
	large, small := onNodes(agent(t, 1, "3Gi"), 32, 64), onNodes(agent(t, 3, "50Mi"), 2, 2)
	f := newFamily(t, large)
	f.run(2 * warmUp)
	f.members = append(f.members, small)
	f.run(warmUp / 2)
	f.expectRequest(small, "200Mi", "200Mi")
	f.restartOperator()
	f.run(day)
	f.expectRequest(large, "3Gi", "4Gi")
	f.expectRequest(small, "50Mi", "100Mi")

	mean := (memoryOfPods(large).Request + 3*memoryOfPods(small).Request) / 4
	if got := size.FromAmounts(f.sizing.Status.PodRequests.InForce)[size.Memory]; got < mean || got > mean+size.Mi || f.sizing.Status.Pods != 4 {
		t.Errorf("%d pods request %d on average, not 4 and %d", f.sizing.Status.Pods, got, mean)
	}
}

func TestASizeOfNodeGetsNoMoreThanItCanGive(t *testing.T) {
	large, small := onNodes(agent(t, 1, "3Gi"), 32, 64), onNodes(agent(t, 1, "1950Mi"), 2, 2)
	f := newFamily(t, large, small)
	f.run(2 * warmUp)
	f.expectRequest(small, "1800Mi", "1843Mi")
}

func TestASizeOfNodeThatReturnsHasItsSizeAndItsHistory(t *testing.T) {
	large, small := onNodes(agent(t, 1, "3Gi"), 32, 64), onNodes(agent(t, 1, "50Mi"), 2, 2)
	f := newFamily(t, large, small)
	f.run(2 * warmUp)
	large.pods, f.members = nil, []*world{small}
	f.run(day)
	f.restartOperator()
	f.expectRequest(small, "50Mi", "100Mi")

	f.members = append(f.members, large)
	f.step()
	if f.expectRequest(large, "3Gi", "4Gi"); large.pods[0].Generation != 1 || f.state.Of(large.Variant.Name).Find("app").Usage.Covered() < warmUp {
		t.Error("the new pod was resized, or its history is lost")
	}
}

func TestVariantsWithNoPodsAreBoundedAndForgotten(t *testing.T) {
	stays := onNodes(agent(t, 1, "50Mi"), 2, 2)
	f := newFamily(t)
	for i := range 3 * variant.Most {
		f.members = []*world{stays, named(onNodes(agent(t, 1, "50Mi"), 4, 4), fmt.Sprint("node-", i), 10_000*(i+1))}
		f.run(time.Minute)
	}
	if stored, listed := len(f.state.All()), len(f.sizing.Status.Variants); stored != variant.Most || listed != variant.Most {
		t.Errorf("%d variants are stored and %d listed", stored, listed)
	}
	f.members = f.members[:1]
	f.step()
	f.now = f.now.Add(8 * day)
	if f.step(); len(f.state.Variants) != 0 || len(f.sizing.Status.Containers) != 1 {
		t.Errorf("after a week, %d other variants are stored, with %d entries", len(f.state.Variants), len(f.sizing.Status.Containers))
	}
}

func TestAnUpgradeKeepsADaemonSetsHistoryAndRescueOnEverySizeOfNode(t *testing.T) {
	daemon := func(pods int) *world { return newWorld(t, pods, declares("100m", "128Mi/128Mi"), uses("20m", "150Mi")) }
	before := daemon(2)
	before.run(2 * warmUp)
	large, small := onNodes(daemon(1), 32, 64), onNodes(daemon(1), 2, 2)
	large.pods, small.pods = before.pods[:1:1], before.pods[1:]
	f := newFamily(t, large, small)
	f.state, f.now = before.state, before.now
	f.run(10 * time.Minute)
	f.restartOperator()
	for _, w := range f.members {
		f.expectLimit(w, "256Mi", "264Mi")
		if past := f.state.Of(w.Variant.Name).Find("app"); past.Usage.Covered() < warmUp || past.Decisions.RescuedLimit == 0 {
			t.Errorf("%s has %s of history, and a rescued limit of %d", w.Variant.Name, past.Usage.Covered(), past.Decisions.RescuedLimit)
		}
	}
	f.expectRescues(0)
}

func TestAnUpgradeFreesAPodThatALargerNodesSizeKeepsOut(t *testing.T) {
	before := agent(t, 2, "3Gi")
	before.run(2 * warmUp)
	large, small := onNodes(agent(t, 1, "3Gi"), 32, 64), onNodes(agent(t, 1, "50Mi"), 2, 2)
	large.pods, small.pods = before.pods[:1:1], before.pods[1:]
	small.tamper = func(s *decide.Snapshot) { s.Pods[0].Unscheduled, s.Pods[0].NoNodeHas[size.Memory] = true, true }
	f := newFamily(t, large, small)
	f.state, f.now = before.state, before.now
	f.step()
	f.expectRequest(large, "3Gi", "4Gi")
	f.expectRequest(small, "200Mi", "200Mi")
}

func template(t *testing.T, name string, firstPod int, cpu, memory string, use load) *world {
	return named(newWorld(t, 1, declares(cpu, memory), use), "template-"+name, firstPod)
}

func TestTemplatesSideBySideKeepTheirOwnRescue(t *testing.T) {
	blue, green := template(t, "blue", 0, "100m", "64Mi/64Mi", uses("20m", "90Mi")), template(t, "green", 100, "100m", "80Mi/80Mi", uses("20m", "90Mi"))
	f := newFamily(t, blue, green)
	f.run(10 * time.Minute)
	blue.kills, green.kills = 0, 0
	for range 4 {
		blue.pods, green.pods = nil, nil
		slices.Reverse(f.members) // Which of them is the default must not matter.
		f.run(10 * time.Minute)
		f.restartOperator()
		f.expectLimit(blue, "128Mi", "128Mi")
		f.expectLimit(green, "160Mi", "160Mi")
	}
	if f.expectRescues(2); blue.kills+green.kills != 0 {
		t.Errorf("%d new pods were killed", blue.kills+green.kills)
	}
}

func TestAnIdleTemplateIsSizedForTheLoadOfTheOther(t *testing.T) {
	standby, live := template(t, "green", 0, "100m", "2Gi", uses("1m", "20Mi")), template(t, "blue", 100, "100m", "1Gi", uses("20m", "500Mi"))
	f := newFamily(t, standby, live)
	f.run(2 * day)
	f.expectRequest(standby, "500Mi", "700Mi")
	f.expectRequest(live, "500Mi", "700Mi")
}

// rollOut replaces the workload's one template, and all of its pods.
func (f *family) rollOut(w *world) {
	w.pods, f.members = nil, []*world{w}
	f.run(10 * time.Minute)
	f.restartOperator()
}

func TestARollbackKeepsTheRescue(t *testing.T) {
	old, next := template(t, "old", 0, "100m", "64Mi/64Mi", uses("20m", "90Mi")), template(t, "next", 100, "100m", "1Gi/1Gi", uses("20m", "90Mi"))
	f := newFamily(t)
	f.rollOut(old)
	f.rollOut(next)
	if f.expectLimit(next, "1Gi", "1Gi"); len(f.sizing.Status.Variants) != 0 || len(f.sizing.Status.Containers) != 1 {
		t.Errorf("a workload with one template lists %v", f.sizing.Status.Variants)
	}
	f.rollOut(old)
	f.expectLimit(old, "128Mi", "136Mi")
	if f.expectRescues(1); len(f.state.Variants) != 0 {
		t.Error("a template that was never rescued is remembered")
	}
}

func TestARollbackOfCPUAloneKeepsALaterRescue(t *testing.T) {
	old, next := template(t, "old", 0, "100m", "64Mi/64Mi", uses("20m", "90Mi")), template(t, "next", 100, "200m", "64Mi/64Mi", uses("20m", "180Mi"))
	f := newFamily(t)
	f.rollOut(old)
	f.rollOut(next)
	f.rollOut(old)
	f.expectLimit(old, "256Mi", "264Mi")
	f.expectRescues(2)
}

func TestTwoVariantsAreNotGrantedTheSameRoomInAQuota(t *testing.T) {
	for room, grants := range map[int64]int{1500 * size.Mi: 1, 3 * size.Gi: 2} {
		a, b := onNodes(agent(t, 1, "1Gi"), 32, 64), onNodes(agent(t, 1, "1Gi"), 8, 8)
		memory := quota.Dimension{Resource: size.Memory}
		a.Quota.Caps = quota.Caps{{Quota: "team", Key: memory.Key(), Dimension: memory, Hard: 400*size.Mi + room, Used: 400 * size.Mi}}
		f := newFamily(t, a, b)
		f.check = func() { f.last.Work.Actions = nil } // The pods do not take what they are granted, so the quota's use stays.
		f.run(warmUp / 2)
		if claim := f.last.QuotaClaim(); len(claim.Grants) != grants || len(claim.Shortfalls) != 2-grants {
			t.Errorf("with room for %d raises, the claim has %d grants and %d shortfalls", grants, len(claim.Grants), len(claim.Shortfalls))
		}
	}
}

func TestOneHealthyPodOfAllVariantsIsReplacedAtATime(t *testing.T) {
	daemon := func() *world {
		w := newWorld(t, 2, declares("100m", "2Gi"), uses("100m", "100Mi"), disruption(v1alpha1.DisruptionAllowed))
		w.InPlace.Unsupported = true
		return w
	}
	f := newFamily(t, onNodes(daemon(), 32, 64), onNodes(daemon(), 8, 8))
	var replacedAt []time.Time
	f.check = func() {
		for _, action := range f.last.Work.Actions {
			if n := len(replacedAt); n > 0 && f.now.Sub(replacedAt[n-1]) < time.Minute {
				t.Fatalf("%s is replaced %s after another pod", action.Pod.Name, f.now.Sub(replacedAt[n-1]))
			}
			if action.Kind == act.ActionReplace {
				replacedAt = append(replacedAt, f.now)
			}
		}
	}
	if f.run(day); len(replacedAt) < 4 {
		t.Errorf("%d of 4 pods were replaced", len(replacedAt))
	}
}
