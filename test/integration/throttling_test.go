package integration

import (
	"context"
	"crypto/tls"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/pki"
	"trimtab.dev/trimtab/test/promtest"
	"trimtab.dev/trimtab/test/simnode"
)

func cpuLimitIs(millicores int64) func(*corev1.Pod) error {
	return func(pod *corev1.Pod) error {
		limit := kit.Actual(pod, "app").Limits[corev1.ResourceCPU]
		return kit.Expect(limit.MilliValue() == millicores, "its CPU limit is %s", &limit)
	}
}

// addNode adds a private node with a kubelet of the test's own.
func addNode(t *testing.T, node simnode.Node) string {
	t.Helper()
	node.Name, node.Size = kit.Name(t), simnode.Use("4", "16Gi")
	node.Taints = []corev1.Taint{{Key: "sim.trimtab.dev/private", Effect: corev1.TaintEffectNoSchedule}}
	kit.Must(t, bed.Nodes.AddNode(t.Context(), node))
	t.Cleanup(func() { kit.Must(t, bed.Nodes.RemoveNode(context.WithoutCancel(t.Context()), node.Name)) })
	return node.Name
}

func TestAThrottledContainerIsRelievedOrItsOwnerIsTold(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Policy(t, ns)
	bursty := func(name string) *kit.Workload {
		return kit.App(ns, name).Requests("200m", "64Mi").Limits("500m", "").Uses("150m", "40Mi").AlsoUses("burst=1")
	}
	fixed := &v1alpha1.Sizing{Spec: v1alpha1.SizingSpec{
		Workload:   v1alpha1.WorkloadReference{APIVersion: "apps/v1", Kind: "Deployment", Name: "fixed"},
		Containers: []v1alpha1.ContainerSpec{{Name: "app"}},
	}}
	limit := kit.Resources("400m", "")[corev1.ResourceCPU]
	fixed.Namespace, fixed.Name, fixed.Spec.Containers[0].CPU.Values = ns, "deployment-fixed", v1alpha1.Values{Request: &limit, Limit: &limit}
	bed.Create(t, fixed)
	bed.Create(t, bursty("fixed").Deployment())
	bed.Create(t, bursty("api").Deployment())

	bed.AwaitPods(t, ns, "api", 1, kit.NeverRestarted, cpuLimitIs(1000))
	bed.AwaitEntry(t, ns, "ThrottlingRelieved")
	bed.AwaitSizing(t, ns, "deployment-fixed", kit.HasCondition(v1alpha1.ConditionHealthy, "ThrottledAtYourLimit"))
	if out := bed.CLI(t, "explain", "-n", ns, "deploy/fixed"); !strings.Contains(out, "is throttled in 60% of its CPU periods at a limit of 400m") {
		t.Errorf("explain says:\n%s", out)
	}
}

func TestFileCacheRaisesNoMemoryLimit(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Policy(t, ns)
	bed.Create(t, kit.App(ns, "backup").Requests("10m", "256Mi").Limits("", "1Gi").Uses("5m", "100Mi").AlsoUses("active=700Mi").Deployment())
	bed.AwaitSizing(t, ns, "deployment-backup", func(s *v1alpha1.Sizing) error {
		return kit.Expect(len(s.Status.Containers) > 0 && s.Status.Containers[0].Memory.Strain != nil, "no file cache is shown")
	})
	bed.Nodes.SetUsage(simnode.Target{Namespace: ns}, simnode.Usage{MilliCPU: 5, Memory: 100 << 20, ActiveCache: 8 << 30})
	bed.AwaitSizing(t, ns, "deployment-backup", func(s *v1alpha1.Sizing) error {
		memory := s.Status.Containers[0].Memory
		if memory.InForce.Limit.Value() != 1<<30 {
			t.Fatalf("the limit became %s: %s", memory.InForce.Limit, memory.Message)
		}
		return kit.Expect(strings.Contains(memory.Message, "is file cache"), "the reason is %s", memory.Message)
	})
}

func TestPressureRelievesANodeThatUsageDoesNotShowAsHot(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Policy(t, ns, func(spec *v1alpha1.SizingPolicySpec) { spec.ExcludeContainers = []string{"ballast"} })
	node := addNode(t, simnode.Node{})
	ballast := kit.App(ns, "ballast").Edit(func(c *corev1.Container) { c.Name = "ballast" })
	bed.Create(t, ballast.Requests("3900m", "32Mi").Uses("2", "20Mi").OnNode(node).Pod())
	bed.AwaitPods(t, ns, "ballast", 1, kit.Ready)
	bed.Create(t, kit.App(ns, "api").Requests("100m", "64Mi").Uses("800m", "40Mi").AlsoUses("wait=70").OnNode(node).Deployment())
	if alert := bed.AwaitEntry(t, ns, "NodeHot"); !strings.Contains(alert.Message, "wait for a processor up to 70% of the time") {
		t.Errorf("the alert says: %s", alert.Message)
	}
}

// It changes what doctor says of the whole cluster, so it runs alone.
func TestBrokenKubeletsDelayNothingAndDoctorNamesThem(t *testing.T) {
	ns := bed.Namespace(t)
	bed.Policy(t, ns)
	awaitDoctor := func(t *testing.T, phrases ...string) {
		t.Helper()
		kit.Eventually(t, "doctor tells of the kubelets", func() error {
			out, _ := bed.Command(t.Context(), "doctor", "-n", ns, "-o", "wide").CombinedOutput()
			for _, phrase := range phrases {
				if !strings.Contains(string(out), phrase) {
					return kit.Expect(false, "it says:\n%s", out)
				}
			}
			return nil
		})
	}
	bed.Create(t, kit.App(ns, "healthy").Requests("10m", "64Mi").Deployment())
	t.Run("broken", func(t *testing.T) {
		stranger, err := pki.NewAuthority()
		kit.Must(t, err)
		pair, err := stranger.Server("127.0.0.1")
		kit.Must(t, err)
		certificate, err := tls.X509KeyPair(pair.Cert, pair.Key)
		kit.Must(t, err)
		unverified := addNode(t, simnode.Node{Certificate: &certificate, Kubelet: http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
			t.Error("a kubelet with a certificate of its own got a request")
		})})
		bed.Create(t, kit.App(ns, "unverified").Requests("20m", "64Mi").OnNode(unverified).Deployment())
		awaitDoctor(t, unverified, "certificate cannot be verified", "kubelets.caConfigMap")

		var token atomic.Pointer[string]
		slow := addNode(t, simnode.Node{Kubelet: http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			token.Store(new(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")))
			<-r.Context().Done()
		})})
		bed.Create(t, kit.App(ns, "api").Requests("20m", "64Mi").OnNode(slow).Deployment())
		kit.Eventually(t, "the slow kubelet is asked", func() error { return kit.Expect(token.Load() != nil, "it is not") })
		bed.Nodes.SetUsage(simnode.Target{Namespace: ns, Workload: "api"}, simnode.Use("250m", "40Mi"))
		bed.AwaitPods(t, ns, "api", 1, func(pod *corev1.Pod) error {
			request := kit.Actual(pod, "app").Requests[corev1.ResourceCPU]
			return kit.Expect(request.MilliValue() >= 250, "it requests %s", &request)
		})
		expectOnlyMetrics(t, *token.Load())
	})
	awaitDoctor(t, "are read from the kubelets")
}

// expectOnlyMetrics checks what a node could do with the token that its kubelet was given.
func expectOnlyMetrics(t *testing.T, token string) {
	t.Helper()
	who := &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token}}
	kit.Must(t, bed.Client.Create(t.Context(), who))
	for right, want := range map[authorizationv1.ResourceAttributes]bool{
		{Verb: "get", Resource: "nodes", Subresource: "metrics"}: true,
		{Verb: "get", Resource: "nodes", Subresource: "proxy"}:   false,
		{Verb: "list", Resource: "pods"}:                         false,
		{Verb: "patch", Resource: "pods", Subresource: "resize"}: false,
	} {
		may := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User: who.Status.User.Username, Groups: who.Status.User.Groups, ResourceAttributes: &right,
		}}
		if kit.Must(t, bed.Client.Create(t.Context(), may)); may.Status.Allowed != want {
			t.Errorf("%s may %+v: %t", who.Status.User.Username, right, may.Status.Allowed)
		}
	}
}

func TestScanReportsThrottlingAsARisk(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Policy(t, ns, func(spec *v1alpha1.SizingPolicySpec) { spec.Mode = v1alpha1.ModeRecommend })
	app := func(name string) *kit.Workload {
		return kit.App(ns, name).Requests("200m", "64Mi").Limits("500m", "").Uses("100m", "40Mi")
	}
	bed.Create(t, app("api").AlsoUses("burst=1").Deployment(), app("calm").Deployment())
	api, calm := bed.AwaitPods(t, ns, "api", 1, kit.Ready)[0], bed.AwaitPods(t, ns, "calm", 1, kit.Ready)[0]
	finds := func(says string, args ...string) error {
		out := bed.CLI(t, append([]string{"scan", "-n", ns, "-o", "json"}, args...)...)
		return kit.Expect(strings.Count(out, `"CPUThrottled"`) == 1 && strings.Contains(out, says), "the scan says:\n%s", out)
	}
	kit.Eventually(t, "a scan has the operator's readings", func() error { return finds("throttled in 50% of its CPU periods", "--sample-for", "0") })

	var past promtest.Metrics
	now := time.Now()
	for pod, share := range map[string]float64{api.Name: 0.7, calm.Name: 0.1} {
		past.Add(promtest.Container{Namespace: ns, Pod: pod, Name: "app", From: now.Add(-3 * time.Hour), To: now, Usage: promtest.Steady(100, 40)})
		past.Throttle(ns, pod, "app", share, now.Add(-3*time.Hour), now.Add(-time.Hour))
	}
	kit.Must(t, finds(api.Name+" was throttled in 70% of its CPU periods", "--prometheus", past.Serve(t)))
}
