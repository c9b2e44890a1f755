package webhook

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/expect"
	"trimtab.dev/trimtab/internal/engine/reason"
)

// validateExpectation reads what the API server cannot, such as a cron line.
// An event that is over only gets a warning, since it may still be in Git.
func validateExpectation(_ context.Context, request admission.Request) admission.Response {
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
		return admission.Allowed("")
	}
}
