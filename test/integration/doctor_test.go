package integration

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/doctor"
	"trimtab.dev/trimtab/internal/engine/hpa"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/user/podcount"
	"trimtab.dev/trimtab/test/kit"
)

// diagnosis is a finding of a check or on an autoscaler, with a text that its message has.
type diagnosis struct {
	subject string
	reason  reason.Code
	says    string
}

// awaitDiagnoses waits until doctor gives these findings, each with a fix, and no other on the namespace's autoscalers.
func (s scaled) awaitDiagnoses(want ...diagnosis) {
	s.t.Helper()
	kit.Eventually(s.t, "doctor names the causes", func() error {
		result := bed.Run(s.t, "doctor", "-n", s.ns, "-o", "json")
		var report doctor.Report
		if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil {
			return errors.New(result.Stderr)
		}
		missing, faults := slices.Clone(want), []error{kit.Expect((result.Code == 0) == report.Healthy, "the exit code is %d", result.Code)}
		for _, check := range report.Checks {
			for _, f := range check.Findings {
				matches := func(d diagnosis) bool {
					return (d.subject == f.Autoscaler || d.subject == check.Name) && d.reason == f.Reason && strings.Contains(f.Message, d.says) && f.Fix != ""
				}
				missing = slices.DeleteFunc(missing, matches)
				faults = append(faults, kit.Expect(check.Name != "autoscalers" || slices.ContainsFunc(want, matches), "it also finds %+v", f))
			}
		}
		return errors.Join(append(faults, kit.Expect(len(missing) == 0, "it misses %+v in %+v", missing, report))...)
	})
}

func TestDoctorNamesWhatIsWrongWithEachAutoscaler(t *testing.T) {
	t.Parallel()
	s := scaled{t, bed.Namespace(t)}
	twin, requests := s.foreign("twice"), queueMetric()
	twin.Name = "twin"
	requests.Type, requests.Pods, requests.External = autoscalingv2.PodsMetricSourceType, (*autoscalingv2.PodsMetricSource)(requests.External), nil
	bed.Create(t,
		s.app("healthy").Deployment(), s.foreign("healthy"),
		s.app("sidecar").Sidecar("proxy").Requests("", "32Mi").Deployment(), s.foreign("sidecar"),
		s.app("adapters").Deployment(), s.foreign("adapters", queueMetric(), requests),
		s.app("pinned").Uses("700m", "100Mi").Deployment(), s.foreign("pinned"),
		s.app("capped").Limits("500m", "").Deployment(), s.foreign("capped", hpa.UtilizationMetric(size.CPU, 120)),
		s.app("twice").Deployment(), s.foreign("twice"), twin,
		kit.App(s.ns, "unprobed").Replicas(2).Requests("500m", "").Deployment(), s.foreign("unprobed"),
		s.foreign("synced"), s.foreign("orphan"),
	)
	kit.Must(t, bed.Client.Create(t.Context(), s.app("synced").Deployment(), client.FieldOwner("argocd-controller")))
	bed.AwaitPods(t, s.ns, "pinned", 4, kit.Ready)
	s.awaitDiagnoses(
		diagnosis{"sidecar", hpa.RequestMissing, "container proxy has no CPU request"},
		diagnosis{"adapters", doctor.AdapterMissing, "no adapter serves external.metrics.k8s.io"},
		diagnosis{"adapters", doctor.AdapterMissing, "no adapter serves custom.metrics.k8s.io"},
		diagnosis{"pinned", hpa.AtMaximumReplicas, "maximum of 4 replicas, and the load calls for 8"},
		diagnosis{"capped", doctor.TargetUnreachable, "the limit is 500m"},
		diagnosis{"twice", doctor.TwoAutoscalers, "twin"},
		diagnosis{"twin", doctor.TwoAutoscalers, "twice"},
		diagnosis{"unprobed", doctor.NoReadinessProbe, "no readiness probe"},
		diagnosis{"synced", doctor.ReplicasOverwritten, "Argo CD"},
		diagnosis{"orphan", hpa.NotScalable, "deployment/orphan"},
	)
	s.run("doctor", 1, "hpa "+s.ns+"/sidecar:", "Fix: Set resources.requests.cpu on container proxy")
}

func TestDoctorSeesASmallQuotaAndFailingMetrics(t *testing.T) {
	t.Parallel()
	s := scaled{t, bed.Namespace(t)}
	bed.Create(t, s.app("web").Deployment(), s.foreign("web"))
	bed.AwaitPods(t, s.ns, "web", 2, kit.Ready)
	bed.Apply(t, s.ns, `{apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {requests.cpu: 1600m}}}`)
	bed.Nodes.SetMetricsDown(s.ns, true)
	s.awaitDiagnoses(diagnosis{"web", doctor.MaximumOverQuota, "only 3 of its maximum of 4"}, diagnosis{"web", doctor.MetricsServerUnhealthy, "<unknown>"})
}

func TestDoctorSeesFlapping(t *testing.T) {
	t.Parallel()
	s := scaled{t, bed.Namespace(t)}
	a := s.foreign("web")
	a.Spec.Behavior = &autoscalingv2.HorizontalPodAutoscalerBehavior{ScaleDown: &autoscalingv2.HPAScalingRules{StabilizationWindowSeconds: new(int32(0))}}
	bed.Create(t, s.app("web").Deployment(), a)
	for i := range 5 {
		s.load("web", []int64{1000, 100}[i%2])
		bed.AwaitPods(t, s.ns, "web", 3-i%2, kit.Ready)
	}
	s.awaitDiagnoses(diagnosis{"web", doctor.Flapping, "changed direction 4 times"})
}

// It runs alone, as it breaks what other tests need, and they would keep doctor from being quiet.
func TestDoctorIsQuietOnAHealthyClusterAndNamesWhatBreaksInIt(t *testing.T) {
	s := scaled{t, bed.Namespace(t)}
	bed.Create(t, s.app("web").Deployment(), s.foreign("web"))
	kit.Eventually(t, "doctor is quiet", func() error {
		result := bed.Run(t, "doctor", "-n", s.ns)
		return kit.Expect(result.Code == 0 && strings.HasPrefix(result.Stdout, "All is well") && strings.Count(result.Stdout+result.Stderr, "\n") == 1, "it says %+v", result)
	})
	bed.Create(t, &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.ns, Name: "viewer"},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "view"}, Subjects: []rbacv1.Subject{{Kind: "User", Name: "viewer"}},
	})
	if result := bed.As(t, "viewer").Run(t, "doctor", "-n", s.ns); result.Code != 0 || !strings.Contains(result.Stdout, "0 problems and 0 warnings;") {
		t.Errorf("what a user may not see must be skipped, not reported: %+v", result)
	}

	stopOperator(t)
	later := context.WithoutCancel(t.Context())
	binding := &rbacv1.ClusterRoleBinding{ObjectMeta: metav1.ObjectMeta{Name: "trimtab-operator"}}
	var subjects []rbacv1.Subject
	bed.Update(t, binding, func() { subjects, binding.Subjects = binding.Subjects, nil })
	t.Cleanup(func() {
		binding.Subjects = subjects
		kit.Must(t, errors.Join(bed.Client.Update(later, binding), bed.ServeAPI(later, metricsv1beta1.SchemeGroupVersion, bed.Nodes.Metrics())))
	})
	metricsAPI := v1alpha1.WorkloadReference{APIVersion: "apiregistration.k8s.io/v1", Kind: "APIService", Name: "v1beta1.metrics.k8s.io"}
	kit.Must(t, bed.Client.Delete(t.Context(), podcount.Object("", metricsAPI)))
	s.awaitDiagnoses(
		diagnosis{"operator", doctor.OperatorDown, "no operator"},
		diagnosis{"webhook", doctor.WebhookUnreachable, "no answer"},
		diagnosis{"permissions", doctor.PermissionMissing, "trimtab-system/trimtab may not"},
		diagnosis{"metrics", doctor.MetricsServerMissing, "metrics-server is missing"},
		diagnosis{"web", doctor.MetricsServerMissing, "<unknown>"},
	)
}
