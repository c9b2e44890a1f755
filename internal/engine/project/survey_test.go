package project

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/internal/engine/size"
)

// run adds a workload of running pods. With no usage they have no reading.
func (s *Survey) run(declared size.Size, replicas, surge int, usage *size.Amounts) *Survey {
	pod := corev1.Pod{
		Spec:   corev1.PodSpec{Containers: []corev1.Container{{Name: "app"}}},
		Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{{Name: "app", State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}}}},
	}
	declared.WriteTo(&pod.Spec.Containers[0].Resources)
	pod.Labels = map[string]string{"app": fmt.Sprint(len(s.Workloads))}
	s.Workloads = append(s.Workloads, Workload{Template: &corev1.PodTemplateSpec{ObjectMeta: pod.ObjectMeta, Spec: *pod.Spec.DeepCopy()}, Surge: surge})
	for range replicas {
		pod.Name = fmt.Sprint("pod-", len(s.Pods))
		s.Pods = append(s.Pods, pod)
		if usage != nil {
			s.Usage[pod.Name] = map[string]size.Amounts{"app": *usage}
		}
	}
	return s
}

// resized gives every pod another size than its template has.
func (s *Survey) resized(to size.Size) *Survey {
	for i := range s.Pods {
		to.WriteTo(&s.Pods[i].Spec.Containers[0].Resources)
	}
	return s
}

func (s *Survey) sized(to size.Size) *Survey {
	s.Workloads[0].Sized = map[string]size.Size{"app": to}
	return s
}

func newSurvey() *Survey { return &Survey{Usage: map[string]map[string]size.Amounts{}} }

func adopting(t *testing.T) Input {
	t.Helper()
	in := shop(t, `{tier: small, environments: [{name: live, adopt: true}]}`)
	in.addNamespace("shop-live", nil)
	return in
}

func TestAFirstQuota(t *testing.T) {
	half := size.Size{{Request: 500, Limit: 500}, {Request: size.Gi, Limit: size.Gi}}
	for name, c := range map[string]struct {
		survey         *Survey
		caps, defaults string
	}{
		"use and surge within the tier": {survey: newSurvey().run(half, 3, 1, nil), caps: small},
		"use plus a quarter":            {survey: newSurvey().run(half, 8, 1, nil), caps: "CPU 5 (limit 6), memory 10Gi (limit 12Gi) overridden"},
		"use plus the largest surge": {
			survey: newSurvey().run(half, 4, 3, nil).run(half, 4, 2, nil), caps: "CPU 5500m (limit 6), memory 11Gi (limit 12Gi) overridden",
		},
		"use fits, but its next rollout would not": {survey: newSurvey().run(half, 4, 1, nil), caps: "CPU 2500m (limit 6), memory 6Gi (limit 12Gi) overridden"},
		"a request above the default limit": {
			survey: newSurvey().run(size.Size{{Request: 300}}, 1, 1, &size.Amounts{}), caps: small, defaults: "CPU 25m (limit 300m), memory 32Mi (limit 128Mi)",
		},
		"raised defaults are counted": {
			survey: newSurvey().run(size.Size{}, 8, 1, &size.Amounts{10, size.Gi}),
			caps:   "CPU 2 (limit 6), memory 6Gi (limit 20Gi) overridden", defaults: "CPU 25m (limit 100m), memory 32Mi (limit 2Gi)",
		},
		"pods that were sized up surge at their own size": {
			survey: newSurvey().run(half, 2, 2, nil).resized(size.Size{{Request: 1000, Limit: 1000}}), caps: "CPU 4 (limit 6), memory 6Gi (limit 12Gi) overridden",
		},
		"pods that get their size when they are replaced": {
			survey: newSurvey().run(size.Size{}, 8, 1, &size.Amounts{}).sized(size.Size{{Request: 700}}), caps: "CPU 7 (limit 7), memory 6Gi (limit 12Gi) overridden",
		},
		"a limit that a webhook gave": {
			survey: newSurvey().run(size.Size{}, 1, 1, nil).resized(half), caps: small, defaults: "CPU 25m (limit 500m), memory 32Mi (limit 1Gi)",
		},
		"a workload that has no pod at present": {
			survey: newSurvey().run(size.Size{{Request: 300}}, 0, 0, nil), caps: small, defaults: "CPU 25m (limit 300m), memory 32Mi (limit 128Mi)",
		},
	} {
		t.Run(name, func(t *testing.T) {
			in := adopting(t)
			for range 2 { // What is recorded stands when the namespace is looked at again.
				plan := in.reconcile(c.survey)
				expect(t, plan, "live Active "+c.caps)
				if got := plan[0].Defaults(); (c.defaults == "" && got != StandardDefaults()) || (c.defaults != "" && got.String() != c.defaults) {
					t.Errorf("the defaults are %s", got)
				}
			}
		})
	}
}

func TestAnAdminMayLowerWhatWasRecorded(t *testing.T) {
	in, survey := adopting(t), newSurvey().run(size.Size{{Request: 4000, Limit: 4000}, {Limit: size.Gi}}, 1, 0, nil)
	if notice := in.reconcile(survey)[0].Notice; notice.Code != OverrideRecorded {
		t.Errorf("the notice is %q", notice)
	}
	in.Project.Spec.RecordedOverrides = nil
	expect(t, in.reconcile(survey), "live Active "+small)
}

func TestALargerTierOutgrowsWhatWasRecorded(t *testing.T) {
	in, survey := adopting(t), newSurvey().run(size.Size{{Request: 4000, Limit: 4000}, {Limit: size.Gi}}, 1, 0, nil)
	in.reconcile(survey)
	in.Project.Spec.Tier = "medium"
	expect(t, in.reconcile(survey), "live Active CPU 5 (limit 12), memory 12Gi (limit 24Gi) overridden")
	in.Project.Spec.Tier = "large"
	expect(t, in.reconcile(survey), "live Active CPU 8 (limit 24), memory 24Gi (limit 48Gi)")
}

func TestAFirstQuotaWaitsForReadingsButNotForEver(t *testing.T) {
	in, survey := adopting(t), newSurvey().run(size.Size{}, 1, 0, nil)
	for range 2 {
		expect(t, in.reconcile(survey), "live Measuring MeasuringUsage")
		in.Now = in.Now.Add(MeasuringTime/2 + time.Second)
	}
	plan := in.reconcile(survey)
	expect(t, plan, "live Active "+small)
	if got := plan[0].Defaults().Limits(); got != (size.Amounts{1000, size.Gi}) {
		t.Errorf("the default limits are %v", got)
	}
}

func TestSizingStartsOnceAndAfterTheQuota(t *testing.T) {
	in := adopting(t)
	mode := func(survey *Survey) string {
		in.reconcile(survey)
		return in.Namespaces["shop-live"].Labels[v1alpha1.LabelMode]
	}
	if got := mode(newSurvey().run(size.Size{}, 1, 0, nil)); got != "" {
		t.Errorf("while it is measured, the mode is %q", got)
	}
	if got := mode(newSurvey()); got != "auto" {
		t.Errorf("with its quota, the mode is %q", got)
	}
	delete(in.Namespaces["shop-live"].Labels, v1alpha1.LabelMode)
	if got := mode(newSurvey()); got != "" {
		t.Errorf("after an admin removed it, the mode is %q", got)
	}
}

func TestDefaultsAgreeWithAnExistingLimitRange(t *testing.T) {
	survey := newSurvey()
	survey.LimitRanges = *parse[[]corev1.LimitRange](t, `[{spec: {limits: [{type: Container, default: {memory: 512Mi}, defaultRequest: {memory: 256Mi}}]}}]`)
	if got := survey.Defaults().String(); got != "CPU 25m (limit 100m), memory 256Mi (limit 512Mi)" {
		t.Error(got)
	}
}

func TestEveryWorkloadCanRollOutUnderItsFirstQuota(t *testing.T) {
	for seed := range 500 {
		random, survey := rand.New(rand.NewPCG(1, uint64(seed))), newSurvey()
		var replicas []int
		for range 1 + random.IntN(5) {
			var declared size.Size
			for _, r := range size.Resources {
				request := random.Int64N(2) * random.Int64N(2000) * r.Unit()
				declared[r] = size.Pair{Request: request, Limit: random.Int64N(3) * request}
			}
			replicas = append(replicas, random.IntN(6))
			survey.run(declared, replicas[len(replicas)-1], random.IntN(3), &size.Amounts{random.Int64N(900), random.Int64N(size.Gi)})
		}
		plan := adopting(t).reconcile(survey)
		var use, surge size.Size
		for i, workload := range survey.Workloads {
			admitted := size.FromRequirements(workload.Template.Spec.Containers[0].Resources)
			for _, d := range quota.Dimensions {
				if d.Of(admitted) == 0 {
					*d.In(&admitted) = d.Of(plan[0].Defaults())
				}
			}
			if admitted[size.CPU].Request > admitted[size.CPU].Limit || admitted[size.Memory].Request > admitted[size.Memory].Limit {
				t.Fatalf("seed %d: a pod would be invalid: %s", seed, admitted)
			}
			use, surge = quota.Sum(use, quota.Times(admitted, replicas[i])), quota.Max(surge, quota.Times(admitted, workload.Surge))
		}
		if over := quota.Excess(quota.Sum(use, surge), quota.FromAmounts(*plan[0].Status.Quota)); !over.IsZero() {
			t.Fatalf("seed %d: a rollout is %s over", seed, over)
		}
	}
}
