package integration

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/hpa"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/user/podcount"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/simnode"
)

// scaled is the Deployment "web" in a namespace of its own.
type scaled struct {
	t  *testing.T
	ns string
}

const webSizing = "deployment-web"

var webRef = v1alpha1.WorkloadReference{APIVersion: "apps/v1", Kind: "Deployment", Name: "web"}

func newScaled(t *testing.T, changes ...func(*v1alpha1.SizingPolicySpec)) scaled {
	t.Parallel()
	s := scaled{t, bed.Namespace(t)}
	bed.Policy(t, s.ns, changes...)
	return s
}

// app is two pods that request 500m and use a tenth of it.
func (s scaled) app(name string) *kit.Workload {
	return kit.App(s.ns, name).Replicas(2).Requests("500m", "512Mi").Uses("50m", "100Mi").Edit(func(c *corev1.Container) {
		c.ReadinessProbe = &corev1.Probe{ProbeHandler: corev1.ProbeHandler{Exec: &corev1.ExecAction{Command: []string{"true"}}}}
	})
}

// foreign is someone else's autoscaler on a Deployment: 2 to 4 pods, at 70% CPU unless metrics are given.
func (s scaled) foreign(name string, metrics ...autoscalingv2.MetricSpec) *hpa.Autoscaler {
	workload := webRef
	workload.Name = name
	spec := hpa.Spec(workload, &v1alpha1.Autoscale{MinReplicas: new(int32(2)), MaxReplicas: new(int32(4))})
	if len(metrics) > 0 {
		spec.Metrics = metrics
	}
	return &hpa.Autoscaler{ObjectMeta: metav1.ObjectMeta{Namespace: s.ns, Name: name}, Spec: spec}
}

// sizing must be created before the workload, or the operator may make its own first.
func (s scaled) sizing(settings v1alpha1.Autoscale) *v1alpha1.Sizing {
	return &v1alpha1.Sizing{ObjectMeta: metav1.ObjectMeta{Namespace: s.ns, Name: webSizing}, Spec: v1alpha1.SizingSpec{Workload: webRef, Autoscale: &settings}}
}

// load shares CPU among a workload's pods.
func (s scaled) load(name string, millicores int64) {
	bed.Nodes.SetLoad(simnode.Target{Namespace: s.ns, Workload: name}, func(at simnode.Moment) simnode.Usage {
		return simnode.Usage{MilliCPU: millicores / int64(max(at.Replicas, 1)), Memory: 100 * size.Mi}
	})
}

// run requires a command's exit code, and that it prints each text on either stream.
func (s scaled) run(line string, code int, texts ...string) kit.Result {
	s.t.Helper()
	result := bed.Run(s.t, append(strings.Fields(line), "-n", s.ns)...)
	printed := result.Stdout + result.Stderr
	if result.Code != code || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(printed, text) }) {
		s.t.Fatalf("trimtab %s: want exit code %d and %q, got %d and:\n%s", line, code, texts, result.Code, printed)
	}
	return result
}

func (s scaled) autoscalers() []hpa.Autoscaler {
	var list autoscalingv2.HorizontalPodAutoscalerList
	kit.Must(s.t, bed.Client.List(s.t.Context(), &list, client.InNamespace(s.ns)))
	return list.Items
}

// awaitTargets waits until the namespace's autoscalers have these targets and no others.
func (s scaled) awaitTargets(want ...string) {
	s.t.Helper()
	kit.Eventually(s.t, "the autoscalers are as expected", func() error {
		var got []string
		for _, a := range s.autoscalers() {
			for _, m := range hpa.Metrics(&a.Spec) {
				got = append(got, a.Name+": "+m.String()+" at "+m.TargetText())
			}
		}
		return kit.Expect(slices.Equal(got, want), "they have %q, not %q", got, want)
	})
}

func (s scaled) awaitCondition(status metav1.ConditionStatus, why reason.Code, text string) *v1alpha1.Sizing {
	s.t.Helper()
	return bed.AwaitSizing(s.t, s.ns, webSizing, func(sizing *v1alpha1.Sizing) error {
		c := meta.FindStatusCondition(sizing.Status.Conditions, v1alpha1.ConditionAutoscalingReady)
		return kit.Expect(c != nil && c.Status == status && c.Reason == string(why) && strings.Contains(c.Message, text), "AutoscalingReady is %+v", c)
	})
}

func (s scaled) awaitEntry(severity v1alpha1.Severity, why reason.Code) (count int) {
	s.t.Helper()
	kit.Eventually(s.t, "the journal has "+string(why), func() error {
		count = len(slices.DeleteFunc(bed.Journal(s.t, s.ns), func(e v1alpha1.JournalEntry) bool { return e.Severity != severity || e.Reason != string(why) }))
		return kit.Expect(count > 0, "it has no such entry")
	})
	return count
}

func (s scaled) deployment() *appsv1.Deployment {
	d := &appsv1.Deployment{}
	kit.Must(s.t, bed.Client.Get(s.t.Context(), client.ObjectKey{Namespace: s.ns, Name: "web"}, d))
	return d
}

func (s scaled) expectCount(want int32) {
	s.t.Helper()
	if got := *s.deployment().Spec.Replicas; got != want {
		s.t.Fatalf("the count is %d, not %d", got, want)
	}
}

func requestsLessThan(r size.Resource, amount int64) func(*corev1.Pod) error {
	return func(pod *corev1.Pod) error {
		got := size.FromRequirements(*kit.Actual(pod, "app"))[r].Request
		return kit.Expect(got > 0 && got < amount, "the %s request is %s", r, r.Text(got))
	}
}

func queueMetric() autoscalingv2.MetricSpec {
	return autoscalingv2.MetricSpec{Type: autoscalingv2.ExternalMetricSourceType, External: &autoscalingv2.ExternalMetricSource{
		Metric: autoscalingv2.MetricIdentifier{Name: "queue"},
		Target: autoscalingv2.MetricTarget{Type: autoscalingv2.AverageValueMetricType, AverageValue: resource.NewQuantity(10, resource.DecimalSI)},
	}}
}

func TestAManagedAutoscalerFollowsLoadAndLeavesItsCountWhenSwitchedOff(t *testing.T) {
	s := newScaled(t)
	bed.Create(t, s.sizing(v1alpha1.Autoscale{Enabled: true, MinReplicas: new(int32(2))}), s.app("web").Deployment())
	s.run("autoscale deploy/web --max 4", 0, "from 2 to 4 replicas, holding CPU at 70%")
	bed.AwaitPods(t, s.ns, "web", 2, kit.HasRequests("500m", ""), requestsLessThan(size.Memory, 256*size.Mi))
	s.run("scale deploy/web 3", 1, "is autoscaled")
	s.run("autoscale deploy/web --remove", 1, "only while autoscaling is off")

	s.load("web", 2100)
	bed.AwaitPods(t, s.ns, "web", 4, kit.Ready, kit.HasRequests("500m", ""))
	s.awaitEntry(v1alpha1.SeverityInfo, hpa.ReplicasChanged)
	s.awaitEntry(v1alpha1.SeverityWarning, hpa.AtMaximumReplicas)
	awaitOutput(t, s.ns, "explain deploy/web", "TrackedByAutoscaler", "stops at the maximum of 4",
		"2100m used of 2000m requested is 105%, against a target of 70%. ceil(4 x 105 / 70) = 6.")
	for _, entry := range s.deployment().ManagedFields {
		if strings.Contains(entry.FieldsV1.String(), `"f:replicas"`) && entry.Subresource != "status" && entry.Manager != "kube-controller-manager" {
			t.Errorf("%s wrote the count", entry.Manager)
		}
	}

	s.run("autoscale deploy/web --off --dry-run", 0, "keeps 4 replicas")
	s.awaitTargets("deployment-web: CPU at 70%")
	s.run("autoscale deploy/web --off --max 3", 0, "keeps 3 replicas")
	s.awaitTargets()
	if stored := hpa.StoredReplicas(s.awaitCondition(metav1.ConditionFalse, hpa.AutoscalingOff, "2 to 3")); stored != 3 {
		t.Errorf("the stored count is %d", stored)
	}
	s.expectCount(3)
	if alerts := s.awaitEntry(v1alpha1.SeverityWarning, hpa.AtMaximumReplicas); alerts != 1 {
		t.Errorf("one episode at the maximum gave %d alerts", alerts)
	}
	s.run("autoscale deploy/web --remove", 0)
	s.run("scale deploy/web 7", 0, "from 3 to 7")
	s.expectCount(7)
}

func TestAStoppedWorkloadStaysStoppedAndRestartsAtItsStoredCount(t *testing.T) {
	s := newScaled(t)
	s.load("web", 1000)
	bed.Create(t, s.sizing(v1alpha1.Autoscale{Enabled: true}), s.app("web").Replicas(3).Deployment())
	bed.AwaitSizing(t, s.ns, webSizing, func(sizing *v1alpha1.Sizing) error {
		return kit.Expect(sizing.Status.Autoscale != nil && sizing.Status.Autoscale.Replicas == 3, "the status has %+v", sizing.Status.Autoscale)
	})
	deployment := s.deployment()
	bed.Update(t, deployment, func() { deployment.Spec.Replicas = new(int32(0)) })
	s.awaitCondition(metav1.ConditionFalse, hpa.WorkloadStopped, "0 replicas")

	s.run("autoscale deploy/web --off", 0, "stays stopped")
	s.expectCount(0)
	s.run("scale deploy/web", 0, "from 0 to 3")
	s.expectCount(3)
}

func TestMetricsAndBehaviorPassThroughAndEditsAreUndone(t *testing.T) {
	s := newScaled(t)
	behavior := &autoscalingv2.HorizontalPodAutoscalerBehavior{ScaleDown: &autoscalingv2.HPAScalingRules{StabilizationWindowSeconds: new(int32(900))}}
	sizing := s.sizing(v1alpha1.Autoscale{Enabled: true, CPUTarget: new(int32(150)), Metrics: []autoscalingv2.MetricSpec{queueMetric()}, Behavior: behavior})
	bed.Create(t, sizing, s.app("web").Deployment())
	targets := []string{"deployment-web: CPU at 150%", "deployment-web: external metric queue at 10 a pod"}
	s.awaitTargets(targets...)
	a := &s.autoscalers()[0]
	if window := *a.Spec.Behavior.ScaleDown.StabilizationWindowSeconds; window != 900 {
		t.Errorf("the window is %d s", window)
	}
	bed.Update(t, a, func() { a.Spec.Metrics = a.Spec.Metrics[:1] })
	s.awaitTargets(targets...)
	kit.Must(t, bed.Client.Delete(t.Context(), a))
	s.awaitTargets(targets...)

	// Only the HPA's own validation knows that this metric lacks its source.
	bed.Update(t, sizing, func() { sizing.Spec.Autoscale.Metrics[0].External = nil })
	s.awaitCondition(metav1.ConditionFalse, hpa.AutoscalingInvalid, "external")
	s.awaitTargets(targets...)
	s.expectCount(2)
}

func TestBadAutoscaleSettingsAreRefusedWithTheirCause(t *testing.T) {
	s := newScaled(t, func(spec *v1alpha1.SizingPolicySpec) { spec.Mode = v1alpha1.ModeRecommend })
	bed.Create(t, s.app("web").Sidecar("proxy").Requests("", "32Mi").Deployment(), s.app("agent").DaemonSet())
	for line, cause := range map[string]string{
		"deploy/web --min 2":         "needs a maximum",
		"deploy/web --min 6 --max 5": "the minimum of 6 is above the maximum of 5",
		"deploy/web --min 0 --max 5": "at least 1 replica",
		"deploy/web --max 5 --cpu 0": "needs a target",
		"deploy/web --max 5":         "container proxy has no CPU request",
		"ds/agent --max 5":           "no scale subresource",
		"deploy/gone --max 5":        "gone",
	} {
		s.run("autoscale "+line, 1, cause)
	}
	for cause, settings := range map[string]v1alpha1.Autoscale{
		"minReplicas is above maxReplicas": {Enabled: true, MinReplicas: new(int32(6))},
		"greater than or equal to 1":       {Enabled: true, MinReplicas: new(int32(0))},
		"needs a target":                   {Enabled: true, CPUTarget: new(int32(0))},
	} {
		if err := bed.Client.Create(t.Context(), s.sizing(settings)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("want a refusal with %q, got %v", cause, err)
		}
	}
	s.awaitTargets()

	sizing := bed.AwaitSizing(t, s.ns, webSizing)
	bed.Update(t, sizing, func() { sizing.Spec.Autoscale = &v1alpha1.Autoscale{Enabled: true, Joint: true} })
	s.awaitCondition(metav1.ConditionFalse, hpa.RequestMissing, "container proxy has no CPU request")
	s.expectCount(2)
}

func TestJointModeSizesTheRequestAndKeepsTheScalingPoint(t *testing.T) {
	s := newScaled(t)
	s.load("web", 100)
	bed.Create(t, s.app("web").Deployment())
	bed.AwaitPods(t, s.ns, "web", 2, requestsLessThan(size.CPU, 100))
	s.run("autoscale deploy/web --min 2 --max 6 --dry-run", 0, "in joint mode it would mean 350m")
	s.run("autoscale deploy/web --min 2 --max 6 --joint", 0, "in joint mode")
	s.awaitTargets("deployment-web: CPU at 350m a pod")

	// 70% of the declared 500m calls for 3 pods; 70% of the request in force would call for the maximum.
	s.load("web", 1000)
	bed.AwaitPods(t, s.ns, "web", 3, kit.Ready)
	s.load("web", 100)
	bed.AwaitPods(t, s.ns, "web", 2, kit.Ready)

	s.run("autoscale deploy/web --joint=false", 0)
	s.awaitTargets("deployment-web: CPU at 70%")
	kit.Must(t, kit.CheckPods(bed.Pods(t, s.ns, "web"), 2, func(pod *corev1.Pod) error {
		request := pod.Spec.Containers[0].Resources.Requests.Cpu()
		return kit.Expect(request.MilliValue() >= 500, "the percentage came back at a request of %s", request)
	}))
}

func TestSomeoneElsesAutoscalerIsNeitherEditedNorDoubled(t *testing.T) {
	s := newScaled(t)
	bed.Create(t, s.sizing(v1alpha1.Autoscale{Enabled: true, MinReplicas: new(int32(2))}), s.app("web").Deployment())
	s.awaitTargets("deployment-web: CPU at 70%")
	theirs := s.foreign("web")
	bed.Create(t, theirs)
	s.awaitTargets("web: CPU at 70%")
	if status := s.awaitCondition(metav1.ConditionFalse, hpa.ForeignAutoscaler, "web").Status.Autoscale; status.Name != "web" || status.Managed {
		t.Errorf("the status has %+v", status)
	}
	s.run("autoscale deploy/web --max 9", 1, "someone else's autoscaler, web")
	s.run("scale deploy/web 3", 1, "someone else's autoscaler, web")
	command := s.run("autoscale deploy/web --joint", 0, "kubectl patch hpa web").Stdout
	bed.AwaitPods(t, s.ns, "web", 2, kit.HasRequests("500m", ""), requestsLessThan(size.Memory, 256*size.Mi))
	if diff := cmp.Diff(theirs.Spec, s.autoscalers()[0].Spec); diff != "" {
		t.Fatalf("it was edited:\n%s", diff)
	}

	kit.Must(t, bed.Client.Patch(t.Context(), theirs, jsonPatchIn(command)))
	s.awaitTargets("web: CPU at 350m a pod")
	bed.AwaitPods(t, s.ns, "web", 2, requestsLessThan(size.CPU, 100))
}

func TestAnAutoscalerThatOutlivedItsSizingStaysUntilItIsTakenOver(t *testing.T) {
	s := newScaled(t)
	left := s.foreign("web")
	left.Name, left.Labels = webSizing, map[string]string{hpa.LabelManagedBy: hpa.ManagerName}
	bed.Create(t, left, s.app("web").Deployment())
	s.awaitCondition(metav1.ConditionTrue, hpa.ForeignAutoscaler, "was deleted")
	s.run("scale deploy/web 3", 1, "left behind by a deleted Sizing")
	s.run("autoscale deploy/web --min 2 --max 6 --cpu 60", 0)
	if a := s.autoscalers(); len(a) != 1 || a[0].UID != left.UID || a[0].Spec.MaxReplicas != 6 || hpa.IsOrphan(&a[0]) {
		t.Errorf("it was not taken over: %+v", a)
	}
}

func jsonPatchIn(command string) client.Patch {
	return client.RawPatch("application/json-patch+json", []byte(strings.Split(command, "'")[1]))
}

func TestAKEDAMemoryTriggerIsTracked(t *testing.T) {
	s := newScaled(t)
	bed.Apply(t, s.ns, `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: scaledobjects.keda.sh}
spec:
  group: keda.sh
  scope: Namespaced
  names: {kind: ScaledObject, plural: scaledobjects}
  versions: [{name: v1alpha1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: web}
spec:
  scaleTargetRef: {name: web}
  triggers: [{type: memory, metricType: Utilization, metadata: {value: "75"}}]
`)
	object := podcount.Object(s.ns, v1alpha1.WorkloadReference{APIVersion: "keda.sh/v1alpha1", Kind: "ScaledObject", Name: "web"})
	kit.Must(t, bed.Client.Get(t.Context(), client.ObjectKeyFromObject(object), object))
	theirs := s.foreign("web", hpa.UtilizationMetric(size.Memory, 75))
	theirs.Name, theirs.OwnerReferences = "keda-hpa-web", []metav1.OwnerReference{*metav1.NewControllerRef(object, object.GroupVersionKind())}
	bed.Create(t, theirs, s.app("web").Requests("500m", "192Mi").Deployment())

	bed.AwaitPods(t, s.ns, "web", 2, requestsLessThan(size.CPU, 100), kit.HasRequests("", "192Mi"))
	s.awaitCondition(metav1.ConditionTrue, hpa.ForeignAutoscaler, "keda-hpa-web (from ScaledObject/web)")
	command := s.run("autoscale deploy/web --joint", 0, "kubectl patch scaledobject web", `"144Mi"`).Stdout
	kit.Must(t, bed.Client.Patch(t.Context(), object, jsonPatchIn(command)))
	s.awaitTargets("keda-hpa-web: memory at 75%")
}

func TestAnAutoscalerOnOneMemberTracksItsGroup(t *testing.T) {
	s := newScaled(t)
	bed.Create(t, s.foreign("blue"), s.app("blue").Label(v1alpha1.LabelWorkload, "shop").Deployment(), s.app("green").Label(v1alpha1.LabelWorkload, "shop").Deployment())
	for _, member := range []string{"blue", "green"} {
		bed.AwaitPods(t, s.ns, member, 2, kit.HasRequests("500m", ""), requestsLessThan(size.Memory, 256*size.Mi))
	}
	s.run("explain group/shop", 0, "Autoscaler blue")
}
