//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/capacity"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/test/kit"
)

// nodesByRoom lists the nodes with their pods, the one with the least free CPU first.
func nodesByRoom(t *testing.T) []*capacity.Node {
	t.Helper()
	var nodes corev1.NodeList
	var pods corev1.PodList
	kit.Must(t, bed.Client.List(t.Context(), &nodes))
	kit.Must(t, bed.Client.List(t.Context(), &pods))
	var cluster capacity.Cluster
	for i := range nodes.Items {
		cluster.SetNode(&nodes.Items[i])
	}
	for i := range pods.Items {
		cluster.SetPod(capacity.NewPod(&pods.Items[i]), pods.Items[i].Spec.NodeName)
	}
	return slices.SortedFunc(slices.Values(cluster.Nodes()), func(a, b *capacity.Node) int { return int(a.Free()[size.CPU] - b.Free()[size.CPU]) })
}

func cordon(t *testing.T, node *capacity.Node, cordoned bool) {
	t.Helper()
	patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec": {"unschedulable": %t}}`, cordoned))
	kit.Must(t, bed.Client.Patch(context.WithoutCancel(t.Context()), node.DeepCopy(), patch))
}

// It fills a node and keeps it busy, so it runs alone.
func TestAPodThatWasShrunkAndBoxedInIsRelieved(t *testing.T) {
	nodes := nodesByRoom(t)
	if len(nodes) != 2 || nodes[1].Allocatable[size.CPU] > size.Core {
		t.Skip("this needs two nodes of one CPU, as make e2e-v2 has")
	}
	spare, crowded := nodes[0], nodes[1]
	ns := bed.Namespace(t)
	bed.Policy(t, ns, shortWaits, func(spec *v1alpha1.SizingPolicySpec) { spec.ExcludeContainers = []string{"ballast"} })
	cordon(t, spare, true)
	t.Cleanup(func() { cordon(t, spare, false) })
	api := bed.App(ns, "api").Replicas(2).Requests("300m", "32Mi").Deployment()
	bed.Create(t, api)
	before := bed.AwaitPods(t, ns, "api", 2, kit.Ready, requestsBetween(kit.Resources("10m", ""), kit.Resources("100m", "")), bed.InCgroup(t))

	nodes = nodesByRoom(t)
	free := nodes[slices.IndexFunc(nodes, func(n *capacity.Node) bool { return n.Name == crowded.Name })].Free()[size.CPU]
	ballast := bed.App(ns, "ballast").Edit(func(c *corev1.Container) { c.Name = "ballast" }).Requests(fmt.Sprintf("%dm", free), "32Mi").OnNode(crowded.Name).Pod()
	bed.Create(t, ballast)
	neighbour := bed.AwaitPods(t, ns, "ballast", 1, kit.Ready)[0]
	cordon(t, spare, false)
	bed.Use(t, &neighbour, 650, 0)
	for i := range before {
		bed.Use(t, &before[i], 300, 0)
	}
	start := time.Now()

	kit.Eventually(t, "a pod runs on the other node", func() error {
		pods := bed.Pods(t, ns, "api")
		if !slices.ContainsFunc(pods, func(p corev1.Pod) bool { return kit.Ready(&p) == nil }) {
			t.Fatal("api has lost its last ready pod")
		}
		return kit.Expect(slices.ContainsFunc(pods, func(p corev1.Pod) bool {
			grown := p.Spec.Containers[0].Resources.Requests.Cpu().Cmp(*before[0].Spec.Containers[0].Resources.Requests.Cpu()) > 0
			return p.Spec.NodeName == spare.Name && kit.Ready(&p) == nil && grown
		}), "none does")
	})
	t.Logf("relieved after %s: %s", time.Since(start).Round(time.Second), bed.AwaitEntry(t, ns, "PodMoved").Message)
	bed.Use(t, &neighbour, 0, 0)
	kit.Must(t, bed.Client.Delete(t.Context(), ballast))
	kit.Must(t, bed.Client.Delete(t.Context(), api))
}
