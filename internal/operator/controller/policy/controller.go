// Package policy writes each SizingPolicy's status: whether it is valid, and how many workloads follow it.
package policy

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/observe"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/status"
)

// +kubebuilder:rbac:groups=trimtab.dev,resources=sizingpolicies/status,verbs=update

// PolicyValid means that the policy is in effect.
const PolicyValid reason.Code = "PolicyValid"

// recount gathers the comings and goings of workloads into one write.
const recount = 2 * time.Second

type queue = workqueue.TypedRateLimitingInterface[ctrl.Request]

type reconciler struct{ client client.Client }

// Setup adds the controller to a manager.
func Setup(mgr ctrl.Manager) error {
	count := func(q queue, names ...string) {
		for _, name := range names {
			if name != "" {
				q.AddAfter(ctrl.Request{NamespacedName: client.ObjectKey{Name: name}}, recount)
			}
		}
	}
	return ctrl.NewControllerManagedBy(mgr).Named("policy").
		For(&v1alpha1.SizingPolicy{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&v1alpha1.Sizing{}, handler.Funcs{
			CreateFunc: func(_ context.Context, e event.CreateEvent, q queue) { count(q, followed(e.Object)) },
			DeleteFunc: func(_ context.Context, e event.DeleteEvent, q queue) { count(q, followed(e.Object)) },
			UpdateFunc: func(_ context.Context, e event.UpdateEvent, q queue) {
				if before, after := followed(e.ObjectOld), followed(e.ObjectNew); before != after {
					count(q, before, after)
				}
			},
		}).
		Complete(reconciler{mgr.GetClient()})
}

// followed names the policy of a Sizing whose workload exists.
func followed(object client.Object) string {
	if sizing, ok := object.(*v1alpha1.Sizing); ok && sizing.Status.GoneSince == nil {
		return sizing.Status.Policy
	}
	return ""
}

func (r reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	var (
		stored  v1alpha1.SizingPolicy
		sizings v1alpha1.SizingList
	)
	if err := r.client.Get(ctx, request.NamespacedName, &stored); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if err := r.client.List(ctx, &sizings, client.UnsafeDisableDeepCopy); err != nil {
		return ctrl.Result{}, err
	}
	next := stored.DeepCopy()
	next.Status.ObservedGeneration, next.Status.Workloads = stored.Generation, 0
	for i := range sizings.Items {
		if followed(&sizings.Items[i]) == stored.Name {
			next.Status.Workloads++
		}
	}
	why := reason.New(PolicyValid, "The policy is in effect.")
	_, invalid := policy.Compile(&stored)
	if invalid != nil {
		why = reason.New(observe.PolicyInvalid, "%v.", invalid)
	}
	status.SetCondition(&next.Status.Conditions, v1alpha1.ConditionReady, invalid == nil, why, stored.Generation, time.Now())
	if equality.Semantic.DeepEqual(&stored.Status, &next.Status) {
		return ctrl.Result{}, nil
	}
	if err := r.client.Status().Update(ctx, next); apierrors.IsConflict(err) {
		return ctrl.Result{RequeueAfter: recount}, nil
	} else if err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	return ctrl.Result{}, nil
}
