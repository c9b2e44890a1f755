// Package classes holds the webhooks of size classes. They are apart from the webhook that sizes pods, since they
// alone may fail closed. The API server calls the class's first, and again if sizing or an injector changed the pod.
package classes

import (
	"context"
	"fmt"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/observe"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/sizeclass"
)

const (
	// cacheLag is how long a request waits for a namespace or a class that was applied a moment before it.
	cacheLag  = 500 * time.Millisecond
	cachePoll = 10 * time.Millisecond
)

// cluster is the part of the Observer that the webhooks read. It answers from the cache.
type cluster interface {
	Admission(ctx context.Context, namespace string) (*sizeclass.Namespace, reason.Reason, error)
	SizeClasses(ctx context.Context) (sizeclass.Catalog, error)
}

// Setup adds the webhooks to a manager's server.
func Setup(ctx context.Context, mgr ctrl.Manager, observer *observe.Observer) error {
	// An informer that started with the first request would make it wait for the API server.
	if _, err := mgr.GetCache().GetInformer(ctx, &v1alpha1.SizeClass{}); err != nil {
		return fmt.Errorf("watching size classes: %w", err)
	}
	for path, handle := range routes(observer) {
		mgr.GetWebhookServer().Register(path, &admission.Webhook{Handler: handle})
	}
	return nil
}

// routes has the failure policy in the path, so that the webhook's configuration is its one source.
func routes(c cluster) map[string]admission.HandlerFunc {
	routes := map[string]admission.HandlerFunc{"/classes/definitions": checkDefinition}
	for policy, h := range map[string]*handler{"ignore": {cluster: c}, "fail": {cluster: c, failClosed: true}} {
		routes["/classes/"+policy+"/pods"] = h.admitPod
		routes["/classes/"+policy+"/resizes"] = h.checkResize
		routes["/classes/"+policy+"/workloads"] = h.checkWorkload
		routes["/classes/"+policy+"/namespaces"] = h.checkNamespace
	}
	return routes
}

type handler struct {
	cluster    cluster
	failClosed bool
}

// await calls done until it holds, for at most cacheLag.
func await(ctx context.Context, done func() bool) {
	for deadline := time.Now().Add(cacheLag); !done() && ctx.Err() == nil && time.Now().Before(deadline); {
		time.Sleep(cachePoll)
	}
}

// namespace returns a namespace's rules, or nil and the answer for a request that no class can judge.
// The API server sends only requests from namespaces that name a class.
func (h *handler) namespace(ctx context.Context, name string) (*sizeclass.Namespace, admission.Response) {
	var (
		namespace *sizeclass.Namespace
		problem   reason.Reason
		err       error
	)
	await(ctx, func() bool {
		namespace, problem, err = h.cluster.Admission(ctx, name)
		return namespace != nil || err != nil || problem.Code == sizeclass.InvalidSizeClass
	})
	var cause string
	switch {
	case namespace != nil:
		return namespace, admission.Response{}
	case err != nil:
		cause = err.Error()
	case problem.IsZero():
		cause = "its label " + v1alpha1.LabelSizeClass + " has not reached Trimtab yet"
	default:
		cause = problem.Message()
	}
	if h.failClosed {
		return nil, admission.Denied(fmt.Sprintf("the size class of namespace %s cannot be applied: %s", name, cause))
	}
	return nil, allowed(fmt.Sprintf("no size class is applied in namespace %s: %s", name, cause))
}

func allowed(warnings ...string) admission.Response {
	return admission.Allowed("").WithWarnings(warnings...)
}

func unreadable(err error) admission.Response { return admission.Errored(http.StatusBadRequest, err) }

// warningsOf puts first what needs the author's attention, since the API server cuts a long list short.
func warningsOf(result *sizeclass.Result) []string {
	var warnings []string
	for _, notes := range [][]sizeclass.Note{result.Warnings, result.Adjustments} {
		for _, note := range notes {
			warnings = append(warnings, note.String())
		}
	}
	return warnings
}

func isMirror(pod *corev1.Pod) bool { return pod.Annotations[corev1.MirrorPodAnnotationKey] != "" }
