//go:build e2e

package e2e

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/test/cluster"
	"trimtab.dev/trimtab/test/kit"
)

func TestEveryGuestRunsPodsOnCgroupV2(t *testing.T) {
	if !cluster.Emulated() {
		t.Skip("this checks the nodes of make e2e-v2")
	}
	t.Parallel()
	ns := bed.Namespace(t)
	var nodes corev1.NodeList
	kit.Must(t, bed.Client.List(t.Context(), &nodes))
	bed.Create(t, bed.App(ns, "everywhere", "-mem=8").Requests("10m", "32Mi").Limits("", "64Mi").DaemonSet())
	bed.AwaitPods(t, ns, "everywhere", len(nodes.Items), kit.Ready, bed.InCgroup(t), holdsAtLeast(t, 8), func(pod *corev1.Pod) error {
		cgroup, err := bed.PodCgroup(t, pod)
		return kit.Expect(err == nil && cgroup.Version == 2, "its cgroup is %+v (%v)", cgroup, err)
	})
}
