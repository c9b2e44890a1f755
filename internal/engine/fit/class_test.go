package fit_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"pgregory.net/rapid"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/ratio"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/sizeclass"
	"trimtab.dev/trimtab/test/classtest"
)

// classSize reads "CPU MEMORY", each as REQUEST or REQUEST/LIMIT.
func classSize(text string) (s size.Size) {
	for r, field := range strings.Fields(text) {
		request, limit, limited := strings.Cut(field, "/")
		s[r].Request = size.Resource(r).Amount(new(resource.MustParse(request)))
		if limited {
			s[r].Limit = size.Resource(r).Amount(new(resource.MustParse(limit)))
		}
	}
	return s
}

func TestFitStaysInsideTheSizeClass(t *testing.T) {
	classes := map[string]*v1alpha1.SizeClass{}
	for _, class := range classtest.Classes() {
		classes[class.Name] = class
	}
	const general, fixed = "general-purpose", "general-purpose-fixed"
	inPlace := func(p *fit.Pod, _ *fit.Constraints) { p.InPlace = true }
	pinCPU := func(p *fit.Pod, _ *fit.Constraints) { p.Containers[0].Pinned[size.CPU] = true }
	for _, c := range []struct {
		name, class, from, to, want string
		change                      func(*fit.Pod, *fit.Constraints)
		note                        string
	}{
		{"a decrease stops at the minimum", general, "500m 2Gi", "10m 32Mi", "50m 52Mi", nil, "The pod's CPU is raised from 10m to 50m, the minimum of size class general-purpose."},
		{"memory keeps CPU up", general, "500m 2Gi", "10m 2Gi", "308m 2Gi", nil, "at most 6.5Gi of memory per CPU"},
		{"a rescue brings CPU with it", general, "50m 256Mi/256Mi", "50m 1Gi/1Gi", "154m 1Gi/1Gi", inPlace, "per CPU"},
		{"a decrease is taken back before another container grows", general, "20m 64Mi, 30m 64Mi", "20m 64Mi, 5m 64Mi", "20m 64Mi, 30m 64Mi", nil, "minimum"},
		{"the class beats an owner's value", general, "500m 256Mi", "10m 256Mi", "50m 256Mi", pinCPU, "minimum"},
		{"an automatic container gives way before an owner's", general, "50m 64Mi, 10m 64Mi", "50m 64Mi, 10m 960Mi", "50m 64Mi, 104m 960Mi", pinCPU, "per CPU"},
		{"a size from before the class is raised for a new pod", general, "10m 64Mi", "10m 64Mi", "50m 64Mi", nil, "minimum"},
		{"a pod from before the class is not made to meet it", general, "10m 64Mi", "10m 2Gi", "10m 2Gi", inPlace, ""},
		{"an increase stops at the maximum", general, "20 100Gi", "20 200Gi", "20 110Gi", inPlace, "above the maximum of 110Gi in size class general-purpose."},
		{"a pod above the maximum may shrink", general, "40 100Gi", "35 100Gi", "35 100Gi", inPlace, ""},
		{"an owner's value above the maximum is not taken", general, "1 4Gi", "31 4Gi", "1 4Gi", pinCPU, "above the maximum of 30"},
		{"what the ratio adds stops at the maximum too", general, "1 4Gi", "20 4Gi", "8 8Gi", func(_ *fit.Pod, c *fit.Constraints) { c.Class.Max[size.Memory] = 8 * size.Gi }, "maximum of 8Gi"},
		{"CPU moves in steps without bursting", fixed, "1/1 1Gi/1Gi", "300m/300m 1Gi/1Gi", "500m/500m 1Gi/1Gi", inPlace, "steps of 250m"},
		{"a request follows its limit without bursting", fixed, "1/1 1Gi/1Gi", "1/1 1Gi/2Gi", "1/1 2Gi/2Gi", inPlace, "has no bursting"},
		{"a lifted limit keeps the pod Burstable", general, "50m/100m 256Mi/256Mi", "50m/100m 1Gi/1Gi", "154m/155m 1Gi/1Gi", inPlace, "per CPU"},
		{"a rescue gets what the node's CPU allows", general, "500m 2Gi", "500m 8Gi", "900m 5997Mi", func(_ *fit.Pod, c *fit.Constraints) { c.Node = size.Amounts{1000, 64 * size.Gi} }, "more memory needs more CPU"},
		{"no container is restarted for the ratio", general, "100m 256Mi", "100m 1Gi", "100m 672Mi", func(p *fit.Pod, _ *fit.Constraints) {
			p.InPlace, p.Containers[0].Restarts[size.CPU] = true, true
		}, "cannot be changed in place"},
	} {
		t.Run(c.name, func(t *testing.T) {
			pod, to := &fit.Pod{}, strings.Split(c.to, ", ")
			for i, from := range strings.Split(c.from, ", ") {
				pod.Containers = append(pod.Containers, fit.Container{Name: fmt.Sprint("c", i), From: classSize(from), To: classSize(to[i])})
			}
			rules, _ := sizeclass.RulesFor(classes[c.class], &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "c0"}}}})
			constraints := &fit.Constraints{Class: &rules}
			if c.change != nil {
				c.change(pod, constraints)
			}
			fit.Fit(pod, constraints)
			var notes string
			for i, want := range strings.Split(c.want, ", ") {
				got := pod.Containers[i]
				if got.To != classSize(want) {
					t.Errorf("container %d got %v, want %v", i, got.To, classSize(want))
				}
				notes += got.Notes[size.CPU].Reason.Message() + got.Notes[size.Memory].Reason.Message()
			}
			if !strings.Contains(notes, c.note) || (c.note == "") != (notes == "") {
				t.Errorf("the notes are %q, want %q", notes, c.note)
			}
		})
	}
}

func TestADerivedInitRequestFollowsTheContainers(t *testing.T) {
	pod := &fit.Pod{
		Shape:      fit.Shape{Inits: []fit.Init{{Size: classSize("500m 2Gi"), Derived: [...]bool{true, false}}}},
		Containers: []fit.Container{{From: classSize("500m 2Gi"), To: classSize("100m 512Mi")}},
	}
	if got, want := pod.Requests(fit.After), (size.Amounts{100, 2 * size.Gi}); got != want {
		t.Errorf("the pod reserves %v, want %v", got, want)
	}
}

func proposeAtRandom(t *rapid.T, sizing *fit.Pod) {
	for i := range sizing.Containers {
		c := &sizing.Containers[i]
		for _, r := range size.Resources {
			if c.Pinned[r] = rapid.IntRange(0, 5).Draw(t, "pinned") == 5; rapid.Bool().Draw(t, "moves") {
				c.To[r].Request = rapid.Int64Range(1, 60_000).Draw(t, "request") * r.Unit()
				if c.To[r].Limit != 0 {
					c.To[r].Limit = c.To[r].Request * rapid.Int64Range(1, 2).Draw(t, "limit")
				}
			}
		}
	}
}

// The pod goes the way of a real one: the class, then sizing, then the class again.
func TestAdmissionHasNothingToUndoAfterTheFit(t *testing.T) {
	classes, sized := classtest.Classes(), 0
	rapid.Check(t, func(t *rapid.T) {
		class := classes[rapid.IntRange(0, len(classes)-1).Draw(t, "class")]
		pod := sizeclass.Admit(class, classtest.Pod().Draw(t, "pod"), ratio.Defaults()).Pod
		if pod == nil || pod.Spec.Resources != nil {
			return
		}
		rules, _ := sizeclass.RulesFor(class, pod)
		constraints := &fit.Constraints{Class: &rules, Node: rapid.SampledFrom([]size.Amounts{{}, {4000, 16 * size.Gi}}).Draw(t, "node")}
		sizing := fit.FromSpec(&pod.Spec)
		sizing.InPlace, sizing.KeepQoS = rapid.Bool().Draw(t, "in place"), rapid.Bool().Draw(t, "keep QoS")
		proposeAtRandom(t, sizing)
		fit.Fit(sizing, constraints)
		if sizing.Changed() {
			sized++
		}
		if sizing.InPlace && sizing.QoS(fit.After) != sizing.QoS(fit.Before) {
			t.Fatalf("a %s pod became %s in place", sizing.QoS(fit.Before), sizing.QoS(fit.After))
		}
		var names []string
		for _, c := range sizing.Containers {
			c.To.WriteTo(&fit.Find(&pod.Spec, c.Name).Resources)
			names = append(names, fmt.Sprintf("%q:{}", c.Name))
		}
		pod.Annotations[v1alpha1.AnnotationDeclared] = "{" + strings.Join(names, ",") + "}"
		if !sizing.InPlace {
			again := sizeclass.Admit(class, pod, ratio.Defaults())
			if pod = again.Pod; pod == nil {
				t.Fatalf("the class refuses the sized pod: %s", again.Refusal)
			}
			for _, c := range sizing.Containers {
				if got := size.FromRequirements(fit.Find(&pod.Spec, c.Name).Resources); got.Requests() != c.To.Requests() && c.To[size.CPU].Request*c.To[size.Memory].Request != 0 {
					t.Fatalf("the class changed %s from %v to %v: %v", c.Name, c.To, got, again.Adjustments)
				}
			}
		}
		if err := classtest.Check(class, pod); err != nil {
			t.Fatalf("%v\n%+v", err, sizing)
		}
	})
	if !t.Failed() && sized < 20 {
		t.Errorf("only %d pods got another size", sized)
	}
}
