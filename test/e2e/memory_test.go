//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metricsclient "k8s.io/metrics/pkg/client/clientset/versioned/typed/metrics/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/test/cluster"
	"trimtab.dev/trimtab/test/kit"
)

// slowStory bounds the tests that wait for memory to grow or for a limit to come down.
var slowStory = 6 * time.Minute

// This test runs under the shipped policy, with no wait shortened.
func TestAnOOMLoopIsHealed(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.CLI(t, "enable", ns)
	deployment := bed.App(ns, "hungry", "-mem=400").Requests("20m", "64Mi").Limits("", "64Mi").Deployment()
	start := time.Now()
	bed.Create(t, deployment)

	healed := bed.AwaitPods(t, ns, "hungry", 1, kit.Ready, kit.HasLimits("", "512Mi"), bed.InCgroup(t))
	t.Logf("ready at 512Mi %s after the Deployment was created", time.Since(start).Round(100*time.Millisecond))
	kit.Consistently(t, 30*time.Second, "it runs steadily", func() error {
		return kit.CheckPods(bed.Pods(t, ns, "hungry"), 1, samePodAs(healed), sameRunAs(&healed[0]), kit.HasLimits("", "512Mi"))
	})
	if rescues := entries(t, ns, decide.OOMKilled); len(rescues) != 3 {
		t.Errorf("64Mi to 512Mi is 3 doublings, but the journal has %d", len(rescues))
	}
	expectTemplateUntouched(t, deployment)
}

// It fills the node, so it runs alone.
func TestARescuePassesARaiseOfCPUThatTheNodeHasNoRoomFor(t *testing.T) {
	ns := bed.Namespace(t)
	bed.Policy(t, ns, shortWaits, func(spec *v1alpha1.SizingPolicySpec) {
		spec.ExcludeContainers, spec.Strategy.Adaptive.WarmUp = []string{"ballast"}, v1alpha1.NewDuration(time.Hour)
	})
	deployment := bed.App(ns, "crowded").Requests("20m", "64Mi").Limits("", "128Mi").Deployment()
	bed.Create(t, deployment)
	first := bed.AwaitPods(t, ns, "crowded", 1, kit.Ready)
	var node corev1.Node
	kit.Must(t, bed.Client.Get(t.Context(), client.ObjectKey{Name: first[0].Spec.NodeName}, &node))
	share := func(percent int64) string {
		return fmt.Sprintf("%dm", node.Status.Allocatable.Cpu().MilliValue()*percent/100)
	}
	neighbour := bed.App(ns, "neighbour").Edit(func(c *corev1.Container) { c.Name = "ballast" }).Requests(share(30), "32Mi").OnNode(node.Name).Pod()
	bed.Create(t, neighbour)
	bed.AwaitPods(t, ns, "neighbour", 1, kit.Ready)
	bed.AwaitSizing(t, ns, "deployment-crowded")
	bed.CLI(t, "set", "deploy/crowded", "-n", ns, "--cpu-request", share(75))
	bed.AwaitSizing(t, ns, "deployment-crowded", kit.HasCondition(v1alpha1.ConditionApplied, string(fit.NodeFull)))
	// A container that dies at once is replaced instead.
	kit.Consistently(t, 12*time.Second, "the raise of CPU waits", func() error {
		return kit.CheckPods(bed.Pods(t, ns, "crowded"), 1, sameRunAs(&first[0]), kit.HasRequests("20m", ""))
	})

	bed.Use(t, &first[0], 0, 180)
	rescued := bed.AwaitPods(t, ns, "crowded", 1, samePodAs(first), killedSince(&first[0]), kit.Ready, hasLimitNear(256<<20))
	bed.Use(t, &rescued[0], 0, 180)
	bed.AwaitPods(t, ns, "crowded", 1, sameRunAs(&rescued[0]), holdsAtLeast(t, 180), kit.HasRequests("20m", ""))

	kit.Must(t, errors.Join(bed.Client.Delete(t.Context(), deployment), bed.Client.Delete(t.Context(), neighbour)))
}

func TestMemoryThatClimbsPastItsFirstLimitIsNeverKilled(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Policy(t, ns, shortWaits)
	bed.Create(t, bed.App(ns, "climber", "-mem=420", grows(1), "-until=540").Requests("20m", "256Mi").Limits("", "512Mi").Deployment())
	first := bed.AwaitPods(t, ns, "climber", 1, kit.Ready, kit.HasLimits("", "512Mi"), bed.InCgroup(t))

	kit.Within(t, slowStory, "it holds more than its first limit", func() error {
		kit.Must(t, kit.CheckPods(bed.Pods(t, ns, "climber"), 1, samePodAs(first), kit.NeverRestarted))
		return holdsAtLeast(t, 530)(&first[0])
	})
	pod := &bed.AwaitPods(t, ns, "climber", 1, kit.NeverRestarted, bed.InCgroup(t))[0]
	t.Logf("the limit went from 512Mi to %s", memoryLimit(pod))
}

func TestAnEndlessLeakEndsInTheBrakeAndOneAlert(t *testing.T) {
	// A guest that starts other pods gives no reading for so long that the growth does not count as steady.
	if !cluster.Emulated() {
		t.Parallel()
	}
	ns := bed.Namespace(t)
	bed.Policy(t, ns, shortWaits, func(spec *v1alpha1.SizingPolicySpec) {
		spec.Timing.LeakGrowth = v1alpha1.NewDuration(15 * time.Second)
	})
	// It starts far below its limit, because a raise counts only after readings have shown the growth, and the first ones come late.
	bed.Create(t, bed.App(ns, "leaker", "-mem=50", grows(1.5), "-until=4096").Requests("20m", "128Mi").Limits("", "200Mi").Deployment())
	// Each kill makes the leak start over, so the time to the brake varies widely. The number of raises does not.
	kit.Within(t, 3*slowStory, "a leak is suspected", func() error {
		if raises := len(entries(t, ns, decide.OOMKilled)) + len(entries(t, ns, decide.OOMPrevented)); raises > 4 {
			t.Fatalf("memory was raised %d times; the brake is due after 3 that followed steady growth", raises)
		}
		return kit.Expect(len(entries(t, ns, decide.LeakSuspected)) > 0, "the journal has no such entry")
	})
	braked := bed.AwaitSizing(t, ns, "deployment-leaker", func(s *v1alpha1.Sizing) error {
		healthy := meta.FindStatusCondition(s.Status.Conditions, v1alpha1.ConditionHealthy)
		return kit.Expect(healthy != nil && healthy.Reason == string(decide.LeakSuspected), "Healthy is %v", healthy)
	}).Status.Containers[0].Memory.InForce.Limit.String()
	t.Logf("braked at %s: %s", braked, entries(t, ns, decide.LeakSuspected)[0].Message)

	// Skip ahead to where the leak reaches the limit, in a new pod: the old one's own cgroup may have missed the last raise.
	kit.Must(t, bed.Client.DeleteAllOf(t.Context(), &corev1.Pod{}, client.InNamespace(ns)))
	pod := &bed.AwaitPods(t, ns, "leaker", 1, kit.Ready, kit.HasLimits("", braked), bed.InCgroup(t))[0]
	bed.Use(t, pod, 0, 4096)
	bed.AwaitPods(t, ns, "leaker", 1, killedSince(pod), kit.Ready)
	kit.Consistently(t, 15*time.Second, "the kill raises nothing", func() error {
		return kit.CheckPods(bed.Pods(t, ns, "leaker"), 1, kit.HasLimits("", braked))
	})
	if alerts := entries(t, ns, decide.LeakSuspected); len(alerts) != 1 || alerts[0].Severity != v1alpha1.SeverityCritical {
		t.Errorf("want one critical leak alert, got %+v", alerts)
	}
}

func TestAKillAtAnOwnersLimitLeavesThatLimit(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Policy(t, ns, shortWaits)
	bed.Create(t, bed.App(ns, "capped").Requests("10m", "32Mi").Limits("", "64Mi").Deployment())
	bed.AwaitSizing(t, ns, "deployment-capped")
	bed.CLI(t, "set", "deploy/capped", "-n", ns, "--memory-request", "32Mi", "--memory-limit", "96Mi")
	pod := &bed.AwaitPods(t, ns, "capped", 1, kit.Ready, kit.HasLimits("", "96Mi"), bed.InCgroup(t))[0]
	// A kill within 5 s of a raise is put down to the pod's cgroup, and not to the limit.
	kit.Consistently(t, 8*time.Second, "the raise restarts nothing", func() error {
		return kit.CheckPods(bed.Pods(t, ns, "capped"), 1, kit.NeverRestarted)
	})

	bed.Use(t, pod, 0, 200)
	kit.Eventually(t, "a critical alert names the owner's limit", func() error {
		alerts := entries(t, ns, decide.OOMKilledAtYourLimit)
		return kit.Expect(len(alerts) == 1 && alerts[0].Severity == v1alpha1.SeverityCritical, "got %+v", alerts)
	})
	kit.Consistently(t, 15*time.Second, "the limit stays", func() error {
		return kit.CheckPods(bed.Pods(t, ns, "capped"), 1, kit.HasLimits("", "96Mi"))
	})
	bed.AwaitPods(t, ns, "capped", 1, killedSince(pod), kit.Ready, bed.InCgroup(t))
}

func TestAHarmfulDecreaseIsUndone(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Policy(t, ns, shortWaits, lowersMemoryLimits, shrinksGuaranteed, func(spec *v1alpha1.SizingPolicySpec) {
		spec.Timing.UndoWindow = v1alpha1.NewDuration(slowStory)
	})
	bed.Create(t, bed.App(ns, "bursty", "-mem=20").Replicas(2).Requests("50m", "256Mi").Limits("50m", "256Mi").Deployment())
	bed.AwaitPods(t, ns, "bursty", 2, kit.Ready)

	var canary, spared corev1.Pod
	kit.Within(t, slowStory, "one pod gets a lower limit", func() error {
		pods := bed.Pods(t, ns, "bursty")
		i := slices.IndexFunc(pods, func(p corev1.Pod) bool { return memoryLimit(&p).Value() < 128<<20 })
		if i < 0 {
			return errors.New("none has")
		}
		canary, spared = pods[i], pods[1-i]
		return bed.InCgroup(t)(&canary)
	})
	kit.Must(t, kit.HasLimits("", "256Mi")(&spared))
	t.Logf("the canary's limit is %s", memoryLimit(&canary))

	bed.Use(t, &canary, 0, 150)
	restored := hasLimitNear(256 << 20)
	kit.Eventually(t, "the journal has the undo", func() error {
		return kit.Expect(len(entries(t, ns, decide.DecreaseUndone)) == 1, "it has not")
	})
	bed.AwaitPods(t, ns, "bursty", 2, kit.Ready, restored, bed.InCgroup(t))
	kit.Consistently(t, 30*time.Second, "the earlier size is a floor", func() error {
		return kit.CheckPods(bed.Pods(t, ns, "bursty"), 2, restored)
	})

	// The same burst now fits, so the pods' own cgroups have the earlier size too.
	for _, pod := range bed.Pods(t, ns, "bursty") {
		bed.Use(t, &pod, 0, 150)
	}
	for _, pod := range bed.AwaitPods(t, ns, "bursty", 2, holdsAtLeast(t, 150), restored) {
		if pod.UID == spared.UID {
			kit.Must(t, kit.NeverRestarted(&pod))
		}
	}
}

func shrinksGuaranteed(spec *v1alpha1.SizingPolicySpec) { spec.Guaranteed = v1alpha1.GuaranteedShrink }

// grows is the flag for growth in MiB a second. It is slower on a guest, which can give no reading for a minute when busy.
func grows(mebibytes float64) string {
	if cluster.Emulated() {
		mebibytes *= 0.4
	}
	return fmt.Sprintf("-grow=%.2f", mebibytes)
}

// lowersMemoryLimits makes 21 s of history enough to lower a limit, and leaves CPU alone.
// The start lasts until metrics-server has measured it, since no limit is lowered before that.
func lowersMemoryLimits(spec *v1alpha1.SizingPolicySpec) {
	spec.Timing.StartupGrace = v1alpha1.NewDuration(40 * time.Second)
	spec.Resources = []v1alpha1.ResourceName{"memory"}
	spec.Strategy.Adaptive.WarmUp = v1alpha1.NewDuration(3 * time.Second)
}

func entries(t *testing.T, namespace string, code reason.Code) []v1alpha1.JournalEntry {
	t.Helper()
	return slices.DeleteFunc(bed.Journal(t, namespace), func(e v1alpha1.JournalEntry) bool { return e.Reason != string(code) })
}

func memoryLimit(pod *corev1.Pod) *resource.Quantity { return kit.Actual(pod, "app").Limits.Memory() }

func limitBelow(bytes int64) func(*corev1.Pod) error {
	return func(pod *corev1.Pod) error {
		return kit.Expect(!memoryLimit(pod).IsZero() && memoryLimit(pod).Value() < bytes, "the memory limit is %s", memoryLimit(pod))
	}
}

// hasLimitNear allows for the few Mi that Trimtab adds to make the kubelet rewrite the pod's own cgroup.
func hasLimitNear(bytes int64) func(*corev1.Pod) error {
	return func(pod *corev1.Pod) error {
		limit := memoryLimit(pod)
		return kit.Expect(limit.Value() >= bytes && limit.Value() <= bytes+8<<20, "the memory limit is %s, not %dMi", limit, bytes>>20)
	}
}

func sameRunAs(earlier *corev1.Pod) func(*corev1.Pod) error {
	return func(pod *corev1.Pod) error {
		status := kit.Status(pod, "app")
		return kit.Expect(status.State.Running != nil && status.ContainerID == kit.Status(earlier, "app").ContainerID, "its container has ended")
	}
}

func killedSince(earlier *corev1.Pod) func(*corev1.Pod) error {
	return func(pod *corev1.Pod) error {
		exit := kit.LastExit(pod, "app")
		return kit.Expect(exit != nil && exit.Reason == "OOMKilled" && exit.ContainerID == kit.Status(earlier, "app").ContainerID, "its last exit is %v", exit)
	}
}

// holdsAtLeast checks a pod's working set, as metrics-server reports it.
func holdsAtLeast(t *testing.T, mebibytes int64) func(*corev1.Pod) error {
	api := metricsclient.NewForConfigOrDie(bed.Config)
	return func(pod *corev1.Pod) error {
		sample, err := api.PodMetricses(pod.Namespace).Get(t.Context(), pod.Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		used := sample.Containers[0].Usage.Memory().Value() >> 20
		return kit.Expect(used >= mebibytes, "it holds %dMi, not yet %dMi", used, mebibytes)
	}
}
