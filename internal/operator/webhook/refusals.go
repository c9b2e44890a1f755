package webhook

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/observe"
	"trimtab.dev/trimtab/internal/engine/quota"
)

// +kubebuilder:rbac:groups=trimtab.dev,resources=journals,verbs=create;patch

const (
	// reportPause is the least time between two writes of one replica for one namespace.
	reportPause = 5 * time.Second
	// reportTimeout keeps one write that hangs from holding up the other namespaces for long.
	reportTimeout = 5 * time.Second
	// refusalsPerReport bounds the annotation, and what waits for it.
	refusalsPerReport = 8
)

// Refusals tells the leader of pods that a quota is about to refuse. Any replica may have seen the pod, so the
// news goes through the API server, as an annotation on the namespace's Journal.
type Refusals struct {
	live   client.Client
	cached client.Reader
	wake   chan struct{}

	mutex sync.Mutex
	// pending is by namespace.
	pending map[string][]quota.Refusal
}

// NewRefusals returns Refusals that write nothing until they are started. live must not read from a cache.
func NewRefusals(live client.Client, cached client.Reader) *Refusals {
	return &Refusals{live: live, cached: cached, wake: make(chan struct{}, 1), pending: map[string][]quota.Refusal{}}
}

// noticeRefusal checks a real pod, at the size that it leaves the webhook with, against the cached quotas.
func (h handlers) noticeRefusal(ctx context.Context, pod *corev1.Pod) {
	quotas, _ := h.observer.Quotas(ctx, pod.Namespace) // The cache fails only while it fills, and the creator will try again.
	lacks := quota.Lacks(quotas, &pod.Spec)
	if len(lacks) == 0 {
		return
	}
	// Kubernetes' own controllers say when they lack pods, and so also when that is over.
	if sizing, _ := h.sizingOf(ctx, pod); sizing != nil && sizing.Status.Policy != "" && observe.ReportsRefusals(pod) {
		return
	}
	h.refusals.add(pod.Namespace, quota.Refusal{Pod: cmp.Or(pod.Name, pod.GenerateName+"*"), Lacks: lacks})
}

// add never waits. Of too many pods it keeps those that lack the least, for which room is the likeliest.
func (r *Refusals) add(namespace string, refusal quota.Refusal) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	pending := r.pending[namespace]
	if slices.ContainsFunc(pending, func(known quota.Refusal) bool { return slices.Equal(known.Lacks, refusal.Lacks) }) {
		return
	}
	pending = append(pending, refusal)
	slices.SortStableFunc(pending, func(a, b quota.Refusal) int { return cmp.Compare(a.Lacks[0].Amount, b.Lacks[0].Amount) })
	r.pending[namespace] = pending[:min(len(pending), refusalsPerReport)]
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

// Start writes until ctx ends. A write that fails is not repeated, since the creator's next try brings the news again.
func (r *Refusals) Start(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-r.wake:
		}
		r.mutex.Lock()
		pending := maps.Clone(r.pending)
		clear(r.pending)
		r.mutex.Unlock()
		for namespace, refusals := range pending {
			if err := r.report(ctx, namespace, refusals); err != nil && ctx.Err() == nil {
				log.FromContext(ctx).Error(err, "Reporting pods that a quota refuses failed", "namespace", namespace)
			}
		}
		select {
		case <-ctx.Done():
		case <-time.After(reportPause):
		}
	}
}

func (r *Refusals) report(ctx context.Context, namespace string, refusals []quota.Refusal) error {
	ctx, cancel := context.WithTimeout(ctx, reportTimeout)
	defer cancel()
	var sizings v1alpha1.SizingList
	if err := r.cached.List(ctx, &sizings, client.InNamespace(namespace), client.Limit(1), client.UnsafeDisableDeepCopy); err != nil || len(sizings.Items) == 0 {
		return err // Where Trimtab sizes nothing, it has nothing to give back.
	}
	annotations := map[string]string{v1alpha1.AnnotationRefusedPods: observe.RefusedPods{At: time.Now(), Pods: refusals}.Annotation()}
	patch, err := json.Marshal(map[string]any{"metadata": map[string]any{"annotations": annotations}})
	if err != nil {
		return err
	}
	journal := &v1alpha1.Journal{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: v1alpha1.JournalName, Annotations: annotations}}
	if err := r.live.Patch(ctx, journal, client.RawPatch(types.MergePatchType, patch)); !apierrors.IsNotFound(err) {
		return err
	}
	return r.live.Create(ctx, journal)
}
