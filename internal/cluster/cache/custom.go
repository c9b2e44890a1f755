package cache

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	toolscache "k8s.io/client-go/tools/cache"
	ctrlcache "sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	// customRecheck is how long a kind counts as absent or forbidden before the API server is asked again.
	customRecheck = 30 * time.Second
	customSync    = 20 * time.Second
)

// CustomKinds watches kinds that are not Kubernetes' own, from the first time one is asked for and if RBAC allows.
type CustomKinds struct {
	cache ctrlcache.Informers
	live  client.Client

	openings sync.Map // schema.GroupVersionKind to *opening
	watched  sync.Map // schema.GroupVersionKind to struct{}
}

// opening is how far the watch of one kind has come. Each has its own lock, so that a kind that hangs holds up no other.
type opening struct {
	sync.Mutex
	refusedAt time.Time
	informer  ctrlcache.Informer
}

// NewCustomKinds watches nothing yet.
func NewCustomKinds(c ctrlcache.Informers, live client.Client) *CustomKinds {
	return &CustomKinds{cache: c, live: live}
}

// IsWatched reports whether the cache holds a kind already. It makes no API call.
func (k *CustomKinds) IsWatched(kind schema.GroupVersionKind) bool {
	_, ok := k.watched.Load(kind)
	return ok
}

// Kinds lists those that are watched.
func (k *CustomKinds) Kinds() (kinds []schema.GroupVersionKind) {
	for kind := range k.watched.Range {
		kinds = append(kinds, kind.(schema.GroupVersionKind)) //nolint:forcetypeassert // The map holds nothing else.
	}
	return kinds
}

// Open reports whether the cache can be read for a kind, and starts watching it if need be.
func (k *CustomKinds) Open(ctx context.Context, kind schema.GroupVersionKind) (bool, error) {
	if k.IsWatched(kind) {
		return true, nil
	}
	stored, _ := k.openings.LoadOrStore(kind, &opening{})
	o := stored.(*opening) //nolint:forcetypeassert // The map holds nothing else.
	o.Lock()
	defer o.Unlock()
	if o.informer == nil {
		if err := k.start(ctx, kind, o); err != nil || o.informer == nil {
			return false, err
		}
	}
	if !o.informer.HasSynced() {
		return false, fmt.Errorf("watching %s: the API server has not listed them yet", kind.GroupKind())
	}
	k.watched.Store(kind, struct{}{})
	return true, nil
}

// start makes a kind's informer, if it may. Only this call waits for it to fill: pod events pass through open, kills among them.
func (k *CustomKinds) start(ctx context.Context, kind schema.GroupVersionKind, o *opening) error {
	if time.Since(o.refusedAt) < customRecheck {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, customSync)
	defer cancel()
	allowed, err := k.mayWatch(ctx, kind)
	if err != nil && o.refusedAt.IsZero() {
		return fmt.Errorf("asking whether %s can be watched: %w", kind.GroupKind(), err)
	}
	if !allowed { // Where a recheck fails, the last answer stands.
		o.refusedAt = time.Now()
		return nil
	}
	informer, err := k.cache.GetInformer(ctx, NewUnstructured(kind), ctrlcache.BlockUntilSynced(false))
	if err != nil {
		return fmt.Errorf("watching %s: %w", kind.GroupKind(), err)
	}
	o.informer = informer
	toolscache.WaitForCacheSync(ctx.Done(), informer.HasSynced)
	return nil
}

func (k *CustomKinds) mayWatch(ctx context.Context, kind schema.GroupVersionKind) (bool, error) {
	mapping, err := k.live.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	if meta.IsNoMatchError(err) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	for _, verb := range []string{"list", "watch"} {
		review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{
			ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: verb, Group: kind.Group, Resource: mapping.Resource.Resource},
		}}
		if err := k.live.Create(ctx, review); err != nil || !review.Status.Allowed {
			return false, err
		}
	}
	return true, nil
}

// NewUnstructured returns an empty object of a kind.
func NewUnstructured(kind schema.GroupVersionKind) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind)
	return object
}

// CustomTemplate returns the pod template at spec.template, or nil if there is no such thing there.
func CustomTemplate(object *unstructured.Unstructured) *corev1.PodTemplateSpec {
	field, _, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "template")
	fields, ok := field.(map[string]any)
	template := &corev1.PodTemplateSpec{}
	if !ok || runtime.DefaultUnstructuredConverter.FromUnstructured(fields, template) != nil || len(template.Spec.Containers) == 0 ||
		slices.ContainsFunc(template.Spec.Containers, func(c corev1.Container) bool { return c.Name == "" }) {
		return nil
	}
	return template
}
