package conformance

import (
	"errors"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/test/kit"
)

// untilTrapped plays an attempt with new pods until one is trapped. A real kubelet now and then restarts the
// container just before it acts on the resize, and then there is no trap.
func (s scenario) untilTrapped(attempt func() bool) { s.withNewPodsUntil("was trapped", attempt) }

// deadForAWhile first holds when a back-off of 20 s begins. A slow kubelet may report CrashLoopBackOff only as it ends.
func deadForAWhile(pod *corev1.Pod) error {
	status, exit := kit.Status(pod, "app"), kit.LastExit(pod, "app")
	return kit.Expect(status.RestartCount >= 2 && status.State.Running == nil && exit != nil && exit.Reason == "OOMKilled",
		"after %d restarts the state is %v", status.RestartCount, &status.State)
}

func trapped(s scenario) {
	s.untilTrapped(s.fallsIntoTrap)
	kit.Must(s.t, s.cluster.Client.Delete(s.t.Context(), s.await()))
	s.cluster.Create(s.t, s.node.App(s.namespace, "replacement", 0, 100).Requests("10m", "32Mi").Limits("", "256Mi").Pod())
	s.cluster.AwaitPods(s.t, s.namespace, "replacement", 1, kit.Ready, kit.NeverRestarted)
}

// fallsIntoTrap raises a dead container's limit well above its need, and reports whether it is killed again.
func (s scenario) fallsIntoTrap() bool {
	pod := s.start(s.app(0, 100).Limits("", "64Mi"), deadForAWhile)
	s.needsKubeletBefore(pod, "1.35", "the trap may be fixed")
	s.resize(pod, nil, kit.Resources("", "256Mi"))
	again := restarted(kit.Status(s.await(settled, kit.HasLimits("", "256Mi")), "app").RestartCount + 1)
	pod = s.await(kit.HasLimits("", "256Mi"), func(pod *corev1.Pod) error {
		if kit.Ready(pod) == nil {
			return nil
		}
		return errors.Join(again(pod), backingOffAfterKill(pod))
	})
	return kit.Ready(pod) != nil
}

func notTrapped(s scenario) {
	workload := s.app(0, 100).Limits("", "64Mi")
	pod := s.start(workload.Container("unlimited").Image(workload.Template().Spec.Containers[0].Image), backingOffAfterKill)
	s.resize(pod, nil, kit.Resources("", "256Mi"))
	s.await(settled, kit.Ready, s.node.InCgroup(s.t))
}

func cpuTrapped(s scenario) {
	var pod *corev1.Pod
	s.untilTrapped(func() bool {
		// The second container has no memory limit, so that more memory brings the first to life.
		workload := s.app(400, 48).Limits("100m", "32Mi")
		workload.Container("other").Image(workload.Template().Spec.Containers[0].Image).Requests("10m", "").Limits("50m", "")
		pod = s.start(workload, deadForAWhile)
		s.needsKubeletBefore(pod, "1.35", "the trap may be fixed")
		s.resize(pod, nil, kit.Resources("500m", "128Mi"))
		pod = s.await(settled, kit.HasLimits("500m", "128Mi"), func(pod *corev1.Pod) error {
			if quotaRefused(pod) == nil {
				return nil
			}
			return kit.Ready(pod)
		})
		return s.podCgroup(pod).CPULimit == 150
	})
	if s.podCgroup(pod).Version == 1 {
		s.cannotStart(pod)
	} else {
		s.isThrottledByItsPod(pod)
	}
	kit.Must(s.t, s.cluster.Client.Delete(s.t.Context(), pod)) // other tests need the CPU
}

// On cgroup v1 the kernel refuses a container a higher CPU limit than its pod's, so a trapped one never starts again.
func (s scenario) cannotStart(pod *corev1.Pod) {
	s.await(restarted(kit.Status(pod, "app").RestartCount+1), quotaRefused)
	// Only a change of CPU in a container that runs heals it.
	s.resizeContainer(pod, "other", kit.Resources("20m", ""), nil)
	s.await(settled, kit.Ready, kit.HasLimits("500m", "128Mi"), s.node.InCgroup(s.t))
}

func quotaRefused(pod *corev1.Pod) error {
	exit := kit.LastExit(pod, "app")
	return kit.Expect(exit != nil && exit.Reason == "StartError" && strings.Contains(exit.Message, "cpu.cfs_quota_us"), "its last exit is %v", exit)
}

func (s scenario) isThrottledByItsPod(pod *corev1.Pod) {
	s.awaitUsage("the container uses about its pod's limit of 150m", func(usage corev1.ResourceList) bool {
		return usage.Cpu().MilliValue() >= 130 && usage.Cpu().MilliValue() <= 165
	})

	s.resize(pod, nil, kit.Resources("", "160Mi"))
	if got := s.podCgroup(s.await(settled, kit.HasLimits("500m", "160Mi"))).CPULimit; got != 150 {
		s.t.Errorf("a change of memory moved the pod's CPU limit to %dm", got)
	}
	// Any change of a running container's CPU heals it, even of the request alone.
	s.resize(pod, kit.Resources("20m", ""), nil)
	s.await(settled, kit.HasRequests("20m", ""), s.node.InCgroup(s.t))
}

func (s scenario) podCgroup(pod *corev1.Pod) (cgroup kit.Cgroup) {
	s.t.Helper()
	kit.Eventually(s.t, "the pod's cgroup is read", func() (err error) {
		cgroup, err = s.node.PodCgroup(s.t, pod)
		return err
	})
	return cgroup
}
