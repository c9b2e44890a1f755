package safety

import (
	"fmt"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/simnode"
)

// isKept makes a ready pod loop, and expects an alert that names the cause in place of an eviction.
func isKept(t *testing.T, ns, sizing, cause string) {
	t.Helper()
	pods := bed.AwaitPods(t, ns, "api", 1, kit.Ready)
	// A pod's status counts whole seconds, so its first ones cannot be told from never having been ready.
	stays(t, 3*time.Second, ns, "api", 1, kit.Ready)
	bed.Nodes.SetUsage(target(ns, "api"), simnode.Use("5m", "200Mi"))
	bed.AwaitSizing(t, ns, sizing, condition(v1alpha1.ConditionHealthy, "ReplacementBlocked", cause))
	bed.AwaitPods(t, ns, "api", 1, among(pods))
}

func content(ns string) *kit.Workload { return starved(ns, "api").Uses("5m", "10Mi") }

func withEmptyDir(w *kit.Workload, path string) *appsv1.Deployment {
	api := w.Edit(func(c *corev1.Container) { c.VolumeMounts = []corev1.VolumeMount{{Name: "scratch", MountPath: path}} }).Deployment()
	api.Spec.Template.Spec.Volumes = []corev1.Volume{{Name: "scratch", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}}}
	return api
}

func TestAMarkAgainstDisruptionProtectsInAnySpelling(t *testing.T) {
	t.Parallel()
	for name, mark := range map[string]func(*kit.Workload) *kit.Workload{
		"True":    func(w *kit.Workload) *kit.Workload { return w.Annotate(v1alpha1.AnnotationDoNotDisrupt, "True") },
		"yes":     func(w *kit.Workload) *kit.Workload { return w.Annotate(v1alpha1.AnnotationDoNotDisrupt, "yes") },
		"a label": func(w *kit.Workload) *kit.Workload { return w.Label(v1alpha1.AnnotationDoNotDisrupt, "true") },
		"4h":      func(w *kit.Workload) *kit.Workload { return w.Annotate("karpenter.sh/do-not-disrupt", "4h") },
	} {
		t.Run(name, func(t *testing.T) {
			ns, _ := start(t, onlyGrows)
			bed.Create(t, mark(content(ns)).Deployment())
			isKept(t, ns, "deployment-api", "do-not-disrupt")
		})
	}
}

func TestAPodWithDataInAnEmptyDirIsKept(t *testing.T) {
	ns, _ := start(t, onlyGrows)
	bed.Create(t, withEmptyDir(content(ns), "/data"))
	isKept(t, ns, "deployment-api", "emptyDir scratch")
}

func TestAnEmptyDirWithNothingToLoseDoesNotStopARescue(t *testing.T) {
	t.Parallel()
	for name, app := range map[string]func(ns string) *appsv1.Deployment{
		"at tmp":      func(ns string) *appsv1.Deployment { return withEmptyDir(starved(ns, "api"), "/tmp") },
		"never ready": func(ns string) *appsv1.Deployment { return withEmptyDir(starved(ns, "api"), "/data") },
		"marked safe": func(ns string) *appsv1.Deployment {
			return withEmptyDir(starved(ns, "api").Annotate("cluster-autoscaler.kubernetes.io/safe-to-evict", "true"), "/data")
		},
	} {
		t.Run(name, func(t *testing.T) {
			ns, _ := start(t, onlyGrows)
			bed.Create(t, app(ns))
			bed.AwaitPods(t, ns, "api", 1, kit.Ready, kit.HasLimits("", "256Mi"))
		})
	}
}

func TestARescueNeverUpgradesAStatefulSet(t *testing.T) {
	ns, _ := start(t, onlyGrows)
	set := content(ns).StatefulSet()
	set.Spec.UpdateStrategy.Type = appsv1.OnDeleteStatefulSetStrategyType
	bed.Create(t, set)
	bed.AwaitPods(t, ns, "api", 1, kit.Ready)
	bed.Update(t, set, func() { set.Spec.Template.Spec.Containers[0].Image = "example.test/app:2" })
	isKept(t, ns, "statefulset-api", "another revision")
}

func TestASlowPostStartHookIsNoStuckPod(t *testing.T) {
	ns, _ := start(t, onlyGrows, func(spec *v1alpha1.SizingPolicySpec) { spec.Timing.StuckAfter = seconds(2) })
	bed.Create(t, idle(ns, "api").PostStart(12).Deployment())
	first := bed.AwaitPods(t, ns, "api", 1)
	bed.AwaitPods(t, ns, "api", 1, kit.Ready, among(first))
}

func TestAPodWithDataInAnEphemeralVolumeIsKept(t *testing.T) {
	ns, _ := start(t, onlyGrows)
	api := withEmptyDir(content(ns), "/data")
	api.Spec.Template.Spec.NodeName = "sim-1" // The sandbox provisions no volumes, so the scheduler would wait.
	api.Spec.Template.Spec.Volumes[0].VolumeSource = corev1.VolumeSource{Ephemeral: &corev1.EphemeralVolumeSource{VolumeClaimTemplate: &corev1.PersistentVolumeClaimTemplate{
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}},
		},
	}}}
	bed.Create(t, api)
	isKept(t, ns, "deployment-api", "ephemeral volume scratch")
}

func TestARescueNeverAppliesTheEditOfABareReplicaSet(t *testing.T) {
	ns, _ := start(t, onlyGrows)
	api := content(ns).Image("example.test/app:1", "--schema=1").Deployment()
	set := &appsv1.ReplicaSet{ObjectMeta: api.ObjectMeta, Spec: appsv1.ReplicaSetSpec{Selector: api.Spec.Selector, Template: api.Spec.Template}}
	bed.Create(t, set)
	bed.AwaitPods(t, ns, "api", 1, kit.Ready)
	bed.Update(t, set, func() { set.Spec.Template.Spec.Containers[0].Args = []string{"--schema=2"} })
	isKept(t, ns, "replicaset-api", "another command")
}

func TestOneFailureAfterASlowVolumeIsNoStuckPod(t *testing.T) {
	ns, _ := start(t, onlyGrows, func(spec *v1alpha1.SizingPolicySpec) { spec.Timing.StuckAfter = seconds(3) })
	bed.Create(t, idle(ns, "api").Faults(simnode.Mounting).Deployment())
	pods := bed.AwaitPods(t, ns, "api", 1)
	stays(t, severalChecks, ns, "api", 1, among(pods))
	// A failure that is dated ahead stays too young for as long as this watches, however slow the machine.
	failedAt := metav1.NewTime(time.Now().Add(time.Minute))
	bed.Create(t, &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Namespace: ns, Name: "once"}, Reason: "FailedCreatePodSandBox", FirstTimestamp: failedAt, LastTimestamp: failedAt,
		InvolvedObject: corev1.ObjectReference{Kind: "Pod", Namespace: ns, Name: pods[0].Name, UID: pods[0].UID},
	})
	stays(t, severalChecks, ns, "api", 1, among(pods))
}

func TestAMistypedPolicyDoesNotHandItsWorkloadsToALaxerOne(t *testing.T) {
	ns, _ := start(t, onlyGrows)
	strict := kit.ShortPolicy(ns)
	strict.Name, strict.Spec.Priority, strict.Spec.Disruption = ns+"-strict", 1001, v1alpha1.DisruptionNever
	strict.Spec.DecreaseWindows = []v1alpha1.TimeWindow{{Start: "01:00", End: "02:00", TimeZone: "Europe/Berln"}}
	kit.Must(t, says(fmt.Sprint(bed.Client.Create(t.Context(), strict)), "write a time zone like"))

	strict.Spec.DecreaseWindows, strict.Spec.ExcludeContainers = nil, []string{"["}
	bed.Create(t, strict)
	kit.Eventually(t, "the policy is known to be invalid", func() error {
		kit.Must(t, bed.Client.Get(t.Context(), client.ObjectKeyFromObject(strict), strict))
		return kit.Expect(meta.IsStatusConditionFalse(strict.Status.Conditions, v1alpha1.ConditionReady), "it is not")
	})
	bed.Create(t, starved(ns, "api").Deployment())
	pods := bed.AwaitPods(t, ns, "api", 1)
	bed.AwaitSizing(t, ns, "deployment-api", condition(v1alpha1.ConditionReady, "PolicyInvalid", strict.Name))
	stays(t, severalChecks, ns, "api", 1, among(pods))
}

func TestAMistypedUnitIsRefusedInWords(t *testing.T) {
	ns, _ := start(t, onlyGrows)
	bed.Create(t, content(ns).Deployment())
	for _, typo := range []string{"512MB", "512mi"} {
		patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec": {"containers": [{"name": "app", "memory": {"limit": %q}}]}}`, typo))
		kit.Must(t, says(fmt.Sprint(bed.Client.Patch(t.Context(), bed.AwaitSizing(t, ns, "deployment-api"), patch)), "write it like 512Mi or 2Gi"))
	}
}
