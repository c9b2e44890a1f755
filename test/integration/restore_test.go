package integration

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/backtest/scan"
	cli "trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/user/summary"
	"trimtab.dev/trimtab/test/kit"
)

func hasShrunk(pod *corev1.Pod) error {
	requests := kit.Actual(pod, "app").Requests
	return kit.Expect(requests.Cpu().MilliValue() < 250 && requests.Memory().Value() < 512<<20, "it requests %v", requests)
}

// shrunkApps runs Deployments of two pods that declare 500m and 1Gi, and waits until Trimtab has shrunk them.
func shrunkApps(t *testing.T, names ...string) (namespace string) {
	t.Helper()
	namespace = bed.Namespace(t)
	bed.Policy(t, namespace)
	for _, name := range names {
		bed.Create(t, kit.App(namespace, name).Replicas(2).Requests("500m", "1Gi").Uses("50m", "100Mi").Deployment())
	}
	for _, name := range names {
		bed.AwaitPods(t, namespace, name, 2, kit.Ready, hasShrunk)
	}
	return namespace
}

// expectBack does not wait, since restore must have.
func expectBack(t *testing.T, namespace string, names ...string) {
	t.Helper()
	for _, name := range names {
		kit.Must(t, kit.CheckPods(bed.Pods(t, namespace, name), 2, kit.HasRequests("500m", "1Gi"), kit.NeverRestarted))
	}
}

func expectOutput(t *testing.T, result kit.Result, code int, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if result.Code != code || !strings.Contains(result.Stdout+result.Stderr, text) {
			t.Fatalf("want exit code %d and %q, got %d:\n%s%s", code, text, result.Code, result.Stdout, result.Stderr)
		}
	}
}

func TestRestoreOfAWorkloadAndOfANamespace(t *testing.T) {
	t.Parallel()
	namespace := shrunkApps(t, "api", "web")

	expectOutput(t, bed.Run(t, "restore", "deploy/api", "-n", namespace), 0, "Back: 2 of 2 pods.")
	expectBack(t, namespace, "api")
	kit.Must(t, kit.CheckPods(bed.Pods(t, namespace, "web"), 2, hasShrunk))
	bed.AwaitEntry(t, namespace, "Restored")

	expectOutput(t, bed.Run(t, "restore", namespace), 0, "Back: 4 of 4 pods.")
	expectBack(t, namespace, "api", "web")
	expectOutput(t, bed.Run(t, "status", "-n", namespace), 0, "Restored", "Requests freed:   CPU 0, memory 0")
	expectOutput(t, bed.Run(t, "resume", "api", "-n", namespace), 0, "trimtab resume --all -n "+namespace)
	expectOutput(t, bed.Run(t, "enable", namespace, "--dry-run"), 0, "trimtab resume --all -n "+namespace)

	bed.CLI(t, "resume", "--all", "-n", namespace)
	for _, name := range []string{"api", "web"} {
		bed.AwaitPods(t, namespace, name, 2, hasShrunk, kit.NeverRestarted)
	}
}

func TestRestoreOfANamespaceByItsEditor(t *testing.T) {
	t.Parallel()
	namespace := shrunkApps(t, "api")
	bed.Apply(t, namespace, `{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: editor},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}, subjects: [{kind: User, name: eve}]}`)
	eve := bed.As(t, "eve")
	kit.Eventually(t, "the binding holds", func() error {
		result := eve.Run(t, "restore", "-n", namespace, "--dry-run")
		return kit.Expect(result.Code == 0, "%s", result.Stderr)
	})
	expectOutput(t, eve.Run(t, "restore", "-A"), 1, "forbidden")
	expectOutput(t, eve.Run(t, "restore", "-n", namespace), 0, "each workload is held by itself", "Back: 2 of 2 pods.")
	expectBack(t, namespace, "api")
	if result := eve.Run(t, "resume", "-n", namespace); result.Code != 0 || result.Stderr != "" {
		t.Fatalf("exit code %d: %s", result.Code, result.Stderr)
	}
	bed.AwaitPods(t, namespace, "api", 2, hasShrunk)
}

func TestRestoreNamesThePodsThatWait(t *testing.T) {
	t.Parallel()
	namespace, node := bed.Namespace(t), privateNode(t, "1", "8Gi")
	bed.Policy(t, namespace)
	bed.Create(t, kit.App(namespace, "api").OnNode(node).Requests("800m", "1Gi").Uses("50m", "100Mi").Deployment())
	pod := bed.AwaitPods(t, namespace, "api", 1, kit.Ready, hasShrunk)[0]
	bed.Create(t, kit.App(namespace, "neighbour").OnNode(node).Requests("600m", "64Mi").Limits("600m", "64Mi").Uses("10m", "10Mi").Deployment())
	bed.AwaitPods(t, namespace, "neighbour", 1, kit.Ready)

	kit.Eventually(t, "restore says why the pod waits", func() error {
		result := bed.Run(t, "restore", "api", "-n", namespace, "--timeout", "1s")
		return kit.Expect(result.Code == 1 && strings.Contains(result.Stdout, pod.Name+"   NodeFull"), "%+v", result)
	})
}

// It changes Settings and stops the operator, and so runs alone.
func TestRestoreOfTheCluster(t *testing.T) {
	namespace := shrunkApps(t, "api")
	t.Cleanup(func() {
		settings := &v1alpha1.Settings{ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.SettingsName}}
		kit.Must(t, bed.Client.Patch(context.WithoutCancel(t.Context()), settings, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"restored":null}}`))))
	})
	t.Run("with no operator", func(t *testing.T) {
		stopOperator(t)
		expectOutput(t, bed.Run(t, "restore", "-A", "--timeout", "0"), 1, "the operator has not answered")
	})
	expectOutput(t, bed.Run(t, "restore", "-A"), 0, namespace)
	expectBack(t, namespace, "api")
	expectOutput(t, bed.Run(t, "resume", "-n", namespace), 0, "trimtab resume -A")
	bed.CLI(t, "resume", "-A")
	bed.AwaitPods(t, namespace, "api", 2, hasShrunk)
}

func TestStatusEnableAndScanPromiseWhatAutoDelivers(t *testing.T) {
	t.Parallel()
	namespace := bed.Namespace(t)
	policy := bed.Policy(t, namespace, func(spec *v1alpha1.SizingPolicySpec) { spec.Mode = v1alpha1.ModeRecommend })
	// Usage is so low that every free request goes to the minimum, however short its history.
	bed.Create(t,
		kit.App(namespace, "scaled").Requests("500m", "1Gi").Uses("1m", "4Mi").Deployment(),
		kit.App(namespace, "guaranteed").Replicas(2).Requests("500m", "1Gi").Limits("500m", "1Gi").Uses("1m", "4Mi").Deployment(),
		kit.App(namespace, "seeded").Requests("500m", "1Gi").Uses("1m", "4Mi").Init("seed").Requests("300m", "512Mi").Deployment())
	bed.Apply(t, namespace, `{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: scaled}, spec: {maxReplicas: 2,
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: scaled},
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}]}}`)
	// The autoscaler keeps the CPU of one, the second keeps all, and the init container most of the third.
	promised := summary.Amounts{CPU: 200, Memory: (992 + 512) << 20}
	relax := summary.Amounts{CPU: 2 * 490, Memory: 2 * 992 << 20}
	totals := func() summary.Totals {
		var overview summary.Overview
		kit.Must(t, json.Unmarshal([]byte(bed.CLI(t, "status", "-n", namespace, "-o", "json")), &overview))
		return overview.Totals
	}
	kit.Eventually(t, "status and scan agree", func() error {
		var scanned scan.Result
		kit.Must(t, json.Unmarshal([]byte(bed.CLI(t, "scan", "-n", namespace, "--sample-for", "0", "-o", "json")), &scanned))
		shown := totals()
		return errors.Join(
			kit.Expect(shown.Possible == promised && shown.Relax == relax, "status has %v and %v", shown.Possible, shown.Relax),
			kit.Expect(scanned.Savings == promised && scanned.Relax == relax, "scan has %v and %v", scanned.Savings, scanned.Relax))
	})

	bed.Update(t, policy, func() {
		policy.Spec.Mode = v1alpha1.ModeAuto
		policy.Spec.Namespaces.Selector = &metav1.LabelSelector{MatchLabels: map[string]string{v1alpha1.LabelMode: "auto"}}
	})
	expectOutput(t, bed.Run(t, "enable", namespace), 0,
		fmt.Sprintf("requests freed would be %s.", cli.Freed(promised.Size(), nil)), fmt.Sprintf("would also free %s.", cli.Freed(relax.Size(), nil)))
	kit.Eventually(t, "the pods have what was promised", func() error {
		shown := totals()
		return kit.Expect(shown.Saved == promised && shown.Possible == summary.Amounts{}, "status has %v saved and %v possible", shown.Saved, shown.Possible)
	})
}
