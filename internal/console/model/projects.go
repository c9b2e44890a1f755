package model

import (
	"cmp"
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/console/viewer"
	"trimtab.dev/trimtab/internal/engine/project"
	"trimtab.dev/trimtab/internal/user/projectadmin"
)

// Projects is a page of the projects that the user may read.
type Projects struct {
	Projects []Project `json:"projects"`
	Paging
	Tiers []v1alpha1.Tier `json:"tiers"`
	// Admin is true if the user may create projects.
	Admin bool `json:"admin"`
}

// Project is one project, with the user's role in it.
type Project struct {
	Name        string            `json:"name"`
	DisplayName string            `json:"displayName,omitempty"`
	Role        projectadmin.Role `json:"role"`
	Tier        string            `json:"tier"`
	// MaxEnvironments is the cap in effect, and MaxEnvironmentsOverride the admin's, if it is not the tier's.
	MaxEnvironments         int32  `json:"maxEnvironments"`
	MaxEnvironmentsOverride *int32 `json:"maxEnvironmentsOverride,omitempty"`
	UsedEnvironments        int32  `json:"usedEnvironments"`
	// Version covers the tier and the cap.
	Version      string             `json:"version"`
	Details      Details            `json:"details"`
	Environments []Environment      `json:"environments"`
	Conditions   []metav1.Condition `json:"conditions,omitempty"`
}

// Details is a project's name for people, and who has access to it.
type Details struct {
	DisplayName string   `json:"displayName"`
	Owners      []string `json:"owners"`
	Members     []string `json:"members"`
	Version     string   `json:"version"`
}

// DetailsOf reads them from a project.
func DetailsOf(spec *v1alpha1.ProjectSpec) Details {
	owners, members := projectadmin.FormatSubjects(spec.Owners), projectadmin.FormatSubjects(spec.Members)
	return Details{spec.DisplayName, owners, members, Version(spec.DisplayName, owners, members)}
}

// Environment is one environment, with the version of its override.
type Environment struct {
	v1alpha1.EnvironmentStatus
	Version string `json:"version"`
}

// TierVersion is a project's Version.
func TierVersion(spec *v1alpha1.ProjectSpec) string { return Version(spec.Tier, spec.MaxEnvironments) }

// QuotaVersion is an environment's Version.
func QuotaVersion(spec *v1alpha1.ProjectSpec, environment string) string {
	values := []any{spec.Tier}
	if i := project.Index(spec, environment); i >= 0 {
		values = append(values, spec.Environments[i].Quota)
	}
	for _, recorded := range spec.RecordedOverrides {
		if recorded.Environment == environment {
			values = append(values, recorded.Quota)
		}
	}
	return Version(values...)
}

// Projects lists the projects that match the search.
func (r *Reader) Projects(ctx context.Context, text string, paging Paging) (Projects, error) {
	all, err := projectadmin.List(ctx, r.Viewer.Client)
	if err != nil {
		return Projects{}, err
	}
	spec, err := r.SettingsSpec(ctx)
	if err != nil {
		return Projects{}, err
	}
	words := newSearch(text)
	all = slices.DeleteFunc(all, func(p v1alpha1.Project) bool { return !words.matches(p.Name, p.Spec.DisplayName) })
	list := Projects{Projects: []Project{}, Tiers: project.RulesFrom(&v1alpha1.Settings{Spec: spec}).Tiers}
	all, list.Paging = cut(all, paging)
	for i := range all {
		p, err := r.Project(ctx, &all[i])
		if err != nil {
			return list, err
		}
		list.Projects = append(list.Projects, p)
	}
	role, err := r.role(ctx, "")
	list.Admin = role == projectadmin.RoleAdmin
	return list, err
}

// Project describes one project.
func (r *Reader) Project(ctx context.Context, object *v1alpha1.Project) (Project, error) {
	spec, status := &object.Spec, &object.Status
	p := Project{
		Name: object.Name, DisplayName: spec.DisplayName, Tier: cmp.Or(spec.Tier, v1alpha1.TierNone), Version: TierVersion(spec),
		MaxEnvironments: status.MaxEnvironments, MaxEnvironmentsOverride: spec.MaxEnvironments, UsedEnvironments: status.UsedEnvironments,
		Details: DetailsOf(spec), Environments: []Environment{}, Conditions: status.Conditions,
	}
	for _, e := range status.Environments {
		p.Environments = append(p.Environments, Environment{e, QuotaVersion(spec, e.Name)})
	}
	var err error
	if p.Role, err = r.role(ctx, ""); err == nil && p.Role != projectadmin.RoleAdmin {
		p.Role, err = r.role(ctx, p.Name)
	}
	return p, err
}

// role is the user's role in a project, or with no name in all projects.
func (r *Reader) role(ctx context.Context, name string) (projectadmin.Role, error) {
	if owner, err := r.Viewer.Can(ctx, viewer.RightTo("patch", "projects", "", name)); !owner {
		return projectadmin.RoleMember, err
	}
	if admin, err := r.Viewer.Can(ctx, viewer.RightTo(v1alpha1.VerbAdminister, "projects", "", name)); !admin {
		return projectadmin.RoleOwner, err
	}
	return projectadmin.RoleAdmin, nil
}
