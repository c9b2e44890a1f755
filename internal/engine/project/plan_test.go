package project

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
)

func expect(t *testing.T, plan Plan, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, summary(plan)); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestQuotasOfNewEnvironments(t *testing.T) {
	const own = `quota: {cpuRequest: 5, cpuLimit: 10, memoryRequest: 10Gi, memoryLimit: 20Gi}`
	for spec, want := range map[string]string{
		`{environments: [{name: a}]}`:                           "a Active",
		`{tier: small, environments: [{name: a}]}`:              "a Active " + small,
		`{tier: medium, environments: [{name: a}]}`:             "a Active " + medium,
		`{tier: large, environments: [{name: a}]}`:              "a Active CPU 8 (limit 24), memory 24Gi (limit 48Gi)",
		`{tier: small, environments: [{name: a, ` + own + `}]}`: "a Active CPU 5 (limit 10), memory 10Gi (limit 20Gi) overridden",
		`{tier: huge, environments: [{name: a}]}`:               "a Refused UnknownTier",
		`{maxEnvironments: 0, environments: [{name: a}]}`:       "a Refused EnvironmentLimitExceeded",

		`{environments: [{name: a, quota: {cpu: 10, memory: 8Gi, dedicatedCPU: 2}}]}`:                            "a Active CPU 3 (limit 12), memory 8Gi (limit 8Gi) overridden",
		`{environments: [{name: a, quota: {cpuRequest: 2, cpuLimit: 1, memoryRequest: 1Gi, memoryLimit: 1Gi}}]}`: "a Refused InvalidQuota",
	} {
		t.Run(spec, func(t *testing.T) { expect(t, shop(t, spec).Plan(), want) })
	}
}

func TestSettingsReplaceAndAddTiers(t *testing.T) {
	rules := RulesFrom(parse[v1alpha1.Settings](t, `spec: {tiers: [{name: small, maxEnvironments: 1}, {name: huge, maxEnvironments: 20}]}`))
	if tier, err := rules.Tier(&v1alpha1.ProjectSpec{Tier: "small"}); err != nil || tier.Quota != nil || tier.MaxEnvironments != 1 {
		t.Errorf("got %+v, %v", tier, err)
	}
	const want = `there is no tier "tiny"; the tiers are none, small, medium, large, huge`
	if _, err := rules.Tier(&v1alpha1.ProjectSpec{Tier: "tiny"}); err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}

func TestANamespaceThatIsNotTheProjectsIsLeftAlone(t *testing.T) {
	in := shop(t, `{environments: [{name: plain}, {name: theirs, adopt: true}, {name: dying, adopt: true}, {name: system}, {name: ops}, {name: free, adopt: true}]}`)
	in.Rules.OperatorNamespace = "shop-ops"
	in.addNamespace("shop-plain", nil)
	in.addNamespace("shop-theirs", map[string]string{v1alpha1.LabelProject: "bank"})
	in.addNamespace("shop-dying", nil).DeletionTimestamp = &metav1.Time{}
	in.addNamespace("shop-free", map[string]string{v1alpha1.LabelMode: "off"})
	// A copied label does not bring in a namespace of another name.
	in.addNamespace("payroll", map[string]string{v1alpha1.LabelProject: "shop", v1alpha1.LabelEnvironment: "copy"})
	expect(t, in.reconcile(nil), "plain Refused NamespaceTaken", "theirs Refused NamespaceTaken", "dying Refused NamespaceTaken",
		"system Refused NamespaceReserved", "ops Refused NamespaceReserved", "free Active")
	if labels := in.Namespaces["shop-free"].Labels; labels[v1alpha1.LabelAdopted] != "true" || labels[v1alpha1.LabelMode] != "off" {
		t.Errorf("the adopted namespace has %v", labels)
	}
	if ready := meta.FindStatusCondition(in.Project.Status.Conditions, v1alpha1.ConditionReady); ready.Status != metav1.ConditionFalse ||
		ready.Message != "environment plain: the namespace shop-plain already exists, and only an admin may adopt it" {
		t.Errorf("got %+v", ready)
	}
}

func TestSlots(t *testing.T) {
	in := shop(t, `{tier: small, environments: [{name: a}, {name: b}]}`)
	spec := &in.Project.Spec
	exceeded := func(want bool) {
		t.Helper()
		if meta.IsStatusConditionTrue(in.Project.Status.Conditions, v1alpha1.ConditionEnvironmentLimitExceeded) != want {
			t.Errorf("got %+v", in.Project.Status.Conditions)
		}
	}
	in.reconcile(nil)

	spec.MaxEnvironments = new(int32(1))
	expect(t, in.reconcile(nil), "a Active "+small, "b Active "+small)
	exceeded(true)

	// The new environment comes first in the list, and still does not take the slot of one that exists.
	spec.Tier, spec.MaxEnvironments, spec.Environments = "medium", new(int32(2)), []v1alpha1.Environment{{Name: "c"}, {Name: "a"}}
	expect(t, in.reconcile(nil), "c Refused EnvironmentLimitExceeded", "a Active "+medium, "b LeftBehind "+small)

	in.Namespaces["shop-b"].DeletionTimestamp = &metav1.Time{}
	expect(t, in.reconcile(nil), "c Active "+medium, "a Active "+medium)
	exceeded(false)

	spec.Environments = append(spec.Environments, v1alpha1.Environment{Name: "b"})
	expect(t, in.reconcile(nil)[2:], "b Terminating NamespaceTerminating")
}

func TestAQuotaOutlastsWhatDefinedIt(t *testing.T) {
	in := shop(t, `{tier: small, environments: [{name: a}]}`)
	in.reconcile(nil)
	in.Project.Spec.Tier = "withdrawn"
	expect(t, in.reconcile(nil), "a Active UnknownTier "+small)

	in.Namespaces["shop-a"].Caps = nil
	if in.reconcile(nil); in.Namespaces["shop-a"].Caps == nil {
		t.Error("a deleted quota is not made again")
	}
	in.Project = shop(t, `{}`).Project
	expect(t, in.reconcile(nil), "a LeftBehind "+small+" overridden")
}

func TestDemandUnderAQuotaThatTheStatusLacksDoesNotRaiseIt(t *testing.T) {
	greedy := &Survey{Workloads: []Workload{{Missing: 100, Template: parse[corev1.PodTemplateSpec](t,
		`spec: {containers: [{name: app, resources: {requests: {cpu: 1, memory: 1Gi}, limits: {cpu: 1, memory: 1Gi}}}]}`)}}}
	for tier, want := range map[string]string{"small": small, "medium": medium + " overridden"} {
		in := shop(t, `{tier: `+tier+`, environments: [{name: a}]}`)
		in.reconcile(nil)
		in.Project = shop(t, `{tier: small, environments: [{name: a}]}`).Project
		expect(t, in.reconcile(greedy), "a Active "+want)
	}
}

func TestAFailedEnvironmentClaimsNoQuota(t *testing.T) {
	in := shop(t, `{tier: small, environments: [{name: a}]}`)
	in.reconcile(nil)
	in.Project.Spec.Tier, in.Project.Spec.Environments = "medium", []v1alpha1.Environment{{Name: "a"}, {Name: "b"}}
	plan := in.Plan()
	for i := range plan {
		plan[i].Fail(in, errors.New("denied"))
	}
	expect(t, plan, "a Active EnvironmentFailed "+small, "b Refused EnvironmentFailed")
}

func TestOverQuotaIsNullWhileUseIsUnknown(t *testing.T) {
	in := shop(t, `{tier: small, environments: [{name: a}]}`)
	in.reconcile(nil)
	for want, used := range map[string]*size.Size{"null": nil, "false": {size.CPU: {Limit: 6000}}, "true": {size.CPU: {Limit: 6001}}} {
		in.Namespaces["shop-a"].Used = used
		if text, err := json.Marshal(in.Plan()[0].Status); err != nil || !strings.Contains(string(text), `"overQuota":`+want) {
			t.Errorf("want %s, got %s, %v", want, text, err)
		}
	}
}

func TestConsequences(t *testing.T) {
	in := shop(t, `{tier: medium, environments: [{name: a}, {name: b}]}`)
	in.reconcile(nil)
	in.Namespaces["shop-a"].Used = &size.Size{size.CPU: {Request: 5000}, size.Memory: {Limit: 13 * size.Gi}}
	in.reconcile(nil)
	for spec, want := range map[string][]string{
		`{tier: medium, displayName: Shop, environments: [{name: a}, {name: b}]}`: nil,
		`{tier: large, environments: [{name: a}, {name: b}]}`:                     nil,
		`{tier: medium, maxEnvironments: 1, environments: [{name: a}]}`: {
			"The project has 2 environments, above the new cap of 1. They keep running, and new ones are refused.",
		},
		`{tier: small, environments: [{name: a}, {name: b}]}`: {
			"In a, CPU requests are 5, above the new cap of 2. Pods keep running, and new ones are refused.",
			"In a, memory limits are 13Gi, above the new cap of 12Gi. Pods keep running, and new ones are refused.",
		},
	} {
		if diff := cmp.Diff(want, in.Rules.Consequences(in.Project, parse[v1alpha1.ProjectSpec](t, spec))); diff != "" {
			t.Errorf("%s:\n%s", spec, diff)
		}
	}
}

func TestOwnersMayDeleteOnlyNamespacesThatWereNotAdopted(t *testing.T) {
	in := shop(t, `{owners: [{kind: Group, name: leads}], members: [{kind: User, name: ann}], environments: [{name: made}, {name: old, adopt: true}]}`)
	in.addNamespace("shop-old", nil)
	plan := in.Plan()
	var got []string
	for i := range plan {
		for _, binding := range RoleBindings(in.Project, &plan[i]) {
			got = append(got, binding.Namespace+" "+binding.Subjects[0].Name+" "+binding.RoleRef.Name)
		}
	}
	if diff := cmp.Diff([]string{
		"shop-made leads edit", "shop-made ann view", "shop-made leads " + DeleterRole, "shop-old leads edit", "shop-old ann view",
	}, got); diff != "" {
		t.Error(diff)
	}
}
