package cache

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	toolscache "k8s.io/client-go/tools/cache"
	ctrlcache "sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/internal/cluster/paging"
)

// Listing stands in for the operator's cache. It lists each kind once and watches nothing, so it needs
// only the right to list, and does without a kind that is forbidden or absent. It serves one goroutine.
type Listing struct {
	// Informers is nil: an observer uses only the one of its methods that is defined here.
	ctrlcache.Informers
	live      client.Client
	namespace string
	trim      toolscache.TransformFunc
	kinds     map[schema.GroupVersionKind]*listed
	// Forbidden holds why each kind that could not be listed was refused.
	Forbidden map[string]error
}

// listed stands in for the informer of one kind.
type listed struct {
	// Informer is nil: an observer uses only the methods that are defined here.
	ctrlcache.Informer
	store toolscache.Indexer
}

func (k *listed) HasSynced() bool { return true }

func (k *listed) GetIndexer() toolscache.Indexer { return k.store }

func (k *listed) AddIndexers(indexers toolscache.Indexers) error {
	return k.store.AddIndexers(indexers)
}

// AddEventHandler tells the handler of each object once.
func (k *listed) AddEventHandler(handler toolscache.ResourceEventHandler) (toolscache.ResourceEventHandlerRegistration, error) {
	for _, object := range k.store.List() {
		handler.OnAdd(object, true)
	}
	return nil, nil
}

// NewListing lists one namespace, or all for "".
func NewListing(live client.Client, namespace string) *Listing {
	return &Listing{live: live, namespace: namespace, trim: Trim(), kinds: map[schema.GroupVersionKind]*listed{}, Forbidden: map[string]error{}}
}

func (l *Listing) kindOf(ctx context.Context, object runtime.Object) (*listed, error) {
	kind, err := l.live.GroupVersionKindFor(object)
	if err != nil {
		return nil, err
	}
	if found, ok := l.kinds[kind]; ok {
		return found, nil
	}
	found := &listed{store: toolscache.NewIndexer(toolscache.MetaNamespaceKeyFunc, toolscache.Indexers{toolscache.NamespaceIndex: toolscache.MetaNamespaceIndexFunc})}
	switch err := l.load(ctx, kind, found); {
	case apierrors.IsForbidden(err):
		l.Forbidden[kind.Kind] = err
	case err != nil && !meta.IsNoMatchError(err) && !apierrors.IsNotFound(err):
		return nil, err
	}
	l.kinds[kind] = found
	return found, nil
}

func (l *Listing) load(ctx context.Context, kind schema.GroupVersionKind, into *listed) error {
	kind.Kind += "List"
	typed, _ := l.live.Scheme().New(kind)
	empty, known := typed.(client.ObjectList)
	if !known {
		empty = &unstructured.UnstructuredList{}
		empty.GetObjectKind().SetGroupVersionKind(kind)
	}
	return paging.Each(ctx, l.live, empty, func(page client.ObjectList) error {
		return meta.EachListItem(page, func(item runtime.Object) error {
			trimmed, err := l.trim(item)
			if err != nil {
				return err
			}
			return into.store.Add(trimmed)
		})
	}, client.InNamespace(l.namespace))
}

// All returns every object of a kind, by name.
func (l *Listing) All(ctx context.Context, kind client.Object) ([]client.Object, error) {
	return List(ctx, NewReader(l), kind, "")
}

// GetInformer lists a kind, the first time that it is asked for.
func (l *Listing) GetInformer(ctx context.Context, object client.Object, _ ...ctrlcache.InformerGetOption) (ctrlcache.Informer, error) {
	return l.kindOf(ctx, object)
}
