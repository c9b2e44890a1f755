// Package hpamodel checks Trimtab's model of the HorizontalPodAutoscaler against the real controller.
// It has a control plane of its own, in which nothing else touches pods, and which serves all three metrics APIs.
package hpamodel

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/internal/engine/hpa"
	"trimtab.dev/trimtab/test/controlplane"
	"trimtab.dev/trimtab/test/kit"
)

var (
	cases     = flag.Uint64("cases", 240, "how many seeded cases to run")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first case")
)

const syncPeriod = time.Second

func TestTheModelAgreesWithTheRealController(t *testing.T) {
	plane, err := controlplane.Start(t.Context(), controlplane.Options{Dir: t.TempDir(), APIServerFlags: []string{"--disable-admission-plugins=ServiceAccount"}})
	kit.Must(t, err)
	t.Cleanup(plane.Stop)
	cluster, err := kit.Connect(plane.Kubeconfig)
	kit.Must(t, err)

	now := time.Now().Truncate(time.Second)
	scenarios := map[string]*scenario{}
	for seed := range *cases {
		s := newScenario(*firstSeed+seed, now)
		scenarios[s.name] = s
	}
	adapter := serveMetrics(t, cluster, scenarios)
	creations, ctx := errgroup.WithContext(t.Context())
	creations.SetLimit(8)
	for _, s := range scenarios {
		creations.Go(func() error { return s.create(ctx, cluster.Client) })
	}
	kit.Must(t, creations.Wait())
	counts := watchCounts(t, cluster)
	// The controller starts last, so that its first look finds every pod in its cache.
	_, err = plane.Run(t.Context(), "kube-controller-manager", "--kubeconfig="+plane.Kubeconfig, "--leader-elect=false", "--secure-port=0",
		"--kube-api-qps=1000", "--kube-api-burst=1000", "--controllers=horizontal-pod-autoscaler-controller",
		"--horizontal-pod-autoscaler-sync-period="+syncPeriod.String())
	kit.Must(t, err)

	seen := map[string]int{}
	for _, s := range scenarios {
		decisions := s.decisions(now)
		var want []int32
		for _, d := range decisions[:len(decisions)-1] {
			want = append(want, d.Replicas)
		}
		kit.Eventually(t, "the controller has settled "+s.name, func() error {
			got, decided := counts(s.name)
			// One pass more than the model took shows that the last one has been acted on.
			passed := adapter.passes(s) > len(decisions) || decisions[0].Basis == hpa.Stopped
			return kit.Expect(decided && passed && len(got) >= len(want), "it went from %d through %v; the model has %v: %+v", s.replicas, got, want, decisions[0].Steps())
		})
		if got, _ := counts(s.name); !slices.Equal(got, want) {
			t.Errorf("%s went from %d through %v; the model has %v: %+v", s.name, s.replicas, got, want, decisions[0].Steps())
		}
		for feature, present := range features(&decisions[0], len(want)) {
			if seen[feature] += 0; present {
				seen[feature]++
			}
		}
	}
	t.Logf("%d cases: %v", len(scenarios), seen)
	for feature, n := range seen {
		if n < 3 {
			t.Errorf("only %d cases had %s", n, feature)
		}
	}
	checkDefaults(t, cluster)
}

// features says what a case exercises.
func features(d *hpa.Decision, changes int) map[string]bool {
	some := func(holds func(hpa.Proposal) bool) bool { return slices.ContainsFunc(d.Proposals, holds) }
	return map[string]bool{
		"scaled up":        d.Replicas > d.Current,
		"scaled down":      d.Replicas < d.Current,
		"several steps":    changes > 1,
		"several metrics":  len(d.Proposals) > 1,
		"unready pods":     some(func(p hpa.Proposal) bool { return p.Unready > 0 }),
		"missing pods":     some(func(p hpa.Proposal) bool { return p.Missing > 0 }),
		"adapter metrics":  some(func(p hpa.Proposal) bool { return !p.Metric.FromResourceAPI() }),
		"failed metrics":   some(func(p hpa.Proposal) bool { return p.Failed() }),
		"missing requests": some(func(p hpa.Proposal) bool { return p.Outcome == hpa.NoRequest }),
		"tolerance":        some(func(p hpa.Proposal) bool { return p.Outcome == hpa.Tolerated }),
		"turned direction": some(func(p hpa.Proposal) bool { return p.Outcome == hpa.Uncertain }),
		"window":           d.Basis == hpa.OnMetrics && d.Stable != d.Wish,
		"rate policy":      d.Basis == hpa.OnMetrics && d.Paced != d.Stable,
		"out of bounds":    d.Basis == hpa.OutOfBounds,
	}
}

func (s *scenario) create(ctx context.Context, c client.Client) error {
	deployment := kit.App(namespace, s.name).Replicas(s.replicas).Deployment()
	if err := c.Create(ctx, deployment); err != nil {
		return err
	}
	deployment.Status.Replicas = s.existing
	if err := c.Status().Update(ctx, deployment); err != nil {
		return err
	}
	for _, pod := range s.pods {
		if err := createPod(ctx, c, pod); err != nil {
			return fmt.Errorf("pod %s: %w", pod.Name, err)
		}
	}
	return c.Create(ctx, &hpa.Autoscaler{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: s.name}, Spec: *s.spec.DeepCopy()})
}

func createPod(ctx context.Context, c client.Client, wanted *corev1.Pod) error {
	pod := wanted.DeepCopy()
	pod.DeletionTimestamp = nil
	if err := c.Create(ctx, pod); err != nil {
		return err
	}
	pod.Status.Phase, pod.Status.StartTime, pod.Status.Conditions = wanted.Status.Phase, wanted.Status.StartTime.DeepCopy(), slices.Clone(wanted.Status.Conditions)
	if err := c.Status().Update(ctx, pod); err != nil || wanted.DeletionTimestamp == nil {
		return err
	}
	return c.Delete(ctx, pod)
}

// watchCounts gives the counts that each autoscaler has set, in order, and whether it has decided anything.
func watchCounts(t *testing.T, cluster *kit.Cluster) func(name string) ([]int32, bool) {
	var mu sync.Mutex
	counts, decided := map[string][]int32{}, map[string]bool{}
	factory := informers.NewSharedInformerFactory(cluster.Clientset, 0)
	_, err := factory.Autoscaling().V2().HorizontalPodAutoscalers().Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{UpdateFunc: func(_, updated any) {
		mu.Lock()
		defer mu.Unlock()
		decided[updated.(*hpa.Autoscaler).Name] = true
	}})
	kit.Must(t, err)
	_, err = factory.Apps().V1().Deployments().Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{UpdateFunc: func(before, after any) {
		mu.Lock()
		defer mu.Unlock()
		if d := after.(*appsv1.Deployment); *d.Spec.Replicas != *before.(*appsv1.Deployment).Spec.Replicas {
			counts[d.Name] = append(counts[d.Name], *d.Spec.Replicas)
		}
	}})
	kit.Must(t, err)
	factory.Start(t.Context().Done())
	factory.WaitForCacheSync(t.Context().Done())
	return func(name string) ([]int32, bool) {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(counts[name]), decided[name]
	}
}

// checkDefaults covers the default policies, whose 15 s periods the cases must avoid.
func checkDefaults(t *testing.T, cluster *kit.Cluster) {
	a := &hpa.Autoscaler{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "defaults"}, Spec: newScenario(0, time.Now()).spec}
	a.Spec.Behavior = &autoscalingv2.HorizontalPodAutoscalerBehavior{}
	model := hpa.DefaultedBehavior(a.Spec.Behavior)
	kit.Must(t, cluster.Client.Create(t.Context(), a, client.DryRunAll))
	if diff := cmp.Diff(a.Spec.Behavior, model); diff != "" {
		t.Errorf("the default behavior (-server +model):\n%s", diff)
	}
}
