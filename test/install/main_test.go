// Package install tests installing, upgrading and removing Trimtab, by its own command and by Helm, on a real
// control plane. The operator's pod is only simulated here; test/e2e runs it.
//
// The tests share one sandbox, and each leaves it without Trimtab.
package install

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/programs"
	"trimtab.dev/trimtab/test/sandbox"
)

const chart = "../../charts/trimtab"

var bed *sandbox.Sandbox

func TestMain(m *testing.M) {
	ctx := context.Background()
	binary, err := programs.Trimtab(ctx)
	if err == nil {
		bed, err = sandbox.Start(ctx, sandbox.Defaults())
	}
	if err == nil {
		bed.Binary = binary
		m.Run()
		err = bed.Stop()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// wantOutput runs trimtab, and checks its exit code and that it printed each of some texts.
func wantOutput(t *testing.T, line string, code int, texts ...string) kit.Result {
	t.Helper()
	result := bed.Run(t, strings.Fields(line)...)
	if result.Code != code {
		t.Fatalf("trimtab %s: exit code %d, want %d\n%s%s", line, result.Code, code, result.Stdout, result.Stderr)
	}
	for _, text := range texts {
		if !strings.Contains(result.Stdout+result.Stderr, text) {
			t.Errorf("trimtab %s does not say %q:\n%s%s", line, text, result.Stdout, result.Stderr)
		}
	}
	return result
}

func exists(t *testing.T, object client.Object) bool {
	t.Helper()
	err := bed.Client.Get(t.Context(), client.ObjectKeyFromObject(object), object)
	kit.Must(t, client.IgnoreNotFound(err))
	return err == nil && object.GetDeletionTimestamp() == nil
}

// expectNothingActs checks that no operator, webhook, admission policy or right of Trimtab's is in the cluster.
func expectNothingActs(t *testing.T) {
	t.Helper()
	for group, kinds := range map[string]string{
		"": "ServiceAccount Service", "apps": "Deployment", "policy": "PodDisruptionBudget",
		"rbac.authorization.k8s.io":    "ClusterRole ClusterRoleBinding Role RoleBinding",
		"admissionregistration.k8s.io": "MutatingWebhookConfiguration ValidatingWebhookConfiguration ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding",
	} {
		for kind := range strings.FieldsSeq(kinds) {
			var list metav1.PartialObjectMetadataList
			list.SetGroupVersionKind(schema.GroupVersionKind{Group: group, Version: "v1", Kind: kind + "List"})
			kit.Must(t, bed.Client.List(t.Context(), &list, client.MatchingLabels{"app.kubernetes.io/name": "trimtab"}))
			for _, item := range list.Items {
				t.Errorf("%s %s is in the cluster", kind, item.Name)
			}
		}
	}
}

func awaitNoKinds(t *testing.T) {
	t.Helper()
	kit.Eventually(t, "Trimtab's kinds are gone", func() error {
		var definitions apiextensionsv1.CustomResourceDefinitionList
		kit.Must(t, bed.Client.List(t.Context(), &definitions))
		return kit.Expect(len(definitions.Items) == 0, "%d are left", len(definitions.Items))
	})
}
