package doctor

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/sizeclass"
)

// checkClasses finds the namespaces whose size class cannot be applied. Failing open, nothing else would show them.
func (e *exam) checkClasses(ctx context.Context, c *Check) {
	var (
		classes    v1alpha1.SizeClassList
		namespaces corev1.NamespaceList
	)
	if err := errors.Join(e.Client.List(ctx, &classes), e.Client.List(ctx, &namespaces, client.HasLabels{v1alpha1.LabelSizeClass})); err != nil {
		c.add(unchecked("the size classes", err))
		return
	}
	catalog, applied := sizeclass.NewCatalog(classes.Items), 0
	for _, namespace := range namespaces.Items {
		name := namespace.Labels[v1alpha1.LabelSizeClass]
		if name == "" || namespace.DeletionTimestamp != nil {
			continue
		}
		applied++
		if _, problem := catalog.Get(name); !problem.IsZero() {
			c.add(found(Problem, problem.Code, "Namespace %s has no size class in effect: %s.", namespace.Name, problem).
				fix("Correct the SizeClass, or the namespace's label %s.", v1alpha1.LabelSizeClass))
		}
	}
	c.passed("%d defined, namespaces that name one: %d", len(catalog), applied)
}
