package classes

import (
	"context"
	"encoding/json"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/sizeclass"
)

// checkDefinition refuses a SizeClass with a contradiction that the schema cannot see.
func checkDefinition(_ context.Context, request admission.Request) admission.Response {
	class := &v1alpha1.SizeClass{}
	if err := json.Unmarshal(request.Object.Raw, class); err != nil {
		return unreadable(err)
	}
	if err := sizeclass.Validate(class); err != nil {
		return admission.Denied(fmt.Sprintf("size class %s is invalid: %v", class.Name, err))
	}
	return allowed()
}

// checkNamespace warns of a label that names no usable class. It never refuses, since the class may be applied next.
func (h *handler) checkNamespace(ctx context.Context, request admission.Request) admission.Response {
	var namespace metav1.PartialObjectMetadata
	if err := json.Unmarshal(request.Object.Raw, &namespace); err != nil {
		return unreadable(err)
	}
	name := namespace.Labels[v1alpha1.LabelSizeClass]
	if name == "" {
		return allowed()
	}
	var problem reason.Reason
	await(ctx, func() bool {
		classes, err := h.cluster.SizeClasses(ctx)
		if err == nil {
			_, problem = classes.Get(name)
		}
		return problem.Code != sizeclass.UnknownSizeClass
	})
	switch {
	case problem.IsZero():
		return allowed()
	case h.failClosed:
		return allowed(problem.Message() + "; until that is mended, new pods here are refused")
	default:
		return allowed(problem.Message() + "; until that is mended, new pods here are admitted as written")
	}
}
