package group

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/paging"
	"trimtab.dev/trimtab/internal/user/change"
)

// Namespaces reads namespaces' labels, each once. A reader who may not see a namespace does without them.
type Namespaces struct {
	Client client.Reader
	known  map[string]map[string]string
}

// Of returns a namespace's labels.
func (n *Namespaces) Of(ctx context.Context, name string) (map[string]string, error) {
	if set, known := n.known[name]; known {
		return set, nil
	}
	var namespace corev1.Namespace
	if err := n.Client.Get(ctx, client.ObjectKey{Name: name}, &namespace); client.IgnoreNotFound(err) != nil && !apierrors.IsForbidden(err) {
		return nil, fmt.Errorf("reading the labels of namespace %s: %w", name, err)
	}
	if n.known == nil {
		n.known = map[string]map[string]string{}
	}
	n.known[name] = namespace.Labels
	return namespace.Labels, nil
}

// Read returns the Labels of the workloads of some Sizings, which are in one namespace or, for "", in any.
func Read(ctx context.Context, c client.Reader, namespace string, sizings []v1alpha1.Sizing) (map[change.Target]labels.Set, error) {
	own, listed := map[change.Target]labels.Set{}, map[schema.GroupVersionKind]bool{}
	result, namespaces := map[change.Target]labels.Set{}, Namespaces{Client: c}
	for i := range sizings {
		target := change.Target{Namespace: sizings[i].Namespace, Workload: sizings[i].Spec.Workload}
		if kind := schema.FromAPIVersionAndKind(target.Workload.APIVersion, target.Workload.Kind); !listed[kind] {
			listed[kind] = true
			if err := list(ctx, c, namespace, target.Workload, own); err != nil && !meta.IsNoMatchError(err) {
				return nil, fmt.Errorf("reading the labels of each %s: %w", kind.Kind, err)
			}
		}
		outer, err := namespaces.Of(ctx, target.Namespace)
		if err != nil {
			return nil, err
		}
		result[target] = Labels(own[target], nil, outer)
	}
	return result, nil
}

// list notes the labels of every workload of one kind. A group has those of its pods.
func list(ctx context.Context, c client.Reader, namespace string, kind v1alpha1.WorkloadReference, into map[change.Target]labels.Set) error {
	objects, options := &unstructured.UnstructuredList{}, []client.ListOption{client.InNamespace(namespace)}
	objects.SetGroupVersionKind(schema.FromAPIVersionAndKind(kind.APIVersion, kind.Kind+"List"))
	isGroup := kind.Group() == v1alpha1.GroupVersion.Group
	if isGroup {
		objects.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("PodList"))
		options = append(options, client.HasLabels{v1alpha1.LabelWorkload})
	}
	return paging.Each(ctx, c, objects, func(page *unstructured.UnstructuredList) error {
		for i := range page.Items {
			object := &page.Items[i]
			if kind.Name = object.GetName(); isGroup {
				kind.Name = object.GetLabels()[v1alpha1.LabelWorkload]
			}
			template, _ := change.TemplateOf(object) // A custom kind's template may be of any shape, and then has no labels.
			into[change.Target{Namespace: object.GetNamespace(), Workload: kind}] = Labels(object.GetLabels(), template.Labels, nil)
		}
		return nil
	}, options...)
}
