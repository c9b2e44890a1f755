package operator

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"
	toolscache "k8s.io/client-go/tools/cache"
	ctrl "sigs.k8s.io/controller-runtime"
	ctrlcache "sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// termManager is the manager as the controllers of one term of leadership see it. They share the process's cache
// and clients, and all that they add ends with the term.
type termManager struct {
	ctrl.Manager
	cache termCache
	tasks []manager.Runnable
}

func newTermManager(mgr ctrl.Manager) *termManager {
	return &termManager{Manager: mgr, cache: termCache{Cache: mgr.GetCache()}}
}

func (m *termManager) Add(task manager.Runnable) error {
	m.tasks = append(m.tasks, task)
	return nil
}

func (m *termManager) GetCache() ctrlcache.Cache { return &m.cache }

// Start runs the tasks until ctx ends or one fails, and waits for all of them.
func (m *termManager) Start(ctx context.Context) error {
	defer m.cache.removeHandlers()
	tasks, ctx := errgroup.WithContext(ctrl.LoggerInto(ctx, m.GetLogger()))
	for _, task := range m.tasks {
		tasks.Go(func() error { return task.Start(ctx) })
	}
	return tasks.Wait()
}

// termCache notes the event handlers of controllers, which never remove their own.
type termCache struct {
	ctrlcache.Cache
	// handlers maps each registration to its informer.
	handlers sync.Map
}

func (c *termCache) GetInformer(ctx context.Context, kind client.Object, options ...ctrlcache.InformerGetOption) (ctrlcache.Informer, error) {
	informer, err := c.Cache.GetInformer(ctx, kind, options...)
	return termInformer{informer, c}, err
}

func (c *termCache) removeHandlers() {
	for registration, informer := range c.handlers.Range {
		//nolint:forcetypeassert // Only termInformer stores here. Removal fails only for another informer's registration.
		_ = informer.(ctrlcache.Informer).RemoveEventHandler(registration.(toolscache.ResourceEventHandlerRegistration))
	}
}

type termInformer struct {
	ctrlcache.Informer
	cache *termCache
}

func (i termInformer) AddEventHandlerWithOptions(handler toolscache.ResourceEventHandler, options toolscache.HandlerOptions) (toolscache.ResourceEventHandlerRegistration, error) {
	registration, err := i.Informer.AddEventHandlerWithOptions(handler, options)
	if err == nil {
		i.cache.handlers.Store(registration, i.Informer)
	}
	return registration, err
}
