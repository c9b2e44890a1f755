package integration

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/simnode"
)

// serveKind adds a custom kind with no schema and no controller. It stays, since several tests may use it.
func serveKind(t *testing.T, group, version, kind string) {
	t.Helper()
	objects, err := kit.Decode(fmt.Appendf(nil, `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[4]s.%[1]s, annotations: {api-approved.kubernetes.io: "unapproved, for tests"}}
spec:
  group: %[1]s
  scope: Namespaced
  names: {kind: %[3]s, plural: %[4]s}
  versions: [{name: %[2]s, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
`, group, version, kind, strings.ToLower(kind)+"s"))
	kit.Must(t, err)
	kit.Must(t, bed.ApplyObjects(t.Context(), objects...))
}

// customObject creates an object of a kind that serveKind added.
func customObject(t *testing.T, ns, apiVersion, kind, name string, spec map[string]any) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": apiVersion, "kind": kind, "metadata": map[string]any{"namespace": ns, "name": name}, "spec": spec,
	}}
	kit.Must(t, bed.ApplyObjects(t.Context(), object))
	kit.Must(t, bed.Client.Get(t.Context(), client.ObjectKeyFromObject(object), object))
	return object
}

func ownedBy[T client.Object](object T, owner *unstructured.Unstructured) T {
	object.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GroupVersionKind())})
	return object
}

// runRollout does for an Argo Rollout what its controller would.
func runRollout(t *testing.T, rollout *unstructured.Unstructured, replicas int32) {
	t.Helper()
	hash := fmt.Sprint("5f7c", rollout.GetGeneration())
	set := &appsv1.ReplicaSet{ObjectMeta: metav1.ObjectMeta{Namespace: rollout.GetNamespace(), Name: rollout.GetName() + "-" + hash}}
	template, _, _ := unstructured.NestedMap(rollout.Object, "spec", "template")
	kit.Must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(template, &set.Spec.Template))
	set.Spec.Template.Labels["rollouts-pod-template-hash"] = hash
	set.Spec.Replicas, set.Spec.Selector = &replicas, &metav1.LabelSelector{MatchLabels: set.Spec.Template.Labels}
	bed.Update(t, rollout, func() { rollout.Object["status"] = map[string]any{"currentPodHash": hash, "stableRS": hash} })
	bed.Create(t, ownedBy(set, rollout))
}

func idle(ns, name string) *kit.Workload {
	return kit.App(ns, name).Requests("400m", "512Mi").Uses("2m", "10Mi")
}

// atTheFloors checks that every container and sidecar has come down to Adaptive's floors.
func atTheFloors(pod *corev1.Pod) error {
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if requests := kit.Actual(pod, status.Name).Requests; status.State.Running != nil && (requests.Cpu().String() != "10m" || requests.Memory().String() != "32Mi") {
			return fmt.Errorf("%s requests %v", status.Name, requests)
		}
	}
	return kit.Ready(pod)
}

func inPlace(pod *corev1.Pod) error {
	return kit.Expect(pod.Generation > 1 && kit.Status(pod, "app").RestartCount == 0, "it was not resized in place")
}

func TestEveryKindOfWorkloadIsSizedInPlace(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Policy(t, ns)
	serveKind(t, "argoproj.io", "v1alpha1", "Rollout")
	serveKind(t, "example.test", "v1", "Shop")

	template, err := runtime.DefaultUnstructuredConverter.ToUnstructured(new(idle(ns, "canary").Template()))
	kit.Must(t, err)
	runRollout(t, customObject(t, ns, "argoproj.io/v1alpha1", "Rollout", "canary", map[string]any{"replicas": int64(2), "template": template}), 2)
	// The operator may not read a Shop, and it has no /scale (VictoriaMetrics/operator#2415).
	shop := customObject(t, ns, "example.test/v1", "Shop", "corner", map[string]any{})
	colour := func(name string) client.Object {
		return idle(ns, name).Label(v1alpha1.LabelWorkload, "paint").Deployment()
	}
	bed.Create(t,
		idle(ns, "db").Replicas(2).StatefulSet(), idle(ns, "agent").OnNode("sim-1").DaemonSet(), idle(ns, "bare").Pod(),
		idle(ns, "meshed").Init("migrate").Requests("50m", "64Mi").Sidecar("proxy").Requests("100m", "128Mi").Deployment(),
		ownedBy(idle(ns, "front").Deployment(), shop), ownedBy(idle(ns, "back").Deployment(), shop), ownedBy(idle(ns, "till").Pod(), shop),
		colour("blue"), colour("green"))

	for app, want := range map[string]struct {
		pods   int
		sizing string
	}{
		"db": {2, "statefulset-db"}, "agent": {1, "daemonset-agent"}, "bare": {1, "pod-bare"}, "meshed": {1, "deployment-meshed"},
		"canary": {2, "rollout.argoproj.io-canary"}, "front": {1, "deployment-front"}, "back": {1, "deployment-back"},
		"till": {1, "shop.example.test-corner"}, "blue": {1, "group-paint"}, "green": {1, "group-paint"},
	} {
		bed.AwaitPods(t, ns, app, want.pods, atTheFloors, inPlace)
		bed.AwaitSizing(t, ns, want.sizing, kit.HasCondition(v1alpha1.ConditionReady, "Sized"))
	}
	meshed := bed.Pods(t, ns, "meshed")[0]
	if requests := meshed.Spec.InitContainers[0].Resources.Requests; requests.Cpu().String() != "50m" {
		t.Errorf("the plain init container was changed to %v", requests)
	}
	for _, app := range []string{"agent", "canary", "meshed"} {
		old := bed.Pods(t, ns, app)
		kit.Must(t, bed.Client.Delete(t.Context(), &old[0]))
		bed.AwaitPods(t, ns, app, len(old), atTheFloors, func(pod *corev1.Pod) error {
			survivor := len(old) > 1 && pod.UID == old[1].UID
			return kit.Expect(survivor || pod.Generation == 1, "the new pod did not start at the size in force")
		})
	}
}

// The pod has a container that its template lacks, as if a mesh's webhook had injected it.
func TestAnInjectedSidecarIsSizedByItself(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Policy(t, ns)
	serveKind(t, "argoproj.io", "v1alpha1", "Rollout")
	app := idle(ns, "api").Label(v1alpha1.LabelProfile, "compute-heavy").Requests("2", "1Gi")
	template, err := runtime.DefaultUnstructuredConverter.ToUnstructured(new(app.Template()))
	kit.Must(t, err)
	rollout := customObject(t, ns, "argoproj.io/v1alpha1", "Rollout", "api", map[string]any{"template": template})
	injected := app.Container("istio-proxy").Requests("100m", "128Mi").Pod()
	bed.Create(t, ownedBy(injected, rollout))

	bed.AwaitPods(t, ns, "api", 1, kit.HasRequests("500m", "256Mi"), inPlace, func(pod *corev1.Pod) error {
		requests := kit.Actual(pod, "istio-proxy").Requests
		return kit.Expect(requests.Cpu().String() == "10m", "the proxy, to which the app's profile does not apply, requests %v", requests)
	})
}

func TestTheFirstPodsOfAWorkloadThatDeclaresNothingGetTheirProfile(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Create(t, kit.App(ns, "earlier").Uses("200m", "100Mi").Deployment())
	bed.AwaitPods(t, ns, "earlier", 1, kit.Ready)
	bed.Policy(t, ns)
	bed.AwaitSizing(t, ns, "deployment-earlier", kit.HasCondition(v1alpha1.ConditionApplied, "BestEffort"))

	bed.Create(t, kit.App(ns, "plain").Faults(simnode.NoMetrics).Deployment(), kit.App(ns, "report").Annotate(simnode.RunForAnnotation, "1h").Job(),
		kit.App(ns, "java").Label(v1alpha1.LabelProfile, "jvm").Faults(simnode.NoMetrics).Deployment(),
		kit.App(ns, "db").Image("postgres:17").Faults(simnode.NoMetrics).StatefulSet())
	bed.AwaitPods(t, ns, "plain", 1, kit.HasRequests("100m", "128Mi"), hasClass(corev1.PodQOSBurstable))
	bed.AwaitPods(t, ns, "java", 1, kit.HasRequests("100m", "2Gi"), kit.HasLimits("1", "2Gi"))
	bed.AwaitPods(t, ns, "db", 1, kit.HasRequests("250m", "256Mi"))
	bed.AwaitPods(t, ns, "report", 1, hasClass(corev1.PodQOSBestEffort))

	// The pod from before the policy gets its size when it is replaced, and is reported once until then.
	bed.AwaitSizing(t, ns, "deployment-earlier", func(s *v1alpha1.Sizing) error {
		return kit.Expect(s.Status.Containers[0].CPU.InForce.Request.MilliValue() >= 200, "%+v", s.Status.Containers[0].CPU)
	})
	bed.AwaitEntry(t, ns, "BestEffort")
	if entries := bed.Entries(t, ns, "BestEffort"); len(entries) != 1 {
		t.Errorf("want one entry, got %+v", entries)
	}
	kit.Must(t, bed.Client.Delete(t.Context(), &bed.AwaitPods(t, ns, "earlier", 1, hasClass(corev1.PodQOSBestEffort))[0]))
	bed.AwaitPods(t, ns, "earlier", 1, hasClass(corev1.PodQOSBurstable))
}

func hasClass(class corev1.PodQOSClass) func(*corev1.Pod) error {
	return func(pod *corev1.Pod) error {
		return kit.Expect(pod.Status.QOSClass == class, "it is %s", pod.Status.QOSClass)
	}
}

// kubernetes/autoscaler#6236
func TestACronJobsKillIsReportedAndOptedInItsNextRunIsLarger(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Policy(t, ns)
	job := kit.App(ns, "nightly").Requests("100m", "100Mi").Limits("", "100Mi").Uses("10m", "150Mi").Faults(simnode.NoMetrics).Job()
	job.Spec.BackoffLimit = new(int32(0))
	cron := &batchv1.CronJob{ObjectMeta: job.ObjectMeta, Spec: batchv1.CronJobSpec{Schedule: "0 0 30 2 *", JobTemplate: batchv1.JobTemplateSpec{Spec: job.Spec}}}
	bed.Create(t, cron)
	runOnce := func(name string) *batchv1.Job {
		run := job.DeepCopy()
		run.Name, run.OwnerReferences = name, []metav1.OwnerReference{*metav1.NewControllerRef(cron, batchv1.SchemeGroupVersion.WithKind("CronJob"))}
		bed.Create(t, run)
		return run
	}
	first := runOnce("nightly-29000001")
	if entry := bed.AwaitEntry(t, ns, "RescueBlocked"); entry.Severity != v1alpha1.SeverityCritical || !strings.Contains(entry.Message, "mode: OnCreate") {
		t.Errorf("the journal has %+v", entry)
	}
	kit.Must(t, bed.Client.Delete(t.Context(), first, client.PropagationPolicy(metav1.DeletePropagationBackground)))

	sizing := bed.AwaitSizing(t, ns, "cronjob-nightly", kit.HasCondition(v1alpha1.ConditionReady, "BatchWorkload"))
	bed.Update(t, sizing, func() { sizing.Spec.Mode = v1alpha1.ModeOnCreate })
	bed.AwaitSizing(t, ns, "cronjob-nightly", kit.HasCondition(v1alpha1.ConditionReady, "SizedOnCreate"))
	next := &corev1.Pod{ObjectMeta: job.ObjectMeta, Spec: job.Spec.Template.Spec}
	next.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(first, batchv1.SchemeGroupVersion.WithKind("Job"))}
	bed.AwaitAdmission(t, next, func(app corev1.ResourceRequirements) bool { return app.Limits.Memory().String() == "200Mi" })
	runOnce("nightly-29000002")
	bed.AwaitPods(t, ns, "nightly", 1, kit.HasLimits("", "200Mi"), kit.HasRequests("100m", "200Mi"), kit.NeverRestarted)
}

// explains waits until trimtab explain says each of the phrases.
func explains(t *testing.T, ns, workload string, phrases ...string) {
	t.Helper()
	kit.Eventually(t, "explain gives the reason", func() error {
		text := strings.Join(strings.Fields(bed.Run(t, "explain", workload, "-n", ns).Stdout), " ")
		for _, phrase := range phrases {
			if !strings.Contains(text, phrase) {
				return fmt.Errorf("%q is not in: %s", phrase, text)
			}
		}
		return nil
	})
}

func hasReason(code string) func(*v1alpha1.Sizing) error {
	return func(s *v1alpha1.Sizing) error {
		return kit.Expect(slices.ContainsFunc(s.Status.Containers, func(c v1alpha1.ContainerStatus) bool { return c.CPU.Reason == code || c.Memory.Reason == code }),
			"no size has the reason %s", code)
	}
}

func TestExplainShowsWhatHoldsASizeAndWhatWouldFreeIt(t *testing.T) {
	t.Parallel()
	const grace = 10 * time.Second
	ns := bed.Namespace(t)
	bed.Policy(t, ns, func(spec *v1alpha1.SizingPolicySpec) {
		spec.Strategy.Adaptive.WarmUp, spec.Guaranteed = v1alpha1.NewDuration(time.Second), v1alpha1.GuaranteedShrink
		spec.Timing.StartupGrace = v1alpha1.NewDuration(grace)
	})
	awaitReason := func(app, code string) {
		bed.AwaitSizing(t, ns, "deployment-"+app, func(s *v1alpha1.Sizing) error {
			err := hasReason(code)(s)
			if err != nil && hasReason("StartupNeed")(s) == nil { // Shrink needs a reading from a start.
				bed.RepeatStart(t, ns, app, grace)
			}
			return err
		})
	}
	guaranteed := func(name string) *kit.Workload { return idle(ns, name).Limits("400m", "512Mi") }
	bed.Create(t, guaranteed("lone").Deployment(), guaranteed("java").Replicas(2).Image("example.test/java:1", "-Xmx300m").Deployment(),
		idle(ns, "spinner").Requests("20m", "32Mi").Limits("50m", "").Uses("4", "10Mi").Deployment(),
		idle(ns, "fragile").Edit(func(c *corev1.Container) {
			c.ResizePolicy = []corev1.ContainerResizePolicy{{ResourceName: corev1.ResourceMemory, RestartPolicy: corev1.RestartContainer}}
		}).Deployment())

	awaitReason("java", "ReadByPod")
	explains(t, ns, "deploy/java", "2. floor", "(-Xmx300m), so the memory limit stays at 512Mi")

	awaitReason("lone", "LoneReplica")
	explains(t, ns, "deploy/lone", "lower-limit", "with a second replica")

	bed.AwaitSizing(t, ns, "deployment-spinner", hasReason("BusyLoopBrake"))
	explains(t, ns, "deploy/spinner", "saturation", "busy-loop", "4 times the declared 50m", "bounds.max")

	bed.AwaitPods(t, ns, "fragile", 1, kit.HasRequests("10m", "512Mi"), inPlace)
	explains(t, ns, "deploy/fragile", "WouldRestart", "disruption: Allowed")
}

func TestAStalledRolloutShowsItsState(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Policy(t, ns)
	late := idle(ns, "late").Faults(simnode.Unready).Deployment()
	late.Spec.ProgressDeadlineSeconds = new(int32(2))
	refused := idle(ns, "refused").Deployment()
	refused.Spec.Template.Spec.ServiceAccountName = "missing"
	bed.Create(t, late, refused, idle(ns, "homeless").OnNode("no-such-node").Deployment(), idle(ns, "typo").Faults(simnode.PullBackOff).Deployment())
	for name, state := range map[string]v1alpha1.RolloutState{
		"late": v1alpha1.RolloutDeadlineExceeded, "refused": v1alpha1.RolloutPodsRefused,
		"homeless": v1alpha1.RolloutUnschedulable, "typo": v1alpha1.RolloutPodsNotStarting,
	} {
		bed.AwaitSizing(t, ns, "deployment-"+name, func(s *v1alpha1.Sizing) error {
			return kit.Expect(s.Status.Rollout == state, "the rollout is %q, not %s", s.Status.Rollout, state)
		})
	}
	explains(t, ns, "deploy/refused", "Rollout: PodsRefused", `serviceaccount "missing" not found`)
}

func TestUnderDeclaredBoundsTheAuthorOfAValueDecides(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	for name, manager := range map[string]string{"owned": "argocd", "tuned": "old-sizer", "restored": "velero"} {
		deployment := idle(ns, name).Limits("1", "512Mi").Uses("600m", "10Mi").Deployment()
		kit.Must(t, bed.Client.Create(t.Context(), deployment, client.FieldOwner(manager)))
	}
	restored := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: ns, Name: "restored"}}
	bed.Update(t, restored, func() { restored.ManagedFields = []metav1.ManagedFieldsEntry{{}} })
	bed.Policy(t, ns, func(spec *v1alpha1.SizingPolicySpec) {
		spec.Declared, spec.FormerAutoSizers = v1alpha1.DeclaredBounds, []string{"old-sizer"}
	})
	controlled := func(cpu, memory v1alpha1.Control) func(*v1alpha1.Sizing) error {
		return func(s *v1alpha1.Sizing) error {
			c := s.Status.Containers
			return kit.Expect(len(c) == 1 && c[0].CPU.Control == cpu && c[0].Memory.Control == memory, "got %+v", c)
		}
	}
	bed.AwaitSizing(t, ns, "deployment-owned", controlled(v1alpha1.ControlBounded, v1alpha1.ControlFixed))
	bed.AwaitSizing(t, ns, "deployment-restored", controlled(v1alpha1.ControlHeld, v1alpha1.ControlHeld))
	bed.AwaitPods(t, ns, "tuned", 1, kit.HasRequests("", "32Mi"))
	bed.AwaitPods(t, ns, "owned", 1, inPlace, kit.HasRequests("", "512Mi"), kit.HasLimits("1", "512Mi"))
	bed.AwaitPods(t, ns, "restored", 1, kit.HasRequests("400m", "512Mi"))

	bed.CLI(t, "set", "deploy/restored", "-n", ns, "--tuning", "auto")
	bed.AwaitPods(t, ns, "restored", 1, kit.HasRequests("", "32Mi"))
}
