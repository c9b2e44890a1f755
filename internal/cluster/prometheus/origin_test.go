package prometheus

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"trimtab.dev/trimtab/test/promtest"
)

const (
	ourUID, theirUID = "0a1b2c3d-1111-4222-8333-444455556666", "9f8e7d6c-1111-4222-8333-444455556666"
	ourAPI, theirAPI = "shop/api-6d4cf56db6-x2k4p", "shop/api-6d4cf56db6-q8zvn"
	ourDNS, theirDNS = "kube-system/dns-7c9f8b5d44-b2b2b", "kube-system/dns-7c9f8b5d44-c4c4c"
	ourWeb, db       = "blog/web-7c9f8b5d44-d5d5d", "shop/db-0"
)

// livePod runs on the node worker-1.
func livePod(path string, age time.Duration) *corev1.Pod {
	pod := &corev1.Pod{Spec: corev1.PodSpec{NodeName: "worker-1"}}
	pod.Namespace, pod.Name, _ = strings.Cut(path, "/")
	kind := map[bool]string{true: "StatefulSet", false: "ReplicaSet"}[path == db]
	pod.UID, pod.OwnerReferences = types.UID(ourUID), []metav1.OwnerReference{{Kind: kind, Controller: new(true)}}
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{{State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(now.Add(-age))}}}}
	return pod
}

func TestOnlyThisClustersHistoryIsTaken(t *testing.T) {
	type run struct {
		pod, cgroup, labels string
		// ended is how long ago.
		ended time.Duration
	}
	const (
		cgroupfs, another, unproven = "/kubepods/burstable/pod%s/abc", "holds another cluster", "cannot be shown to hold this cluster"
		hash                        = "0123456789abcdef0123456789abcdef"
	)
	systemd := "/kubepods.slice/kubepods-burstable-pod" + strings.ReplaceAll(ourUID, "-", "_") + ".slice/cri-containerd-abc.scope"
	ours, theirs := fmt.Sprintf(cgroupfs, ourUID), fmt.Sprintf(cgroupfs, theirUID)
	cases := []struct {
		name  string
		live  []string
		young bool
		store []run
		// uidOfDB is what kube-state-metrics has.
		uidOfDB, want string
	}{
		{name: "our Deployment", live: []string{ourAPI}, store: []run{{pod: ourAPI}, {pod: theirAPI, ended: 2 * time.Hour}}},
		{name: "their Deployment", live: []string{ourAPI}, store: []run{{pod: theirAPI}}, want: another},
		{name: "their Deployment, until an hour ago", live: []string{ourAPI}, store: []run{{pod: theirAPI, ended: time.Hour}}, want: another},
		{name: "a cluster restored from a backup", live: []string{ourAPI}, store: []run{{pod: ourAPI, cgroup: theirs}}, want: another},
		{name: "our StatefulSet", live: []string{db}, store: []run{{pod: db, cgroup: ours}, {pod: db, cgroup: theirs, ended: 3 * time.Hour}}},
		{name: "our StatefulSet under systemd", live: []string{db}, store: []run{{pod: db, cgroup: systemd}}},
		{name: "our StatefulSet on a node in a pod", live: []string{db}, store: []run{{pod: db, cgroup: theirs + ours}}},
		{name: "our static pod", live: []string{"shop/etcd-worker-1"}, store: []run{{pod: "shop/etcd-worker-1", cgroup: fmt.Sprintf(cgroupfs, hash)}}},
		{name: "their StatefulSet", live: []string{db}, store: []run{{pod: db, cgroup: theirs, labels: `node="worker-1"`}}, want: another},
		{name: "no id, but our UID", live: []string{db}, store: []run{{pod: db}}, uidOfDB: ourUID},
		{name: "no id, but their UID", live: []string{db}, store: []run{{pod: db, labels: `node="worker-1"`}}, uidOfDB: theirUID, want: another},
		{name: "no id, but our neighbour", live: []string{db, ourDNS}, store: []run{{pod: db}, {pod: ourDNS}}},
		{name: "no id, and their neighbour", live: []string{db, ourDNS}, store: []run{{pod: db, labels: `node="worker-1"`}, {pod: theirDNS}}, want: another},
		{name: "no id, but our node", live: []string{db}, store: []run{{pod: db, labels: `node="worker-1"`}}},
		{name: "no id, and another node", live: []string{db}, store: []run{{pod: db, labels: `node="worker-2"`}}, want: unproven},
		{name: "a rebuilt cluster", live: []string{ourAPI}, store: []run{{pod: theirAPI, ended: 4 * time.Hour}}},
		{name: "a rollout a moment ago", live: []string{ourAPI, ourDNS}, young: true, store: []run{{pod: theirAPI}, {pod: ourDNS}}},
		{name: "a new cluster and their store", live: []string{ourAPI, ourDNS}, young: true, store: []run{{pod: theirAPI}, {pod: theirDNS}}, want: unproven},
		{name: "scaled to zero", live: []string{ourDNS}, store: []run{{pod: theirAPI, ended: time.Hour}, {pod: ourDNS}}},
		{name: "scaled to zero, and their store", live: []string{ourDNS}, store: []run{{pod: theirAPI}, {pod: theirDNS}}, want: another},
		{name: "no pod anywhere", store: []run{{pod: theirAPI}}, want: unproven},
		{name: "our system and their shop", live: []string{ourAPI, ourDNS}, store: []run{{pod: theirAPI}, {pod: ourDNS}}, want: another},
		{
			name: "scaled to zero in a store of both", live: []string{ourDNS}, want: `its label cluster is "b", and this cluster's is "a"`,
			store: []run{{pod: theirAPI, labels: `cluster="b"`}, {pod: ourDNS, labels: `cluster="a"`}},
		},
		{
			name: "the same under any label", live: []string{ourDNS, ourWeb}, want: `its label origin is "b"`,
			store: []run{{pod: theirAPI, labels: `origin="b"`}, {pod: ourDNS, labels: `origin="a"`}, {pod: ourWeb, labels: `origin="a"`}},
		},
		{name: "a team's label", live: []string{ourDNS}, store: []run{{pod: theirAPI, labels: `team="b"`, ended: time.Hour}, {pod: ourDNS, labels: `team="a"`}}},
	}
	// Each case has a store to itself, by a label that its client selects.
	var m promtest.Metrics
	for i, c := range cases {
		m.Labels = fmt.Sprintf(`case="%d"`, i)
		for _, r := range c.store {
			namespace, pod, _ := strings.Cut(r.pod, "/")
			m.Add(promtest.Container{
				Namespace: namespace, Pod: pod, Name: "app", Cgroup: r.cgroup, Labels: r.labels,
				From: now.Add(-5 * time.Hour), To: now.Add(-r.ended), Scrape: 5 * time.Minute, Usage: promtest.Steady(100, 100),
			})
		}
		if c.uidOfDB != "" {
			m.Pod("shop", "db-0", c.uidOfDB, now)
		}
	}
	inEachStore(t, &m, func(t *testing.T, url string) {
		for i, c := range cases {
			cluster, q := fake.NewClientBuilder(), Query{Window: Last(5*time.Hour, DefaultStep, now), Namespace: "shop"}
			for _, path := range c.live {
				pod := livePod(path, map[bool]time.Duration{true: 20 * time.Second, false: 3 * time.Hour}[c.young])
				if strings.Contains(path, "etcd") {
					pod.Annotations = map[string]string{corev1.MirrorPodAnnotationKey: hash}
				}
				if cluster.WithObjects(pod); pod.Namespace == q.Namespace {
					q.Running = append(q.Running, WitnessOf(pod))
				}
			}
			client := connect(t, Config{URL: url, Labels: map[string]string{"case": fmt.Sprint(i)}})
			client.TieTo(cluster.Build())
			usage, errUsage := client.Usage(t.Context(), q)
			_, errThrottling := client.Throttling(t.Context(), q, 0.25)
			for _, err := range []error{errUsage, errThrottling} {
				if (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) || (errUsage == nil && len(usage.containers) == 0) {
					t.Errorf("%s: got %v, want %q", c.name, err, c.want)
				}
			}
		}
	})
}

func TestOnlyThisClustersThrottlingIsTaken(t *testing.T) {
	var m promtest.Metrics
	from := now.Add(-time.Hour)
	for cluster, uid := range map[string]string{"a": ourUID, "b": theirUID} {
		m.Labels = fmt.Sprintf("cluster=%q", cluster)
		// As in a store that drops the label id, nothing on the containers tells the two apart.
		m.Add(promtest.Container{Namespace: "shop", Pod: "db-0", Name: "app", From: from, To: now, Usage: promtest.Steady(100, 100)})
		m.Pod("shop", "db-0", uid, now)
		m.Throttle("shop", "db-0", "app", map[string]float64{"a": 0.3, "b": 0.9}[cluster], from, now)
	}
	inEachStore(t, &m, func(t *testing.T, url string) {
		for cluster, want := range map[string]string{"": "mixes the namespace shop", "b": "holds another cluster", "a": "<nil> 0.3"} {
			config := Config{URL: url}
			if cluster != "" {
				config.Labels = map[string]string{"cluster": cluster}
			}
			client := connect(t, config)
			client.TieTo(fake.NewClientBuilder().WithObjects(livePod(db, time.Hour)).Build())
			found, err := client.Strain(t.Context(), nil, now)
			got := fmt.Sprint(err)
			for _, reading := range found.Readings {
				got += fmt.Sprintf(" %.1f", reading.Throttled)
			}
			if !strings.Contains(got, want) {
				t.Errorf("with the cluster %q: got %s, want %s", cluster, got, want)
			}
		}
	})
}
