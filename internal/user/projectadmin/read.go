// Package projectadmin reads and changes projects with the rights of whoever holds the client.
// The command line and the console share it.
package projectadmin

import (
	"context"
	"fmt"
	"slices"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/project"
)

const projectsResource = "projects"

// List returns the projects that the user may read, in order of name.
func List(ctx context.Context, c client.Client) ([]v1alpha1.Project, error) {
	var all v1alpha1.ProjectList
	if err := c.List(ctx, &all); !apierrors.IsForbidden(err) {
		return all.Items, err
	}
	// RBAC cannot filter a list, so members are given their projects by name.
	names, err := grantedNames(ctx, c)
	if err != nil {
		return nil, err
	}
	var projects []v1alpha1.Project
	for _, name := range names {
		p, err := Get(ctx, c, name)
		switch {
		case err == nil:
			projects = append(projects, *p)
		case !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err):
			return nil, err
		}
	}
	return projects, nil
}

func grantedNames(ctx context.Context, c client.Client) ([]string, error) {
	// A review needs a namespace, and includes the cluster-wide rules whichever it is given.
	review := &authorizationv1.SelfSubjectRulesReview{Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: metav1.NamespaceDefault}}
	if err := c.Create(ctx, review); err != nil {
		return nil, fmt.Errorf("asking which projects you may read: %w", err)
	}
	has := func(list []string, want string) bool {
		return slices.Contains(list, want) || slices.Contains(list, "*")
	}
	var names []string
	for _, rule := range review.Status.ResourceRules {
		if has(rule.APIGroups, v1alpha1.GroupVersion.Group) && has(rule.Resources, projectsResource) && has(rule.Verbs, "get") {
			names = append(names, rule.ResourceNames...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// Get returns one project.
func Get(ctx context.Context, c client.Reader, name string) (*v1alpha1.Project, error) {
	var p v1alpha1.Project
	if err := c.Get(ctx, client.ObjectKey{Name: name}, &p); err != nil {
		return nil, err
	}
	return &p, nil
}

// Role is what a user may do with a project.
type Role string

// The roles.
const (
	// RoleAdmin may change anything.
	RoleAdmin Role = "admin"
	// RoleOwner may add and remove environments, and change the members and the display name.
	RoleOwner Role = "owner"
	// RoleMember may change nothing.
	RoleMember Role = "member"
)

// Rules returns the cluster's tiers and ratios. For a user who may not read Settings they are the
// shipped ones, and complete is false.
func Rules(ctx context.Context, c client.Reader) (rules project.Rules, complete bool, err error) {
	var settings v1alpha1.Settings
	err = c.Get(ctx, client.ObjectKey{Name: v1alpha1.SettingsName}, &settings)
	if err != nil && !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err) {
		return project.Rules{}, false, fmt.Errorf("reading the tiers: %w", err)
	}
	return project.RulesFrom(&settings), !apierrors.IsForbidden(err), nil
}
