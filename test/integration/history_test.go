package integration

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/backtest/scan"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/promtest"
)

// recordPods has kube-state-metrics see the pods of a namespace, which shows that a store holds this cluster.
func recordPods(t *testing.T, metrics *promtest.Metrics, namespace string) {
	t.Helper()
	var pods corev1.PodList
	kit.Must(t, bed.Client.List(t.Context(), &pods, client.InNamespace(namespace)))
	for i := range pods.Items {
		metrics.Pod(namespace, pods.Items[i].Name, string(pods.Items[i].UID), time.Now().Add(-time.Minute))
	}
}

// weekOfAPI serves the past of the Deployment api, whose pods are all gone: 100m, and 200Mi but for 600Mi each night.
func weekOfAPI(t *testing.T, namespace string) string {
	t.Helper()
	var metrics promtest.Metrics
	now := time.Now()
	past := promtest.Container{
		Namespace: namespace, Pod: "api-6d4cf56db6-x2k4p", Name: "app", From: now.Add(-7 * 24 * time.Hour), To: now, Scrape: 5 * time.Minute,
		Usage: func(at time.Time) size.Usage {
			if int(now.Sub(at).Hours())%24 == 12 {
				return size.Usage{100, 600 << 20}
			}
			return size.Usage{100, 200 << 20}
		},
	}
	metrics.Add(past)
	past.Pod, past.Usage = "api-worker-6d4cf56db6-x2k4p", promtest.Steady(3000, 3000)
	metrics.Add(past)
	recordPods(t, &metrics, namespace)
	return metrics.Serve(t)
}

func TestPrometheusSparesTheWarmUpUnlessItAnswersInPart(t *testing.T) {
	namespace := bed.Namespace(t)
	bed.Policy(t, namespace, func(spec *v1alpha1.SizingPolicySpec) { spec.Strategy = v1alpha1.Strategy{} })
	bed.Create(t, kit.App(namespace, "api").Replicas(2).Requests("1", "2Gi").Uses("100m", "200Mi").Deployment())
	bed.AwaitPods(t, namespace, "api", 2, kit.Ready)
	target, err := url.Parse(weekOfAPI(t, namespace))
	kit.Must(t, err)
	var whole atomic.Bool
	var partialAnswers atomic.Int32
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Bearer s3cret" || r.Header.Get("X-Scope-OrgID") != "shop":
			w.WriteHeader(http.StatusUnauthorized)
		case !whole.Load() && strings.HasSuffix(r.URL.Path, "/series"):
			partialAnswers.Add(1)
			fmt.Fprint(w, `{"status":"success","data":[],"warnings":["a store is down"]}`)
		default:
			httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, r)
		}
	}))
	t.Cleanup(front.Close)
	token := filepath.Join(t.TempDir(), "token")
	kit.Must(t, os.WriteFile(token, []byte("s3cret\n"), 0o600))
	stopOperator(t)
	t.Cleanup(operator.Stop)
	kit.Must(t, operator.Start(t.Context(), "--prometheus="+front.URL, "--prometheus-token-file="+token, "--prometheus-tenant=shop"))

	kit.Eventually(t, "the operator has given up on one answer, and asks again", func() error {
		return kit.Expect(partialAnswers.Load() > 3, "it got %d partial answers", partialAnswers.Load())
	})
	bed.AwaitPods(t, namespace, "api", 2, kit.Ready, kit.HasRequests("1", "2Gi"))

	whole.Store(true)
	bed.AwaitPods(t, namespace, "api", 2, kit.NeverRestarted, func(pod *corev1.Pod) error {
		got := size.FromList(pod.Spec.Containers[0].Resources.Requests)
		return kit.Expect(got[size.CPU] > 100 && got[size.CPU] < 150 && got[size.Memory] > 600*size.Mi && got[size.Memory] < 900*size.Mi, "it requests %v", got)
	})
}

func TestScan(t *testing.T) {
	t.Parallel()
	namespace := bed.Namespace(t)
	bed.Create(t,
		kit.App(namespace, "api").Replicas(2).Requests("1", "2Gi").Uses("100m", "200Mi").Deployment(),
		kit.App(namespace, "tight").Requests("50m", "64Mi").Limits("", "128Mi").Uses("200m", "120Mi").Sidecar("proxy").Uses("1m", "8Mi").StatefulSet(),
		kit.App(namespace, "scaled").Requests("500m", "1Gi").Uses("20m", "100Mi").Deployment())
	bed.Apply(t, namespace, `
{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: scaled}, spec: {maxReplicas: 2,
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: scaled},
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}]}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: lister}, rules: [
  {apiGroups: ["", apps, batch, autoscaling, metrics.k8s.io], resources: ["*"], verbs: [list]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: lister},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: lister}, subjects: [{kind: User, name: ann}]}`)
	// Ann may list in one namespace, and nothing else.
	ann := bed.As(t, "ann")
	run := func(args ...string) (result scan.Result, err error) {
		ran := ann.Run(t, append([]string{"scan", "-n", namespace, "-o", "json"}, args...)...)
		if ran.Code != 0 {
			return result, fmt.Errorf("exit code %d: %s", ran.Code, ran.Stderr)
		}
		return result, json.Unmarshal([]byte(ran.Stdout), &result)
	}
	findings := func(result scan.Result) (all []string) {
		for _, w := range result.Workloads {
			for _, c := range w.Containers {
				all = append(all, fmt.Sprintf("%s/%s*%d", w.Workload.Name, c.Name, w.Pods))
				for _, finding := range c.Findings() {
					all = append(all, string(finding.Reason))
				}
			}
		}
		return all
	}

	var sampled scan.Result
	kit.Eventually(t, "a scan of the metrics API has every finding", func() (err error) {
		if sampled, err = run("--sample-for", "0"); err != nil {
			return err
		}
		got := strings.Join(findings(sampled), " ")
		return kit.Expect(got == "api/app*2 scaled/app*1 TrackedByAutoscaler tight/app*1 NearMemoryLimit MemoryAboveRequest CPUAboveRequest tight/proxy*1 RequestMissing", "it found %s", got)
	})
	api, scaled, tight := sampled.Workloads[0], sampled.Workloads[1], sampled.Workloads[2]
	if warnings := strings.Join(sampled.Warnings, " "); !strings.Contains(warnings, "proves little") || !strings.Contains(warnings, "Node") {
		t.Errorf("the warnings are %q", warnings)
	}
	if api.Savings.CPU < 1700 || api.Savings.CPU > 1800 || scaled.Savings.CPU != 0 || scaled.Savings.Memory <= 0 || tight.Savings.CPU > -150 ||
		sampled.Savings.CPU != api.Savings.CPU+tight.Savings.CPU {
		t.Errorf("the savings are %+v, %+v and %+v, and %+v in all", api.Savings, scaled.Savings, tight.Savings, sampled.Savings)
	}

	prometheus := weekOfAPI(t, namespace)
	learned, err := run("--prometheus", prometheus, "--core-price", "20", "--gib-price", "3")
	kit.Must(t, err)
	memory := learned.Workloads[0].Containers[0].Memory
	if memory.Peak != 600*size.Mi || memory.Typical < memory.Peak || memory.Typical > size.Gi || learned.SavingsPerMonth.Amount < 40 ||
		!strings.Contains(strings.Join(findings(learned), " "), "scaled/app*1 Unmeasured") {
		t.Errorf("from Prometheus it found %+v, %v and %s", memory, learned.SavingsPerMonth, findings(learned))
	}
	for format, want := range map[string]string{"table": "deployment/api", "wide": "No usage was found", "csv": namespace + ",Deployment,api,app,2,", "html": "<svg"} {
		if got := ann.CLI(t, "scan", "-n", namespace, "--prometheus", prometheus, "-o", format); !strings.Contains(got, want) {
			t.Errorf("-o %s lacks %q:\n%s", format, want, got)
		}
	}
	if refused := ann.Run(t, "scan", "-A"); refused.Code == 0 || !strings.Contains(refused.Stderr, `cannot list resource "pods"`) {
		t.Errorf("a scan of what Ann may not list gave %+v", refused)
	}
}
