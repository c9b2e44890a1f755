package console

import (
	"cmp"
	"context"

	"k8s.io/apimachinery/pkg/api/resource"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/console/model"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/user/projectadmin"
)

func quotaUnchanged(environment, version string) projectadmin.Edit {
	return func(c *projectadmin.Change) error {
		return checkVersion(version, model.QuotaVersion(&c.Project.Spec, environment), "the quota of %s is no longer the one shown", environment)
	}
}

// setQuota serves PUT and PATCH. A cap that is left out keeps its value.
func setQuota(ctx context.Context, r *request) (any, error) {
	var body struct {
		CPURequest    *string `json:"cpuRequest"`
		CPULimit      *string `json:"cpuLimit"`
		MemoryRequest *string `json:"memoryRequest"`
		MemoryLimit   *string `json:"memoryLimit"`
		Version       string  `json:"version"`
		Confirm       bool    `json:"confirm"`
	}
	err := r.decode(&body)
	parse := func(field string, of size.Resource, text *string) (amount *resource.Quantity) {
		if err == nil && text != nil {
			if amount, err = quantity(field, size.ParseTotal, of, *text); err == nil && amount == nil && r.isPatch() {
				err = invalid(field, "give an amount; a cap cannot be removed, but the quota can be reset to the tier's")
			}
		}
		return amount
	}
	override := v1alpha1.QuotaOverride{
		CPURequest: parse("cpuRequest", size.CPU, body.CPURequest), CPULimit: parse("cpuLimit", size.CPU, body.CPULimit),
		MemoryRequest: parse("memoryRequest", size.Memory, body.MemoryRequest), MemoryLimit: parse("memoryLimit", size.Memory, body.MemoryLimit),
	}
	if err != nil || (r.isPatch() && override == v1alpha1.QuotaOverride{}) {
		return r.saved(), err
	}
	environment := r.PathValue("environment")
	ordered := func(c *projectadmin.Change) error {
		present := cmp.Or(c.Caps(environment), &v1alpha1.QuotaAmounts{})
		return cmp.Or(
			checkCaps(size.CPU, override.CPURequest, override.CPULimit, &present.CPURequest, &present.CPULimit),
			checkCaps(size.Memory, override.MemoryRequest, override.MemoryLimit, &present.MemoryRequest, &present.MemoryLimit))
	}
	return r.updateProject(ctx, body.Confirm, quotaUnchanged(environment, body.Version), ordered, projectadmin.SetOverride(environment, override))
}

// checkCaps blames the field that was edited for a cap on requests above that on limits.
func checkCaps(of size.Resource, request, limit, presentRequest, presentLimit *resource.Quantity) error {
	field := string(of.Name()) + "Request"
	if request == nil {
		field = string(of.Name()) + "Limit"
	}
	if request, limit = cmp.Or(request, presentRequest), cmp.Or(limit, presentLimit); !limit.IsZero() && request.Cmp(*limit) > 0 {
		return invalid(field, "the cap on requests, %s, is above the cap on limits, %s", request, limit)
	}
	return nil
}

func deleteQuota(ctx context.Context, r *request) (any, error) {
	var body struct {
		Version string `json:"version"`
		Confirm bool   `json:"confirm"`
	}
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	environment := r.PathValue("environment")
	return r.updateProject(ctx, body.Confirm, quotaUnchanged(environment, body.Version), projectadmin.ResetOverride(environment))
}
