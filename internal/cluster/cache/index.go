package cache

import (
	"context"
	"strconv"

	toolscache "k8s.io/client-go/tools/cache"
	ctrlcache "sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
)

// Index finds the cached objects of one kind by an object that they refer to. Like a Reader, it returns
// the informer's own objects.
type Index struct {
	store toolscache.Indexer
	name  string
}

// Referrer returns what an object refers to, if anything. It may be given a folded one.
type Referrer func(client.Object) (v1alpha1.WorkloadReference, bool)

func indexKey(namespace string, ref v1alpha1.WorkloadReference) string {
	return namespace + "/" + ref.String()
}

// NewIndex starts watching a kind, and indexes it.
func NewIndex(ctx context.Context, informers ctrlcache.Informers, kind client.Object, refersTo Referrer) (Index, error) {
	informer, store, err := informerOf(ctx, informers, kind)
	if err != nil {
		return Index{}, err
	}
	name := "trimtab.dev/reference-" + strconv.Itoa(len(store.GetIndexers())) // A kind may have several.
	return Index{store, name}, informer.AddIndexers(toolscache.Indexers{name: func(item any) ([]string, error) {
		if object, ok := item.(client.Object); ok {
			if ref, ok := refersTo(object); ok {
				return []string{indexKey(object.GetNamespace(), ref)}, nil
			}
		}
		return nil, nil
	}})
}

// AppendReferring adds the objects of a namespace that refer to ref. It finds none before the cache is filled.
func AppendReferring[T client.Object](found []T, x Index, namespace string, ref v1alpha1.WorkloadReference) []T {
	items, _ := x.store.ByIndex(x.name, indexKey(namespace, ref)) // It fails only for an unknown name.
	return appendUnfolded(found, items)
}
