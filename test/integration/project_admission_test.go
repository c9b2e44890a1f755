package integration

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/project"
	"trimtab.dev/trimtab/test/kit"
)

// projectAnswer checks an error: there is none if no cause is wanted, and otherwise it names the cause.
func projectAnswer(err error, cause string) error {
	if cause == "" {
		return err
	}
	return kit.Expect(err != nil && strings.Contains(err.Error(), cause), "want a refusal with %q, got %v", cause, err)
}

func TestProjectRulesHoldWhileTheOperatorIsDown(t *testing.T) {
	name, owner := projectFor(t, "--tier=small")
	bed.Create(t, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name + "-old"}})
	const (
		live = `{"name":"live","quota":{"cpuRequest":"0.5","cpuLimit":2,"memoryRequest":"1024Mi","memoryLimit":"2Gi"}}`
		old  = `{"name":"old","adopt":true}`
	)
	environments := func(list ...string) string { return `{"spec":{"environments":[` + strings.Join(list, ",") + `]}}` }
	patch := func(as *kit.Cluster, object client.Object, body string, options ...client.PatchOption) error {
		return as.Client.Patch(t.Context(), object, client.RawPatch(types.MergePatchType, []byte(body)), options...)
	}
	p := func() client.Object { return &v1alpha1.Project{ObjectMeta: metav1.ObjectMeta{Name: name}} }
	kit.Must(t, patch(bed.Cluster, p(), environments(live, old)))
	awaitProjectQuota(t, name+"-old", smallTier)
	awaitProject(t, name, projectEnvironment("old", func(e v1alpha1.EnvironmentStatus) bool { return e.Adopted }))
	stopOperator(t)

	for _, c := range []struct{ patch, cause string }{
		{environments(live, old, `{"name":"a"}`, `{"name":"b"}`), ""},
		{environments(live, old, `{"name":"a"}`, `{"name":"b"}`, `{"name":"c"}`), "may have 4 environments"},
		{environments(`{"name":"a"}`, `{"name":"b"}`, `{"name":"c"}`), "left behind by live, old"},
		{environments(), ""},
		{environments(strings.NewReplacer("0.5", "500m", "1024Mi", "1Gi").Replace(live), old), ""},
		{environments(strings.Replace(live, "2Gi", "3Gi", 1), old), "only an admin may change a quota"},
		{environments(`{"name":"live"}`, old), "only an admin may change a quota"},
		{environments(live, old, `{"name":"a","quota":{"cpu":9,"memory":"9Gi"}}`), "only an admin may change a quota"},
		{environments(live, old, `{"name":"a","adopt":true}`), "only an admin may adopt"},
		{`{"spec":{"recordedOverrides":[{"environment":"old","quota":{"cpuRequest":9,"cpuLimit":9,"memoryRequest":"9Gi","memoryLimit":"9Gi"}}]}}`, "only an admin may change a quota"},
		{`{"spec":{"tier":"large"}}`, "only an admin may change a project's tier"},
		{`{"spec":{"tier":null}}`, "only an admin may change a project's tier"},
		{`{"spec":{"maxEnvironments":50}}`, "only an admin may change maxEnvironments"},
		{`{"spec":{"owners":[{"kind":"User","name":"friend"}]}}`, "only an admin may change a project's owners"},
		{`{"metadata":{"finalizers":["example.com/keep"]}}`, "only an admin may add an owner reference or a finalizer"},
		{`{"spec":{"displayName":"Ours","members":[{"kind":"Group","name":"guests"}]}}`, ""},
	} {
		if err := projectAnswer(patch(owner, p(), c.patch, client.DryRunAll), c.cause); err != nil {
			t.Errorf("%s: %v", c.patch, err)
		}
	}

	namespace := func() client.Object { return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name + "-old"}} }
	object := metav1.ObjectMeta{Namespace: name + "-old", Name: project.ObjectName}
	tryEach := func(relabel, remove, edit string) {
		t.Helper()
		for cause, try := range map[*string]func() error{
			&relabel: func() error {
				return patch(owner, namespace(), `{"metadata":{"labels":{"trimtab.dev/project":null}}}`, client.DryRunAll)
			},
			&remove: func() error { return owner.Client.Delete(t.Context(), namespace(), client.DryRunAll) },
			&edit: func() error {
				return patch(owner, &corev1.ResourceQuota{ObjectMeta: object}, `{"spec":{"hard":{"limits.cpu":"99"}}}`, client.DryRunAll)
			},
			new(edit): func() error {
				return owner.Client.Delete(t.Context(), &corev1.LimitRange{ObjectMeta: object}, client.DryRunAll)
			},
		} {
			kit.Eventually(t, "the owner is refused", func() error { return projectAnswer(try(), *cause) })
		}
	}
	tryEach("cannot patch", "cannot delete", "cannot ")
	// The policies hold even for an owner who was given every right in the namespace.
	bed.Create(t, &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Namespace: name + "-old", Name: "everything"},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "cluster-admin"}, Subjects: []rbacv1.Subject{{Kind: "User", Name: name + "-owner"}},
	})
	tryEach("only an admin may change which project", "was adopted", "only an admin may change it")
	kit.Must(t, projectAnswer(owner.Client.Status().Patch(t.Context(), p(), client.RawPatch(types.MergePatchType, []byte(`{}`))), "cannot patch"))
	kit.Must(t, projectAnswer(owner.Client.Delete(t.Context(), p()), "cannot delete"))
}

func TestProjectTiersComeFromSettings(t *testing.T) {
	t.Setenv("TRIMTAB_TEST_RUNS_ALONE", "true")
	bed.Apply(t, "", `{apiVersion: trimtab.dev/v1alpha1, kind: Settings, metadata: {name: default}, spec: {tiers: [{name: tiny, maxEnvironments: 1,
  quota: {cpuRequest: 1, cpuLimit: 2, memoryRequest: 1Gi, memoryLimit: 2Gi}}]}}`)
	kit.Eventually(t, "the API server knows the tier", func() error {
		result := bed.Run(t, "project", "create", "trial", "--tier=tiny", "--env=a", "--dry-run")
		return kit.Expect(result.Code == 0, "got %+v", result)
	})
	name, owner := projectFor(t, "--tier=tiny", "--env=a")
	const tiny = "CPU 1 (limit 2), memory 1Gi (limit 2Gi)"
	awaitProjectQuota(t, name+"-a", tiny)
	projectRefuses(t, owner, "may have 1 environment,", "add-env", name, "b")

	settings := &v1alpha1.Settings{ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.SettingsName}}
	bed.Update(t, settings, func() { settings.Spec.Tiers = nil })
	awaitProject(t, name, projectEnvironment("a", func(e v1alpha1.EnvironmentStatus) bool { return e.Reason == string(project.UnknownTier) }))
	awaitProjectQuota(t, name+"-a", tiny)
}

func TestProjectBadInputIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	cases := []struct{ spec, cause string }{
		{`{tier: huge}`, `there is no tier "huge"; the tiers are none, small, medium, large`},
		{`{environments: [{name: a}, {name: a}]}`, "Duplicate value"},
		{`{environments: [{name: ` + strings.Repeat("a", 59) + `}]}`, ""},
		{`{environments: [{name: ` + strings.Repeat("a", 60) + `}]}`, "at most 63 characters"},
		{`{environments: [{name: a, quota: {cpuRequest: 3, cpuLimit: 2500m, memoryRequest: 1Gi, memoryLimit: 1Gi}}]}`, "environment a: cpuRequest, 3, is above cpuLimit, 2500m"},
		{`{environments: [{name: a, quota: {cpuRequest: 1, cpuLimit: 1, memoryRequest: 1Gi, memoryLimit: 1G}}]}`, "memoryRequest, 1Gi, is above memoryLimit, 1G"},
		{`{environments: [{name: a, quota: {cpu: -1, memory: 1Gi}}]}`, "the amount must be above zero"},
		{`{environments: [{name: a, quota: {cpuRequest: 1}}]}`, "give all of"},
		{`{environments: [{name: a, quota: {cpu: 1, memory: 1Gi, cpuLimit: 1}}]}`, "give all of"},
		{`{owners: [{kind: ServiceAccount, name: deployer}]}`, "needs a namespace"},
	}
	// The policies repeat the shipped tiers' counts.
	for _, tier := range project.RulesFrom(nil).Tiers {
		var list []string
		for i := range tier.MaxEnvironments + 1 {
			list = append(list, fmt.Sprintf("{name: e%d}", i))
		}
		spec := func(list []string) string {
			return fmt.Sprintf("{tier: %s, environments: [%s]}", tier.Name, strings.Join(list, ","))
		}
		cases = append(cases, []struct{ spec, cause string }{
			{spec(list[1:]), ""}, {spec(list), fmt.Sprintf("may have %d environments", tier.MaxEnvironments)},
		}...)
	}
	try := func(manifest, cause string) {
		objects, err := kit.Decode([]byte(manifest))
		kit.Must(t, err)
		kit.Eventually(t, "the API server answers "+manifest, func() error {
			return projectAnswer(bed.Client.Create(t.Context(), objects[0].DeepCopy(), client.DryRunAll), cause)
		})
	}
	for _, c := range cases {
		try(`{apiVersion: trimtab.dev/v1alpha1, kind: Project, metadata: {name: bad}, spec: `+c.spec+`}`, c.cause)
	}
	try(`{apiVersion: trimtab.dev/v1alpha1, kind: Settings, metadata: {name: default}, spec: {tiers: [{name: odd, maxEnvironments: 1,
  quota: {cpuRequest: 2, cpuLimit: 1, memoryRequest: 1Gi, memoryLimit: 1Gi}}]}}`, "tier odd: cpuRequest, 2, is above cpuLimit, 1")
}
