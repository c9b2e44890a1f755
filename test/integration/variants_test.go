package integration

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
)

func TestTheStablePodOfACanaryComesBackRescued(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Policy(t, ns)
	serveKind(t, "argoproj.io", "v1alpha1", "Rollout")
	spec := func(track, memory string) map[string]any {
		app := kit.App(ns, track).Requests("10m", memory).Limits("", memory).Uses("5m", "150Mi")
		template, err := runtime.DefaultUnstructuredConverter.ToUnstructured(new(app.Template()))
		kit.Must(t, err)
		return map[string]any{"replicas": int64(1), "template": template}
	}
	rescued := func(pod *corev1.Pod) error {
		limit := kit.Actual(pod, "app").Limits.Memory()
		return kit.Expect(limit.Value()>>20 >= 256 && limit.Value()>>20 <= 264, "the memory limit is %s", limit)
	}
	rollout := customObject(t, ns, "argoproj.io/v1alpha1", "Rollout", "api", spec("stable", "128Mi"))
	runRollout(t, rollout, 1)
	first := bed.AwaitPods(t, ns, "stable", 1, kit.Ready, rescued)[0]

	bed.Update(t, rollout, func() { rollout.Object["spec"] = spec("canary", "1Gi") })
	runRollout(t, rollout, 1)
	bed.AwaitPods(t, ns, "canary", 1, kit.Ready, kit.HasLimits("", "1Gi"))
	bed.AwaitSizing(t, ns, "rollout.argoproj.io-api", func(s *v1alpha1.Sizing) error {
		return kit.Expect(len(s.Status.Variants) == 2, "the variants are %v", s.Status.Variants)
	})
	kit.Must(t, bed.Client.Delete(t.Context(), &first))
	bed.AwaitPods(t, ns, "stable", 1, kit.OtherThan(first), kit.Ready, kit.NeverRestarted, rescued)
}
