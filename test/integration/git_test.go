package integration

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/history"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
	"trimtab.dev/trimtab/internal/manifest"
	"trimtab.dev/trimtab/internal/user/proposal"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/programs"
	"trimtab.dev/trimtab/test/promtest"
)

func writeFiles(t *testing.T, files map[string]string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	for name, content := range files {
		name = filepath.Join(dir, name)
		kit.Must(t, errors.Join(os.MkdirAll(filepath.Dir(name), 0o750), os.WriteFile(name, []byte(content), 0o600)))
	}
	return dir
}

func deploymentText(namespace, name, resources string) string {
	return fmt.Sprintf(`apiVersion: apps/v1
kind: Deployment
metadata: {name: %[2]s, namespace: %[1]s, labels: {team: %[2]s, helm.sh/chart: shop-1.0.0, app.kubernetes.io/instance: worker}}
spec:
  replicas: 2
  selector: {matchLabels: {app: %[2]s}}
  template:
    metadata: {labels: {app: %[2]s}}
    spec:
      containers:
      - name: app
        image: example.test/simulated:1
        resources: %[3]s # ask Ann
`, namespace, name, resources)
}

// nightlyWorker uses 1.8 cores for an hour a day, which was 12 hours ago.
func nightlyWorker(now time.Time) func(time.Time) size.Usage {
	return func(at time.Time) size.Usage {
		if int(now.Sub(at).Hours())%24 == 12 {
			return size.Usage{1800, 300 << 20}
		}
		return size.Usage{160, 300 << 20}
	}
}

// No policy selects the namespace, so the operator knows nothing of it.
func TestFromAClusterAndAFolderToADiff(t *testing.T) {
	t.Parallel()
	ns, now := bed.Namespace(t), time.Now()
	const declared = "{requests: {cpu: 500m, memory: 2Gi}}"
	scaled := deploymentText(ns, "scaled", declared) + `---
{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: scaled}, spec: {minReplicas: 2, maxReplicas: 2,
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: scaled},
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}]}}
`
	bed.Apply(t, ns, deploymentText(ns, "worker", declared)+"---\n"+scaled)
	dir := writeFiles(t, map[string]string{"worker.yaml": deploymentText(ns, "worker", declared), "scaled.yaml": scaled})
	var metrics promtest.Metrics
	for name, usage := range map[string]func(time.Time) size.Usage{"worker": nightlyWorker(now), "scaled": promtest.Steady(100, 300)} {
		metrics.Add(promtest.Container{Namespace: ns, Pod: name + "-6d4cf56db6-x2k4p", Name: "app", From: now.Add(-7 * 24 * time.Hour), To: now, Scrape: 5 * time.Minute, Usage: usage})
		bed.AwaitPods(t, ns, name, 2, kit.Ready)
	}
	foreign := bed.Run(t, "scan", "-n", ns, "--prometheus", metrics.Serve(t), "-f", dir, "--write")
	if foreign.Code != 1 || !strings.Contains(foreign.Stderr, "--prometheus-other-cluster") {
		t.Fatalf("a store with none of this cluster's pods gave %+v", foreign)
	}
	recordPods(t, &metrics, ns)
	scan := []string{"scan", "-n", ns, "--prometheus", metrics.Serve(t), "--core-price", "20", "--gib-price", "3"}
	run := func(code int, args string, texts ...string) string {
		t.Helper()
		result := bed.Run(t, append(scan[:len(scan):len(scan)], strings.Fields(strings.ReplaceAll(args, "DIR", dir))...)...)
		for _, text := range texts {
			if !strings.Contains(result.Stdout+result.Stderr, text) {
				result.Code = -1
			}
		}
		if result.Code != code {
			t.Fatalf("%s: want the exit code %d and %q in:\n%s%s", args, code, texts, result.Stdout, result.Stderr)
		}
		return result.Stdout
	}
	run(0, "-f DIR", "-        resources: "+declared, "--write makes")
	run(2, "-f DIR -o markdown --fail-over 2x --group-by label:team", "| "+ns+" | deployment/worker | app | 2 | 500m -", "TrackedByAutoscaler", "| scaled | 1 | 2 |", "off by more than 2x")
	run(0, "-f DIR -o csv -l team=scaled", "cost_after_per_month", ",32.00,")
	run(1, "-f DIR -l team=typo --fail-over 2x", "no workload here has the labels team=typo")
	run(1, "-l team=typo -o json", "no workload here has the labels team=typo")
	run(0, "--group-by label:team -o csv", "cost_now_per_month", "scaled,1,2,1,1,4294967296,", ",32.00,")
	if out := run(0, "-l team=worker --group-by namespace", "A MONTH AFTER", "deployment/worker"); strings.Contains(out, "scaled") {
		t.Error("-l left in another team's workload")
	}

	chart := writeFiles(t, map[string]string{
		"Chart.yaml": "{apiVersion: v2, name: shop, version: 1.0.0}", "values.yaml": "resources: {}\n", "prod.yaml": "resources: " + declared + "\n",
		"templates/a.yaml": strings.Replace(deploymentText(ns, "worker", "{{ toJson .Values.resources }}"), "{name: worker", `{name: "{{ .Release.Name }}"`, 1),
	})
	helm, err := programs.Find(t.Context(), "helm")
	kit.Must(t, err)
	withChart := bed.Command(t.Context(), append(scan[:len(scan):len(scan)], "--chart", chart, "--values", filepath.Join(chart, "prod.yaml"))...)
	withChart.Env = append(withChart.Env, "PATH="+filepath.Dir(helm))
	if out, err := withChart.CombinedOutput(); err != nil || !strings.Contains(string(out), "-resources: "+declared) {
		t.Errorf("with a chart, whose release is in the labels, it gave %v:\n%s", err, out)
	}
	piped := bed.Command(t.Context(), append(scan[:len(scan):len(scan)], "-f", "-", "--fail-over", "10x")...)
	piped.Stdin = strings.NewReader(bed.Helm(t, "template", "worker", chart, "-f", filepath.Join(chart, "prod.yaml")))
	if out, err := piped.CombinedOutput(); err != nil || !strings.Contains(string(out), "+++ b/stdin") {
		t.Errorf("from a pipe it gave %v:\n%s", err, out)
	}

	var written proposal.Proposal
	kit.Must(t, json.Unmarshal([]byte(run(0, "-f DIR --write -o json")), &written))
	hpa, worker := written.Workloads[0].Containers[0], written.Workloads[1].Containers[0]
	if cpu := worker.CPU.After.Request; cpu < 1800 || cpu > 2500 || hpa.CPU.After.Request != 500 || hpa.Memory.After.Request > 448*size.Mi {
		t.Errorf("the worker got %+v, and the workload under an autoscaler %+v", worker, hpa)
	}
	run(0, "-f DIR --write --fail-over 1x", "No file changes.")
	kit.Must(t, os.WriteFile(filepath.Join(dir, "broken.yaml"), []byte("a: 1\n\tb: 2\n"), 0o600))
	run(3, "-f DIR", "broken.yaml:2: the line is indented with a tab")
	run(1, "-f DIR/worker.yaml -n default", "none of the files' workloads runs in namespace default")
	run(1, "-f DIR/worker.yaml -n default -l team=worker --fail-over 2x", "none of the files' workloads runs in namespace default")
}

func TestExportGivesTheSizeOfScanAndBuildsWithKustomize(t *testing.T) {
	t.Parallel()
	ns, now := bed.Namespace(t), time.Now()
	deployed := deploymentText(ns, "worker", "{requests: {cpu: 200m, memory: 2Gi}}")
	ref, past := v1alpha1.WorkloadReference{APIVersion: "apps/v1", Kind: "Deployment", Name: "worker"}, &state.Workload{}
	for at := now.Add(-8 * 24 * time.Hour); at.Before(now); at = at.Add(5 * time.Minute) {
		past.Ensure("app").Usage.Add(history.Sample{Time: at, Peak: nightlyWorker(now)(at), Mean: nightlyWorker(now)(at)})
	}
	data, err := state.Encode(past)
	kit.Must(t, err)
	bed.Create(t, &v1alpha1.UsageHistory{ObjectMeta: metav1.ObjectMeta{Namespace: ns, Name: ref.SizingName()}, Workload: ref, Format: state.Format, SavedAt: metav1.Now(), Data: data})
	bed.Apply(t, ns, deployed)
	bed.AwaitPods(t, ns, "worker", 2, kit.Ready)

	kustomize, err := programs.Find(t.Context(), "kustomize")
	kit.Must(t, err)
	build := func(dir string) string {
		out, err := exec.CommandContext(t.Context(), kustomize, "build", dir).CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		return string(out)
	}
	const patched = "resources: [worker.yaml]\npatches: [{path: sizes.yaml}]\n"
	exported := build(writeFiles(t, map[string]string{"kustomization.yaml": patched, "worker.yaml": deployed, "sizes.yaml": bed.CLI(t, "export", "--recommendations", "-n", ns)}))
	unnamed := build(writeFiles(t, map[string]string{
		"kustomization.yaml": patched + "namespace: " + ns, "worker.yaml": strings.Replace(deployed, "namespace: "+ns+", ", "", 1),
		"sizes.yaml": bed.CLI(t, "export", "--recommendations", "-n", ns, "--omit-namespace"),
	}))
	dir := writeFiles(t, map[string]string{"base/kustomization.yaml": "resources: [worker.yaml]\n", "base/worker.yaml": deployed, "prod/kustomization.yaml": "resources: [../base]\n"})
	bed.CLI(t, "scan", "-n", ns, "-f", dir, "--write")
	if scanned := build(filepath.Join(dir, "prod")); scanned != exported || unnamed != exported || strings.Contains(exported, "cpu: 200m") || strings.Contains(exported, "2Gi") {
		t.Errorf("scan gave:\n%s\nexport gave:\n%s\nand with no namespace:\n%s", scanned, exported, unnamed)
	}
}

func TestARescuedProxyIsNotLostOnTheWayOut(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Policy(t, ns)
	deployment := kit.App(ns, "api").Requests("100m", "64Mi").Uses("10m", "20Mi").Container("istio-proxy").Requests("100m", "64Mi").Limits("2", "128Mi").Uses("10m", "200Mi").Deployment()
	injectLastContainer(t, ns, &deployment.Spec.Template)
	bed.Create(t, deployment)
	bed.AwaitPods(t, ns, "api", 1, kit.Ready, func(pod *corev1.Pod) error {
		limit := kit.Actual(pod, "istio-proxy").Limits.Memory()
		return kit.Expect(limit.Value() >= 256<<20, "the proxy's limit is %s", limit)
	})
	kit.Eventually(t, "the rescue is exported", func() error {
		out := bed.CLI(t, "export", "--rescues", "-n", ns)
		return kit.Expect(strings.Contains(out, "sidecar.istio.io/proxyMemoryLimit: ") && !strings.Contains(out, "MemoryLimit: 128Mi") &&
			strings.Contains(out, `sidecar.istio.io/proxyCPULimit: "2"`) && !strings.Contains(out, "containers"), "it is:\n%s", out)
	})
	leaving := bed.Run(t, "uninstall", "--purge", "--dry-run")
	if !strings.Contains(leaving.Stderr, "trimtab export --rescues -A") || !strings.Contains(leaving.Stdout, "proxyMemoryLimit") {
		t.Errorf("uninstall says %+v", leaving)
	}
	if _, err := manifest.Parse("its output", []byte(leaving.Stdout)); err != nil {
		t.Errorf("%v:\n%s", err, leaving.Stdout)
	}
}

func TestAChartMayHoldItsWorkloadsSizing(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Policy(t, ns)
	chart := writeFiles(t, map[string]string{
		"Chart.yaml":            "{apiVersion: v2, name: shop, version: 1.0.0}",
		"templates/deploy.yaml": strings.ReplaceAll(deploymentText(ns, "NAME", "{}"), "NAME", `"{{ .Release.Name }}"`),
		"templates/sizing.yaml": `{{ if .Values.sizing }}
apiVersion: trimtab.dev/v1alpha1
kind: Sizing
metadata: {name: deployment-{{ .Release.Name }}}
spec:
  workload: {apiVersion: apps/v1, kind: Deployment, name: {{ .Release.Name }}}
  profile: jvm
{{ end }}`,
	})
	hasProfile := func(s *v1alpha1.Sizing) error { return kit.Expect(s.Spec.Profile == "jvm", "its spec is %+v", s.Spec) }
	// Without server-side apply, as in Helm 3, an object that came since Helm looked fails the install.
	bed.Helm(t, "install", "first", chart, "-n", ns, "--set", "sizing=true", "--server-side=false")
	bed.AwaitSizing(t, ns, "deployment-first", hasProfile)

	bed.Helm(t, "install", "later", chart, "-n", ns)
	made := bed.AwaitSizing(t, ns, "deployment-later")
	// An earlier release made its Sizings without Helm's marks.
	kit.Must(t, bed.Client.Patch(t.Context(), made, client.RawPatch("application/merge-patch+json", []byte(`{"metadata":{"labels":null,"annotations":null}}`))))
	bed.AwaitSizing(t, ns, "deployment-later", func(s *v1alpha1.Sizing) error { return kit.Expect(len(s.Annotations) > 0, "it has no marks") })
	bed.Helm(t, "upgrade", "later", chart, "-n", ns, "--set", "sizing=true")
	bed.AwaitSizing(t, ns, "deployment-later", hasProfile)
}

func TestWithNoWebhookTheOperatorOnlyRecommends(t *testing.T) {
	ns := bed.Namespace(t)
	stopOperator(t)
	t.Cleanup(operator.Stop)
	kit.Must(t, operator.Start(t.Context(), "--webhook-address=0"))
	bed.Policy(t, ns)
	bed.Create(t, kit.App(ns, "api").Requests("20m", "64Mi").Uses("250m", "40Mi").Deployment())
	bed.CLI(t, "set", "-n", ns, "deploy/api", "--memory", "1Gi")
	bed.AwaitSizing(t, ns, "deployment-api", func(s *v1alpha1.Sizing) error {
		recommended := size.FromAmounts(s.Status.PodRequests.Recommended)[size.CPU]
		return kit.Expect(s.Status.ObservedGeneration == s.Generation && s.Status.Mode == v1alpha1.ModeRecommend && recommended > 250 &&
			s.Status.Containers[0].Memory.InForce.Request.String() == "64Mi", "its status is %+v", s.Status)
	})
	bed.AwaitPods(t, ns, "api", 1, kit.Ready, kit.HasRequests("20m", "64Mi"))
}
