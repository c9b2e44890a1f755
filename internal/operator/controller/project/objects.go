package project

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/project"
)

type madeKind struct {
	object client.Object
	list   client.ObjectList
}

// madeKinds lists what is made for a project. A quota goes before its LimitRange, without which it would refuse pods.
func madeKinds() []madeKind {
	return []madeKind{
		{&corev1.ResourceQuota{}, &corev1.ResourceQuotaList{}},
		{&corev1.LimitRange{}, &corev1.LimitRangeList{}},
		{&rbacv1.RoleBinding{}, &rbacv1.RoleBindingList{}},
		{&rbacv1.ClusterRoleBinding{}, &rbacv1.ClusterRoleBindingList{}},
		{&rbacv1.ClusterRole{}, &rbacv1.ClusterRoleList{}},
	}
}

type objectID struct {
	kind reflect.Type
	key  client.ObjectKey
}

func idOf(object client.Object) objectID {
	return objectID{reflect.TypeOf(object).Elem(), client.ObjectKeyFromObject(object)}
}

func (id objectID) String() string {
	return id.kind.Name() + " " + strings.TrimPrefix(id.key.String(), "/")
}

type objectSet map[objectID]bool

func (s objectSet) add(objects ...client.Object) {
	for _, object := range objects {
		s[idOf(object)] = true
	}
}

func (s objectSet) addQuotaOf(namespace string) {
	name := metav1.ObjectMeta{Namespace: namespace, Name: project.ObjectName}
	s.add(&corev1.ResourceQuota{ObjectMeta: name}, &corev1.LimitRange{ObjectMeta: name})
}

// ensure creates or repairs objects in order, and stops at the first that fails.
func (r *reconciler) ensure(ctx context.Context, objects ...client.Object) error {
	for _, wanted := range objects {
		if err := r.ensureOne(ctx, wanted); err != nil {
			return fmt.Errorf("writing %s: %w", idOf(wanted), err)
		}
	}
	return nil
}

func (r *reconciler) ensureOne(ctx context.Context, wanted client.Object) error {
	id := idOf(wanted)
	read := func(from client.Reader) (object client.Object, drifted bool, err error) {
		object = reflect.New(id.kind).Interface().(client.Object)
		if err := from.Get(ctx, id.key, object); err != nil {
			return nil, true, err
		}
		before := object.DeepCopyObject()
		repair(object, wanted)
		return object, !equality.Semantic.DeepEqual(before, object), nil
	}
	if _, drifted, _ := read(r.made); !drifted {
		return nil
	}
	// The cache may be behind, and lacks an object whose label was removed.
	object, drifted, err := read(r.live)
	switch {
	case apierrors.IsNotFound(err):
		return r.client.Create(ctx, wanted)
	case err != nil || !drifted:
		return err
	}
	err = r.client.Update(ctx, object)
	if !apierrors.IsInvalid(err) || !apierrors.IsAlreadyExists(r.client.Create(ctx, wanted, client.DryRunAll)) {
		return err
	}
	// The wanted object is valid, so what differs is immutable: a quota's scopes, or a binding's role.
	if err := r.client.Delete(ctx, object); err != nil {
		return err
	}
	return r.client.Create(ctx, wanted)
}

// repair gives an object the content of another of its kind.
func repair(object, wanted client.Object) {
	labels := map[string]string{}
	maps.Copy(labels, object.GetLabels())
	maps.Copy(labels, wanted.GetLabels())
	object.SetLabels(labels)
	object.SetOwnerReferences(wanted.GetOwnerReferences())
	switch o := object.(type) {
	case *corev1.ResourceQuota:
		o.Spec = wanted.(*corev1.ResourceQuota).Spec
	case *corev1.LimitRange:
		o.Spec = wanted.(*corev1.LimitRange).Spec
	case *rbacv1.ClusterRole:
		o.Rules, o.AggregationRule = wanted.(*rbacv1.ClusterRole).Rules, nil
	case *rbacv1.RoleBinding:
		w := wanted.(*rbacv1.RoleBinding)
		o.RoleRef, o.Subjects = w.RoleRef, w.Subjects
	case *rbacv1.ClusterRoleBinding:
		w := wanted.(*rbacv1.ClusterRoleBinding)
		o.RoleRef, o.Subjects = w.RoleRef, w.Subjects
	}
}

// prune deletes what was made for a project and is no longer wanted. Others' objects that carry the label stay.
func (r *reconciler) prune(ctx context.Context, name string, namespaces map[string]*project.Namespace, wanted objectSet) error {
	var failures []error
	for _, kind := range madeKinds() {
		if err := r.made.List(ctx, kind.list, client.MatchingLabels{v1alpha1.LabelProject: name}); err != nil {
			return err
		}
		failures = append(failures, meta.EachListItem(kind.list, func(item runtime.Object) error {
			object := item.(client.Object)
			namespace := namespaces[object.GetNamespace()]
			if wanted[idOf(object)] || !project.IsMadeName(object.GetName()) || (namespace != nil && namespace.DeletionTimestamp != nil) {
				return nil
			}
			err := r.client.Delete(ctx, object, client.Preconditions{ResourceVersion: new(object.GetResourceVersion())})
			if client.IgnoreNotFound(err) != nil {
				return fmt.Errorf("deleting %s: %w", idOf(object), err)
			}
			return nil
		}))
	}
	return errors.Join(failures...)
}
