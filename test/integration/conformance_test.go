package integration

import (
	"cmp"
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/test/conformance"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/simnode"
)

func TestSimulatedKubelet(t *testing.T) {
	t.Parallel()
	conformance.Run(t, bed.Cluster, simulatedKubelet{node: privateNode(t, "4", "16Gi")})
}

type simulatedKubelet struct{ node string }

func (k simulatedKubelet) App(namespace, name string, millicores, mebibytes int) *kit.Workload {
	return kit.App(namespace, name).Uses(fmt.Sprintf("%dm", millicores), fmt.Sprintf("%dMi", mebibytes)).OnNode(k.node)
}

func (simulatedKubelet) AddInit(workload *kit.Workload, name string, mebibytes int) *kit.Workload {
	return workload.Init(name).Uses("1m", fmt.Sprintf("%dMi", mebibytes))
}

func (simulatedKubelet) AddFileCache(workload *kit.Workload, mebibytes int) *kit.Workload {
	return workload.Caches(fmt.Sprintf("%dMi", mebibytes))
}

func (simulatedKubelet) PodCgroup(_ testing.TB, pod *corev1.Pod) (kit.Cgroup, error) {
	cgroups, err := bed.Nodes.Cgroups(simnode.Target{Namespace: pod.Namespace, Pod: pod.Name, Container: "app"})
	limit := cgroups[pod.Name+"/app"].PodLimit
	return kit.Cgroup{Version: 2, CPULimit: limit.MilliCPU, MemoryLimit: limit.Memory}, err
}

func (k simulatedKubelet) InCgroup(t testing.TB) func(*corev1.Pod) error {
	return func(pod *corev1.Pod) error {
		cgroups, err := bed.Nodes.Cgroups(simnode.Target{Namespace: pod.Namespace, Pod: pod.Name})
		if err != nil {
			return err
		}
		whole, err := k.PodCgroup(t, pod)
		if err = cmp.Or(err, whole.LimitsPod(pod)); err != nil {
			return err
		}
		got, want := cgroups[pod.Name+"/app"], pod.Spec.Containers[0].Resources
		return kit.Expect(got.Request.MilliCPU == want.Requests.Cpu().MilliValue() && got.Limit == simnode.Use(want.Limits.Cpu().String(), want.Limits.Memory().String()),
			"the cgroup holds %+v, but the spec has %v", got, &want)
	}
}
