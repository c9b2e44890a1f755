package install

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/test/kit"
)

func byName(t *testing.T, manifests string) map[string]map[string]any {
	t.Helper()
	objects, err := kit.Decode([]byte(manifests))
	kit.Must(t, err)
	named := map[string]map[string]any{}
	for _, object := range objects {
		named[object.GetKind()+"/"+object.GetName()] = object.Object
	}
	return named
}

func TestInstallExportsWhatHelmRenders(t *testing.T) {
	bed.Helm(t, "lint", "--strict", chart)
	for _, values := range []string{"{}", `
replicas: 3
hostNetwork: true
image: {repository: "example.test:5000/trimtab", tag: "1.0"}
policies: {auto: {allNamespaces: true, spec: {bounds: {max: {cpu: 8}}}}, observe: {enabled: false}}
prometheus: {url: "http://prometheus.monitoring:9090/a?b=c#d"}
webhook: {certManager: {enabled: true}}
podSecurityContext: {runAsUser: null}
podAnnotations: {note: "yes"}
rbac: {aggregate: false, projects: false}
sizeClasses: {failurePolicy: Fail, overrides: {performance: {max: {cpu: "64"}}}}`} {
		file := filepath.Join(t.TempDir(), "values.yaml")
		kit.Must(t, os.WriteFile(file, []byte(values), 0o600))
		helms := bed.Helm(t, "template", "trimtab", chart, "--include-crds", "-n", "ops", "-f", file)
		want := byName(t, strings.ReplaceAll(helms, "managed-by: Helm", "managed-by: trimtab-install"))
		got := byName(t, bed.CLI(t, "install", "--export", "-n", "ops", "-f", file))
		delete(got, "Namespace/ops")
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("with the values %s (-helm +install):\n%s", values, diff)
		}
	}
}

func TestHelmInstallsUpgradesAndUninstallsUnderTheRestrictedPodStandard(t *testing.T) {
	home, ns := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: bed.Namespace(t)}}, bed.Namespace(t)
	bed.Update(t, home, func() { home.Labels["pod-security.kubernetes.io/enforce"] = "restricted" })
	bed.Helm(t, "install", "sizer", chart, "-n", home.Name, "--wait")
	bed.Create(t, kit.App(ns, "web").Deployment())
	unchanged := bed.StoreUserData(t, ns, "web")

	wantOutput(t, "version", 0, "(ready in namespace "+home.Name)
	wantOutput(t, "install", 1, "helm upgrade")
	wantOutput(t, "uninstall --yes", 1, "helm uninstall sizer -n "+home.Name)

	bed.Helm(t, "upgrade", "sizer", chart, "-n", home.Name, "--wait", "--set", "replicas=2")
	unchanged("helm upgrade")
	bed.Helm(t, "uninstall", "sizer", "-n", home.Name)
	expectNothingActs(t)
	unchanged("helm uninstall")

	wantOutput(t, "uninstall --purge --yes", 0)
	awaitNoKinds(t)
}
