package doctor

import (
	"cmp"
	"context"
	"path"
	"strings"

	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// checkPermissions asks the API server about each right that this version's chart gives the operator.
func (e *exam) checkPermissions(ctx context.Context, c *Check) {
	rights, err := e.neededRights()
	if err != nil {
		c.add(unchecked("the operator's permissions", err))
		return
	}
	account := cmp.Or(e.operator.Spec.Template.Spec.ServiceAccountName, name)
	allowed := make([]bool, len(rights))
	reviews, ctx := errgroup.WithContext(ctx)
	reviews.SetLimit(parallelCalls)
	for i := range rights {
		reviews.Go(func() error {
			review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
				User:               "system:serviceaccount:" + e.namespace + ":" + account,
				Groups:             []string{"system:serviceaccounts", "system:serviceaccounts:" + e.namespace, "system:authenticated"},
				ResourceAttributes: &rights[i],
			}}
			err := e.Client.Create(ctx, review)
			allowed[i] = review.Status.Allowed
			return err
		})
	}
	if err := reviews.Wait(); err != nil {
		c.add(unchecked("the operator's permissions", err))
		return
	}
	var denied []string
	for i, right := range rights {
		if !allowed[i] {
			denied = append(denied, right.Verb+" "+path.Join(strings.TrimSuffix(right.Resource+"."+right.Group, "."), right.Subresource))
		}
	}
	if len(denied) > 0 {
		c.add(found(Problem, PermissionMissing, "The operator's ServiceAccount %s/%s may not %s.", e.namespace, account, few(denied)).
			fix("Restore the roles and bindings named trimtab-operator. " + reinstall))
	}
	c.passed("the operator has all %d rights that it needs", len(rights))
}

func (e *exam) neededRights() ([]authorizationv1.ResourceAttributes, error) {
	var rights []authorizationv1.ResourceAttributes
	for _, object := range e.shipped {
		if object.GetName() != name+"-operator" || !strings.HasSuffix(object.GetKind(), "Role") {
			continue
		}
		var role rbacv1.Role
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &role); err != nil {
			return nil, err
		}
		for _, rule := range role.Rules {
			if !e.usesCertManager() || !isForOwnCertificate(rule) {
				rights = append(rights, expand(role.Namespace, rule)...)
			}
		}
	}
	return rights, e.shippedErr
}

func isForOwnCertificate(rule rbacv1.PolicyRule) bool {
	return len(rule.Resources) > 0 && (strings.HasSuffix(rule.Resources[0], "webhookconfigurations") || (rule.Resources[0] == "secrets" && len(rule.ResourceNames) > 0))
}

func expand(namespace string, rule rbacv1.PolicyRule) []authorizationv1.ResourceAttributes {
	var rights []authorizationv1.ResourceAttributes
	var object string
	if len(rule.ResourceNames) > 0 {
		object = rule.ResourceNames[0]
	}
	for _, group := range rule.APIGroups {
		for _, resource := range rule.Resources {
			resource, subresource, _ := strings.Cut(resource, "/")
			for _, verb := range rule.Verbs {
				rights = append(rights, authorizationv1.ResourceAttributes{
					Namespace: namespace, Verb: verb, Group: group, Resource: resource, Subresource: subresource, Name: object,
				})
			}
		}
	}
	return rights
}
