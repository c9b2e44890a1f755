package console

import (
	"context"
	"strings"

	"github.com/a-h/templ"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/console/ui"
	"trimtab.dev/trimtab/internal/user/diagnose"
)

func getExplanation(ctx context.Context, r *request) (any, error) {
	return r.explain(ctx, ui.Frame{Now: r.read.Now, Zone: r.read.Now.UTC().Location()})
}

// explain diagnoses the pod, or else the workload, that the parameters name. Times are in the frame's zone.
func (r *request) explain(ctx context.Context, frame ui.Frame) (*diagnose.Diagnosis, error) {
	q, now := query{request: r}, frame.Now.In(frame.Zone)
	namespace, pod, workload := q.namespace(), strings.TrimPrefix(strings.TrimSpace(q.text("pod")), "pod/"), q.text("workload")
	at, err := diagnose.ParseTime(q.text("at"), now)
	switch {
	case q.err != nil:
		return nil, q.err
	case err != nil:
		return nil, invalid("at", "%v", err)
	case namespace == "":
		return nil, invalid("namespace", "name the namespace")
	case pod != "":
		diagnosis, _, err := diagnose.OfPod(ctx, r.client, namespace, pod, at, now)
		return &diagnosis, err
	case len(validation.IsDNS1123Subdomain(workload)) > 0:
		return nil, invalid("pod", "name a pod")
	}
	var sizing v1alpha1.Sizing
	if err := r.client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: workload}, &sizing); err != nil {
		return nil, err
	}
	diagnosis, err := diagnose.OfWorkload(ctx, r.client, &sizing, at, now)
	return &diagnosis, err
}

// suggestedPods is how many of a namespace's pods the form offers.
const suggestedPods = 500

func explainPage(ctx context.Context, r *request, frame ui.Frame) (templ.Component, error) {
	q := query{request: r}
	var view ui.Explanation
	if namespace := q.namespace(); namespace != "" && q.err == nil {
		var pods metav1.PartialObjectMetadataList
		pods.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("PodList"))
		// The names only spare typing, so the page is of use without them.
		_ = r.client.List(ctx, &pods, client.InNamespace(namespace), client.Limit(suggestedPods))
		for i := range pods.Items {
			view.Pods = append(view.Pods, pods.Items[i].Name)
		}
	}
	if q.text("pod") != "" || q.text("at") != "" {
		diagnosis, err := r.explain(ctx, frame)
		if err == nil {
			view.Diagnosis = diagnosis
		} else {
			view.Problem = asProblem(err).Message
		}
	}
	return ui.Explain(frame, view), nil
}

func troubleshootingPage(_ context.Context, _ *request, frame ui.Frame) (templ.Component, error) {
	return ui.Troubleshooting(frame), nil
}
