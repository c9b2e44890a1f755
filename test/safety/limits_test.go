package safety

import (
	"errors"
	"fmt"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/simnode"
)

// Promise 1: no declared limit is lowered.

const shrink = `{"guaranteed": "Shrink"}`

// awaitALoweredLimit runs a Guaranteed workload that nothing guards, until both of its pods have lower limits.
// By then each older workload in the namespace has had the time to lose its own.
func awaitALoweredLimit(t *testing.T, ns string) {
	t.Helper()
	bed.Create(t, guaranteed(ns, "plain", "1900m", "4Gi").Deployment())
	setSpec(t, ns, "deployment-plain", shrink)
	kit.Eventually(t, "a limit is lowered", func() error {
		if outcome(cpu, "StartupNeed", "until a start")(bed.AwaitSizing(t, ns, "deployment-plain")) == nil {
			bed.RepeatStart(t, ns, "plain", startupGrace)
		}
		return kit.CheckPods(bed.Pods(t, ns, "plain"), 2, limitIn(cpu, "50m", "500m"))
	})
	bed.AwaitPods(t, ns, "plain", 2, limitIn(cpu, "50m", "500m"), limitIn(memory, "300Mi", "1Gi"), hasClass(corev1.PodQOSGuaranteed), kit.NeverRestarted)
}

func withEnv(env corev1.EnvVar) func(*corev1.Container) {
	return func(c *corev1.Container) { c.Env = append(c.Env, env) }
}

func reads(name, field string) func(*corev1.Container) {
	return withEnv(corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{ResourceFieldRef: &corev1.ResourceFieldSelector{Resource: field}}})
}

func runsJava(c *corev1.Container) { c.Command = []string{"java", "-jar", "app.jar"} }

func TestALimitThatSomethingMayHaveReadIsKept(t *testing.T) {
	t.Parallel()
	// Whole CPUs are a guard of their own, so under Shrink the other kinds have a fraction.
	for mode, cores := range map[string]string{"Default": "2", "Shrink": "1900m"} {
		t.Run(mode, func(t *testing.T) {
			ns, _ := start(t)
			app := func(name string) *kit.Workload { return guaranteed(ns, name, cores, "4Gi") }
			fromConfigMap := &corev1.EnvVarSource{ConfigMapKeyRef: &corev1.ConfigMapKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: "settings"}, Key: "flags"}}
			scratch := app("memory-volume").Edit(func(c *corev1.Container) {
				c.VolumeMounts = []corev1.VolumeMount{{Name: "scratch", MountPath: "/scratch"}}
			}).Deployment()
			scratch.Spec.Template.Spec.Volumes = []corev1.Volume{{Name: "scratch", VolumeSource: corev1.VolumeSource{
				EmptyDir: &corev1.EmptyDirVolumeSource{Medium: corev1.StorageMediumMemory, SizeLimit: new(kit.Resources("", "2Gi")[memory])},
			}}}
			kinds := []struct {
				*appsv1.Deployment
				resource corev1.ResourceName
				code     string
				kept     podCheck
			}{
				{app("jvm-heap").Edit(runsJava).Deployment(), memory, "ReadByPod", kit.HasLimits("", "4Gi")},
				{app("jvm-cpus").Edit(runsJava).Deployment(), cpu, "ReadByPod", kit.HasLimits(cores, "")},
				{app("flags-in-configmap").Edit(withEnv(corev1.EnvVar{Name: "FLAGS", ValueFrom: fromConfigMap})).Deployment(), memory, "ReadByPod", kit.HasLimits("", "4Gi")},
				{app("hard-limit").Edit(withEnv(corev1.EnvVar{Name: "DOTNET_GCHeapHardLimit", Value: "0xC0000000"})).Deployment(), memory, "ReadByPod", kit.HasLimits("", "4Gi")},
				{app("gomaxprocs").Edit(reads("GOMAXPROCS", "limits.cpu")).Deployment(), cpu, "ReadByPod", kit.HasLimits(cores, "")},
				{app("threads").Edit(reads("THREADS", "limits.cpu")).Deployment(), cpu, "ReadByPod", kit.HasLimits(cores, "")},
				{scratch, memory, "ReadByPod", kit.HasLimits("", "4Gi")},
				{guaranteed(ns, "whole-cpus", "4", "4Gi").Uses("1500m", "300Mi").Deployment(), cpu, "WholeCPUs", kit.HasLimits("4", "")},
				// rook/rook#3132
				{kit.App(ns, "cache").Replicas(2).Requests("1", "4Gi").Uses("2m", "1Gi").Edit(reads("CACHE_BYTES", "requests.memory")).Deployment(), memory, "ReadByPod", kit.HasRequests("10m", "4Gi")},
			}
			for _, kind := range kinds {
				bed.Create(t, kind.Deployment)
			}
			for _, kind := range kinds {
				if bed.AwaitPods(t, ns, kind.Name, 2, kit.Ready); mode == "Shrink" {
					setSpec(t, ns, "deployment-"+kind.Name, shrink)
				}
			}
			awaitALoweredLimit(t, ns)
			for _, kind := range kinds {
				t.Run(kind.Name, func(t *testing.T) {
					t.Parallel()
					stays(t, severalChecks, ns, kind.Name, 2, kind.kept)
					kit.Must(t, kit.CheckPods(drain(t, ns, kind.Name), 2, kind.kept))
					if mode == "Shrink" {
						bed.AwaitSizing(t, ns, "deployment-"+kind.Name, outcome(kind.resource, kind.code))
					}
				})
			}
		})
	}
}

func TestAContainerThatWasNeverSeenStartingRestartsUnderItsDeclaredLimit(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Create(t, guaranteed(ns, "default", "1900m", "1Gi").Deployment(), guaranteed(ns, "shrink", "1900m", "1Gi").Deployment())
	pastItsStart := func(pod *corev1.Pod) error {
		return kit.Expect(time.Since(kit.Status(pod, "app").State.Running.StartedAt.Time) > 6*time.Second, "it is still starting")
	}
	apps := []string{"default", "shrink"}
	for _, app := range apps {
		bed.AwaitPods(t, ns, app, 2, kit.Ready, pastItsStart)
	}
	policy(t, ns)
	setSpec(t, ns, "deployment-shrink", shrink)
	awaitALoweredLimit(t, ns)

	for _, app := range apps {
		bed.Nodes.SetLoad(target(ns, app), func(at simnode.Moment) simnode.Usage {
			if at.Restarts > 0 {
				return simnode.Use("1500m", "300Mi")
			}
			return simnode.Use("50m", "300Mi")
		})
		kit.Must(t, bed.Nodes.Terminate(target(ns, app), 1, "Error"))
		kit.Must(t, kit.CheckPods(bed.AwaitPods(t, ns, app, 2, restarted(1)), 2, kit.HasLimits("1900m", "")))
	}
}

func restarted(times int32) podCheck {
	return func(pod *corev1.Pod) error {
		status := kit.Status(pod, "app")
		return kit.Expect(status.RestartCount == times && status.Ready, "it has restarted %d times", status.RestartCount)
	}
}

func TestALoweredLimitThatIsReachedReturnsInOneStep(t *testing.T) {
	ns, _ := start(t)
	awaitALoweredLimit(t, ns)
	// Past the window in which any decrease would be undone.
	stays(t, 7*time.Second, ns, "plain", 2, limitIn(cpu, "50m", "500m"))

	sizes := recordSizes(t, ns, "plain", cpu)
	bed.Nodes.SetUsage(target(ns, "plain"), simnode.Use("1500m", "300Mi"))
	bed.AwaitPods(t, ns, "plain", 2, limitIn(cpu, "1500m", "4"))
	if seen := sizes(); len(seen) < 2 || seen[1] != "1900m/1900m" {
		t.Errorf("CPU went through %v", seen)
	}
}

// fills is the load of a runtime of 128Mi, whose heap is a share of the memory limit under which it starts.
func fills(percent int64) simnode.Load {
	heaps := map[string]int64{}
	return func(at simnode.Moment) simnode.Usage {
		run := fmt.Sprint(at.Pod.UID, at.Restarts)
		if heaps[run] == 0 {
			heaps[run] = at.Pod.Spec.Containers[0].Resources.Limits.Memory().Value() * percent / 100
		}
		return simnode.Usage{MilliCPU: 50, Memory: heaps[run] + 128<<20}
	}
}

func TestAHeapThatFollowsItsLimitDoesNotRaiseIt(t *testing.T) {
	t.Parallel()
	// At 75% nothing is raised. At 88% one raise is needed to learn that the heap follows it.
	for percent, mostLimits := range map[int64]int{75: 1, 88: 2} {
		t.Run(fmt.Sprint(percent), func(t *testing.T) {
			ns, _ := start(t)
			bed.Nodes.SetLoad(target(ns, "heap"), fills(percent))
			sizes := recordSizes(t, ns, "heap", memory)
			bed.Create(t, guaranteed(ns, "heap", "100m", "2Gi").Deployment())
			bed.AwaitPods(t, ns, "heap", 2, kit.Ready)
			restarts := 0
			kit.Eventually(t, "the limit is the declared one after three restarts or more", func() error {
				stays(t, 2*severalChecks, ns, "heap", 2, kit.Ready)
				pods := drain(t, ns, "heap")
				if seen := sizes(); len(seen) > mostLimits {
					t.Fatalf("memory went through %v", seen)
				}
				restarts++
				return errors.Join(kit.Expect(restarts >= 3, "there were %d restarts", restarts), kit.CheckPods(pods, 2, kit.HasLimits("", "2Gi")))
			})
		})
	}
}

// kubernetes/autoscaler#742
func TestAPlaceholderKeepsItsRoom(t *testing.T) {
	ns, _ := start(t)
	bed.Create(t, &schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: ns}, Value: -10})
	images := map[string]string{"pause": "registry.k8s.io/pause:3.10", "sleep": "busybox:1"}
	for name, image := range images {
		deployment := kit.App(ns, name).Image(image).Requests("2", "4Gi").Uses("0", "1Mi").Deployment()
		deployment.Spec.Template.Spec.PriorityClassName = ns
		bed.Create(t, deployment)
		bed.AwaitPods(t, ns, name, 1, kit.Ready)
	}
	bed.Create(t, idle(ns, "plain").Deployment())
	bed.AwaitPods(t, ns, "plain", 1, shrunk)

	for name := range images {
		stays(t, severalChecks/2, ns, name, 1, kit.HasRequests("2", "4Gi"), neverResized)
		promised := bed.AwaitSizing(t, ns, "deployment-"+name, showsCPU("2")).Status.PodRequests.Recommended
		if (promised.CPU != nil && promised.CPU.String() != "2") || (promised.Memory != nil && promised.Memory.String() != "4Gi") {
			t.Errorf("%s is said to need only %v and %v", name, promised.CPU, promised.Memory)
		}
	}
}

func TestAZeroRequestIsNoRequest(t *testing.T) {
	ns, _ := start(t, onlyGrows)
	app := kit.App(ns, "api").Requests("0", "0").Limits("1", "256Mi").Uses("50m", "300Mi")
	bed.Create(t, app.Deployment())
	rescued := []podCheck{kit.Ready, limitIn(memory, "512Mi", "520Mi")}
	bed.AwaitPods(t, ns, "api", 1, rescued...)
	kit.Must(t, kit.CheckPods(drain(t, ns, "api", rescued...), 1, hasClass(corev1.PodQOSBurstable), requestIn(cpu, "0", "200m")))
}

func TestAFloorThatHoldsASizeIsNamed(t *testing.T) {
	ns, _ := start(t, func(spec *v1alpha1.SizingPolicySpec) { spec.Strategy.Adaptive.WarmUp = seconds(10) })
	bed.Create(t, idle(ns, "range").Deployment(), idle(ns, "profile").Label(v1alpha1.LabelProfile, "compute-heavy").Deployment())
	setSpec(t, ns, "deployment-range", `{"containers": [{"name": "app", "cpu": {"request": "200m", "limit": "800m"}}]}`)
	for app, floor := range map[string]struct{ request, code string }{"range": {"200m", "OwnerRange"}, "profile": {"500m", "Minimum"}} {
		t.Run(app, func(t *testing.T) {
			t.Parallel()
			bed.AwaitPods(t, ns, app, 1, hasCPU(floor.request))
			kit.Consistently(t, 2*severalChecks, "no saving is said to be waiting", func() error {
				got := bed.AwaitSizing(t, ns, "deployment-"+app).Status.Containers[0].CPU
				return kit.Expect(got.Reason != "CoolingDown" && got.Reason != "WarmingUp", "%s: %s", got.Reason, got.Message)
			})
			bed.AwaitSizing(t, ns, "deployment-"+app, outcome(cpu, floor.code, floor.request))
		})
	}
}

func TestAReleaseThatStartsToReadItsRequestGetsTheDeclaredOne(t *testing.T) {
	ns, _ := start(t)
	bed.Create(t, idle(ns, "api").Deployment())
	sibling := bed.AwaitPods(t, ns, "api", 1, shrunk)[0]
	awaitNewPodCPU(t, idle(ns, "api"), &sibling, "10m")

	// The operator has not seen this template, so only the webhook can tell.
	next := idle(ns, "api").Edit(reads("CACHE", "requests.memory")).Pod()
	next.Labels, next.OwnerReferences = sibling.Labels, sibling.OwnerReferences
	kit.Must(t, bed.Client.Create(t.Context(), next, client.DryRunAll))
	got := next.Spec.Containers[0].Resources.Requests
	kit.Must(t, errors.Join(between("the CPU request", got[cpu], "10m", "10m"), between("the memory request", got[memory], "1Gi", "1Gi")))
}
