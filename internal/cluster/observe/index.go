package observe

import (
	"context"
	"fmt"

	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
)

const indexName = "trimtab.dev/reference"

// index finds the cached objects of one kind by an object that they refer to. Every check reads every pod
// through it, so it returns the informer's own objects, where the cache's List would copy each.
type index struct{ store toolscache.Indexer }

// referrer returns what an object refers to, if anything.
type referrer func(client.Object) (v1alpha1.WorkloadReference, bool)

func indexKey(namespace string, ref v1alpha1.WorkloadReference) string {
	return namespace + "/" + ref.String()
}

func newIndex(ctx context.Context, informers cache.Informers, kind client.Object, refersTo referrer) (index, error) {
	informer, err := informers.GetInformer(ctx, kind)
	if err != nil {
		return index{}, fmt.Errorf("watching %T: %w", kind, err)
	}
	indexed, ok := informer.(interface{ GetIndexer() toolscache.Indexer })
	if !ok {
		return index{}, fmt.Errorf("the informer of %T has no store to index", kind)
	}
	return index{indexed.GetIndexer()}, informer.AddIndexers(toolscache.Indexers{indexName: func(item any) ([]string, error) {
		if object, ok := item.(client.Object); ok {
			if ref, ok := refersTo(object); ok {
				return []string{indexKey(object.GetNamespace(), ref)}, nil
			}
		}
		return nil, nil
	}})
}

// appendReferring adds the objects of a namespace that refer to ref. It finds none before the cache is filled.
func appendReferring[T client.Object](found []T, x index, namespace string, ref v1alpha1.WorkloadReference) []T {
	items, _ := x.store.ByIndex(indexName, indexKey(namespace, ref)) // It fails only for an unknown name.
	for _, item := range items {
		if object, ok := item.(T); ok {
			found = append(found, object)
		}
	}
	return found
}
