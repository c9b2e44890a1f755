// Package cache keeps a cluster's objects in as little memory as it can, and finds them quickly.
// What they mean for a workload is for package observe to say.
package cache

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/pager"
	ctrlcache "sigs.k8s.io/controller-runtime/pkg/cache"
)

// listPage is how many untrimmed objects of a kind are held at a time. What is kept of them stays
// scattered over the memory that they took, so a larger page costs memory for good.
const listPage = 100

// Options sets up a cache that trims what it holds.
func Options() ctrlcache.Options {
	trim := Trim()
	return ctrlcache.Options{
		DefaultTransform: trim,
		NewInformer: func(source toolscache.ListerWatcher, kind runtime.Object, resync time.Duration, indexers toolscache.Indexers) toolscache.SharedIndexInformer {
			return toolscache.NewSharedIndexInformer(inTrimmedPages(toolscache.ToListerWatcherWithContext(source), trim), kind, resync, indexers)
		},
	}
}

// inTrimmedPages trims each page of a list before it asks for the next. Where the API server cannot stream a list,
// an informer would otherwise hold all of the cluster's pods whole, at many times the size of the cache.
func inTrimmedPages(source toolscache.ListerWatcherWithContext, trim toolscache.TransformFunc) *toolscache.ListWatch {
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		page, err := source.ListWithContext(ctx, options)
		if err != nil {
			return nil, err
		}
		about, err := meta.ListAccessor(page)
		if err != nil {
			return nil, err
		}
		trimmed := &internalversion.List{ListMeta: metav1.ListMeta{ResourceVersion: about.GetResourceVersion(), Continue: about.GetContinue()}}
		return trimmed, meta.EachListItemWithAlloc(page, func(item runtime.Object) error {
			kept, err := trim(item)
			if object, ok := kept.(runtime.Object); ok {
				trimmed.Items = append(trimmed.Items, object)
			}
			return err
		})
	})
	return &toolscache.ListWatch{
		WatchFuncWithContext: source.WatchWithContext,
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			// The server ignores the limit for version "0". The newest version is as good as any that an informer asks for.
			options.ResourceVersion, options.Limit = "", listPage
			list, _, err := pages.List(ctx, options)
			return list, err
		},
	}
}
