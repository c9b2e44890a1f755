package safety

import (
	"net/http"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/simnode"
)

// Promise 2: a pod that would be created as declared is still created.

func TestAPolicyThatRefusesOneResourceLeavesTheOtherSized(t *testing.T) {
	ns, _ := start(t)
	admitOnly(t, ns, "variables.app.requests.memory == variables.app.limits.memory", "memory requests must equal limits")
	app := idle(ns, "api").Replicas(2).Limits("", "1Gi")
	bed.Create(t, app.Deployment())
	bed.AwaitPods(t, ns, "api", 2, hasCPU("10m"))
	stays(t, severalChecks, ns, "api", 2, kit.Ready)

	kit.Must(t, kit.CheckPods(drain(t, ns, "api"), 2, kit.HasRequests("10m", "1Gi"), neverResized))
	bed.AwaitSizing(t, ns, "deployment-api", outcome(memory, "SizeRefused", "memory requests must equal limits"))
}

func TestARefusedSizeIsNarrowedToTheNearestAmount(t *testing.T) {
	ns, _ := start(t)
	admitOnly(t, ns, cpuAtLeast("250m"), "request 250m or more")
	app := idle(ns, "api")
	bed.Create(t, app.Deployment())
	near := []podCheck{requestIn(cpu, "250m", "270m"), kit.HasRequests("", "32Mi")}
	pod := &bed.AwaitPods(t, ns, "api", 1, near...)[0]
	bed.AwaitSizing(t, ns, "deployment-api", outcome(cpu, "SizeRefused", "request 250m or more"))
	awaitNewPodCPU(t, app, pod, kit.Actual(pod, "app").Requests.Cpu().String())
	kit.Must(t, kit.CheckPods(drain(t, ns, "api"), 1, near...))
}

func TestPodsAreCreatedUnderAPolicyThatNoDryRunShowed(t *testing.T) {
	t.Parallel()
	const message = "request 250m or more"
	for name, expression := range map[string]string{
		"Later": cpuAtLeast("250m"),
		// Dry runs pass, so only the controller's failure can tell.
		"NotForTrimtab": "request.userInfo.username.startsWith('system:serviceaccount:trimtab-system:') || " + cpuAtLeast("250m"),
	} {
		t.Run(name, func(t *testing.T) {
			ns, _ := start(t)
			web, db := idle(ns, "web").Replicas(2), idle(ns, "db")
			bed.Create(t, web.Deployment(), db.StatefulSet())
			awaitNewPodCPU(t, web, &bed.AwaitPods(t, ns, "web", 2, shrunk)[0], "10m")
			awaitNewPodCPU(t, db, &bed.AwaitPods(t, ns, "db", 1, shrunk)[0], "10m")
			admitOnly(t, ns, expression, message)

			for range 2 {
				drain(t, ns, "web")
				drain(t, ns, "db")
			}
			entry := bed.AwaitEntry(t, ns, "PodsRefused")
			kit.Must(t, says(string(entry.Severity)+": "+entry.Message, string(v1alpha1.SeverityWarning), message))
		})
	}
}

func addsALimit(_ *http.Request, _ bool, app *corev1.ResourceRequirements) error {
	if app.Limits.Memory().IsZero() {
		app.Limits = kit.Resources("", "256Mi")
	}
	return nil
}

func halvesRequests(_ *http.Request, _ bool, app *corev1.ResourceRequirements) error {
	app.Requests[memory] = *resource.NewQuantity(app.Limits.Memory().Value()/2, resource.BinarySI)
	return nil
}

func TestAPodThatAnotherWebhookChangedIsRescued(t *testing.T) {
	t.Parallel()
	for name, other := range map[string]struct {
		order, request, limit string
		mutate                mutation
	}{
		"LimitBefore": {beforeTrimtab, "128Mi", "", addsALimit},
		"LimitAfter":  {afterTrimtab, "128Mi", "", addsALimit},
		"HalfBefore":  {beforeTrimtab, "256Mi", "256Mi", halvesRequests},
		"HalfAfter":   {afterTrimtab, "256Mi", "256Mi", halvesRequests},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ns := bed.Namespace(t)
			addWebhook(t, ns, other.order, other.mutate)
			bed.Create(t, kit.App(ns, "api").Replicas(2).Requests("100m", other.request).Limits("", other.limit).Uses("50m", "100Mi").Deployment())
			bed.AwaitPods(t, ns, "api", 2, kit.Ready, kit.HasRequests("", "128Mi"), kit.HasLimits("", "256Mi"))
			// Sizing that began before the first pod would start from the template's request, and not from the webhook's.
			policy(t, ns, onlyGrows)
			bed.AwaitSizing(t, ns, "deployment-api", condition(v1alpha1.ConditionReady, "WarmingUp"))

			bed.Nodes.SetUsage(target(ns, "api"), simnode.Use("50m", "300Mi"))
			rescued := limitIn(memory, "512Mi", "520Mi")
			bed.AwaitPods(t, ns, "api", 2, kit.Ready, rescued)
			kit.Must(t, kit.CheckPods(drain(t, ns, "api"), 2, rescued, kit.NeverRestarted))
			bed.AwaitSizing(t, ns, "deployment-api", healthy, condition(v1alpha1.ConditionApplied, "PodsAtSize"))
		})
	}
}

func TestALimitThatAnotherWebhookAlwaysOverwritesIsNamed(t *testing.T) {
	ns, _ := start(t, onlyGrows)
	addWebhook(t, ns, afterTrimtab, func(_ *http.Request, _ bool, app *corev1.ResourceRequirements) error {
		app.Limits = kit.Resources("", "256Mi")
		return nil
	})
	bed.Create(t, kit.App(ns, "api").Requests("100m", "100Mi").Uses("50m", "50Mi").Deployment())
	before := bed.AwaitPods(t, ns, "api", 1, kit.Ready)
	bed.AwaitSizing(t, ns, "deployment-api", outcome(memory, "WarmingUp"))

	kit.Must(t, bed.Nodes.OOMKill(target(ns, "api")))
	kit.Must(t, says(bed.AwaitEntry(t, ns, "SizeRefused").Message, "(limit 256Mi), not", "another webhook sets the memory limit to 256Mi"))
	bed.AwaitPods(t, ns, "api", 1, among(before), kit.Ready, limitIn(memory, "512Mi", "520Mi"))
}

func TestRaisedPodsMakeRoomInAQuotaForTheirSiblings(t *testing.T) {
	ns, _ := start(t, onlyGrows)
	capCPURequests(t, ns, "1")
	deployment := kit.App(ns, "api").Replicas(2).Requests("100m", "64Mi").Uses("200m", "10Mi").Deployment()
	bed.Create(t, deployment)
	bed.AwaitPods(t, ns, "api", 2, requestIn(cpu, "200m", "400m"))

	scale(t, deployment, 6)
	bed.AwaitPods(t, ns, "api", 6, kit.Ready)
	stays(t, severalChecks, ns, "api", 6, kit.Ready)
}

func TestRaisedPodsMakeRoomInAQuotaForANeighbour(t *testing.T) {
	ns, _ := start(t, onlyGrows)
	capCPURequests(t, ns, "1")
	quiet := kit.App(ns, "quiet").Requests("100m", "64Mi").Uses("50m", "10Mi").Deployment()
	bed.Create(t, quiet, kit.App(ns, "busy").Requests("100m", "64Mi").Uses("300m", "10Mi").Deployment())
	busy := bed.AwaitPods(t, ns, "busy", 1, requestIn(cpu, "300m", "450m"))

	scale(t, quiet, 9)
	bed.AwaitPods(t, ns, "quiet", 9, kit.Ready)
	stays(t, severalChecks, ns, "busy", 1, among(busy), kit.NeverRestarted, hasCPU("100m"))
	kit.Must(t, says(bed.AwaitEntry(t, ns, "YieldsQuota").Message, "team", "quiet"))
}

func TestALimitThatAnotherWebhookDerivesFromTheRequestIsNotLowered(t *testing.T) {
	ns, _ := start(t)
	addWebhook(t, ns, afterTrimtab, func(_ *http.Request, _ bool, app *corev1.ResourceRequirements) error {
		app.Limits = corev1.ResourceList{memory: *resource.NewQuantity(2*app.Requests.Memory().Value(), resource.BinarySI)}
		return nil
	})
	sizes := recordSizes(t, ns, "api", memory)
	bed.Create(t, kit.App(ns, "api").Requests("1", "1Gi").Limits("", "2Gi").Uses("2m", "100Mi").Deployment())
	bed.AwaitPods(t, ns, "api", 1, hasCPU("10m"))
	bed.AwaitSizing(t, ns, "deployment-api", outcome(memory, "SizeRefused", "another webhook sets the memory limit"))

	drain(t, ns, "api", kit.Ready)
	kit.Must(t, kit.Expect(slices.Equal(sizes(), []string{"1Gi/2Gi"}), "the pods had %v", sizes()))
}

func TestRaisedPodsMakeRoomInAQuotaForTheRestOfAParallelJob(t *testing.T) {
	ns, _ := start(t, onlyGrows)
	capCPURequests(t, ns, "1")
	bed.Create(t, kit.App(ns, "busy").Requests("100m", "64Mi").Uses("300m", "10Mi").Deployment())
	bed.AwaitPods(t, ns, "busy", 1, requestIn(cpu, "300m", "450m"))

	job := kit.App(ns, "job").Requests("200m", "64Mi").Uses("1m", "10Mi").Job()
	job.Spec.Parallelism = new(int32(4))
	bed.Create(t, job)
	kit.Must(t, says(bed.AwaitEntry(t, ns, "YieldsQuota").Message, "team", "job-job"))
}

func TestAPauseKeepsNoPodOutOfAQuota(t *testing.T) {
	ns, _ := start(t, onlyGrows)
	capCPURequests(t, ns, "1")
	deployment := kit.App(ns, "api").Replicas(2).Requests("100m", "64Mi").Uses("200m", "10Mi").Deployment()
	bed.Create(t, deployment)
	bed.AwaitPods(t, ns, "api", 2, requestIn(cpu, "200m", "400m"))
	pause(t, ns, "deployment-api")

	scale(t, deployment, 8)
	bed.AwaitPods(t, ns, "api", 8, kit.Ready, hasCPU("100m"))
	kit.Must(t, says(bed.AwaitEntry(t, ns, "YieldsQuota").Message, "team"))
}
