package scan

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/internal/observe"
)

const pageSize = 500

// listing stands in for the operator's cache. It lists each kind once and watches nothing, so it needs
// only the right to list, and does without a kind that is forbidden or absent. It serves one goroutine.
type listing struct {
	// Informers is nil: an observer uses only the two of its methods that are defined here.
	cache.Informers
	live      client.Client
	namespace string
	trim      toolscache.TransformFunc
	kinds     map[schema.GroupVersionKind]*listed
	// forbidden holds why each kind that could not be listed was refused.
	forbidden map[string]error
}

type listed struct {
	byName  map[client.ObjectKey]client.Object
	byIndex map[indexKey][]runtime.Object
	all     []client.Object
}

// indexKey with no field stands for every object of a namespace.
type indexKey struct{ namespace, field, value string }

func newListing(live client.Client, namespace string) *listing {
	return &listing{live: live, namespace: namespace, trim: observe.Trim(), kinds: map[schema.GroupVersionKind]*listed{}, forbidden: map[string]error{}}
}

func (l *listing) kindOf(ctx context.Context, object runtime.Object) (*listed, error) {
	kind, err := l.live.GroupVersionKindFor(object)
	if err != nil {
		return nil, err
	}
	if meta.IsListType(object) {
		kind.Kind = strings.TrimSuffix(kind.Kind, "List")
	}
	if found, ok := l.kinds[kind]; ok {
		return found, nil
	}
	found := &listed{byName: map[client.ObjectKey]client.Object{}, byIndex: map[indexKey][]runtime.Object{}}
	switch err := l.load(ctx, kind, found); {
	case apierrors.IsForbidden(err):
		l.forbidden[kind.Kind] = err
	case err != nil && !meta.IsNoMatchError(err) && !apierrors.IsNotFound(err):
		return nil, err
	}
	found.index("", func(client.Object) []string { return []string{""} })
	l.kinds[kind] = found
	return found, nil
}

func (l *listing) load(ctx context.Context, kind schema.GroupVersionKind, into *listed) error {
	kind.Kind += "List"
	for token, more := "", true; more; more = token != "" {
		typed, _ := l.live.Scheme().New(kind)
		page, known := typed.(client.ObjectList)
		if !known {
			page = &unstructured.UnstructuredList{}
			page.GetObjectKind().SetGroupVersionKind(kind)
		}
		if err := l.live.List(ctx, page, client.InNamespace(l.namespace), client.Limit(pageSize), client.Continue(token)); err != nil {
			return err
		}
		err := meta.EachListItem(page, func(item runtime.Object) error {
			trimmed, err := l.trim(item)
			if object, ok := trimmed.(client.Object); ok {
				into.all, into.byName[client.ObjectKeyFromObject(object)] = append(into.all, object), object
			}
			return err
		})
		if err != nil {
			return err
		}
		token = page.GetContinue()
	}
	return nil
}

func (k *listed) index(field string, values client.IndexerFunc) {
	for _, object := range k.all {
		for _, value := range values(object) {
			for _, namespace := range slices.Compact([]string{"", object.GetNamespace()}) {
				key := indexKey{namespace, field, value}
				k.byIndex[key] = append(k.byIndex[key], object)
			}
		}
	}
}

func (l *listing) Get(ctx context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	kind, err := l.kindOf(ctx, into)
	if err != nil {
		return err
	}
	object, found := kind.byName[key]
	if !found {
		return apierrors.NewNotFound(schema.GroupResource{}, key.Name)
	}
	if reflect.TypeOf(object) != reflect.TypeOf(into) {
		return fmt.Errorf("%s was listed as %T, not as %T", key, object, into)
	}
	reflect.ValueOf(into).Elem().Set(reflect.ValueOf(object).Elem())
	return nil
}

func (l *listing) List(ctx context.Context, into client.ObjectList, options ...client.ListOption) error {
	kind, err := l.kindOf(ctx, into)
	if err != nil {
		return err
	}
	wanted := (&client.ListOptions{}).ApplyOptions(options)
	key := indexKey{namespace: wanted.Namespace}
	if wanted.FieldSelector != nil {
		fields := wanted.FieldSelector.Requirements()
		if len(fields) != 1 {
			return errors.New("a listing can be searched by one field only")
		}
		key.field, key.value = fields[0].Field, fields[0].Value
	}
	if wanted.LabelSelector != nil {
		return errors.New("a listing cannot be searched by labels")
	}
	return meta.SetList(into, kind.byIndex[key])
}

func (l *listing) IndexField(ctx context.Context, object client.Object, field string, values client.IndexerFunc) error {
	kind, err := l.kindOf(ctx, object)
	if err == nil {
		kind.index(field, values)
	}
	return err
}

func (l *listing) GetInformer(ctx context.Context, object client.Object, _ ...cache.InformerGetOption) (cache.Informer, error) {
	kind, err := l.kindOf(ctx, object)
	return announcer{listed: kind}, err
}

// announcer tells a handler of each object once.
type announcer struct {
	cache.Informer
	*listed
}

func (a announcer) AddEventHandler(handler toolscache.ResourceEventHandler) (toolscache.ResourceEventHandlerRegistration, error) {
	for _, object := range a.all {
		handler.OnAdd(object, true)
	}
	return nil, nil
}
