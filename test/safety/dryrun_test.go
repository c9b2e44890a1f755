package safety

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/strategy"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/simnode"
)

// Promise 2: a size is published only after a dry run.

func TestADryRunWithNoAnswerHoldsARoutineSizeButNoRescue(t *testing.T) {
	t.Parallel()
	for name, hangs := range map[string]bool{"Hangs": true, "Fails": false} {
		t.Run(name, func(t *testing.T) {
			ns, _ := start(t, func(spec *v1alpha1.SizingPolicySpec) { spec.Timing.RetryAfter = seconds(2) })
			var waitedOut, repaired atomic.Bool
			addWebhook(t, ns, afterTrimtab, func(r *http.Request, dryRun bool, _ *corev1.ResourceRequirements) error {
				if !dryRun || repaired.Load() {
					return nil
				}
				if hangs {
					awaited := awaitsRescue(t.Context(), ns)
					<-r.Context().Done()
					waitedOut.CompareAndSwap(false, awaited && awaitsRescue(t.Context(), ns))
				}
				return errors.New("out of order")
			})
			bed.Create(t, idle(ns, "routine").Deployment(), idle(ns, "killed").Limits("", "1Gi").Deployment())
			bed.AwaitSizing(t, ns, "deployment-routine", outcome(cpu, "DryRunFailed", "dry run"), condition(v1alpha1.ConditionHealthy, "DryRunFailed"))
			stays(t, severalChecks, ns, "routine", 1, hasCPU("1"), neverResized)

			before := bed.AwaitPods(t, ns, "killed", 1, kit.Ready)
			kit.Must(t, bed.Nodes.OOMKill(target(ns, "killed")))
			bed.AwaitPods(t, ns, "killed", 1, among(before), limitIn(memory, "2Gi", "2056Mi"))
			if waitedOut.Load() {
				t.Error("the rescue came only after its dry run had timed out")
			}

			repaired.Store(true)
			bed.AwaitPods(t, ns, "routine", 1, shrunk)
			bed.AwaitSizing(t, ns, "deployment-routine", healthy)
		})
	}
}

// awaitsRescue reports whether a pod shows its kill, and has not yet been sent more memory. That leaves out
// how long the simulated node takes to report a kill or a resize, which says nothing about the operator.
func awaitsRescue(ctx context.Context, ns string) bool {
	var pods corev1.PodList
	err := bed.Client.List(ctx, &pods, client.InNamespace(ns), client.MatchingLabels{"app": "killed"})
	return err == nil && slices.ContainsFunc(pods.Items, func(pod corev1.Pod) bool { return kit.LastExit(&pod, "app") != nil && neverResized(&pod) == nil })
}

func TestAStatefulSetWithClaimsAndADaemonSetPassTheDryRun(t *testing.T) {
	ns, _ := start(t)
	db := idle(ns, "db").Edit(func(c *corev1.Container) { c.VolumeMounts = []corev1.VolumeMount{{Name: "data", MountPath: "/data"}} }).StatefulSet()
	db.Spec.Template.Spec.NodeName = "sim-1" // The sandbox has no storage, for which the scheduler would wait.
	db.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{{ObjectMeta: metav1.ObjectMeta{Name: "data"}, Spec: corev1.PersistentVolumeClaimSpec{
		AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: kit.Resources("", "1Gi")[memory]}},
	}}}
	bed.Create(t, db, idle(ns, "agent").OnNode("sim-1").DaemonSet())
	for app, sizing := range map[string]string{"db": "statefulset-db", "agent": "daemonset-agent"} {
		awaitNewPodCPU(t, idle(ns, app+"-next"), &bed.AwaitPods(t, ns, app, 1, shrunk)[0], "10m")
		kit.Must(t, kit.CheckPods(drain(t, ns, app), 1, shrunk, neverResized))
		bed.AwaitSizing(t, ns, sizing, healthy)
	}
}

func TestACronJobThatOptedInPassesTheDryRun(t *testing.T) {
	ns, _ := start(t)
	app := idle(ns, "nightly").Annotate(simnode.RunForAnnotation, "1h")
	job := app.Job()
	cron := &batchv1.CronJob{ObjectMeta: job.ObjectMeta, Spec: batchv1.CronJobSpec{Schedule: "0 0 30 2 *", JobTemplate: batchv1.JobTemplateSpec{Spec: job.Spec}}}
	cron.Spec.SuccessfulJobsHistoryLimit = new(int32(32))
	bed.Create(t, cron)
	run := func(name string) *corev1.Pod {
		job := app.Job()
		job.Name, job.Spec.Template.Labels["app"] = name, name
		job.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(cron, batchv1.SchemeGroupVersion.WithKind("CronJob"))}
		bed.Create(t, job)
		return &bed.AwaitPods(t, ns, name, 1, kit.Ready)[0]
	}
	var first *corev1.Pod
	for n := range int32(strategy.WarmUpRuns) {
		first = cmp.Or(first, run(fmt.Sprint("nightly-", 29000001+n)))
		bed.FinishRun(t, ns, "cronjob-nightly", n+1)
	}
	setSpec(t, ns, "cronjob-nightly", `{"mode": "OnCreate"}`)

	awaitNewPodCPU(t, app, first, "10m")
	second := run("nightly-29000099")
	kit.Must(t, errors.Join(shrunk(second), neverResized(second)))
	bed.AwaitSizing(t, ns, "cronjob-nightly", healthy)
}

func TestSetRestartsOnlyOnceASlowDryRunHasPassed(t *testing.T) {
	ns, _ := start(t, recommends)
	bed.Create(t, kit.App(ns, "api").Requests("100m", "128Mi").Deployment())
	bed.AwaitPods(t, ns, "api", 1, kit.Ready)
	addWebhook(t, ns, afterTrimtab, func(r *http.Request, dryRun bool, _ *corev1.ResourceRequirements) error {
		if dryRun {
			select {
			case <-time.After(2 * time.Second): // Two of these outlast the status's wait for a verdict.
			case <-r.Context().Done():
			}
		}
		return nil
	})

	bed.CLI(t, "set", "-n", ns, "deploy/api", "--cpu", "500m", "--memory", "300Mi", "--restart", "--timeout", kit.Patience.String())
	bed.AwaitPods(t, ns, "api", 1, kit.Ready, hasClass(corev1.PodQOSGuaranteed))
}
