// Package drain checks the count of nodes against the real scheduler.
//
// A seed draws a cluster, which the real controllers and scheduler fill. The test then cordons and drains the nodes that
// `trimtab scan` calls removable. It never chooses a pod's node, nor the order in which the scheduler takes the pods.
package drain

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/internal/backtest/scan"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/programs"
	"trimtab.dev/trimtab/test/sandbox"
)

// The default seeds include 9 and 10, on which a tight packing alone names a node that cannot go.
var (
	firstSeed = flag.Int("first", 7, "the first seed")
	seeds     = flag.Int("seeds", 4, "how many seeds to play")
)

func TestThePodsFitOnTheNodesThatScanSays(t *testing.T) {
	options := sandbox.Defaults()
	options.Nodes, options.ControllerFlags = nil, []string{"--pvclaimbinder-sync-period=1s"}
	bed, err := sandbox.Start(t.Context(), options)
	kit.Must(t, err)
	t.Cleanup(func() { kit.Must(t, bed.Stop()) })
	bed.Binary, err = programs.Trimtab(t.Context())
	kit.Must(t, err)

	var nodes, removed, evicted int
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := &run{T: t, bed: bed, cluster: draw(seed)}
			r.fill()
			var result scan.Result
			kit.Must(t, json.Unmarshal([]byte(bed.CLI(t, "scan", "-A", "--sample-for", "0", "-o", "json")), &result))
			var removable []string
			for _, pool := range result.Pools {
				removable = append(removable, pool.Removable...)
			}
			if result.Nodes.Nodes != len(r.nodes) || result.Nodes.Needed != len(r.nodes)-len(removable) {
				t.Fatalf("of %d nodes, scan says %+v and names %q", len(r.nodes), result.Nodes, removable)
			}
			r.drain(removable, seed%2 == 0)
			pods, err := r.judged()
			kit.Must(t, err)
			t.Logf("%d pods; %d of %d nodes drained, with %d evictions", len(pods), len(removable), len(r.nodes), r.evicted)
			nodes, removed, evicted = nodes+len(r.nodes), removed+len(removable), evicted+r.evicted
		})
	}
	t.Logf("%d of %d nodes were drained, with %d evictions", removed, nodes, evicted)
	if removed == 0 && *seeds > 1 {
		t.Error("no node was removable, so nothing was shown")
	}
}

// run is one seed in the sandbox.
type run struct {
	*testing.T
	*cluster
	bed     *sandbox.Sandbox
	evicted int
}

func (r *run) fill() {
	ctx := r.Context()
	r.Cleanup(r.empty)
	kit.Must(r, r.bed.Client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: r.namespace}}))
	for _, node := range r.nodes {
		kit.Must(r, r.bed.Nodes.AddNode(ctx, node))
	}
	kit.Eventually(r, "the nodes are ready", func() error {
		var nodes corev1.NodeList
		err := errors.Join(r.bed.Client.List(ctx, &nodes), r.bed.Client.Get(ctx, client.ObjectKey{Namespace: r.namespace, Name: "default"}, &corev1.ServiceAccount{}))
		return errors.Join(err, kit.Expect(!slices.ContainsFunc(nodes.Items, func(n corev1.Node) bool {
			return slices.ContainsFunc(n.Spec.Taints, func(taint corev1.Taint) bool { return taint.Key == corev1.TaintNodeNotReady })
		}), "one is not"))
	})
	for _, wave := range r.waves {
		for _, object := range wave {
			kit.Must(r, r.bed.Client.Create(ctx, object))
		}
		// A workload that the drawn cluster cannot hold is left out.
		kit.Eventually(r, "every pod has a node", func() error {
			pods, err := r.judged()
			for _, pod := range pods {
				if pod.Spec.NodeName == "" {
					unfit := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: r.namespace, Name: pod.Labels["app"]}}
					err = errors.Join(fmt.Errorf("%s has none", pod.Name), client.IgnoreNotFound(r.bed.Client.Delete(ctx, unfit)))
				}
			}
			return err
		})
	}
}

// judged lists the pods, once each workload has all of its own and the scheduler has placed or refused each.
func (r *run) judged() ([]corev1.Pod, error) {
	var (
		pods        corev1.PodList
		deployments appsv1.DeploymentList
		daemons     appsv1.DaemonSetList
		claims      corev1.PersistentVolumeClaimList
	)
	for _, list := range []client.ObjectList{&deployments, &daemons, &claims, &pods} {
		if err := r.bed.Client.List(r.Context(), list, client.InNamespace(r.namespace)); err != nil {
			return nil, err
		}
	}
	if slices.ContainsFunc(claims.Items, func(c corev1.PersistentVolumeClaim) bool { return c.Status.Phase != corev1.ClaimBound }) {
		return nil, errors.New("a claim is not bound")
	}
	lacking := map[string]int32{}
	for _, d := range deployments.Items {
		lacking[d.Name] = *d.Spec.Replicas
	}
	for _, d := range daemons.Items {
		lacking[d.Name] = max(d.Status.DesiredNumberScheduled, 1)
	}
	for _, pod := range pods.Items {
		if lacking[pod.Labels["app"]]--; pod.DeletionTimestamp != nil || kit.Condition(&pod, corev1.PodScheduled).Status == "" {
			return nil, fmt.Errorf("%s is on its way", pod.Name)
		}
	}
	for app, n := range lacking {
		if n != 0 {
			return nil, fmt.Errorf("%s lacks %d pods", app, n)
		}
	}
	return pods.Items, nil
}

// drain cordons the nodes, empties them all at once or one by one, and expects every pod to run on another.
// The nodes are not deleted meanwhile, so no pod may have to wait for that.
func (r *run) drain(nodes []string, atOnce bool) {
	for _, name := range nodes {
		kit.Must(r, r.bed.Client.Patch(r.Context(), &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}}, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"unschedulable":true}}`))))
	}
	for i := 0; i < len(nodes) && !atOnce; i++ {
		kit.Eventually(r, nodes[i]+" is empty", func() error { return r.evictFrom(nodes[i:i+1], false) })
	}
	kit.Eventually(r, "every pod runs on a node that stays", func() error { return r.evictFrom(nodes, true) })
}

func (r *run) evictFrom(nodes []string, allPlaced bool) error {
	pods, err := r.judged()
	for _, i := range r.random.Perm(len(pods)) {
		switch pod := &pods[i]; {
		case slices.Contains(nodes, pod.Spec.NodeName) && metav1.GetControllerOf(pod).Kind != "DaemonSet":
			r.evicted++
			err = errors.Join(fmt.Errorf("%s is still on %s", pod.Name, pod.Spec.NodeName), r.bed.Client.SubResource("eviction").Create(r.Context(), pod, &policyv1.Eviction{}))
		case allPlaced && pod.Status.Phase != corev1.PodRunning:
			err = errors.Join(err, fmt.Errorf("%s is %s: %s", pod.Name, pod.Status.Phase, kit.Condition(pod, corev1.PodScheduled).Message))
		}
	}
	return err
}

// empty leaves the namespace itself, which takes seconds to delete.
func (r *run) empty() {
	ctx := context.WithoutCancel(r.Context())
	for _, node := range r.nodes {
		kit.Must(r, r.bed.Nodes.RemoveNode(ctx, node.Name))
	}
	kit.Must(r, kit.Poll(ctx, kit.Patience, func() (err error) {
		for _, kind := range []client.Object{&appsv1.Deployment{}, &appsv1.DaemonSet{}, &appsv1.ReplicaSet{}, &corev1.Pod{}} {
			err = errors.Join(err, r.bed.Client.DeleteAllOf(ctx, kind, client.InNamespace(r.namespace), client.GracePeriodSeconds(0)))
		}
		var pods corev1.PodList
		return errors.Join(err, r.bed.Client.List(ctx, &pods), kit.Expect(len(pods.Items) == 0, "%d pods are left", len(pods.Items)))
	}))
}
