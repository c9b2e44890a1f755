// Package conformance holds scenarios that the simulated node and a real kubelet must both pass,
// so that what the sandbox claims about a kubelet is checked on a real one.
package conformance

import (
	"encoding/json"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/test/kit"
)

// Node is the kubelet under test.
type Node interface {
	// App starts a workload whose container needs this much from its start.
	App(namespace, name string, millicores, mebibytes int) *kit.Workload
	// AddInit adds an init container that needs this much memory.
	AddInit(workload *kit.Workload, name string, mebibytes int) *kit.Workload
	// AddFileCache has the container of an App keep this much file cache, which it never reads.
	AddFileCache(workload *kit.Workload, mebibytes int) *kit.Workload
	// InCgroup checks that the cgroups of the container "app" and of its pod hold what the spec says.
	InCgroup(t testing.TB) func(*corev1.Pod) error
	// PodCgroup reads the cgroup that holds all of a running pod's containers.
	PodCgroup(t testing.TB, pod *corev1.Pod) (kit.Cgroup, error)
}

// Run runs every scenario in parallel, each in a namespace that no policy changes.
func Run(t *testing.T, cluster *kit.Cluster, node Node) {
	for name, play := range map[string]func(scenario){
		"a resize reaches the cgroup with no restart":            inPlace,
		"more than the node has is infeasible":                   infeasible,
		"more than is free is deferred until room appears":       deferred,
		"a memory limit below use fails and blocks CPU":          belowUse,
		"RestartContainer restarts":                              restartContainer,
		"a dead container's resize is trapped by the pod cgroup": trapped,
		"a pod with an unlimited container has no trap":          notTrapped,
		"a dead container's CPU limit is trapped too":            cpuTrapped,
		"file cache blocks a lower memory limit":                 belowFileCache,
		"a pod is ContainerCreating through its postStart hook":  longHook,
		"an init container is OOM-killed":                        initKilled,
		"CPU is throttled at its limit":                          throttled,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			play(scenario{t: t, cluster: cluster, node: node, namespace: cluster.Namespace(t)})
		})
	}
}

// scenario follows one pod, named "subject".
type scenario struct {
	t         *testing.T
	cluster   *kit.Cluster
	node      Node
	namespace string
}

const subject = "subject"

func (s scenario) app(millicores, mebibytes int) *kit.Workload {
	return s.node.App(s.namespace, subject, millicores, mebibytes).Requests("10m", "32Mi")
}

func (s scenario) start(workload *kit.Workload, checks ...func(*corev1.Pod) error) *corev1.Pod {
	s.t.Helper()
	s.cluster.Create(s.t, workload.Pod())
	return s.await(checks...)
}

func (s scenario) await(checks ...func(*corev1.Pod) error) *corev1.Pod {
	s.t.Helper()
	return &s.cluster.AwaitPods(s.t, s.namespace, subject, 1, checks...)[0]
}

// withNewPodsUntil plays an attempt again, each time with a new pod, until it reports the outcome.
func (s scenario) withNewPodsUntil(outcome string, attempt func() bool) {
	const tries = 6
	for try := 1; !attempt(); try++ {
		if try == tries {
			s.t.Fatalf("none of %d pods %s", tries, outcome)
		}
		s.t.Logf("trying a new pod, until one %s", outcome)
		kit.Must(s.t, s.cluster.Client.Delete(s.t.Context(), s.await(), client.GracePeriodSeconds(0)))
	}
}

func (s scenario) resize(pod *corev1.Pod, requests, limits corev1.ResourceList) {
	s.t.Helper()
	s.resizeContainer(pod, "app", requests, limits)
}

func (s scenario) resizeContainer(pod *corev1.Pod, name string, requests, limits corev1.ResourceList) {
	s.t.Helper()
	patch, err := json.Marshal(map[string]any{"spec": map[string]any{"containers": []corev1.Container{
		{Name: name, Resources: corev1.ResourceRequirements{Requests: requests, Limits: limits}},
	}}})
	kit.Must(s.t, err)
	kit.Must(s.t, s.cluster.Client.SubResource("resize").Patch(s.t.Context(), pod, client.RawPatch(types.StrategicMergePatchType, patch)))
}

func (s scenario) nodeOf(pod *corev1.Pod) *corev1.Node {
	s.t.Helper()
	var node corev1.Node
	kit.Must(s.t, s.cluster.Client.Get(s.t.Context(), client.ObjectKey{Name: pod.Spec.NodeName}, &node))
	return &node
}

func settled(pod *corev1.Pod) error {
	pending, progress := kit.Condition(pod, corev1.PodResizePending), kit.Condition(pod, corev1.PodResizeInProgress)
	return kit.Expect(pod.Status.ObservedGeneration == pod.Generation && pending.Status == "" && progress.Status == "",
		"generation %d of %d is observed; pending: %q, in progress: %q", pod.Status.ObservedGeneration, pod.Generation, pending.Reason, progress.Status)
}

func reports(kind corev1.PodConditionType, reason string) func(*corev1.Pod) error {
	return func(pod *corev1.Pod) error {
		got := kit.Condition(pod, kind)
		return kit.Expect(got.Status == corev1.ConditionTrue && got.Reason == reason && got.Message != "", "%s is %+v, not %s", kind, got, reason)
	}
}

func restarted(times int32) func(*corev1.Pod) error {
	return func(pod *corev1.Pod) error {
		got := kit.Status(pod, "app").RestartCount
		return kit.Expect(got >= times, "%d restarts, not yet %d", got, times)
	}
}

func backingOffAfterKill(pod *corev1.Pod) error { return killedAndBackingOff(kit.Status(pod, "app")) }

func killedAndBackingOff(status corev1.ContainerStatus) error {
	waiting, last := status.State.Waiting, status.LastTerminationState.Terminated
	return kit.Expect(waiting != nil && waiting.Reason == "CrashLoopBackOff" && last != nil && last.Reason == "OOMKilled" && last.ExitCode == 137,
		"the state is %v after %v", &status.State, last)
}
