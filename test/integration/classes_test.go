package integration

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/sizeclass"
	"trimtab.dev/trimtab/test/kit"
)

const generalPurpose = "general-purpose"

// author is a client that keeps the warnings of its latest request. It is for one goroutine.
type author struct {
	client.Client
	warnings []string
}

func (a *author) HandleWarningHeaderWithContext(_ context.Context, _ int, _, text string) {
	a.warnings = append(a.warnings, text)
}

func newAuthor(t *testing.T) *author {
	t.Helper()
	a, config := &author{}, rest.CopyConfig(bed.Config)
	config.WarningHandlerWithContext = a
	var err error
	a.Client, err = client.New(config, client.Options{Scheme: bed.Client.Scheme(), Mapper: bed.Client.RESTMapper()})
	kit.Must(t, err)
	return a
}

// hears returns the warnings and the refusal that a request gets.
func (a *author) hears(request func() error) string {
	a.warnings = nil
	err := request()
	text := "warnings: " + strings.Join(a.warnings, "; ")
	if err != nil {
		text += "\nrefused: " + err.Error()
	}
	return text
}

func (a *author) tries(ctx context.Context, object client.Object) string {
	return a.hears(func() error { return a.Create(ctx, object, client.DryRunAll) })
}

func expectText(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if unwanted, negated := strings.CutPrefix(want, "!"); strings.Contains(got, unwanted) == negated {
			t.Errorf("want %q in %q", want, got)
		}
	}
}

func classFrom(t *testing.T, spec string) *v1alpha1.SizeClass {
	t.Helper()
	class := &v1alpha1.SizeClass{ObjectMeta: metav1.ObjectMeta{Name: kit.Name(t)}}
	kit.Must(t, yaml.UnmarshalStrict([]byte(spec), &class.Spec))
	return class
}

// setClass labels a namespace, and waits until the API server and the operator both know.
func setClass(t *testing.T, namespace, class string) {
	t.Helper()
	object := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}
	bed.Update(t, object, func() { metav1.SetMetaDataLabel(&object.ObjectMeta, v1alpha1.LabelSizeClass, class) })
	a := newAuthor(t)
	kit.Eventually(t, "the size class is in effect", func() error {
		heard := a.tries(t.Context(), kit.App(namespace, "probe").Label(v1alpha1.LabelSizeClass, class).Annotate(v1alpha1.AnnotationPrimaryContainer, "probe").Pod())
		return kit.Expect(strings.Contains(heard, `names the container "probe"`) || strings.Contains(heard, `unknown size class "`+class), "%s", heard)
	})
}

func classNamespace(t *testing.T, class string) string {
	t.Helper()
	namespace := bed.Namespace(t)
	setClass(t, namespace, class)
	return namespace
}

func TestAClassAdjustsPodsAndLeavesTheTemplate(t *testing.T) {
	t.Parallel()
	ns, a := classNamespace(t, generalPurpose), newAuthor(t)
	deployment := kit.App(ns, "web").Requests("30m", "512Mi").Init("migrate").Deployment()
	written := deployment.Spec.Template.Spec.Containers[0].Resources.DeepCopy()
	expectText(t, a.hears(func() error { return a.Create(t.Context(), deployment) }),
		"container app: the pod's CPU is raised from 50m to 77m", "container migrate: gets the CPU request 77m", "!refused")
	if got := deployment.Spec.Template.Spec.Containers[0].Resources; !equality.Semantic.DeepEqual(&got, written) {
		t.Errorf("the template became %v", got)
	}

	pod := bed.AwaitPods(t, ns, "web", 1, kit.Ready, kit.HasRequests("77m", "512Mi"))[0]
	var adjustment sizeclass.Adjustment
	kit.Must(t, json.Unmarshal([]byte(pod.Annotations[v1alpha1.AnnotationAdjustment]), &adjustment))
	input, output := adjustment.Input["app"], adjustment.Output["app"]
	expectText(t, fmt.Sprint(adjustment.Class, " ", input.Requests.Cpu(), " ", output.Requests.Cpu(), adjustment.Reasons), "general-purpose 30m 77m", "ClassRatio")

	bed.Create(t, kit.App(ns, "agent").DaemonSet())
	kit.Eventually(t, "the DaemonSet's pods have its defaults", func() error {
		pods := bed.Pods(t, ns, "agent")
		return kit.CheckPods(pods, max(len(pods), 1), kit.HasRequests("50m", "100Mi"))
	})
	outside := kit.App(bed.Namespace(t), "web").Requests("30m", "512Mi").Pod()
	if heard := a.tries(t.Context(), outside); heard != "warnings: " || outside.Spec.Containers[0].Resources.Requests.Cpu().String() != "30m" {
		t.Errorf("with no label, a pod got %v and %s", outside.Spec.Containers[0].Resources, heard)
	}
}

func TestAClassRefusesAtOnce(t *testing.T) {
	t.Parallel()
	ns, a := bed.Namespace(t), newAuthor(t)
	older := kit.App(ns, "older").Replicas(0).Requests("40", "64Gi").Deployment()
	bed.Create(t, older)
	setClass(t, ns, generalPurpose)

	const above = "the pod's CPU request of 40 is above the maximum of 30 in size class general-purpose"
	large := kit.App(ns, "large").Requests("40", "64Gi")
	for _, object := range []client.Object{large.Pod(), large.Deployment(), large.StatefulSet(), large.DaemonSet(), large.Job()} {
		expectText(t, a.tries(t.Context(), object), "refused", above)
	}
	app := func() *kit.Workload { return kit.App(ns, "app") }
	for want, workload := range map[string]*kit.Workload{
		"does not allow; it allows balanced, scale-out": app().Label(v1alpha1.LabelSizeClass, "performance"),
		`unknown size class "tiny"`:                     app().Label(v1alpha1.LabelSizeClass, "tiny"),
		`"s1.tiny"`:                                     app().Annotate(v1alpha1.AnnotationPreset, "s1.tiny"),
		`names the container "main"`:                    app().Annotate(v1alpha1.AnnotationPrimaryContainer, "main"),
	} {
		expectText(t, a.tries(t.Context(), workload.Deployment()), "refused", want)
	}
	expectText(t, a.tries(t.Context(), large.Label(v1alpha1.LabelSizeClass, "balanced").Deployment()), "!refused")
	expectText(t, a.tries(t.Context(), app().Requests("100m", "512m").Deployment()), "512m of memory means about half a byte", "!refused")

	patch := func(text string) string {
		return a.hears(func() error {
			return a.Patch(t.Context(), older, client.RawPatch("application/merge-patch+json", []byte(text)), client.DryRunAll)
		})
	}
	expectText(t, patch(`{"spec":{"replicas":2}}`), "warnings: new pods are refused: "+above, "!\nrefused")
	expectText(t, patch(`{"spec":{"template":{"metadata":{"annotations":{"version":"2"}}}}}`), "\nrefused", above)
}

func TestAResizeByAnyoneElseStopsAtTheMaximum(t *testing.T) {
	t.Parallel()
	ns, a := classNamespace(t, generalPurpose), newAuthor(t)
	bed.Create(t, kit.App(ns, "web").Requests("1", "4Gi").Pod())
	pod := &bed.AwaitPods(t, ns, "web", 1, kit.Ready)[0]
	resize := func(cpu string) string {
		text := `{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"` + cpu + `"}}}]}}`
		return a.hears(func() error {
			return a.SubResource("resize").Patch(t.Context(), pod, client.RawPatch("application/strategic-merge-patch+json", []byte(text)))
		})
	}
	expectText(t, resize("31"), "refused", "CPU request of 31 is above the maximum of 30")
	expectText(t, resize("2"), "!refused")
}

func TestAnAdminWritesAClass(t *testing.T) {
	t.Parallel()
	a := newAuthor(t)
	for spec, want := range map[string]string{
		`{min: {cpu: 2}, max: {cpu: 1}}`:                                "no pod could satisfy the class: min.cpu is above max.cpu",
		`{min: {cpu: 1}, max: {memory: 2Gi}, memoryPerCPU: {min: 4Gi}}`: "calls for 4Gi of memory, and the maximum is 2Gi",
		`{memoryPerCPU: {max: 0}}`:                                      "the amount must be above zero",
		`{requests: FromLimits, bursting: false}`:                       "needs bursting",
	} {
		expectText(t, a.tries(t.Context(), classFrom(t, spec)), "refused", want)
	}

	class := classFrom(t, `{requests: FromLimits, min: {cpu: 20m}}`)
	bed.Create(t, class)
	ns := classNamespace(t, class.Name)
	kit.Eventually(t, "the class is ready and counts its namespace", func() error {
		kit.Must(t, bed.Client.Get(t.Context(), client.ObjectKeyFromObject(class), class))
		status := class.Status
		return kit.Expect(meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionReady) && status.Namespaces == 1 && status.Min.CPU.String() == "20m", "%+v", status)
	})
	for want, workload := range map[string]*kit.Workload{
		"200m warnings: container app: the pod was Guaranteed": kit.App(ns, "flat").Limits("2", "1Gi"),
		"2 warnings: ": kit.App(ns, "pinned").Limits("2", "1Gi").Annotate(v1alpha1.AnnotationDedicatedCPU, "true"),
		"25m warnings: container app: gets the CPU limit 250m": kit.App(ns, "preset").Annotate(v1alpha1.AnnotationPreset, "t1.nano"),
	} {
		pod := workload.Pod()
		heard := a.tries(t.Context(), pod)
		expectText(t, pod.Spec.Containers[0].Resources.Requests.Cpu().String()+" "+heard, want, "!refused")
	}
}

// The API server and the operator both take the failure policy from the webhook's configuration, as the chart writes it.
func TestClassRulesFailOpenOrClosed(t *testing.T) {
	ns, plain, a := classNamespace(t, generalPurpose), bed.Namespace(t), newAuthor(t)
	unknown := classNamespace(t, "no-such-class")
	pod := func(namespace string) string { return a.tries(t.Context(), kit.App(namespace, "web").Pod()) }
	expectText(t, pod(unknown), "no size class is applied", `unknown size class "no-such-class"`, "!refused")
	expectText(t, bed.Run(t, "doctor").Stdout, "Namespace "+unknown+" has no size class in effect")
	labelled := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: kit.Name(t), Labels: map[string]string{v1alpha1.LabelSizeClass: "genral-purpose"}}}
	expectText(t, a.tries(t.Context(), labelled), `unknown size class "genral-purpose"`, "!refused")

	useChart := func(ctx context.Context, policy string) {
		objects, err := kit.Decode([]byte(bed.CLI(t, "install", "--export", "--set", "sizeClasses.failurePolicy="+policy)))
		kit.Must(t, err)
		var rendered, live admissionv1.MutatingWebhookConfiguration
		for _, object := range objects {
			if object.GetKind() == "MutatingWebhookConfiguration" {
				kit.Must(t, bed.Client.Scheme().Convert(object, &rendered, nil))
			}
		}
		kit.Must(t, bed.Client.Get(ctx, client.ObjectKeyFromObject(&rendered), &live))
		before := live.DeepCopy()
		for i, hook := range rendered.Webhooks {
			live.Webhooks[i].FailurePolicy, live.Webhooks[i].ClientConfig.Service.Path = hook.FailurePolicy, hook.ClientConfig.Service.Path
		}
		kit.Must(t, bed.Client.Patch(ctx, &live, client.StrategicMergeFrom(before)))
	}
	awaitPod := func(namespace, want string) {
		kit.Eventually(t, "the API server follows the failure policy", func() error {
			heard := pod(namespace)
			return kit.Expect(strings.HasSuffix(heard, want) || (want != "warnings: " && strings.Contains(heard, want)), "%s", heard)
		})
	}
	defer useChart(t.Context(), "Ignore")
	useChart(t.Context(), "Fail")
	awaitPod(unknown, "the size class of namespace "+unknown+" cannot be applied: unknown size class")

	stopOperator(t)
	expectText(t, pod(ns), `refused`, `failed calling webhook "pods.classes.trimtab.dev"`)
	expectText(t, pod(plain), "!refused")
	useChart(t.Context(), "Ignore")
	awaitPod(ns, "warnings: ")
}
