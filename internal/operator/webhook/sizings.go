package webhook

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/observe"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/size"
)

// review is a change of a Sizing, with what it is judged by.
type review struct {
	// before is empty for a new Sizing.
	before, after *v1alpha1.Sizing
	config        *observe.Config
	// workload is nil if it does not exist yet, and rules if no policy selects it.
	workload *observe.Workload
	rules    *policy.Rules
	warnings []string
}

// sizingChecks judge only what changes, so that a rule made later cannot block an unrelated edit.
// The decision enforces the same rules: a refusal here only tells the owner at once.
var sizingChecks = []func(handlers, context.Context, *review) field.ErrorList{
	handlers.checkProfile,
	handlers.checkMaximum,
	handlers.checkClass,
	handlers.checkQuota,
	handlers.checkNames,
}

func (h handlers) validateSizing(ctx context.Context, request admission.Request) admission.Response {
	ctx, cancel := context.WithTimeout(ctx, cacheTimeout)
	defer cancel()
	r := &review{before: &v1alpha1.Sizing{}, after: &v1alpha1.Sizing{}}
	err := json.Unmarshal(request.Object.Raw, r.after)
	if err == nil && request.Operation == admissionv1.Update {
		err = json.Unmarshal(request.OldObject.Raw, r.before)
	}
	if err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	r.after.Namespace = request.Namespace
	if err := h.gather(ctx, r); err != nil {
		log.FromContext(ctx).Error(err, "A Sizing was admitted unchecked")
		return admission.Allowed("")
	}
	var problems field.ErrorList
	for _, check := range sizingChecks {
		problems = append(problems, check(h, ctx, r)...)
	}
	response := admission.Allowed("").WithWarnings(r.warnings...)
	if len(problems) > 0 {
		status := apierrors.NewInvalid(v1alpha1.GroupVersion.WithKind("Sizing").GroupKind(), r.after.Name, problems).Status()
		response.Allowed, response.Result = false, &status
	}
	return response
}

func (h handlers) gather(ctx context.Context, r *review) (err error) {
	if r.config, err = h.observer.Config(ctx); err != nil {
		return err
	}
	if r.workload, err = h.observer.Find(ctx, r.after.Namespace, r.after.Spec.Workload); err != nil {
		return err
	}
	if r.workload == nil {
		r.rules, err = h.observer.RulesFor(ctx, r.config, r.after.Namespace, nil, r.before)
	} else {
		r.rules, err = h.observer.Rules(ctx, r.config, r.workload, r.before)
	}
	return err
}

func (handlers) checkProfile(_ context.Context, r *review) field.ErrorList {
	name, known := r.after.Spec.Profile, r.config.Profiles.Names()
	if name == "" || name == r.before.Spec.Profile || slices.Contains(known, name) {
		return nil
	}
	return field.ErrorList{field.NotSupported(field.NewPath("spec", "profile"), name, known)}
}

func (handlers) checkMaximum(_ context.Context, r *review) (problems field.ErrorList) {
	if r.rules == nil {
		return nil
	}
	for i := range r.after.Spec.Containers {
		c := &r.after.Spec.Containers[i]
		for _, resource := range size.Resources {
			was, is := resource.FromValues(resource.Spec(observe.SpecOf(r.before, c.Name)).Values), resource.FromValues(resource.Spec(c).Values)
			check := func(part string, was, is int64) {
				if most := r.rules.Max[resource]; most != 0 && is > most && is != was {
					path := field.NewPath("spec", "containers").Index(i).Child(string(resource.Name()), part)
					problems = append(problems, field.Invalid(path, resource.Text(is).String(),
						fmt.Sprintf("above the maximum of %s in the policy %s", resource.Text(most), r.rules.Name)))
				}
			}
			check("request", was.Request, is.Request)
			check("limit", was.Limit, is.Limit)
			check("min", resource.Amount(resource.Spec(observe.SpecOf(r.before, c.Name)).Min), resource.Amount(resource.Spec(c).Min))
		}
	}
	return problems
}

// checkNames only warns, since a pipeline may apply the Sizing before the workload or the policy that it is meant for.
func (handlers) checkNames(_ context.Context, r *review) field.ErrorList {
	if r.workload == nil {
		return nil
	}
	if r.rules == nil && len(r.after.Spec.Containers) > 0 {
		r.warnings = append(r.warnings, fmt.Sprintf("no SizingPolicy selects %s, so these values have no effect", r.after.Spec.Workload))
	}
	names := r.workload.ContainerNames()
	for _, c := range r.after.Spec.Containers {
		if !slices.Contains(names, c.Name) {
			r.warnings = append(r.warnings, fmt.Sprintf("%s has no container %q; it has %s", r.after.Spec.Workload, c.Name, strings.Join(names, ", ")))
		}
	}
	return nil
}
