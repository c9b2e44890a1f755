package conformance

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/test/kit"
)

func longHook(s scenario) {
	const seconds = 30
	creating := waitingFor("ContainerCreating")
	s.start(s.app(0, 0).PostStart(seconds), creating)
	kit.Eventually(s.t, "the events say that the container has started", func() error {
		var reasons []string
		for _, event := range s.cluster.Events(s.t, s.namespace, "") {
			if event.Source.Component == "kubelet" && event.Type == corev1.EventTypeNormal {
				reasons = append(reasons, event.Reason)
			}
		}
		slices.Sort(reasons)
		return kit.Expect(slices.Equal(reasons, []string{"Created", "Pulled", "Started"}), "the kubelet's events are %v", reasons)
	})
	pod := s.await()
	kit.Must(s.t, creating(pod))
	if sandbox := kit.Condition(pod, corev1.PodReadyToStartContainers); sandbox.Status != corev1.ConditionFalse || pod.Status.PodIP != "" {
		s.t.Errorf("during the hook the pod has the address %q and the condition %+v", pod.Status.PodIP, sandbox)
	}

	pod = s.await(kit.Ready, kit.NeverRestarted)
	started, ready := kit.Status(pod, "app").State.Running.StartedAt, kit.Condition(pod, corev1.PodReady).LastTransitionTime
	if ready.Sub(started.Time) < seconds*time.Second {
		s.t.Errorf("the container's run should include its hook, but it started at %s and was ready at %s", started, ready)
	}
}

func initKilled(s scenario) {
	workload := s.node.AddInit(s.app(0, 0), "setup", 100).Requests("10m", "32Mi").Limits("", "32Mi")
	s.start(workload, waitingFor("PodInitializing"), func(pod *corev1.Pod) error {
		return killedAndBackingOff(kit.Status(pod, "setup"))
	})
}

// waitingFor checks that a pod is pending, and why its container "app" has not started.
func waitingFor(reason string) func(*corev1.Pod) error {
	return func(pod *corev1.Pod) error {
		state := kit.Status(pod, "app").State
		return kit.Expect(pod.Status.Phase == corev1.PodPending && state.Waiting != nil && state.Waiting.Reason == reason,
			"the pod is %s, and the container's state is %v", pod.Status.Phase, &state)
	}
}
