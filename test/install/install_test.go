package install

import (
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/operator/notify"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/sandbox"
)

func TestInstallUpgradeAndUninstall(t *testing.T) {
	home := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: sandbox.OperatorNamespace}}
	named := metav1.ObjectMeta{Namespace: home.Name, Name: "trimtab"}
	operator, budget := &appsv1.Deployment{ObjectMeta: named}, &policyv1.PodDisruptionBudget{ObjectMeta: named}
	auto := &v1alpha1.SizingPolicy{ObjectMeta: metav1.ObjectMeta{Name: "auto"}}

	wantOutput(t, "status", 1, "Trimtab is not installed", "trimtab install")
	wantOutput(t, "install --set webhook.certManager.enabled=true", 1, "does not serve Certificate")
	wantOutput(t, "install --set replica=2", 1, "replica is not a value of the chart")
	wantOutput(t, "install --dry-run", 0, "deployment/trimtab created", "(dry run)")
	expectNothingActs(t)
	if exists(t, home) {
		t.Fatal("a refused install or a dry run made the namespace")
	}

	wantOutput(t, "install --image example.test/trimtab:1 --set replicas=2", 0, "is installed in namespace trimtab-system")
	if !exists(t, operator) || operator.Status.AvailableReplicas != 2 || !exists(t, budget) {
		t.Errorf("install did not wait for two replicas under a budget: %+v", operator.Status)
	}
	wantOutput(t, "version", 0, "ready in namespace trimtab-system, image example.test/trimtab:1")
	wantOutput(t, "install -n elsewhere", 1, "a cluster has only one")
	if again := wantOutput(t, "install", 0); strings.Contains(again.Stderr, " configured") || strings.Contains(again.Stderr, " created") {
		t.Errorf("installing again forgot the values, or changed something:\n%s", again.Stderr)
	}

	ns := bed.Namespace(t)
	web := kit.App(ns, "web").Requests("50m", "64Mi").Annotate(v1alpha1.AnnotationDeclared, `{"app":{"requests":{"cpu":"400m","memory":"512Mi"}}}`)
	bed.Create(t, web.Deployment())
	bed.AwaitPods(t, ns, "web", 1, kit.Ready)
	unchanged := bed.StoreUserData(t, ns, "web")
	bed.Update(t, auto, func() { auto.Spec.Mode = v1alpha1.ModeOnCreate })

	wantOutput(t, "install --set replicas=1", 0, "poddisruptionbudget/trimtab deleted", "sizingpolicy/auto left as it is")
	unchanged("an upgrade")

	wantOutput(t, "uninstall", 1, "Pass --yes")
	wantOutput(t, "uninstall --restore --purge --dry-run", 0, "Restored the declared size of 1 of 1 pod (dry run)")
	if !exists(t, operator) {
		t.Fatal("a refused uninstall or a dry run removed the operator")
	}
	wantOutput(t, "uninstall --yes", 0, "sizingpolicy/auto kept", "stay on 1 running pod")
	expectNothingActs(t)
	bed.AwaitPods(t, ns, "web", 1, kit.HasRequests("50m", "64Mi"))
	unchanged("uninstalling")

	wantOutput(t, "install", 0)
	unchanged("installing again")
	if !exists(t, auto) || auto.Spec.Mode != v1alpha1.ModeOnCreate {
		t.Errorf("the edit of a shipped policy is lost: %+v", auto.Spec)
	}

	bed.Create(t,
		&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: home.Name, Name: v1alpha1.NotificationSecretName}},
		&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: home.Name, Name: notify.CursorConfigMapName}})
	wantOutput(t, "uninstall --restore --purge --yes", 0, "namespace/trimtab-system deleted")
	bed.AwaitPods(t, ns, "web", 1, kit.HasRequests("400m", "512Mi"), kit.NeverRestarted)
	expectNothingActs(t)
	awaitNoKinds(t)
	if !exists(t, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: ns}}) {
		t.Error("purging deleted the user's namespace")
	}
}

func TestAnOperatorThatCannotStartIsExplainedAndTheUsersNamespaceStays(t *testing.T) {
	home := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: bed.Namespace(t)}}
	install := "install -n " + home.Name + " --set nodeSelector.pool=none --timeout 1s"
	kit.Eventually(t, "install names the obstacle", func() error {
		result := wantOutput(t, install, 1, "the operator is not ready")
		return kit.Expect(strings.Contains(result.Stderr, "cannot be scheduled"), "%s", result.Stderr)
	})
	wantOutput(t, "uninstall --purge --yes", 0, "namespace/"+home.Name+" kept")
	expectNothingActs(t)
	awaitNoKinds(t)
	if !exists(t, home) {
		t.Error("purging deleted the user's namespace")
	}
}
