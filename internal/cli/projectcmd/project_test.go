package projectcmd

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/yaml"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cli/kit/kittest"
	"trimtab.dev/trimtab/internal/cluster/scheme"
	"trimtab.dev/trimtab/internal/engine/project"
)

const billing = `
metadata: {name: billing, generation: 3}
spec:
  displayName: Billing and invoices
  tier: medium
  owners: [{kind: Group, name: billing-leads}]
  members: [{kind: User, name: ann@example.com}, {kind: ServiceAccount, namespace: ci, name: reader}]
  environments: [{name: staging}, {name: live, adopt: true}, {name: new}, {name: system}]
  recordedOverrides:
  - environment: live
    quota: &live {cpuRequest: 5, cpuLimit: 12, memoryRequest: 12Gi, memoryLimit: 24Gi}
    defaults: {cpuRequest: 25m, cpuLimit: 1, memoryRequest: 32Mi, memoryLimit: 1800Mi}
status:
  observedGeneration: 3
  tier: medium
  tierEnvironments: 6
  maxEnvironments: 6
  usedEnvironments: 5
  conditions: [{type: Ready, status: "False", reason: NamespaceReserved}]
  environments:
  - name: staging
    namespace: billing-staging
    state: Active
    quota: &medium {cpuRequest: 4, cpuLimit: 12, memoryRequest: 12Gi, memoryLimit: 24Gi}
    used: {cpuRequest: 25m, cpuLimit: 11990m, memoryRequest: 7Gi, memoryLimit: 24Gi}
    overQuota: false
  - name: live
    namespace: billing-live
    state: Active
    adopted: true
    overridden: true
    quota: *live
    used: {cpuRequest: 5500m, cpuLimit: 6, memoryRequest: 512Mi, memoryLimit: 1Gi}
    overQuota: true
  - {name: new, namespace: billing-new, state: Active, quota: *medium}
  - {name: system, namespace: billing-system, state: Refused, reason: NamespaceReserved, message: the namespace billing-system is reserved for system components}
  - {name: old, namespace: billing-old, state: LeftBehind, used: {cpuRequest: 0, cpuLimit: 0, memoryRequest: 0, memoryLimit: 0}, overQuota: false}`

// cluster holds the project billing, its namespaces, and one that is nobody's.
func cluster(t *testing.T) *fake.ClientBuilder {
	t.Helper()
	var p v1alpha1.Project
	if err := yaml.UnmarshalStrict([]byte(billing), &p); err != nil {
		t.Fatal(err)
	}
	p.CreationTimestamp = metav1.NewTime(kittest.Now.Add(-72 * time.Hour))
	builder := fake.NewClientBuilder().WithScheme(scheme.New()).WithObjects(&p, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "billing-taken"}})
	for _, e := range p.Status.Environments {
		if e.State.HasNamespace() {
			labels := project.NamespaceLabels(p.Name, &project.EnvironmentPlan{Status: e}, nil)
			builder.WithObjects(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: e.Namespace, Labels: labels}})
		}
	}
	return builder
}

// contents has a line for each field of each project's spec, and one for each namespace.
func contents(t *testing.T, c client.Client) sets.Set[string] {
	t.Helper()
	var projects v1alpha1.ProjectList
	var namespaces corev1.NamespaceList
	if err := errors.Join(c.List(t.Context(), &projects), c.List(t.Context(), &namespaces)); err != nil {
		t.Fatal(err)
	}
	lines := sets.New[string]()
	for _, p := range projects.Items {
		var fields map[string]json.RawMessage
		text, err := json.Marshal(p.Spec)
		if err := errors.Join(err, json.Unmarshal(text, &fields)); err != nil {
			t.Fatal(err)
		}
		lines.Insert("project " + p.Name)
		for field, value := range fields {
			lines.Insert(fmt.Sprintf("%s.%s: %s", p.Name, field, value))
		}
	}
	for _, namespace := range namespaces.Items {
		lines.Insert(fmt.Sprintf("namespace %s of %q", namespace.Name, namespace.Labels[v1alpha1.LabelProject]))
	}
	return lines
}

// transcript runs each line on a fresh cluster, and notes what it changed there.
func transcript(t *testing.T, command kittest.Command, lines ...string) string {
	t.Helper()
	var out strings.Builder
	for _, line := range lines {
		command.New, command.Client = NewProject, cluster(t).Build()
		before := contents(t, command.Client)
		out.WriteString(command.Run(t, strings.Fields("project "+line)...).String())
		after := contents(t, command.Client)
		for _, gone := range sets.List(before.Difference(after)) {
			fmt.Fprintln(&out, "# -", gone)
		}
		for _, added := range sets.List(after.Difference(before)) {
			fmt.Fprintln(&out, "# +", added)
		}
		out.WriteString("\n")
	}
	return out.String()
}

func TestReading(t *testing.T) {
	kittest.Golden(t, "read", transcript(t, kittest.Command{}, "list", "list -o wide", "show billing", "show billing -o json", "tiers", "show shop"))
}

func TestChanges(t *testing.T) {
	kittest.Golden(t, "change", transcript(t, kittest.Command{},
		"create shop --tier small --owner group:leads --member serviceaccount:ci/reader --env qa,live --timeout 0",
		"add-env billing taken --adopt --timeout 0",
		"override billing staging --cpu-limit 16 --timeout 0",
		"override billing new --cpu 20 --memory 32Gi --timeout 0",
		"remove-env billing staging --timeout 0",
		"remove-env billing old --delete-namespace --yes --timeout 0",
		"release billing old --yes --timeout 0",
		"delete billing --yes",
		"delete billing --delete-namespaces --yes",
		"delete billing --delete-namespaces --dry-run",
	))
}

func TestRiskyChangesAreConfirmedFirst(t *testing.T) {
	lines := []string{"set billing --tier small --timeout 0", "override billing live --reset --timeout 0", "remove-env billing staging --delete-namespace --timeout 0", "delete billing"}
	kittest.Golden(t, "confirm", transcript(t, kittest.Command{}, lines...)+
		transcript(t, kittest.Command{Interactive: true, Stdin: "n\n"}, lines[0])+
		transcript(t, kittest.Command{Interactive: true, Stdin: "y\n"}, lines[0]))
}

func TestBadInputChangesNothing(t *testing.T) {
	got := transcript(t, kittest.Command{},
		"create shop --tier huge", "create Shop", "create billing", "create kube --env proxy", "create shop --env a,a", "create shop --owner ann",
		"set billing", "set billing --max-environments many", "set shop --tier small",
		"add-env billing live", "add-env billing taken", "add-env billing Q_A", "add-env billing "+strings.Repeat("a", 56),
		"override billing live", "override billing live --cpu-request 13", "override billing live --cpu 4", "override billing live --cpu-limit 0",
		"override billing live --memory-limit lots", "override billing qa --cpu-limit 4",
		"remove-env billing taken --delete-namespace --yes", "remove-env billing old", "delete shop --delete-namespaces --yes",
		"delete billing --delete-namespaces --release-namespaces",
	)
	if strings.Contains(got, "\n# ") || strings.Count(got, "$ trimtab") != strings.Count(got, "! exit") {
		t.Error("a command succeeded or changed something")
	}
	kittest.Golden(t, "bad-input", got)
}

func TestWhatWasConfirmedIsNotAppliedToAnotherSpec(t *testing.T) {
	dryRun := true
	c := cluster(t).WithInterceptorFuncs(interceptor.Funcs{
		Patch: func(ctx context.Context, c client.WithWatch, object client.Object, patch client.Patch, options ...client.PatchOption) error {
			if !dryRun {
				return c.Patch(ctx, object, patch, options...)
			}
			dryRun = false
			return c.Patch(ctx, object.(*v1alpha1.Project).DeepCopy(), client.RawPatch("application/merge-patch+json", []byte(`{"spec":{"tier":"large"}}`)))
		},
	}).Build()
	result := kittest.Command{New: NewProject, Client: c}.Run(t, "project", "remove-env", "billing", "staging", "--delete-namespace", "--yes")
	if after := contents(t, c); !after.Has(`namespace billing-staging of "billing"`) || !strings.Contains(result.Stderr, "was changed meanwhile") {
		t.Errorf("%s\nleaves %v", result, after)
	}
}
