package proposal

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/backtest/scan"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/history"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
	"trimtab.dev/trimtab/internal/engine/templatesize"
	"trimtab.dev/trimtab/internal/rewrite"
	"trimtab.dev/trimtab/internal/user/group"
)

const manifest = `# The service %[1]s
apiVersion: apps/v1
kind: Deployment
metadata:
  name: %[1]s
spec:
  replicas: 3
  selector:
    matchLabels: {app: %[1]s}
  template:
    metadata:
      labels: {app: %[1]s}
    spec:
      containers:
      - name: app
        image: example.test/%[1]s:1
        ports:
        - containerPort: 8080
        env:
        - {name: LOG_LEVEL, value: info}
        resources:
          requests:
            cpu: "2" # a guess
            memory: 2Gi
`

var now = time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)

// running is a Deployment whose containers declare 2 and 2Gi, and have used 200m and 300Mi for eight days.
func running(namespace, name string, containers ...string) *scan.Running {
	rules := policy.NewRules("default", &v1alpha1.SizingPolicySpec{})
	r := &scan.Running{
		Namespace: namespace, Ref: v1alpha1.WorkloadReference{APIVersion: "apps/v1", Kind: "Deployment", Name: name}, Pods: 3,
		Workload: templatesize.Workload{Snapshot: &decide.Snapshot{Rules: rules, Replicas: 3}, State: &state.Workload{}, Now: now},
	}
	for _, container := range containers {
		declared, usage := size.Size{{Request: 2000}, {Request: 2 * size.Gi}}, size.Usage{200, float64(300 * size.Mi)}
		if container != "app" {
			declared[size.CPU].Limit = 4000
		}
		r.Snapshot.Containers = append(r.Snapshot.Containers, decide.NewContainer(container, declared, rules))
		past := &r.State.Ensure(container).Usage
		for at := now.Add(-8 * 24 * time.Hour); !at.After(now); at = at.Add(5 * time.Minute) {
			past.Add(history.Sample{Time: at, Peak: usage, Mean: usage})
		}
	}
	return r
}

func write(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func propose(t testing.TB, dir string, cluster ...*scan.Running) *Proposal {
	t.Helper()
	tree, err := rewrite.Open(t.Context(), rewrite.Options{Paths: []string{dir}})
	if err != nil {
		t.Fatal(err)
	}
	p, err := Match(tree, cluster, "", &group.Selector{}).Propose(t.Context(), "", nil)
	if err == nil {
		err = p.Write(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestWhatCannotBeWrittenIsListed(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, ".", map[string]string{
		"a.yaml": fmt.Sprintf(manifest, "twice") + "---\n" + fmt.Sprintf(manifest, "beside"), "b.yaml": fmt.Sprintf(manifest, "twice"),
		"c.yaml": fmt.Sprintf(manifest, "everywhere"), "d.yaml": fmt.Sprintf(manifest, "injected"), "e.yaml": fmt.Sprintf(manifest, "new"),
	})
	p := propose(t, ".", running("shop", "twice", "app"), running("shop", "beside", "app"), running("shop", "everywhere", "app"), running("lab", "everywhere", "app"),
		running("shop", "injected", "app", "vault-agent"), running("shop", "elsewhere", "app"))
	got := fmt.Sprint(p.Problems, p.NotRunning, p.NotInFiles)
	for _, want := range []string{
		"a.yaml:2 deployment/twice of namespace shop is also at b.yaml:2", "b.yaml:2 deployment/twice of namespace shop is also at a.yaml:2",
		"c.yaml:2 deployment/everywhere names no namespace, and runs in shop and lab", "d.yaml:2 container vault-agent of deployment/injected should have CPU",
		"[deployment/new] [shop/deployment/elsewhere]",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in %s", want, got)
		}
	}
	if len(p.Files) != 1 || p.Files[0].Name != "d.yaml" || p.Totals.Now.CPU-p.Totals.After.CPU > 3*2000 {
		t.Errorf("it changed %v, and counted %+v", p.Files, p.Totals)
	}
}

func TestARequestStaysUnderAnAutoscalerThatIsOnlyInTheFiles(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, map[string]string{"a.yaml": fmt.Sprintf(manifest, "hpa"), "b.yaml": fmt.Sprintf(manifest, "keda"), "scalers.yaml": `
{apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: a}, spec: {minReplicas: 3, scaleTargetRef: {kind: Deployment, name: hpa}, targetCPUUtilizationPercentage: 70}}
---
{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: b}, spec: {scaleTargetRef: {name: keda}, triggers: [{type: cpu, metricType: Utilization}]}}`})
	for _, w := range propose(t, dir, running("shop", "hpa", "app"), running("shop", "keda", "app")).Workloads {
		if c := w.Containers[0]; c.CPU.After.Request != 2000 || !c.Edited {
			t.Errorf("%s got %+v", w.Workload, c)
		}
	}
}

func TestAnInjectedProxyGetsItsMeshsAnnotations(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, map[string]string{"a.yaml": fmt.Sprintf(manifest, "istio"), "b.yaml": fmt.Sprintf(manifest, "linkerd")})
	cluster := []*scan.Running{running("shop", "istio", "app", "istio-proxy"), running("shop", "linkerd", "app", "linkerd-proxy")}
	p := propose(t, dir, cluster...)
	// Any one of Istio's annotations drops the mesh's other defaults, so the limit is written too.
	for i, want := range [][]string{{"sidecar.istio.io/proxyCPU: 2", "sidecar.istio.io/proxyMemory: 3", `sidecar.istio.io/proxyCPULimit: "4"`}, {"config.linkerd.io/proxy-cpu-request: 2", "config.linkerd.io/proxy-memory-request: 3"}} {
		for _, line := range want {
			if diff := p.Files[i].Diff; !strings.Contains(diff, "+        "+line) || strings.Count(diff, ".io/") != len(want) {
				t.Errorf("%q is not in:\n%s", line, diff)
			}
		}
	}
	if again := propose(t, dir, cluster...); len(again.Files)+len(again.Problems) > 0 {
		t.Errorf("a second run gave %v and %v", again.Files, again.Problems)
	}
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only for a wrong argument.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkManifests does all that `scan -f --write` does but ask the cluster and Prometheus. Every file changes.
func BenchmarkManifests(b *testing.B) {
	for _, layout := range []string{"plain", "overlays", "one-overlay"} {
		for _, count := range map[bool][]int{false: {1000, 10_000}, true: {100, 1000}}[layout == "one-overlay"] {
			b.Run(fmt.Sprintf("%s/%d", layout, count), func(b *testing.B) {
				files := map[string]string{}
				for i := range count {
					team, name := fmt.Sprintf("team-%d", i/10), fmt.Sprintf("app-%d", i)
					if layout == "one-overlay" {
						team = "all"
					}
					files[team+"/base/"+name+".yaml"] = fmt.Sprintf(manifest, name)
					if layout != "plain" {
						files[team+"/base/kustomization.yaml"] = "resources:\n- " + name + ".yaml\n" + strings.TrimPrefix(files[team+"/base/kustomization.yaml"], "resources:\n")
						files[team+"/prod/kustomization.yaml"] = "namespace: shop\nresources: [../base]\n"
					}
				}
				for b.Loop() {
					b.StopTimer()
					dir := b.TempDir()
					write(b, dir, files)
					before := processorTime()
					b.StartTimer()
					cluster := make([]*scan.Running, count)
					for i := range cluster {
						cluster[i] = running("shop", fmt.Sprintf("app-%d", i), "app")
					}
					if p := propose(b, dir, cluster...); len(p.Problems) > 0 || p.Totals.After.CPU > int64(count)*3*300 {
						b.Fatalf("it gave %v and %+v", p.Problems, p.Totals)
					}
					b.ReportMetric((processorTime() - before).Seconds(), "cpu-s")
				}
			})
		}
	}
}

func TestAPatchThatWouldReplaceAllContainersIsNotExported(t *testing.T) {
	r := running("shop", "canary", "app")
	r.Ref.APIVersion, r.Ref.Kind = "argoproj.io/v1alpha1", "Rollout"
	r.Template = &corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "app"}}}}
	var p Patches
	if p.add(r, r.Sizes(nil), false); len(p.Documents) > 0 || len(p.Workloads) != 1 || !strings.Contains(fmt.Sprint(p.Notes), "should have CPU") {
		t.Errorf("it gave %+v", p)
	}
}

func TestFilesThatDifferFromWhatRunsAreNamed(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, map[string]string{"a.yaml": fmt.Sprintf(manifest, "same"), "b.yaml": strings.Replace(fmt.Sprintf(manifest, "other"), "2Gi", "16Gi", 1)})
	if got := fmt.Sprint(propose(t, dir, running("shop", "same", "app"), running("shop", "other", "app")).Warnings); !strings.Contains(got, "shop/deployment/other") || strings.Contains(got, "/same") {
		t.Errorf("the warnings are %s", got)
	}
}

func TestAJobIsEditedOnlyIfItsToolMakesItAnew(t *testing.T) {
	dir, job := t.TempDir(), strings.NewReplacer("apps/v1", "batch/v1", "Deployment", "Job", "  replicas: 3\n", "").Replace(manifest)
	hook := strings.Replace(fmt.Sprintf(job, "hook"), "metadata:\n", "metadata:\n  annotations: {helm.sh/hook: pre-upgrade}\n", 1)
	write(t, dir, map[string]string{"once.yaml": fmt.Sprintf(job, "once"), "hook.yaml": hook})
	cluster := []*scan.Running{running("shop", "once", "app"), running("shop", "hook", "app")}
	for _, r := range cluster {
		r.Ref.APIVersion, r.Ref.Kind = "batch/v1", "Job"
	}
	if p := propose(t, dir, cluster...); len(p.Files) != 1 || filepath.Base(p.Files[0].Name) != "hook.yaml" || !strings.Contains(fmt.Sprint(p.Problems), "job/once should have") {
		t.Errorf("it changed %v, with the problems %v", p.Files, p.Problems)
	}
}

func TestContainersAreNotRaisedPastResourcesThatTheFileGivesThePod(t *testing.T) {
	dir := t.TempDir()
	small := strings.NewReplacer("      containers:", "      resources: {limits: {memory: 128Mi}}\n      containers:", "2Gi", "64Mi")
	write(t, dir, map[string]string{"a.yaml": small.Replace(fmt.Sprintf(manifest, "api"))})
	if p := propose(t, dir, running("shop", "api", "app")); len(p.Files) > 0 || !strings.Contains(fmt.Sprint(p.Problems), "the pod as a whole") {
		t.Errorf("it changed %v, with the problems %v", p.Files, p.Problems)
	}
}

func TestAKillIsEnoughToProposeFrom(t *testing.T) {
	r := running("shop", "api")
	r.State.Ensure("app").Signs.Kill = state.Kill{At: now}
	if measured, week := (&Matches{Running: []*scan.Running{r}}).Measured(); !measured || week {
		t.Errorf("measured is %t, and week %t", measured, week)
	}
}
