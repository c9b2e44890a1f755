package safety

import (
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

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
