package viewer

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// mirror is a watched copy of one kind in one namespace, or in all. Unlike an
// informer it hands a failed list to the caller, and so to the page.
type mirror[T client.Object] struct {
	stop context.CancelFunc

	mutex   sync.Mutex
	objects map[client.ObjectKey]T
	ended   bool
}

// listTimeout is longer than a request may take, so that a slow first list still serves the next request.
const listTimeout = 2 * time.Minute

// newMirror lists, and then watches until the viewer is closed or the mirror is stopped.
func newMirror[T client.Object](v *Viewer, namespace string, of kind[T], empty client.ObjectList) (*mirror[T], error) {
	ctx, cancel := context.WithTimeout(v.life, listTimeout)
	defer cancel()
	m := &mirror[T]{objects: map[client.ObjectKey]T{}}
	version, err := of.each(ctx, v, namespace, func(object T) { m.apply(watch.Event{Type: watch.Added, Object: object}) })
	if err != nil {
		return nil, err
	}
	life := v.life
	life, m.stop = context.WithCancel(life)
	watcher, err := watchtools.NewRetryWatcherWithContext(life, version, &cache.ListWatch{
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return v.Client.Watch(ctx, empty, client.InNamespace(namespace), &client.ListOptions{Raw: &options})
		},
	})
	if err != nil {
		m.stop()
		return nil, err
	}
	go func() {
		for event := range watcher.ResultChan() {
			m.apply(event)
		}
		m.mutex.Lock()
		defer m.mutex.Unlock()
		m.ended = true
	}()
	return m, nil
}

func (m *mirror[T]) apply(event watch.Event) {
	object, ok := event.Object.(T)
	if !ok {
		return
	}
	object.SetManagedFields(nil)
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if event.Type == watch.Deleted {
		delete(m.objects, client.ObjectKeyFromObject(object))
	} else {
		m.objects[client.ObjectKeyFromObject(object)] = object
	}
}

// snapshot returns the objects, and whether the watch still keeps them current.
func (m *mirror[T]) snapshot() ([]T, bool) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return slices.Collect(maps.Values(m.objects)), !m.ended
}

// mirrors holds one kind's mirrors by namespace.
type mirrors[T client.Object] struct {
	kind  kind[T]
	empty client.ObjectList

	mutex       sync.Mutex
	byNamespace map[string]*mirror[T]
}

// list returns the objects of exactly these namespaces, and stops watching any other.
func (s *mirrors[T]) list(v *Viewer, namespaces []string) ([]T, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.byNamespace == nil {
		s.byNamespace = map[string]*mirror[T]{}
	}
	for namespace, m := range s.byNamespace {
		if !slices.Contains(namespaces, namespace) {
			m.stop()
			delete(s.byNamespace, namespace)
		}
	}
	var all []T
	for _, namespace := range namespaces {
		if m := s.byNamespace[namespace]; m != nil {
			if objects, current := m.snapshot(); current {
				all = append(all, objects...)
				continue
			}
			m.stop()
		}
		m, err := newMirror(v, namespace, s.kind, s.empty)
		if err != nil {
			return nil, err
		}
		s.byNamespace[namespace] = m
		objects, _ := m.snapshot()
		all = append(all, objects...)
	}
	return all, nil
}
