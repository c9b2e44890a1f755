package webhook

import (
	"context"
	"fmt"
	"net/http"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/expect"
	"trimtab.dev/trimtab/internal/engine/reason"
)

// validateExpectation reads what the API server cannot, such as a cron line.
// An event that is over only gets a warning, since it may still be in Git.
func (h handlers) validateExpectation(ctx context.Context, request admission.Request) admission.Response {
	var object v1alpha1.Expectation
	if err := json.Unmarshal(request.Object.Raw, &object); err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	now := time.Now()
	switch event, err := expect.Next(&object, now); {
	case err != nil:
		return admission.Denied(err.Error())
	case !event.End.After(now):
		return admission.Allowed("").WithWarnings(fmt.Sprintf("the event ended at %s, so it has no effect", reason.Moment(event.End)))
	default:
		return admission.Allowed("").WithWarnings(h.whyNobodyExpects(ctx, request.Namespace, object.Spec.Workload)...)
	}
}

// whyNobodyExpects only warns, since a pipeline may apply the Expectation before its workload or its policy.
func (h handlers) whyNobodyExpects(ctx context.Context, namespace string, workload *v1alpha1.WorkloadReference) []string {
	if workload != nil {
		if found, err := h.observer.Find(ctx, namespace, *workload); err == nil && found == nil && !workload.IsJobSeries() {
			return []string{fmt.Sprintf("there is no workload %s in the namespace %s, so the event has no effect until there is", workload, namespace)}
		}
	}
	if namespace == metav1.NamespaceSystem {
		return []string{"Trimtab never sizes the namespace kube-system, so the event has no effect"}
	}
	return nil
}
