//go:build e2e

package e2e

import (
	"errors"
	"testing"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
)

func TestARestorePutsEveryCgroupAtTheDeclaredSizeWithNoRestart(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Policy(t, ns, shortWaits, lowersMemoryLimits, shrinksGuaranteed, func(spec *v1alpha1.SizingPolicySpec) { spec.Resources = nil })
	bed.Create(t,
		bed.App(ns, "burstable").Requests("100m", "256Mi").Limits("500m", "512Mi").Deployment(),
		bed.App(ns, "guaranteed").Replicas(2).Requests("150m", "256Mi").Limits("150m", "256Mi").Deployment())
	small := requestsBetween(kit.Resources("1m", "1Mi"), kit.Resources("75m", "128Mi"))
	kit.Within(t, slowStory, "requests and limits are lowered", func() error {
		return errors.Join(kit.CheckPods(bed.Pods(t, ns, "burstable"), 1, small, bed.InCgroup(t)),
			kit.CheckPods(bed.Pods(t, ns, "guaranteed"), 2, small, limitBelow(128<<20), bed.InCgroup(t)))
	})
	burstable, guaranteed := bed.Pods(t, ns, "burstable"), bed.Pods(t, ns, "guaranteed")

	bed.CLI(t, "restore", "-n", ns)
	bed.AwaitPods(t, ns, "burstable", 1, kit.HasRequests("100m", "256Mi"), kit.HasLimits("500m", "512Mi"), bed.InCgroup(t), samePodAs(burstable), kit.NeverRestarted)
	bed.AwaitPods(t, ns, "guaranteed", 2, kit.HasRequests("150m", "256Mi"), kit.HasLimits("150m", "256Mi"), bed.InCgroup(t), samePodAs(guaranteed), kit.NeverRestarted)

	// More than the lowered limit fits again.
	for i := range guaranteed {
		bed.Use(t, &guaranteed[i], 0, 200)
	}
	bed.AwaitPods(t, ns, "guaranteed", 2, holdsAtLeast(t, 200), samePodAs(guaranteed), kit.NeverRestarted)
}
