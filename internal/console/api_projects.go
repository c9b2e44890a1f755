package console

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/console/model"
	"trimtab.dev/trimtab/internal/engine/project"
	"trimtab.dev/trimtab/internal/user/projectadmin"
)

// projectWait is longer than decisionWait, because only the operator can tell an owner that a namespace is taken.
const projectWait = 2 * decisionWait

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
	before := prepared.Project.DeepCopy()
	if err := prepared.Await(ctx, projectWait); errors.Is(err, projectadmin.ErrNotYet) {
		r.reportNoAnswer()
	} else if err != nil {
		return nil, err
	}
	for _, e := range prepared.Project.Status.Environments {
		if old, _ := project.StatusOf(before, e.Name); e.Message != "" && e.Message != old.Message {
			r.warn("environment " + e.Name + ": " + e.Message)
		}
	}
	return r.saved(), nil
}

func postProject(ctx context.Context, r *request) (any, error) {
	var body struct {
		Name         string   `json:"name"`
		DisplayName  string   `json:"displayName"`
		Tier         string   `json:"tier"`
		Environments []string `json:"environments"`
		Owners       []string `json:"owners"`
		Confirm      bool     `json:"confirm"`
	}
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	if err := projectadmin.CheckName(body.Name); err != nil {
		return nil, blaming("name", err)
	}
	edits := []projectadmin.Edit{projectadmin.SetTier(body.Tier), setDetails(model.Details{DisplayName: body.DisplayName, Owners: body.Owners})}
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

func setDetails(details model.Details) projectadmin.Edit {
	return func(c *projectadmin.Change) error {
		owners, ownersErr := subjects("owners", details.Owners)
		members, membersErr := subjects("members", details.Members)
		spec := &c.Project.Spec
		spec.DisplayName, spec.Owners, spec.Members = details.DisplayName, owners, members
		return cmp.Or(ownersErr, membersErr)
	}
}

func subjects(field string, texts []string) (all []v1alpha1.Subject, _ error) {
	for _, text := range texts {
		subject, ok := projectadmin.ParseSubject(text)
		if !ok {
			return nil, invalid(field, "write each as %s, not %q", projectadmin.SubjectForms, text)
		}
		all = append(all, subject)
	}
	return all, nil
}

// projectPart reads the part of a project that a PATCH starts from.
func projectPart[T any](of func(*v1alpha1.ProjectSpec) T) apiFunc {
	return func(ctx context.Context, r *request) (any, error) {
		name, err := r.projectName()
		if err != nil {
			return nil, err
		}
		object, err := projectadmin.Get(ctx, r.client, name)
		if err != nil {
			return nil, err
		}
		return of(&object.Spec), nil
	}
}

func putDetails(ctx context.Context, r *request) (any, error) {
	var body struct {
		model.Details
		Confirm bool `json:"confirm"`
	}
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	check := func(c *projectadmin.Change) error {
		present := model.DetailsOf(&c.Project.Spec)
		for _, subject := range slices.Concat(present.Owners, present.Members) {
			if !slices.Contains(body.Owners, subject) && !slices.Contains(body.Members, subject) {
				c.Confirmations = append(c.Confirmations, "The project's environments are closed to "+subject+".")
			}
		}
		return checkVersion(body.Version, present.Version, "the project's name or its people are no longer those shown")
	}
	return r.updateProject(ctx, body.Confirm, check, setDetails(body.Details))
}

func deleteProject(ctx context.Context, r *request) (any, error) {
	var body struct {
		Namespaces projectadmin.Disposal `json:"namespaces"`
		Confirm    bool                  `json:"confirm"`
	}
	name, err := r.projectName()
	if err := cmp.Or(err, r.decode(&body)); err != nil {
		return nil, err
	}
	prepared, err := projectadmin.Delete(ctx, r.client, name, cmp.Or(body.Namespaces, projectadmin.KeepNamespace))
	if err != nil {
		return nil, err
	}
	return r.applyProject(ctx, prepared, body.Confirm)
}

type tierBody struct {
	Tier            string `json:"tier"`
	MaxEnvironments *int32 `json:"maxEnvironments"`
	Version         string `json:"version"`
	Confirm         bool   `json:"confirm"`
}

func tierOf(spec *v1alpha1.ProjectSpec) tierBody {
	return tierBody{Tier: cmp.Or(spec.Tier, v1alpha1.TierNone), MaxEnvironments: spec.MaxEnvironments, Version: model.TierVersion(spec)}
}

func putTier(ctx context.Context, r *request) (any, error) {
	var body tierBody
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
	exceptions := func(c *projectadmin.Change) error {
		for _, e := range c.Project.Spec.Environments {
			if e.Quota != nil && body.Tier != tierOf(&c.Project.Spec).Tier {
				r.warn("the environment " + e.Name + " keeps its own quota; reset it to get the tier's")
			}
		}
		return nil
	}
	result, err := r.updateProject(ctx, body.Confirm, unchanged, exceptions, projectadmin.SetTier(body.Tier), projectadmin.SetMaxEnvironments(body.MaxEnvironments))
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
