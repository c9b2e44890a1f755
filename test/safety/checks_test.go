package safety

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/simnode"
)

const (
	cpu    = corev1.ResourceCPU
	memory = corev1.ResourceMemory
	// severalChecks is how long a test watches for a change that must not come.
	severalChecks = 4 * time.Second
	startupGrace  = 4 * time.Second
)

type podCheck = func(*corev1.Pod) error

func seconds(n int) *v1alpha1.Duration { return v1alpha1.NewDuration(time.Duration(n) * time.Second) }

// start gives a parallel test a namespace under a policy in Auto, whose week of history takes 7 s.
func start(t *testing.T, changes ...func(*v1alpha1.SizingPolicySpec)) (string, *v1alpha1.SizingPolicy) {
	t.Helper()
	t.Parallel()
	ns := bed.Namespace(t)
	return ns, policy(t, ns, changes...)
}

func policy(t *testing.T, ns string, changes ...func(*v1alpha1.SizingPolicySpec)) *v1alpha1.SizingPolicy {
	t.Helper()
	return bed.Policy(t, ns, slices.Insert(changes, 0, func(spec *v1alpha1.SizingPolicySpec) {
		spec.Strategy.Adaptive.WarmUp = seconds(1)
		spec.Timing.StartupGrace = v1alpha1.NewDuration(startupGrace)
	})...)
}

func onlyGrows(spec *v1alpha1.SizingPolicySpec) { spec.Strategy.Adaptive.WarmUp = seconds(3600) }

func recommends(spec *v1alpha1.SizingPolicySpec) { spec.Mode = v1alpha1.ModeRecommend }

// idle is a Burstable workload that comes down to 10m and 32Mi.
func idle(ns, name string) *kit.Workload {
	return kit.App(ns, name).Requests("1", "1Gi").Uses("2m", "10Mi")
}

// guaranteed has two pods, since a lone replica's memory limit is never lowered.
func guaranteed(ns, name, cores, bytes string) *kit.Workload {
	return kit.App(ns, name).Replicas(2).Requests(cores, bytes).Limits(cores, bytes).Uses("50m", "300Mi")
}

func target(ns, app string) simnode.Target { return simnode.Target{Namespace: ns, Workload: app} }

// setSpec merges JSON into the spec of a Sizing, as kubectl patch does.
func setSpec(t *testing.T, ns, sizing, spec string) {
	t.Helper()
	kit.Must(t, bed.Client.Patch(t.Context(), bed.AwaitSizing(t, ns, sizing), client.RawPatch(types.MergePatchType, []byte(`{"spec": `+spec+`}`))))
}

func scale(t *testing.T, deployment *appsv1.Deployment, replicas int32) {
	t.Helper()
	bed.Update(t, deployment, func() { deployment.Spec.Replicas = &replicas })
}

// drain deletes an app's pods, waits for as many new ones that pass the checks, and returns them.
func drain(t *testing.T, ns, app string, checks ...podCheck) []corev1.Pod {
	t.Helper()
	var old []corev1.Pod
	kit.Eventually(t, app+" has a pod to delete", func() error {
		old = bed.Pods(t, ns, app)
		return kit.Expect(len(old) > 0, "it has none")
	})
	for i := range old {
		kit.Must(t, client.IgnoreNotFound(bed.Client.Delete(t.Context(), &old[i])))
		checks = append(checks, kit.OtherThan(old[i]))
	}
	return bed.AwaitPods(t, ns, app, len(old), append(checks, kit.Ready)...)
}

func stays(t *testing.T, period time.Duration, ns, app string, n int, checks ...podCheck) {
	t.Helper()
	kit.Consistently(t, period, "the pods of "+app+" stay as they are", func() error { return kit.CheckPods(bed.Pods(t, ns, app), n, checks...) })
}

// onEachPod calls react with every version of an app's pods, one at a time, until the test ends or stop is called.
func onEachPod(t *testing.T, ns, app string, react func(context.Context, *corev1.Pod)) (stop func()) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	factory := informers.NewSharedInformerFactoryWithOptions(bed.Clientset, 0, informers.WithNamespace(ns),
		informers.WithTweakListOptions(func(o *metav1.ListOptions) { o.LabelSelector = "app=" + app }))
	see := func(object any) {
		if pod, ok := object.(*corev1.Pod); ok && pod.DeletionTimestamp == nil {
			react(ctx, pod.DeepCopy())
		}
	}
	_, err := factory.Core().V1().Pods().Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: see, UpdateFunc: func(_, now any) { see(now) }})
	kit.Must(t, err)
	factory.Start(ctx.Done())
	factory.WaitForCacheSync(ctx.Done())
	stop = func() { cancel(); factory.Shutdown() }
	t.Cleanup(stop)
	return stop
}

// recordSizes returns a function that lists every request and limit of a resource that an app's pods have had since.
func recordSizes(t *testing.T, ns, app string, name corev1.ResourceName) func() []string {
	t.Helper()
	var mu sync.Mutex
	var seen []string
	onEachPod(t, ns, app, func(_ context.Context, pod *corev1.Pod) {
		mu.Lock()
		defer mu.Unlock()
		r := pod.Spec.Containers[0].Resources
		if text := fmt.Sprintf("%s/%s", new(r.Requests[name]), new(r.Limits[name])); !slices.Contains(seen, text) {
			seen = append(seen, text)
		}
	})
	return func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(seen)
	}
}

func between(what string, got resource.Quantity, least, most string) error {
	return kit.Expect(got.Cmp(resource.MustParse(least)) >= 0 && got.Cmp(resource.MustParse(most)) <= 0, "the %s is %s, not %s to %s", what, &got, least, most)
}

func requestIn(name corev1.ResourceName, least, most string) podCheck {
	return func(pod *corev1.Pod) error {
		return between(string(name)+" request", kit.Actual(pod, "app").Requests[name], least, most)
	}
}

func limitIn(name corev1.ResourceName, least, most string) podCheck {
	return func(pod *corev1.Pod) error {
		return between(string(name)+" limit", kit.Actual(pod, "app").Limits[name], least, most)
	}
}

func hasCPU(request string) podCheck { return kit.HasRequests(request, "") }

var shrunk = kit.HasRequests("10m", "32Mi")

func hasClass(class corev1.PodQOSClass) podCheck {
	return func(pod *corev1.Pod) error {
		return kit.Expect(pod.Status.QOSClass == class, "it is %s", pod.Status.QOSClass)
	}
}

// neverResized holds for a pod that has the size that it was created with, since only a resize raises the generation.
func neverResized(pod *corev1.Pod) error {
	return kit.Expect(pod.Generation == 1, "it was resized %d times", pod.Generation-1)
}

func among(earlier []corev1.Pod) podCheck {
	return func(pod *corev1.Pod) error {
		return kit.Expect(slices.ContainsFunc(earlier, func(p corev1.Pod) bool { return p.UID == pod.UID }), "it is a new pod")
	}
}

func says(text string, phrases ...string) error {
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			return fmt.Errorf("%q is not in: %s", phrase, text)
		}
	}
	return nil
}

// outcome checks the reason code of a resource's outcome, and that its message has each phrase.
func outcome(name corev1.ResourceName, code string, phrases ...string) func(*v1alpha1.Sizing) error {
	return func(s *v1alpha1.Sizing) error {
		if len(s.Status.Containers) == 0 {
			return fmt.Errorf("%s has no containers", s.Name)
		}
		got := s.Status.Containers[0].CPU
		if name == memory {
			got = s.Status.Containers[0].Memory
		}
		return says(got.Reason+": "+got.Message, append(phrases, code+": ")...)
	}
}

// condition checks the reason code of a condition, and that its message has each phrase.
func condition(kind, code string, phrases ...string) func(*v1alpha1.Sizing) error {
	return func(s *v1alpha1.Sizing) error {
		got := meta.FindStatusCondition(s.Status.Conditions, kind)
		if got == nil {
			return fmt.Errorf("%s has no condition %s", s.Name, kind)
		}
		return says(got.Reason+": "+got.Message, append(phrases, code+": ")...)
	}
}

var healthy = condition(v1alpha1.ConditionHealthy, "NoAlerts")

// showsCPU checks what the status says that a pod reserves now.
func showsCPU(request string) func(*v1alpha1.Sizing) error {
	return func(s *v1alpha1.Sizing) error {
		shown := s.Status.PodRequests.InForce.CPU
		return kit.Expect(shown != nil && shown.Equal(resource.MustParse(request)), "it shows %v of CPU, not %s", shown, request)
	}
}

// awaitNewPodCPU waits until the webhook, which answers from a cache, gives a pod like this one a CPU request.
func awaitNewPodCPU(t *testing.T, app *kit.Workload, sibling *corev1.Pod, request string) {
	t.Helper()
	next := app.Pod()
	next.Labels, next.OwnerReferences = sibling.Labels, sibling.OwnerReferences
	bed.AwaitAdmission(t, next, func(r corev1.ResourceRequirements) bool { return r.Requests.Cpu().String() == request })
}

func pause(t *testing.T, ns, sizing string) {
	t.Helper()
	setSpec(t, ns, sizing, fmt.Sprintf(`{"pausedUntil": %q}`, time.Now().Add(time.Hour).UTC().Format(time.RFC3339)))
	bed.AwaitSizing(t, ns, sizing, condition(v1alpha1.ConditionReady, "Paused"))
}
