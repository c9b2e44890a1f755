package cache

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	toolscache "k8s.io/client-go/tools/cache"
	ctrlcache "sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Reader returns the informers' own objects, which nobody may change. A check reads a dozen kinds for each
// workload, and controller-runtime's reader would copy every object and could not unfold any.
type Reader struct {
	informers ctrlcache.Informers
	stores    sync.Map // storeKey to toolscache.Indexer
}

// storeKey tells unstructured objects apart by their kind, and all others by their type.
type storeKey struct {
	reflect.Type
	kind schema.GroupVersionKind
}

// NewReader reads informers whose transform is Trim.
func NewReader(informers ctrlcache.Informers) *Reader { return &Reader{informers: informers} }

// storeOf starts watching a kind if need be, and waits until it is listed.
func (r *Reader) storeOf(ctx context.Context, kind client.Object) (toolscache.Indexer, error) {
	key := storeKey{Type: reflect.TypeOf(kind)}
	if custom, ok := kind.(runtime.Unstructured); ok {
		key.kind = custom.GetObjectKind().GroupVersionKind()
	}
	if known, ok := r.stores.Load(key); ok {
		return known.(toolscache.Indexer), nil //nolint:forcetypeassert // The map holds nothing else.
	}
	informer, store, err := informerOf(ctx, r.informers, kind)
	if err != nil {
		return nil, err
	}
	if !informer.HasSynced() {
		return nil, &ctrlcache.ErrCacheNotStarted{}
	}
	r.stores.Store(key, store)
	return store, nil
}

func informerOf(ctx context.Context, informers ctrlcache.Informers, kind client.Object) (ctrlcache.Informer, toolscache.Indexer, error) {
	informer, err := informers.GetInformer(ctx, kind)
	if err != nil {
		return nil, nil, fmt.Errorf("watching %T: %w", kind, err)
	}
	indexed, ok := informer.(interface{ GetIndexer() toolscache.Indexer })
	if !ok {
		return nil, nil, fmt.Errorf("the informer of %T has no store", kind)
	}
	return informer, indexed.GetIndexer(), nil
}

// Get returns the object of a kind that has this name, or nil. The kind is an empty object, and is only read.
func Get[T client.Object](ctx context.Context, r *Reader, kind T, namespace, name string) (object T, err error) {
	store, err := r.storeOf(ctx, kind)
	if err != nil {
		return object, err
	}
	item, _, _ := store.GetByKey(toolscache.NewObjectName(namespace, name).String()) // A store in memory cannot fail.
	object, _ = unfolded[T](item)
	return object, nil
}

// List returns the objects of a kind in a namespace, or in all for "", by name.
func List[T client.Object](ctx context.Context, r *Reader, kind T, namespace string) ([]T, error) {
	store, err := r.storeOf(ctx, kind)
	if err != nil {
		return nil, err
	}
	var items []any
	if namespace == "" {
		items = store.List()
	} else if items, err = store.ByIndex(toolscache.NamespaceIndex, namespace); err != nil {
		return nil, err
	}
	objects := appendUnfolded[T](nil, items)
	slices.SortFunc(objects, func(a, b T) int { return strings.Compare(a.GetName(), b.GetName()) })
	return objects, nil
}

func unfolded[T client.Object](item any) (T, bool) {
	if f, ok := item.(folded); ok {
		item = f.unfold()
	}
	object, ok := item.(T)
	return object, ok
}

func appendUnfolded[T client.Object](objects []T, items []any) []T {
	objects = slices.Grow(objects, len(items))
	for _, item := range items {
		if object, ok := unfolded[T](item); ok {
			objects = append(objects, object)
		}
	}
	return objects
}
