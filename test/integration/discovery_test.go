package integration

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/promtest"
)

// ownAddress is an address of this machine other than loopback, to which the API server's proxy refuses to go.
func ownAddress(t *testing.T) string {
	t.Helper()
	addresses, err := net.InterfaceAddrs()
	kit.Must(t, err)
	for _, address := range addresses {
		if network, ok := address.(*net.IPNet); ok && network.IP.To4() != nil && network.IP.IsGlobalUnicast() {
			return network.IP.String()
		}
	}
	t.Skip("this machine has no IPv4 address but loopback")
	return ""
}

// publish puts a server behind a Service, under a path. No node runs its pod, which only lends it an address.
func publish(t *testing.T, namespace, name, labels, path, server string) {
	t.Helper()
	target, err := url.Parse(server)
	kit.Must(t, err)
	address, proxy := ownAddress(t), http.StripPrefix(path, httputil.NewSingleHostReverseProxy(target))
	front := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Errorf("%s was sent credentials", name)
		}
		proxy.ServeHTTP(w, r)
	}))
	kit.Must(t, front.Listener.Close())
	front.Listener, err = net.Listen("tcp", net.JoinHostPort(address, "0"))
	kit.Must(t, err)
	front.Start()
	t.Cleanup(front.Close)
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec:       corev1.PodSpec{SchedulerName: "none", Containers: []corev1.Container{{Name: "store", Image: "store"}}},
	}
	bed.Create(t, pod)
	pod.Status.PodIP = address
	kit.Must(t, bed.Client.Status().Update(t.Context(), pod))
	bed.Apply(t, namespace, fmt.Sprintf(`
{apiVersion: v1, kind: Service, metadata: {name: %[1]s, labels: {%[2]s}}, spec: {ports: [{name: reloader-web, port: 8080}, {name: http-web, port: 9090}]}}
---
{apiVersion: v1, kind: Endpoints, metadata: {name: %[1]s}, subsets: [{ports: [{name: http-web, port: %[3]d}],
  addresses: [{ip: %[4]s, targetRef: {kind: Pod, namespace: %[5]s, name: %[1]s}}]}]}`, name, labels, front.Listener.Addr().(*net.TCPAddr).Port, address, namespace))
}

// It runs alone, since any other scan would find its stores.
func TestScanFindsTheStoreWithTheLongestHistory(t *testing.T) {
	t.Setenv("TRIMTAB_PROMETHEUS_TOKEN", "s3cret")
	shop, tools := bed.Namespace(t), bed.Namespace(t)
	bed.Create(t, kit.App(shop, "api").Requests("1", "2Gi").Uses("100m", "200Mi").Deployment())
	pod := bed.AwaitPods(t, shop, "api", 1, kit.Ready)[0].Name
	history := func(length time.Duration, mebibytes float64, clusters ...string) *promtest.Metrics {
		var m promtest.Metrics
		for _, cluster := range clusters {
			m.Add(promtest.Container{
				Namespace: shop, Pod: map[bool]string{true: pod, false: "api-6d4cf56db6-x2k4p"}[cluster == "prod"], Name: "app", From: time.Now().Add(-length), To: time.Now(), Scrape: 5 * time.Minute,
				Usage: promtest.Steady(100, mebibytes), Labels: fmt.Sprintf("cluster=%q", cluster),
			})
		}
		return &m
	}
	scan := func(who *kit.Cluster, code int, args []string, wants ...string) {
		t.Helper()
		ran := who.Run(t, append([]string{"scan", "-n", shop, "-o", "wide"}, args...)...)
		for _, want := range wants {
			if ran.Code != code || !strings.Contains(ran.Stdout+ran.Stderr, want) {
				t.Errorf("scan %v lacks %q or the exit code %d: %+v", args, want, code, ran)
			}
		}
	}
	t.Cleanup(func() {
		kit.Must(t, bed.Client.DeleteAllOf(context.Background(), &corev1.Service{}, client.InNamespace(tools)))
	})
	scan(bed.Cluster, 1, []string{"--since", "3d"}, "none was found")

	bed.Apply(t, tools, `{apiVersion: v1, kind: Service, metadata: {name: down, labels: {app: prometheus-server}}, spec: {ports: [{port: 80}]}}
---
{apiVersion: v1, kind: Endpoints, metadata: {name: down}}`)
	scan(bed.Cluster, 1, []string{"--since", "3d"}, "service/"+tools+"/down:80", "no endpoints available")

	publish(t, tools, "recent", "app: kube-prometheus-stack-prometheus", "", history(24*time.Hour, 300, "prod").Serve(t))
	scan(bed.Cluster, 0, nil, "Reading history from service/"+tools+"/recent:9090", "300Mi")

	publish(t, tools, "staging", "app: thanos-query", "", history(8*24*time.Hour, 900, "staging").ServeVictoria(t))
	scan(bed.Cluster, 0, nil, "Reading history from service/"+tools+"/recent:9090", "300Mi")
	scan(bed.Cluster, 1, []string{"--prometheus", "service/" + tools + "/staging"}, "it has other pods")
	scan(bed.Cluster, 0, []string{"--prometheus", "service/" + tools + "/staging", "--prometheus-other-cluster"}, "900Mi")

	publish(t, tools, "archive", "app.kubernetes.io/name: vmselect", "/select/0/prometheus", history(8*24*time.Hour, 700, "prod", "staging").ServeVictoria(t))
	scan(bed.Cluster, 1, nil, "Reading history from service/"+tools+"/archive:9090", `the label cluster has the values "prod", "staging"`)
	scan(bed.Cluster, 0, []string{"--prometheus-label", "cluster=prod"}, "700Mi", "have history too", tools+"/recent")
	scan(bed.Cluster, 0, []string{"--prometheus", "service/" + tools + "/recent"}, "300Mi")

	bed.Apply(t, shop, `
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: lister},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: lister}, subjects: [{kind: User, name: bea}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: lister}, rules: [{apiGroups: ["", apps], resources: ["*"], verbs: [list]}]}`)
	bea, named := bed.As(t, "bea"), []string{"--prometheus", "service/" + tools + "/recent:9090"}
	scan(bea, 1, named, `cannot get resource "services/proxy"`, "port-forward")
	bed.Apply(t, tools, `
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: proxy},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: proxy}, subjects: [{kind: User, name: bea}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: proxy}, rules: [{apiGroups: [""], resources: [services/proxy], verbs: [get]}]}`)
	kit.Eventually(t, "the right to get is enough", func() error {
		ran := bea.Run(t, append([]string{"scan", "-n", shop}, named...)...)
		return kit.Expect(ran.Code == 0, "%+v", ran)
	})
}
