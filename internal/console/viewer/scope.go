package viewer

import (
	"context"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/internal/user/projectadmin"
)

// scope lists the namespaces in which the user may list a resource; "" stands for all.
// A watch outlives the right that opened it, so this is asked anew for every request.
func (v *Viewer) scope(ctx context.Context, resource, wanted string) ([]string, error) {
	if all, err := v.Can(ctx, RightTo("list", resource, "", "")); all || err != nil {
		return []string{metav1.NamespaceAll}, err
	}
	candidates, err := v.candidates.get(struct{}{}, v.options.Recheck, func() ([]string, error) { return v.findNamespaces(ctx) })
	if err != nil {
		return nil, err
	}
	user, err := v.Name(ctx)
	if err != nil {
		return nil, err
	}
	var scope []string
	for _, namespace := range slices.Concat(candidates, v.named.all(), []string{v.options.Namespace, homeOf(user), wanted}) {
		if namespace == "" || slices.Contains(scope, namespace) {
			continue
		}
		allowed, err := v.Can(ctx, RightTo("list", resource, namespace, ""))
		if err != nil {
			return nil, err
		}
		if allowed {
			scope = append(scope, namespace)
		}
	}
	return scope, nil
}

// findNamespaces lists where the user may have rights: every namespace if they may list those, else those of their projects.
func (v *Viewer) findNamespaces(ctx context.Context) ([]string, error) {
	var names []string
	var namespaces corev1.NamespaceList
	if err := v.Client.List(ctx, &namespaces); !apierrors.IsForbidden(err) {
		for i := range namespaces.Items {
			names = append(names, namespaces.Items[i].Name)
		}
		return names, err
	}
	projects, err := projectadmin.List(ctx, v.Client)
	for i := range projects {
		for _, environment := range projects[i].Status.Environments {
			names = append(names, environment.Namespace)
		}
	}
	return names, err
}

// homeOf is a service account's own namespace, and empty for any other user.
func homeOf(user string) string {
	if account, is := strings.CutPrefix(user, "system:serviceaccount:"); is {
		namespace, _, _ := strings.Cut(account, ":")
		return namespace
	}
	return ""
}

// Confinement reports whether the user can find no namespaces but by name, and then lists those whose workloads they see.
func (v *Viewer) Confinement(ctx context.Context) (namespaces []string, confined bool, err error) {
	for _, right := range []Right{RightTo("list", "sizings", "", ""), {Verb: "list", Resource: "namespaces"}} {
		if allowed, err := v.Can(ctx, right); allowed || err != nil {
			return nil, false, err
		}
	}
	namespaces, err = v.scope(ctx, "sizings", "")
	return namespaces, true, err
}

// MaxNamed is how many of the namespaces that a user has named are remembered.
const MaxNamed = 20

// named holds those namespaces, the latest last. Kubernetes cannot say where a user has rights.
type named struct {
	mutex      sync.Mutex
	namespaces []string
}

func (n *named) all() []string {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	return slices.Clone(n.namespaces)
}

// Remember keeps in view those of the namespaces whose workloads the user may list. It returns all that are kept.
func (v *Viewer) Remember(ctx context.Context, namespaces ...string) ([]string, error) {
	if all, err := v.Can(ctx, RightTo("list", "sizings", "", "")); all || err != nil {
		return nil, err
	}
	for _, namespace := range namespaces {
		allowed, err := v.Can(ctx, RightTo("list", "sizings", namespace, ""))
		if err != nil {
			return nil, err
		}
		n := &v.named
		n.mutex.Lock()
		if allowed && !slices.Contains(n.namespaces, namespace) {
			n.namespaces = append(n.namespaces[max(0, len(n.namespaces)+1-MaxNamed):], namespace)
		}
		n.mutex.Unlock()
	}
	return v.named.all(), nil
}
