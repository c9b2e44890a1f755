package console

import (
	"cmp"
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/console/model"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/user/projectadmin"
)

// projectWait is longer than decisionWait, because only the operator can tell an owner that a namespace is taken.
const projectWait = 4 * decisionWait

func getProjects(ctx context.Context, r *request) (any, error) { return r.projects(ctx) }

func (r *request) projectName() (string, error) {
	name := r.PathValue("project")
	if len(validation.IsDNS1123Label(name)) > 0 {
		return "", notFound("there is no project %q", name)
	}
	return name, nil
}

func getProject(ctx context.Context, r *request) (any, error) {
	name, err := r.projectName()
	if err != nil {
		return nil, err
	}
	object, err := projectadmin.Get(ctx, r.client, name)
	if err != nil {
		return nil, err
	}
	return r.read.Project(ctx, object)
}

func (r *request) updateProject(ctx context.Context, confirmed bool, edits ...projectadmin.Edit) (any, error) {
	name, err := r.projectName()
	if err != nil {
		return nil, err
	}
	prepared, err := projectadmin.Update(ctx, r.client, name, edits...)
	if err != nil {
		return nil, err
	}
	return r.applyProject(ctx, prepared, confirmed)
}

func (r *request) applyProject(ctx context.Context, prepared *projectadmin.Change, confirmed bool) (any, error) {
	if len(prepared.Confirmations) > 0 && !confirmed {
		return nil, needsConfirmation(prepared.Confirmations...)
	}
	if err := prepared.Apply(ctx); err != nil {
		return nil, err
	}
	defer r.read.Viewer.ForgetRights()
	if err := prepared.Await(ctx, projectWait); errors.Is(err, projectadmin.ErrNotYet) {
		r.warn(err.Error())
	} else if err != nil {
		return nil, err
	}
	return r.saved(), nil
}

func postProject(ctx context.Context, r *request) (any, error) {
	var body struct {
		Name         string   `json:"name"`
		DisplayName  string   `json:"displayName"`
		Tier         string   `json:"tier"`
		Environments []string `json:"environments"`
		Confirm      bool     `json:"confirm"`
	}
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	if len(validation.IsDNS1123Label(body.Name)) > 0 {
		return nil, invalid("name", "use lower-case letters and digits, with hyphens between them")
	}
	edits := []projectadmin.Edit{projectadmin.SetTier(body.Tier), projectadmin.EditSpec(func(spec *v1alpha1.ProjectSpec) { spec.DisplayName = body.DisplayName })}
	for _, name := range body.Environments {
		add := projectadmin.AddEnvironment(name, false)
		edits = append(edits, func(c *projectadmin.Change) error { return blaming("environments", add(c)) })
	}
	prepared, err := projectadmin.Create(ctx, r.client, body.Name, edits...)
	if err != nil {
		if p := asProblem(err); p.Code == "Conflict" {
			return nil, invalid("name", "there is a project %s already", body.Name)
		}
		return nil, err
	}
	return r.applyProject(ctx, prepared, body.Confirm)
}

func putTier(ctx context.Context, r *request) (any, error) {
	var body struct {
		Tier            string `json:"tier"`
		MaxEnvironments *int32 `json:"maxEnvironments"`
		Version         string `json:"version"`
		Confirm         bool   `json:"confirm"`
	}
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	if body.Tier == "" {
		return nil, invalid("tier", "name a tier, or none")
	}
	if count := body.MaxEnvironments; count != nil && (*count < 0 || *count > 100) {
		return nil, invalid("maxEnvironments", "give a number from 0 to 100, or nothing for the tier's")
	}
	unchanged := func(c *projectadmin.Change) error {
		spec := &c.Project.Spec
		return checkVersion(body.Version, model.TierVersion(spec), "the tier is now %s, with %d environments at most",
			cmp.Or(spec.Tier, v1alpha1.TierNone), c.Project.Status.MaxEnvironments)
	}
	result, err := r.updateProject(ctx, body.Confirm, unchanged, projectadmin.SetTier(body.Tier), projectadmin.SetMaxEnvironments(body.MaxEnvironments))
	return result, blaming("tier", err)
}

func postEnvironment(ctx context.Context, r *request) (any, error) {
	var body struct {
		Name    string `json:"name"`
		Adopt   bool   `json:"adopt"`
		Confirm bool   `json:"confirm"`
	}
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	result, err := r.updateProject(ctx, body.Confirm, projectadmin.AddEnvironment(body.Name, body.Adopt))
	return result, blaming("name", err)
}

func deleteEnvironment(ctx context.Context, r *request) (any, error) {
	var body struct {
		Namespace projectadmin.Disposal `json:"namespace"`
		Confirm   bool                  `json:"confirm"`
	}
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	return r.updateProject(ctx, body.Confirm, projectadmin.RemoveEnvironment(r.PathValue("environment"), cmp.Or(body.Namespace, projectadmin.KeepNamespace)))
}

func quotaUnchanged(environment, version string) projectadmin.Edit {
	return func(c *projectadmin.Change) error {
		return checkVersion(version, model.QuotaVersion(&c.Project.Spec, environment), "the quota of %s is no longer the one shown", environment)
	}
}

func putQuota(ctx context.Context, r *request) (any, error) {
	var body struct {
		CPURequest    string `json:"cpuRequest"`
		CPULimit      string `json:"cpuLimit"`
		MemoryRequest string `json:"memoryRequest"`
		MemoryLimit   string `json:"memoryLimit"`
		Version       string `json:"version"`
		Confirm       bool   `json:"confirm"`
	}
	err := r.decode(&body)
	pair := func(of size.Resource, requestText, limitText string) (request, limit *resource.Quantity) {
		name := string(of.Name())
		if err == nil {
			request, err = quantity(name+"Request", size.ParseTotal, of, requestText)
		}
		if err == nil {
			limit, err = quantity(name+"Limit", size.ParseTotal, of, limitText)
		}
		if request != nil && limit != nil && request.Cmp(*limit) > 0 {
			err = invalid(name+"Request", "the cap on requests, %s, is above the cap on limits, %s", request, limit)
		}
		return request, limit
	}
	var override v1alpha1.QuotaOverride
	override.CPURequest, override.CPULimit = pair(size.CPU, body.CPURequest, body.CPULimit)
	override.MemoryRequest, override.MemoryLimit = pair(size.Memory, body.MemoryRequest, body.MemoryLimit)
	if err != nil {
		return nil, err
	}
	environment := r.PathValue("environment")
	return r.updateProject(ctx, body.Confirm, quotaUnchanged(environment, body.Version), projectadmin.SetOverride(environment, override))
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
