package console

import (
	"testing"

	"github.com/chromedp/chromedp/kb"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/browser"
	"trimtab.dev/trimtab/test/kit"
)

func named(name string) string { return `[name="` + name + `"]` }

func expectOwnerValues(t *testing.T, namespace, want string) {
	t.Helper()
	expectJSON(t, stored[v1alpha1.Sizing](t, namespace, apiSizing).Spec.Containers, want)
}

// expectRefusal saves a form, and checks that the field gets the message and keeps its text.
func expectRefusal(t *testing.T, tab *browser.Tab, form, field, typed, message string) {
	t.Helper()
	tab.Type(form+" "+named(field), typed)
	tab.Press(kb.Enter)
	tab.See(form+" .field:has("+named(field)+"[aria-invalid]) .field-error", message)
	expectJSON(t, tab.Value(form+" "+named(field)), `"`+typed+`"`)
}

func TestAFixedSizeARangeAndBackToAutomatic(t *testing.T) {
	t.Parallel()
	namespace, path := deployAPI(t)
	tab, _ := asAdmin(t, path)

	tab.Focus(`[id="size-cpu.fixed-slider"]`)
	tab.Press(kb.ArrowRight, kb.ArrowRight)
	tab.Click("#editor button", "Save")
	tab.See("#cpu .badge", "Fixed")
	expectOwnerValues(t, namespace, `[{"name":"app","cpu":{"request":"300m","limit":"300m"}}]`)
	bed.AwaitPods(t, namespace, "api", 2, kit.HasRequests("300m", "256Mi"), kit.HasLimits("300m", "1Gi"))

	tab.Click("#editor label", "Advanced")
	tab.Type(named("memory.request"), "384Mi")
	tab.Focus(`[id="size-memory.limit-slider"]`)
	tab.Press(kb.ArrowRight)
	tab.Click("#editor button", "Save")
	tab.See("#memory .badge", "Bounded")
	expectOwnerValues(t, namespace, `[{"name":"app","cpu":{"request":"300m","limit":"300m"},"memory":{"request":"384Mi","limit":"1536Mi"}}]`)
	bed.AwaitPods(t, namespace, "api", 2, kit.HasRequests("300m", "384Mi"), kit.HasLimits("300m", "1536Mi"))

	for _, card := range []string{"#cpu", "#memory"} {
		tab.Click(card+" button", "Size automatically")
		tab.See(card+" .badge", "Automatic")
	}
	for _, c := range stored[v1alpha1.Sizing](t, namespace, apiSizing).Spec.Containers {
		expectJSON(t, []v1alpha1.Values{c.CPU.Values, c.Memory.Values}, `[{},{}]`)
	}
}

func TestBadInputGetsItsMessageBesideTheFieldAndStays(t *testing.T) {
	t.Parallel()
	namespace, path := deployAPI(t)
	bed.Create(t, &corev1.ResourceQuota{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "team"},
		Spec:       corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{corev1.ResourceRequestsCPU: kit.Resources("2", "")[corev1.ResourceCPU]}},
	})
	kit.Eventually(t, "the quota counts", func() error {
		return kit.Expect(len(stored[corev1.ResourceQuota](t, namespace, "team").Status.Used) > 0, "no use yet")
	})
	tab, _ := asAdmin(t, path)

	expectRefusal(t, tab, "#editor", "cpu.fixed", "lots", "lots")
	expectRefusal(t, tab, "#editor", "cpu.fixed", "3", "team")
	tab.Click("#editor button", "Discard")
	tab.Miss("#editor .field-error", "")
	tab.Click("#editor label", "Advanced")
	tab.Type(named("memory.limit"), "1Gi")
	expectRefusal(t, tab, "#editor", "memory.request", "2Gi", "above")
	expectOwnerValues(t, namespace, "null")
}

func TestARedrawnFormKeepsTheFocusAndTheSelection(t *testing.T) {
	t.Parallel()
	namespace, path := deployAPI(t)
	tab, _ := asAdmin(t, path)

	// One script, so that the user has moved on before the form that was discarded is drawn again.
	browser.Eval[bool](tab, `((form) => {
		form.dataset.discarded = "";
		form.reset();
		form.querySelector("#view-advanced").click();
		form.elements["memory.limit"].focus();
		form.elements["memory.limit"].select();
		return true;
	})(document.querySelector("#editor form"))`)
	tab.See("#editor form:not([data-discarded])", "Memory limit")
	tab.Press("2Gi")
	expectJSON(t, tab.Value(named("memory.limit")), `"2Gi"`)
	expectOwnerValues(t, namespace, "null")
}

func TestAChangeMadeMeanwhileIsAConflict(t *testing.T) {
	t.Parallel()
	namespace, path := deployAPI(t)
	tab, _ := asAdmin(t, path)

	tab.Type(named("cpu.fixed"), "400m")
	bed.CLI(t, "set", "deploy/api", "-n", namespace, "--cpu", "250m")
	tab.Click("#editor button", "Save")
	tab.See("#editor .notice", "CPU is now fixed at 250m")
	expectConflict(t, tab, `[["CPU request","none","250m","400m"],["CPU limit","none","250m","400m"]]`)
	expectOwnerValues(t, namespace, `[{"name":"app","cpu":{"request":"250m","limit":"250m"}}]`)

	// A change to the other resource is no conflict, and is kept.
	bed.CLI(t, "set", "deploy/api", "-n", namespace, "--memory-request", "256Mi", "--memory-limit", "2Gi")
	tab.Click("#editor button", "Save mine anyway")
	tab.See(".toast", "Saved")
	expectOwnerValues(t, namespace, `[{"name":"app","cpu":{"request":"400m","limit":"400m"},"memory":{"request":"256Mi","limit":"2Gi"}}]`)
}

func TestAHeldValueIsKept(t *testing.T) {
	t.Parallel()
	namespace := bed.Namespace(t)
	bed.Policy(t, namespace, calm, func(spec *v1alpha1.SizingPolicySpec) { spec.Declared = v1alpha1.DeclaredBounds })
	kit.Must(t, bed.Client.Create(t.Context(), api(namespace).Deployment(), client.FieldOwner("before-first-apply")))
	bed.AwaitSizing(t, namespace, apiSizing, decided)
	tab, _ := asAdmin(t, "/workloads/"+namespace+"/"+apiSizing)

	tab.See("#memory .badge", "Held")
	tab.Click("#memory button", "Keep this value")
	tab.See("#memory .badge", "Bounded")
	tab.See("#cpu .badge", "Held")
	expectOwnerValues(t, namespace, `[{"name":"app","memory":{"request":"256Mi","limit":"1Gi"}}]`)
}

func TestPauseAndProfile(t *testing.T) {
	t.Parallel()
	namespace, path := deployAPI(t)
	tab, _ := asAdmin(t, path)

	// One key, since a busy browser starts its search afresh between keys.
	tab.Choose("#options-profile", "j")
	tab.Click("#options button", "Save")
	tab.See(".toast", "Saved")
	tab.Click("[data-open=pause]", "")
	tab.Click("#pause button", "Pause")
	tab.See("#summary .notice", "Paused")
	if spec := stored[v1alpha1.Sizing](t, namespace, apiSizing).Spec; spec.Profile != "jvm" || spec.PausedUntil == nil {
		t.Errorf("the profile is %q, and the pause ends at %v", spec.Profile, spec.PausedUntil)
	}

	// The page follows a change made elsewhere, with no reload.
	browser.Eval[bool](tab, "window.sameDocument = true")
	bed.CLI(t, "resume", "deploy/api", "-n", namespace)
	tab.Miss("#summary .notice", "Paused")
	expectJSON(t, browser.Eval[bool](tab, "window.sameDocument === true"), "true")
}

func TestAutoscalingIsSwitchedOnAndOff(t *testing.T) {
	t.Parallel()
	namespace, path := deployAPI(t)
	tab, _ := asAdmin(t, path+"/scale")

	tab.Click("#scale label", "Target tracking")
	tab.Type(named("autoscale.maxReplicas"), "6")
	tab.Type(named("autoscale.cpuTarget"), "60")
	expectRefusal(t, tab, "#scale", "autoscale.minReplicas", "two", "whole number")
	tab.Type(named("autoscale.minReplicas"), "7")
	tab.Press(kb.Enter)
	tab.See("#scale .field-error", "7")
	generation := stored[v1alpha1.Sizing](t, namespace, apiSizing).Generation
	tab.Type(named("autoscale.minReplicas"), "3")
	tab.Click("#scale button", "Save")
	tab.See("#autoscaler", "3 to 6")
	if writes := stored[v1alpha1.Sizing](t, namespace, apiSizing).Generation - generation; writes != 1 {
		t.Errorf("it took %d writes", writes)
	}
	name := bed.AwaitSizing(t, namespace, apiSizing, func(s *v1alpha1.Sizing) error {
		return kit.Expect(s.Status.Autoscale != nil && s.Status.Autoscale.Name != "", "no autoscaler")
	}).Status.Autoscale.Name
	spec := stored[autoscalingv2.HorizontalPodAutoscaler](t, namespace, name).Spec
	expectJSON(t, []any{spec.MinReplicas, spec.MaxReplicas, spec.Metrics[0].Resource.Target.AverageUtilization}, "[3,6,60]")
	bed.AwaitPods(t, namespace, "api", 3, kit.Ready)

	tab.Click("#scale label", "Fixed count")
	tab.Type(named("replicas"), "1")
	tab.Click("#scale button", "Save")
	tab.See("#advice", "One replica limits what sizing can do")
	kit.Eventually(t, "the autoscaler is gone", func() error {
		err := bed.Client.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, &autoscalingv2.HorizontalPodAutoscaler{})
		return kit.Expect(apierrors.IsNotFound(err), "reading it gave %v", err)
	})
	bed.AwaitPods(t, namespace, "api", 1)
	expectJSON(t, stored[appsv1.Deployment](t, namespace, "api").Spec.Replicas, "1")
}

func TestEachVariantHasItsOwnSizesOnThePage(t *testing.T) {
	t.Parallel()
	namespace := bed.Namespace(t)
	bed.Policy(t, namespace, calm)
	for name, memory := range map[string]string{"blue": "300Mi", "green": "700Mi"} {
		bed.Create(t, kit.App(namespace, name).Label(v1alpha1.LabelWorkload, "shop").Requests("100m", memory).Uses("10m", "20Mi").Deployment())
	}
	group := v1alpha1.WorkloadReference{APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.KindGroup, Name: "shop"}.SizingName()
	bed.AwaitSizing(t, namespace, group, func(s *v1alpha1.Sizing) error {
		return kit.Expect(len(s.Status.Variants) == 2, "the variants are %v", s.Status.Variants)
	})
	tab, _ := asAdmin(t, "/workloads/"+namespace+"/"+group)
	for name, memory := range map[string]string{"blue": "300Mi", "green": "700Mi"} {
		tab.Click("#variants a", "Deployment "+name)
		tab.See("#variants [aria-current]", name)
		tab.See("#memory dd", memory)
	}
	tab.See("#editor", "for all of the workload’s pods")
}

func TestAFloorAndAnExpectedEvent(t *testing.T) {
	t.Parallel()
	namespace, path := deployAPI(t)
	tab, _ := asAdmin(t, path)

	tab.Type("#bounds "+named("cpu.min"), "400m")
	tab.Click("#bounds button", "Save")
	tab.See("#cpu", "request of at least 400m")
	expectOwnerValues(t, namespace, `[{"name":"app","cpu":{"min":"400m"}}]`)
	expectRefusal(t, tab, "#bounds", "cpu.min", "400", "did you mean 400m")

	tab.Click("#expected button", "Announce an event")
	tab.Type("#expect "+named("duration"), "4d")
	expectRefusal(t, tab, "#expect", "from", "2020-01-01", "in the past")
	tab.Type("#expect "+named("name"), "sale")
	tab.Type("#expect "+named("timeZone"), "Europe/Berlin")
	tab.Type("#expect "+named("from"), "2099-11-26 08:00")
	tab.Click("#expect button", "Announce")
	tab.See("#expected .badge", "Coming")
	spec := stored[v1alpha1.Expectation](t, namespace, "sale").Spec
	expectJSON(t, []any{spec.Workload.Name, spec.From, spec.Duration, spec.AtLeast}, `["api","2099-11-26T07:00:00Z","96h0m0s","declared"]`)

	tab.Click("#expected button", "Cancel it")
	tab.Click(`#confirm button[value="yes"]`, "")
	tab.See("#expected", "None is announced.")
}
