// Package sizeclass keeps the status of each SizeClass: whether it is valid, and where it applies.
package sizeclass

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/sizeclass"
	"trimtab.dev/trimtab/internal/engine/status"
)

// SizeClassValid means that a size class applies in the namespaces that name it.
const SizeClassValid reason.Code = "SizeClassValid"

// +kubebuilder:rbac:groups=trimtab.dev,resources=sizeclasses/status,verbs=update

type reconciler struct{ client client.Client }

// Setup adds the controller to a manager.
func Setup(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).
		For(&v1alpha1.SizeClass{}).
		Watches(&corev1.Namespace{}, handler.EnqueueRequestsFromMapFunc(classOf), builder.WithPredicates(predicate.LabelChangedPredicate{})).
		Complete(&reconciler{mgr.GetClient()})
}

func classOf(_ context.Context, namespace client.Object) []ctrl.Request {
	if name := namespace.GetLabels()[v1alpha1.LabelSizeClass]; name != "" {
		return []ctrl.Request{{NamespacedName: client.ObjectKey{Name: name}}}
	}
	return nil
}

func (r *reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	class := &v1alpha1.SizeClass{}
	if err := r.client.Get(ctx, request.NamespacedName, class); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	var namespaces corev1.NamespaceList
	if err := r.client.List(ctx, &namespaces, client.MatchingLabels{v1alpha1.LabelSizeClass: class.Name}, client.UnsafeDisableDeepCopy); err != nil {
		return ctrl.Result{}, fmt.Errorf("listing namespaces: %w", err)
	}
	next := statusOf(class, len(namespaces.Items))
	if equality.Semantic.DeepEqual(next, class.Status) {
		return ctrl.Result{}, nil
	}
	class.Status = next
	// After a conflict, the newer version's event calls for another round.
	if err := r.client.Status().Update(ctx, class); client.IgnoreNotFound(err) != nil && !apierrors.IsConflict(err) {
		return ctrl.Result{}, fmt.Errorf("writing the status: %w", err)
	}
	return ctrl.Result{}, nil
}

func statusOf(class *v1alpha1.SizeClass, namespaces int) v1alpha1.SizeClassStatus {
	next := v1alpha1.SizeClassStatus{ObservedGeneration: class.Generation, Namespaces: int32(namespaces), Conditions: class.Status.DeepCopy().Conditions}
	why := reason.New(SizeClassValid, "It applies in the namespaces labelled %s=%s.", v1alpha1.LabelSizeClass, class.Name)
	invalid := sizeclass.Validate(class)
	if invalid != nil {
		why = reason.New(sizeclass.InvalidSizeClass, "It is not applied: %v.", invalid)
	} else {
		next.Min = sizeclass.Smallest(class).API()
	}
	status.SetCondition(&next.Conditions, v1alpha1.ConditionReady, invalid == nil, why, class.Generation, time.Now())
	return next
}
