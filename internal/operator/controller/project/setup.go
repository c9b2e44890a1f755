package project

import (
	"context"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/util/workqueue"
	metricsclient "k8s.io/metrics/pkg/client/clientset/versioned/typed/metrics/v1beta1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	ctrlcache "sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/cache"
)

// settle gathers the changes of use that a rollout makes into one status write.
const settle = time.Second

type queue = workqueue.TypedRateLimitingInterface[ctrl.Request]

// Setup adds the controller to a manager. No project may take the operator's namespace.
func Setup(mgr ctrl.Manager, pods *cache.Reader, operatorNamespace string) error {
	labelled, err := labels.Parse(v1alpha1.LabelProject)
	if err != nil {
		return err
	}
	made, err := ctrlcache.New(mgr.GetConfig(), ctrlcache.Options{
		HTTPClient: mgr.GetHTTPClient(), Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper(),
		DefaultLabelSelector: labelled, DefaultTransform: ctrlcache.TransformStripManagedFields(),
	})
	if err != nil {
		return fmt.Errorf("making the cache of projects' objects: %w", err)
	}
	if err := mgr.Add(made); err != nil {
		return err
	}
	metrics, err := metricsclient.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return err
	}
	r := &reconciler{
		client: mgr.GetClient(), pods: pods, live: mgr.GetAPIReader(), made: made, metrics: metrics,
		events: mgr.GetEventRecorder("trimtab"), operatorNamespace: operatorNamespace,
	}
	b := ctrl.NewControllerManagedBy(mgr).
		For(&v1alpha1.Project{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		WithOptions(controller.Options{MaxConcurrentReconciles: 4}).
		Watches(&corev1.Namespace{}, handler.EnqueueRequestsFromMapFunc(r.projectsOfNamespace)).
		Watches(&v1alpha1.Settings{}, handler.EnqueueRequestsFromMapFunc(r.allProjects), builder.WithPredicates(predicate.GenerationChangedPredicate{}))
	for _, kind := range madeKinds() {
		b = b.WatchesRawSource(source.Kind(made, kind.object, byLabel()))
	}
	return b.Complete(r)
}

func requestFor(name string) ctrl.Request {
	return ctrl.Request{NamespacedName: client.ObjectKey{Name: name}}
}

func byLabel() handler.Funcs {
	add := func(q queue, object client.Object) {
		if name := object.GetLabels()[v1alpha1.LabelProject]; name != "" {
			q.AddAfter(requestFor(name), settle)
		}
	}
	return handler.Funcs{
		CreateFunc: func(_ context.Context, e event.CreateEvent, q queue) { add(q, e.Object) },
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, q queue) { add(q, e.Object) },
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, q queue) {
			add(q, e.ObjectOld)
			add(q, e.ObjectNew)
		},
	}
}

// projectsOfNamespace gives the project that has a namespace, and those that may be waiting for its name.
func (r *reconciler) projectsOfNamespace(ctx context.Context, namespace client.Object) []ctrl.Request {
	var requests []ctrl.Request
	if name := namespace.GetLabels()[v1alpha1.LabelProject]; name != "" {
		requests = append(requests, requestFor(name))
	}
	parts := strings.Split(namespace.GetName(), "-")
	for i := 1; i < len(parts); i++ {
		request := requestFor(strings.Join(parts[:i], "-"))
		if r.client.Get(ctx, request.NamespacedName, &v1alpha1.Project{}, client.UnsafeDisableDeepCopy) == nil {
			requests = append(requests, request)
		}
	}
	return requests
}

func (r *reconciler) allProjects(ctx context.Context, _ client.Object) []ctrl.Request {
	var list v1alpha1.ProjectList
	if err := r.client.List(ctx, &list, client.UnsafeDisableDeepCopy); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "listing projects")
	}
	requests := make([]ctrl.Request, len(list.Items))
	for i := range list.Items {
		requests[i] = requestFor(list.Items[i].Name)
	}
	return requests
}
