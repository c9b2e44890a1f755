package observe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/internal/cluster/cache"
	"trimtab.dev/trimtab/internal/engine/capacity"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/size"
)

// +kubebuilder:rbac:groups=metrics.k8s.io,resources=nodes,verbs=list
// +kubebuilder:rbac:groups=policy,resources=poddisruptionbudgets,verbs=get;list;watch
// +kubebuilder:rbac:groups="",resources=configmaps,resourceNames=cluster-autoscaler-status,verbs=get

// autoscalerStatus is the ConfigMap that the cluster autoscaler keeps, also where a cloud runs it out of sight.
var autoscalerStatus = client.ObjectKey{Namespace: metav1.NamespaceSystem, Name: "cluster-autoscaler-status"}

// Capacity holds the room and the load on each node, and what pods ask of it. Describe reads it.
func (o *Observer) Capacity() *capacity.Ledger { return &o.capacity }

func (o *Observer) watchCapacity(ctx context.Context) error {
	return errors.Join(
		follow(ctx, o, &corev1.Node{}, func(c *capacity.Cluster, n *corev1.Node) { c.SetNode(n) }, func(c *capacity.Cluster, n *corev1.Node) { c.RemoveNode(n.Name) }),
		follow(ctx, o, podKind, func(c *capacity.Cluster, p *cache.FoldedPod) { c.SetPod(counted(p), p.Node) }, func(c *capacity.Cluster, p *cache.FoldedPod) { c.RemovePod(p.UID) }))
}

// follow keeps the ledger up to date with one kind.
func follow[T client.Object](ctx context.Context, o *Observer, kind client.Object, set, remove func(*capacity.Cluster, T)) error {
	informer, err := o.cache.GetInformer(ctx, kind)
	if err != nil {
		return fmt.Errorf("watching %T: %w", kind, err)
	}
	apply := func(change func(*capacity.Cluster, T), item any) {
		if missed, ok := item.(toolscache.DeletedFinalStateUnknown); ok {
			item = missed.Obj
		}
		if object, ok := item.(T); ok {
			o.capacity.Update(func(c *capacity.Cluster) { change(c, object) })
		}
	}
	_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc: func(item any) { apply(set, item) }, DeleteFunc: func(item any) { apply(remove, item) },
		UpdateFunc: func(old, item any) {
			// After a gap in the watch, a namesake arrives as an update.
			if was, is := old.(T), item.(T); was.GetUID() != is.GetUID() { //nolint:forcetypeassert // The informer is of this kind.
				apply(remove, old)
			}
			apply(set, item)
		},
	})
	return err
}

// counted describes a pod for the ledger, with what Trimtab has added to its requests.
func counted(pod *cache.FoldedPod) *capacity.Pod {
	result, declared := capacity.FromParts(&pod.ObjectMeta, pod.Spec, pod.Status), DeclaredOf(pod.Annotations)
	if len(declared) == 0 {
		return result
	}
	whole := fit.FromSpec(pod.Spec)
	for i := range whole.Containers {
		if arrived, sized := declared[whole.Containers[i].Name]; sized {
			for r, pair := range size.Effective(arrived) {
				own := &whole.Containers[i].From[r].Request
				*own = min(*own, max(pair.Request, size.Resource(r).Unit())) // A running pod cannot lose a request.
			}
		}
	}
	result.Raised = whole.Requests(fit.After).Minus(whole.Requests(fit.Before))
	return result
}

// measuring lets one caller at a time read the nodes.
type measuring struct {
	sync.Mutex
	at time.Time
}

// MeasureNodes reads what the nodes use and whether an autoscaler adds to them, unless that is younger than maxAge.
func (o *Observer) MeasureNodes(ctx context.Context, maxAge time.Duration, now time.Time) error {
	if !o.measuring.TryLock() {
		return nil
	}
	defer o.measuring.Unlock()
	if moment.Within(o.measuring.at, maxAge, now) {
		return nil
	}
	o.measuring.at = now
	readings, err := o.meter.RefreshNodes(ctx)
	o.capacity.Measure(readings, now)
	// Any other failure leaves the last answer standing.
	if err := o.live.Get(ctx, autoscalerStatus, &corev1.ConfigMap{}); err == nil || apierrors.IsNotFound(err) {
		o.capacity.SetAutoscaled(err == nil)
	}
	return err
}

// isNodeBound reports whether each of the workload's pods belongs to one node.
func (w *Workload) isNodeBound() bool {
	_, everywhere := w.Object.(*appsv1.DaemonSet)
	return everywhere || (w.Template != nil && w.Template.Spec.NodeName != "")
}

func (o *Observer) describeNodes(ctx context.Context, w *Workload, now time.Time) (decide.Nodes, error) {
	nodes, pod := decide.Nodes{TakesSuccessor: o.capacity.TakesSuccessor, Bound: w.isNodeBound()}, w.Example()
	if newest := w.Newest(); newest != nil { // Webhooks add volumes, selectors and labels.
		pod = TemplateOf(newest)
	}
	switch {
	case nodes.Bound:
		nodes.Anchor = "it belongs to its node"
	case slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool {
		return v.PersistentVolumeClaim != nil || v.Ephemeral != nil || v.HostPath != nil
	}):
		nodes.Anchor = "it has a persistent or local volume"
	case floatingImage(&pod.Spec) != "":
		nodes.Anchor = "a new pod could run another build of " + floatingImage(&pod.Spec)
	case o.capacity.Blind(now):
		nodes.Anchor = "the metrics API has no readings of nodes"
	case !o.capacity.HasChoice(pod, w.Replicas()):
		nodes.Anchor = "there is no other node that it may use"
	default:
		return nodes, o.describeBudget(ctx, &nodes, w.Namespace, pod.Labels)
	}
	return nodes, nil
}

// describeBudget tells a disruption budget that never allows an eviction from one that allows none just now.
func (o *Observer) describeBudget(ctx context.Context, nodes *decide.Nodes, namespace string, podLabels labels.Set) error {
	budgets, err := cache.List(ctx, o.reader, budgetKind, namespace)
	if err != nil {
		return fmt.Errorf("listing PodDisruptionBudgets: %w", err)
	}
	matched := 0
	for _, budget := range budgets {
		if selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector); err != nil || !selector.Matches(podLabels) {
			continue
		}
		switch matched++; {
		case matched > 1:
			nodes.Anchor = "it has more than one disruption budget, and Kubernetes evicts no such pod"
		case budget.Status.DisruptionsAllowed > 0:
		case budget.Status.DesiredHealthy >= budget.Status.ExpectedPods && budget.Status.ObservedGeneration > 0:
			nodes.Anchor = "the disruption budget " + budget.Name + " never allows an eviction"
		default:
			nodes.Budget = "the disruption budget " + budget.Name + " allows no eviction now"
		}
	}
	return nil
}

// describeRoom says what the nodes allow a pod that is being created. Its memory is never cut to fit today's
// nodes, since it would be killed there, and neither is its CPU where an autoscaler can add a larger one.
func (o *Observer) describeRoom(s *decide.Snapshot, w *Workload, pod *corev1.Pod, now time.Time) {
	s.Nodes.HasRoom = func(requests size.Amounts) bool {
		return o.capacity.Reserve(capacity.NewPod(pod).Asking(requests), now)
	}
	s.Nodes.Preempts = o.capacity.Preempts(&pod.Spec)
	if w.isNodeBound() || pod.Spec.NodeName != "" {
		return
	}
	if s.Constraints.Node[size.Memory] = 0; o.capacity.Autoscaled(&pod.Spec) {
		s.Constraints.Node[size.CPU] = 0
	}
}
