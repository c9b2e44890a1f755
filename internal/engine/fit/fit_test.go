package fit_test

import (
	"flag"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	helpers "k8s.io/component-helpers/resource"
	"pgregory.net/rapid"

	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/test/fittest"
)

// sized reads "CPU memory", each as "request/limit" with either left out.
func sized(text string) (s size.Size) {
	for r, field := range strings.Fields(text) {
		amount := func(text string) int64 {
			if text == "" {
				return 0
			}
			return size.Resource(r).Amount(new(resource.MustParse(text)))
		}
		request, limit, _ := strings.Cut(field, "/")
		s[r] = size.Pair{Request: amount(request), Limit: amount(limit)}
	}
	return s
}

func TestFitOfARunningPod(t *testing.T) {
	type ranges = [len(size.Resources)]fit.Range
	forContainers := func(cpu fit.Range) fit.Constraints {
		return fit.Constraints{LimitRanges: fit.LimitRanges{Container: ranges{cpu}}}
	}
	for name, c := range map[string]struct {
		from, to, want string
		constraints    fit.Constraints
		pinned         bool
		code           reason.Code
	}{
		"what fits is left as it is":     {from: "1/2 1Gi", to: "100m/2 2Gi", want: "100m/2 2Gi"},
		"BestEffort cannot be resized":   {from: "", to: "100m 64Mi", want: "", code: fit.BestEffort},
		"a limit cannot be removed":      {from: "1/2 1Gi", to: "3 1Gi", want: "3/3 1Gi", code: fit.LimitNotRemovable},
		"Burstable stays just under":     {from: "1/2 1Gi/1Gi", to: "2/2 1Gi/1Gi", want: "1999m/2 1Gi/1Gi", code: fit.QoSClass},
		"but not by bending an owner's":  {from: "1/2 1Gi/1Gi", to: "2/2 1Gi/1Gi", pinned: true, want: "1/2 1Gi/1Gi", code: fit.QoSClass},
		"Guaranteed raises the request":  {from: "1/1 1Gi/1Gi", to: "500m/2 1Gi/1Gi", want: "2/2 1Gi/1Gi", code: fit.QoSClass},
		"a LimitRange's minimum":         {from: "1 1Gi", to: "10m 1Gi", constraints: forContainers(fit.Range{Min: 200}), want: "200m 1Gi", code: fit.LimitRange},
		"its maximum":                    {from: "1/1 1Gi", to: "3/4 1Gi", constraints: forContainers(fit.Range{Max: 2000}), want: "2/2 1Gi", code: fit.LimitRange},
		"its ratio":                      {from: "1/1 1Gi", to: "10m/1 1Gi", constraints: forContainers(fit.Range{MilliRatio: 3000}), want: "334m/1 1Gi", code: fit.LimitRange},
		"an untouched value grows to it": {from: "10m 1Gi", to: "10m 2Gi", constraints: forContainers(fit.Range{Min: 200}), want: "200m 2Gi", code: fit.LimitRange},
		"no limit is lowered to meet it": {from: "1/4 1Gi", to: "1/4 2Gi", constraints: forContainers(fit.Range{Max: 2000}), want: "1/4 1Gi", code: fit.LimitRange},
		"a pod's total":                  {from: "1/1 1Gi", to: "3/5 1Gi", constraints: fit.Constraints{LimitRanges: fit.LimitRanges{Pod: ranges{{Max: 3000}}}}, want: "2/3 1Gi", code: fit.LimitRange},
		"no default limit is gained":     {from: "1 1Gi", to: "2 1Gi", constraints: fit.Constraints{LimitRanges: fit.LimitRanges{Defaults: sized("/ /2Gi")}}, want: "1 1Gi", code: fit.LimitRangeDefault},
		"nine tenths of the node":        {from: "1 1Gi", to: "8 2Gi", constraints: fit.Constraints{Node: size.Amounts{4000, 8 * size.Gi}}, want: "3600m 2Gi", code: fit.NodeSize},
		"a pod above that may shrink":    {from: "4 1Gi", to: "3900m 1Gi", constraints: fit.Constraints{Node: size.Amounts{4000, 8 * size.Gi}}, want: "3900m 1Gi"},
	} {
		t.Run(name, func(t *testing.T) {
			pod := &fit.Pod{InPlace: true, Containers: []fit.Container{{From: sized(c.from), To: sized(c.to), Pinned: [...]bool{c.pinned, c.pinned}}}}
			fit.Fit(pod, &c.constraints)
			got := pod.Containers[0]
			noted := slices.ContainsFunc(got.Notes[:], func(n fit.Note) bool { return n.Reason.Code == c.code })
			if got.To != sized(c.want) || !noted {
				t.Errorf("got %s with %v, want %s with %q", got.To, got.Notes, sized(c.want), c.code)
			}
		})
	}
}

func TestANewPodChangesItsClassOnlyIfItMayOrIsBestEffort(t *testing.T) {
	for name, c := range map[string]struct {
		from    string
		keepQoS bool
		want    corev1.PodQOSClass
	}{
		"kept": {"1 1Gi", true, corev1.PodQOSBurstable}, "free": {"1 1Gi", false, corev1.PodQOSGuaranteed}, "BestEffort": {"", true, corev1.PodQOSGuaranteed},
	} {
		pod := &fit.Pod{KeepQoS: c.keepQoS, Containers: []fit.Container{{From: sized(c.from), To: sized("2/2 2Gi/2Gi")}}}
		if fit.Fit(pod, &fit.Constraints{}); pod.QoS(fit.After) != c.want || pod.Containers[0].To[size.CPU].Limit != 2000 {
			t.Errorf("%s: got %s", name, pod.Containers[0].To)
		}
	}
}

// check runs a property on the same 2,000 cases every time.
func check(t *testing.T, property func(*rapid.T, fittest.Source)) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "2000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		property(t, func(n int) int { return rapid.IntRange(0, n-1).Draw(t, "choice") })
	})
}

func TestPropertyTotalsAreThoseOfKubernetes(t *testing.T) {
	check(t, func(t *rapid.T, draw fittest.Source) {
		object := &corev1.Pod{Spec: *draw.Pod()}
		if draw(3) == 2 {
			object.Spec.Overhead = corev1.ResourceList{"cpu": resource.MustParse("250m"), "memory": resource.MustParse("120Mi")}
		}
		pod := fit.FromSpec(&object.Spec)
		requests, limits := helpers.PodRequests(object, helpers.PodResourcesOptions{}), helpers.PodLimits(object, helpers.PodResourcesOptions{})
		if pod.Requests(fit.Before) != size.FromList(requests) || pod.Limits(fit.Before) != size.FromList(limits) {
			t.Fatalf("got %v and %v, want %v and %v", pod.Requests(fit.Before), pod.Limits(fit.Before), requests, limits)
		}
	})
}

func TestPropertyFitKeepsItsPromises(t *testing.T) {
	check(t, func(t *rapid.T, draw fittest.Source) {
		pod := fit.FromSpec(draw.Pod())
		pod.InPlace = true
		draw.Propose(pod)
		for i := range pod.Containers {
			pod.Containers[i].Pinned = [...]bool{draw(5) == 4, draw(5) == 4}
		}
		constraints := &fit.Constraints{Node: size.Amounts{2000, 2 * size.Gi}}
		if draw(2) == 1 {
			constraints.LimitRanges = fit.MergeLimitRanges([]corev1.LimitRange{draw.LimitRange()})
		}
		proposed := slices.Clone(pod.Containers)
		fit.Fit(pod, constraints)

		if pod.QoS(fit.After) != pod.QoS(fit.Before) {
			t.Fatalf("the class changed: %+v", pod)
		}
		for _, r := range size.Resources {
			if after := pod.Requests(fit.After)[r]; after > max(pod.Requests(fit.Before)[r], constraints.NodeRoom(r)) {
				t.Fatalf("%s grew past the node: %+v", r, pod)
			}
			for i, c := range pod.Containers {
				from, wanted, to := c.From[r], proposed[i].To[r], c.To[r]
				switch {
				case to.Limit != 0 && to.Request > to.Limit:
					t.Fatalf("the request passes the limit: %v", to)
				case to.LimitBelow(from) && to.LimitBelow(wanted) && from.Limit != 0:
					t.Fatalf("a limit was lowered unasked: %v, from %v for %v", to, from, wanted)
				case c.Pinned[r] && to != from && to != wanted && wanted.Limit != 0:
					t.Fatalf("a pinned value was bent: %v, from %v for %v", to, from, wanted)
				case to != wanted && wanted.Request != 0 && c.Notes[r].Reason.IsZero():
					t.Fatalf("no reason is given for %v, from %v for %v", to, from, wanted)
				}
			}
		}
		fitted := slices.Clone(pod.Containers)
		if fit.Fit(pod, constraints); !slices.EqualFunc(fitted, pod.Containers, func(a, b fit.Container) bool { return a.To == b.To }) {
			t.Fatalf("a second fit changed %+v to %+v", fitted, pod.Containers)
		}
	})
}
