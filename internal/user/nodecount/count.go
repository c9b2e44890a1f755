// Package nodecount counts savings in nodes: how many each pool needs, and what keeps the others.
// Scan, the nodes command and the console all show it. It only reads, with its caller's rights.
package nodecount

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/cache"
	"trimtab.dev/trimtab/internal/cluster/observe"
	"trimtab.dev/trimtab/internal/engine/capacity"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Sizes holds what one pod of each workload would request, and what it uses at its daily peak.
type Sizes map[variantKey]podSize

// variantKey has no variant where the figures are for all of the workload's pods.
type variantKey struct {
	workloadKey
	variant string
}

type workloadKey struct{ namespace, name string }

type podSize struct{ request, peak size.Amounts }

// Set notes a workload, or one of its variants. Where the request is zero, its pods keep the one that they have.
func (s Sizes) Set(namespace string, ref v1alpha1.WorkloadReference, variant string, request, peak size.Amounts) {
	s[variantKey{workloadKey{namespace, ref.SizingName()}, variant}] = podSize{request, peak}
}

func (s podSize) of(pod *capacity.Pod) size.Amounts {
	for r, amount := range s.request {
		if amount == 0 {
			s.request[r] = pod.Requests[r]
		}
	}
	return s.request.Max(s.peak)
}

// Read counts the nodes of a cluster in which Trimtab runs, and adds what each node uses. Prices may be nil.
func Read(ctx context.Context, c client.Client, prices *v1alpha1.Prices) (*Report, error) {
	listing := cache.NewListing(c, "")
	if nodes, err := all[*corev1.Node](ctx, listing); err != nil || len(nodes) == 0 {
		return withoutNodes(listing), err
	}
	observer, err := observe.New(ctx, observe.Options{Cache: listing, Live: c})
	if err != nil {
		return nil, err
	}
	sizings, err := all[*v1alpha1.Sizing](ctx, listing)
	if err != nil {
		return nil, err
	}
	sizes := Sizes{}
	for _, sizing := range sizings {
		pod := &sizing.Status.PodRequests
		if len(sizing.Status.Variants) < 2 {
			sizes.Set(sizing.Namespace, sizing.Spec.Workload, "", size.FromAmounts(pod.Recommended), size.FromAmounts(pod.Peak))
			continue
		}
		for _, v := range sizing.Status.Variants {
			sizes.Set(sizing.Namespace, sizing.Spec.Workload, v.Name, size.FromAmounts(v.Recommended), size.FromAmounts(v.Peak))
		}
	}
	report, err := Count(ctx, listing, observer, sizes, prices)
	if err != nil {
		return nil, err
	}
	// A pod finds its Sizing through its owners.
	hidden := slices.DeleteFunc([]string{"Sizing", "Deployment", "ReplicaSet", "CronJob", "Job"}, func(kind string) bool { return listing.Forbidden[kind] == nil })
	if report.Totals != nil && len(hidden) > 0 {
		report.Missing = append(report.Missing,
			"You may not list "+strings.Join(hidden, "s, ")+"s in every namespace, so their pods count at the present requests, without their peaks.")
	}
	var readings metricsv1beta1.NodeMetricsList
	if err := c.List(ctx, &readings); err != nil || len(readings.Items) == 0 {
		report.Missing = append(report.Missing, "What the nodes use is unknown: that needs metrics-server, and the right to list nodes.metrics.k8s.io.")
	}
	report.addUsage(readings.Items)
	return report, ctx.Err()
}

func withoutNodes(listing *cache.Listing) *Report {
	report := &Report{Pools: []Pool{}, Nodes: []Node{}}
	if listing.Forbidden["Node"] != nil {
		report.Missing = []string{"You may not list nodes, so savings are not counted in nodes."}
	}
	return report
}

// Count packs the pods of a listing of every namespace. Prices may be nil.
func Count(ctx context.Context, listing *cache.Listing, observer *observe.Observer, sizes Sizes, prices *v1alpha1.Prices) (*Report, error) {
	nodes, err := all[*corev1.Node](ctx, listing)
	if nodes = slices.DeleteFunc(nodes, isVirtual); err != nil || len(nodes) == 0 {
		return withoutNodes(listing), err
	}
	var cluster capacity.Cluster
	for _, node := range nodes {
		cluster.SetNode(node)
	}
	pods, err := all[*corev1.Pod](ctx, listing)
	if err != nil {
		return nil, err
	}
	if _, hidden := listing.Forbidden["Pod"]; hidden {
		report := uncounted(&cluster)
		report.Missing = []string{"You may not list the pods of every namespace, so what the nodes hold, and how many are needed, is unknown."}
		return report, nil
	}
	h, err := readHolds(ctx, listing, cluster.Nodes())
	if err != nil {
		return nil, err
	}
	needs, workloads := map[types.UID]capacity.Need{}, map[workloadKey]*observe.Workload{}
	for _, object := range pods {
		w, err := workloadOf(ctx, observer, object, workloads)
		if err != nil {
			return nil, err
		}
		pod := capacity.NewPod(object)
		cluster.SetPod(pod, pod.Spec.NodeName)
		key := variantKey{workloadKey: workloadKey{w.Namespace, w.Ref.SizingName()}}
		if _, forAll := sizes[key]; !forAll {
			key.variant = observer.VariantOf(ctx, object)
		}
		need := capacity.Need{Size: sizes[key].of(pod), Daemon: observe.GoesWithItsNode(object), Zonal: hasClaim(object)}
		if home := cluster.Node(pod.Spec.NodeName); need.Daemon && home != nil && !capacity.Holds(home.Allocatable, need.Size) {
			need.Size = pod.Requests // The figures come from larger nodes, as after an upgrade or from Prometheus.
		}
		need.Hold = h.ofPod(w, object)
		needs[pod.UID] = need
	}
	report := newReport(cluster.Pack(func(pod *capacity.Pod) capacity.Need { return needs[pod.UID] }, h.ofNode), prices)
	report.Missing = h.missing()
	return report, nil
}

func workloadOf(ctx context.Context, observer *observe.Observer, pod *corev1.Pod, known map[workloadKey]*observe.Workload) (*observe.Workload, error) {
	ref, err := observer.WorkloadOf(ctx, pod)
	if err != nil && !errors.Is(err, observe.ErrOwnerNotCached) {
		return nil, err
	}
	key := workloadKey{pod.Namespace, ref.SizingName()}
	if known[key] == nil {
		if known[key], err = observer.Find(ctx, pod.Namespace, ref); err != nil && !errors.Is(err, observe.ErrOwnerNotCached) {
			return nil, err
		}
	}
	if known[key] == nil {
		known[key] = &observe.Workload{Namespace: pod.Namespace, Ref: ref}
	}
	return known[key], nil
}

// isVirtual reports whether a node stands for a service that bills by the pod. Its size is made up, and removing it saves nothing.
func isVirtual(node *corev1.Node) bool {
	return node.Labels["type"] == "virtual-kubelet" || node.Labels["eks.amazonaws.com/compute-type"] == "fargate"
}

// all is empty for a kind that may not be listed.
func all[P interface {
	*T
	client.Object
}, T any](ctx context.Context, listing *cache.Listing) ([]P, error) {
	objects, err := listing.All(ctx, P(new(T)))
	if err != nil {
		return nil, fmt.Errorf("counting nodes: %w", err)
	}
	typed := make([]P, 0, len(objects))
	for _, object := range objects {
		if one, ok := object.(P); ok {
			typed = append(typed, one)
		}
	}
	return typed, nil
}
