package decide_test

import (
	"testing"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/decide"
	"trimtab.dev/trimtab/internal/size"
)

// withUnplacedPod grows a workload, and then gives it a new pod for which no node has enough of a resource.
func withUnplacedPod(t *testing.T, declared size.Size, need load, lacking size.Resource, edits ...policyEdit) (*world, *simPod) {
	t.Helper()
	w := newWorld(t, 1, declared, need, edits...)
	w.run(50 * time.Minute)
	w.pods = nil
	w.createPod()
	p := w.pods[0]
	p.Unscheduled, p.NoNodeHas[lacking] = true, true
	w.expect(p.Containers[0].Spec[lacking].Request > declared[lacking].Request, "a raised request to begin with")
	w.forget()
	return w, p
}

func TestAPodThatFindsNoNodeAtARaisedRequestRunsAsDeclared(t *testing.T) {
	for name, c := range map[string]struct {
		declared size.Size
		need     load
		lacking  size.Resource
		want     string
	}{
		"CPU":                         {declares("100m/2", "256Mi/1Gi"), uses("800m", "100Mi"), cpu, "100m/2"},
		"CPU that was never declared": {declares("", "256Mi/1Gi"), uses("800m", "100Mi"), cpu, "1m"},
		"CPU of a Guaranteed pod":     {declares("500m/500m", "256Mi/256Mi"), uses("800m", "100Mi"), cpu, "500m/500m"},
		"memory within its limit":     {declares("100m", "128Mi/4Gi"), uses("50m", "1Gi"), memory, "128Mi/4Gi"},
	} {
		t.Run(name, func(t *testing.T) {
			w, p := withUnplacedPod(t, c.declared, c.need, c.lacking)
			raised := p.Containers[0].Spec[c.lacking]
			w.run(4 * time.Minute)
			w.expect(p.Containers[0].Spec[c.lacking] == raised, "time for a new node to arrive")
			w.run(3 * time.Minute)
			w.expectPods(c.lacking, c.want)
			w.expectAlert(v1alpha1.SeverityWarning, decide.NoNodeRoom, p.Name, "grows once it runs")

			p.NoNodeHas[c.lacking] = false
			w.run(time.Hour)
			w.expectPods(c.lacking, c.want)

			p.Unscheduled = false
			w.run(2 * time.Minute)
			w.expect(p.Containers[0].Actual[c.lacking].Request >= raised.Request, "it to grow on its node")
		})
	}
}

func TestAPodThatFindsNoNodeKeepsWhatItCannotRunWithout(t *testing.T) {
	for name, c := range map[string]struct {
		declared size.Size
		need     load
		lacking  size.Resource
		edits    []policyEdit
	}{
		"memory after a rescue":            {declares("100m", "128Mi/256Mi"), uses("50m", "400Mi"), memory, nil},
		"memory of a Guaranteed pod":       {declares("100m/100m", "256Mi/256Mi"), uses("50m", "400Mi"), memory, nil},
		"a CPU limit that was not its own": {declares("100m", "256Mi/256Mi"), uses("800m", "100Mi"), cpu, []policyEdit{limits(v1alpha1.LimitsEqualRequests), hasShortWarmUp}},
	} {
		t.Run(name, func(t *testing.T) {
			w, p := withUnplacedPod(t, c.declared, c.need, c.lacking, c.edits...)
			raised := p.Containers[0].Spec[c.lacking]
			w.run(time.Hour)
			w.expect(p.Containers[0].Spec[c.lacking] == raised, "it to keep %v", raised)
			w.expectAlert(v1alpha1.SeverityWarning, decide.NoNodeRoom, p.Name, "Add a node")
			w.expectSays(w.work.Obstacle, decide.NoNodeRoom)
		})
	}
}

func hasShortWarmUp(spec *v1alpha1.SizingPolicySpec) {
	spec.Strategy.Adaptive.WarmUp = v1alpha1.NewDuration(5 * time.Minute)
}

func TestAPodThatFindsNoNodeIsLeftAlone(t *testing.T) {
	for name, because := range map[string]func(*world, *simPod){
		"when room is not the cause": func(_ *world, p *simPod) { p.NoNodeHas[cpu] = false },
		"during a pause":             func(w *world, _ *simPod) { w.Freeze = paused() },
		"at an owner's size": func(w *world, p *simPod) {
			w.app().Owner[cpu] = ownerOf(size.Pair{Request: p.Containers[0].Spec[cpu].Request})
		},
	} {
		t.Run(name, func(t *testing.T) {
			w, p := withUnplacedPod(t, declares("100m", "256Mi/1Gi"), uses("800m", "100Mi"), cpu)
			raised := p.Containers[0].Spec[cpu]
			because(w, p)
			w.run(time.Hour)
			w.expect(p.Containers[0].Spec[cpu] == raised && len(w.alerts) == 0, "it to keep %v, with no alert", raised)
		})
	}
}
