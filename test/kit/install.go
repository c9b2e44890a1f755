package kit

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/programs"
)

// Helm runs helm against the cluster with none of the user's settings, requires success, and returns its standard output.
func (c *Cluster) Helm(t testing.TB, args ...string) string {
	t.Helper()
	helm, err := programs.Find(t.Context(), "helm")
	Must(t, err)
	var stderr strings.Builder
	cmd, home := exec.Command(helm, args...), t.TempDir() // with no context, so that a clean-up can call it
	cmd.Env = append(os.Environ(), "KUBECONFIG="+c.Kubeconfig, "HELM_KUBECONTEXT=", "HELM_KUBEAPISERVER=",
		"KUBECACHEDIR="+home, "HELM_CACHE_HOME="+home, "HELM_CONFIG_HOME="+home, "HELM_DATA_HOME="+home)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("helm %s: %v\n%s%s", strings.Join(args, " "), err, out, &stderr)
	}
	return string(out)
}

// StoreUserData stores what users would hate to lose: an owner's CPU range for a Deployment, a policy, settings
// and a project. The function that it returns checks that they are still the same objects, with the same specs.
func (c *Cluster) StoreUserData(t testing.TB, namespace, deployment string) (unchanged func(after string)) {
	t.Helper()
	c.CLI(t, "set", "-n", namespace, "deploy/"+deployment, "--cpu-request", "10m", "--cpu-limit", "2", "--timeout", "0")
	c.CLI(t, "tuning", "expert")
	c.CLI(t, "tuning", "auto")
	name := metav1.ObjectMeta{Name: "kept-" + namespace[strings.LastIndex(namespace, "-")+1:]}
	Must(t, c.Client.Create(t.Context(), &v1alpha1.Project{ObjectMeta: name}))
	Must(t, c.Client.Create(t.Context(), &v1alpha1.SizingPolicy{ObjectMeta: name, Spec: ShortPolicy(name.Name).Spec}))

	read := func() map[string][]any {
		stored := map[string][]any{}
		for kind, key := range map[string]client.ObjectKey{
			"Sizing":   {Namespace: namespace, Name: "deployment-" + deployment},
			"Settings": {Name: v1alpha1.SettingsName}, "Project": {Name: name.Name}, "SizingPolicy": {Name: name.Name},
		} {
			var object unstructured.Unstructured
			object.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(kind))
			Must(t, c.Client.Get(t.Context(), key, &object))
			stored[kind] = []any{object.GetUID(), object.Object["spec"], object.GetDeletionTimestamp() != nil}
		}
		return stored
	}
	before := read()
	return func(after string) {
		t.Helper()
		if diff := cmp.Diff(before, read()); diff != "" {
			t.Errorf("%s changed users' data:\n%s", after, diff)
		}
	}
}
