package projectadmin

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/project"
	"trimtab.dev/trimtab/internal/user/change"
)

// Change is a change to a project that the API server has accepted in a dry run. Nothing is written until Apply.
type Change struct {
	// Project is the project as it would be, and after Apply as it is.
	Project *v1alpha1.Project
	// Confirmations are the consequences that a person must agree to first, one sentence each.
	Confirmations []string

	client    client.Client
	rules     project.Rules
	before    *v1alpha1.Project
	deletes   bool
	added     []string
	disposals []namespaceDisposal
}

// maxName leaves room in a namespace's name for a hyphen and an environment.
const maxName = validation.DNS1123LabelMaxLength - 2

// CheckName refuses what cannot name a project.
func CheckName(name string) error {
	if len(name) > maxName || len(validation.IsDNS1123Label(name)) > 0 {
		return refuse("%q cannot name a project: use at most %d lower-case letters and digits, with hyphens between them", name, maxName)
	}
	return nil
}

// Create prepares a new project.
func Create(ctx context.Context, c client.Client, name string, edits ...Edit) (*Change, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	if _, err := Get(ctx, c, name); err == nil {
		return nil, refuse("the project %s already exists", name)
	}
	prepared := &Change{client: c, Project: &v1alpha1.Project{ObjectMeta: metav1.ObjectMeta{Name: name}}}
	if err := prepared.prepare(ctx, edits); err != nil {
		return nil, err
	}
	inherited, err := namespacesOf(ctx, c, name)
	if err != nil && !apierrors.IsForbidden(err) {
		return nil, err
	}
	for i := range inherited {
		prepared.confirm("The namespace %s, left by an earlier project of this name, joins this one.", inherited[i].Name)
	}
	return prepared, nil
}

// Update prepares changes to a project.
func Update(ctx context.Context, c client.Client, name string, edits ...Edit) (*Change, error) {
	before, err := Get(ctx, c, name)
	if err != nil {
		return nil, err
	}
	prepared := &Change{client: c, before: before, Project: before.DeepCopy()}
	if err := prepared.prepare(ctx, edits); err != nil {
		return nil, err
	}
	prepared.Confirmations = append(prepared.Confirmations, prepared.rules.Consequences(before, &prepared.Project.Spec)...)
	return prepared, nil
}

// Delete prepares the deletion of a project. If the project is gone, it disposes of the namespaces that it left.
func Delete(ctx context.Context, c client.Client, name string, disposal Disposal) (*Change, error) {
	before, getErr := Get(ctx, c, name)
	if client.IgnoreNotFound(getErr) != nil {
		return nil, getErr
	}
	prepared := &Change{client: c, before: before, deletes: true, Project: &v1alpha1.Project{ObjectMeta: metav1.ObjectMeta{Name: name}}}
	if err := prepared.write(ctx, client.NewDryRunClient(c)); err != nil {
		return nil, err
	}
	namespaces, err := namespacesOf(ctx, c, name)
	if err != nil {
		return nil, err
	}
	if before == nil && (len(namespaces) == 0 || disposal == KeepNamespace) {
		return nil, getErr
	}
	if before != nil {
		prepared.confirm("The project %s is deleted, and its owners and members lose their access.", name)
	}
	for i := range namespaces {
		if disposal == KeepNamespace {
			prepared.confirm("The namespace %s stays as it is, with its quota.", namespaces[i].Name)
			continue
		}
		environment, _ := project.EnvironmentOf(&namespaces[i], name)
		prepared.disposals = append(prepared.disposals, namespaceDisposal{environment: environment, disposal: disposal})
	}
	if err := prepared.prepareDisposals(ctx); err != nil {
		return nil, err
	}
	return prepared, nil
}

func (c *Change) prepare(ctx context.Context, edits []Edit) error {
	rules, complete, err := Rules(ctx, c.client)
	if err != nil {
		return err
	}
	c.rules = rules
	for _, edit := range edits {
		if err := edit(c); err != nil {
			return err
		}
	}
	if _, err := rules.Tier(&c.Project.Spec); err != nil && complete && (c.before == nil || c.before.Spec.Tier != c.Project.Spec.Tier) {
		return refuse("%v", err)
	}
	for _, name := range c.added {
		if err := c.checkNamespace(ctx, c.Project.Spec.Environments[project.Index(&c.Project.Spec, name)]); err != nil {
			return err
		}
	}
	if err := c.write(ctx, client.NewDryRunClient(c.client)); err != nil {
		return err
	}
	c.keepOverrides()
	return c.prepareDisposals(ctx)
}

// keepOverrides gives an environment that is added again the override that its namespace has kept.
// It follows the dry run, in which anyone but an admin is refused such an environment with the reason.
func (c *Change) keepOverrides() {
	for _, name := range c.added {
		e := &c.Project.Spec.Environments[project.Index(&c.Project.Spec, name)]
		status, _ := project.StatusOf(c.Project, name)
		kept := status.Quota
		if e.Quota == nil && status.State == v1alpha1.EnvironmentLeftBehind && status.Overridden && kept != nil && !equality.Semantic.DeepEqual(kept, c.Caps(name)) {
			e.Quota = &v1alpha1.QuotaOverride{CPURequest: &kept.CPURequest, CPULimit: &kept.CPULimit, MemoryRequest: &kept.MemoryRequest, MemoryLimit: &kept.MemoryLimit}
		}
	}
}

// checkNamespace refuses up front what the operator would refuse, as far as the user may see it.
func (c *Change) checkNamespace(ctx context.Context, environment v1alpha1.Environment) error {
	in := project.Input{Project: c.Project, Rules: c.rules}
	var namespace corev1.Namespace
	switch err := c.client.Get(ctx, client.ObjectKey{Name: project.NamespaceName(c.Project.Name, environment.Name)}, &namespace); {
	case err == nil:
		in.Namespaces = map[string]*project.Namespace{namespace.Name: {Namespace: &namespace}}
	case !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err):
		return err
	}
	if why := in.Refusal(environment); !why.IsZero() && why.Code != project.NamespaceTerminating {
		return refuse("%s", why)
	}
	return nil
}

func (c *Change) confirm(format string, args ...any) {
	c.Confirmations = append(c.Confirmations, fmt.Sprintf(format, args...))
}

// Apply makes the change. It fails if someone else has changed the spec since it was prepared.
func (c *Change) Apply(ctx context.Context) error {
	if err := c.write(ctx, c.client); err != nil {
		return err
	}
	for _, d := range c.disposals {
		if err := d.apply(ctx, c.client); err != nil {
			return fmt.Errorf("the namespace %s is left behind: %w", d.namespace.Name, err)
		}
	}
	return nil
}

func (c *Change) write(ctx context.Context, writer client.Client) error {
	switch {
	case c.deletes && c.before == nil:
		return nil
	case c.deletes:
		return writer.Delete(ctx, c.before.DeepCopy(), client.Preconditions{UID: &c.before.UID})
	case c.before == nil:
		created := &v1alpha1.Project{ObjectMeta: metav1.ObjectMeta{Name: c.Project.Name}, Spec: c.Project.Spec}
		if err := writer.Create(ctx, created); err != nil {
			return plain(err)
		}
		c.Project = created
		return nil
	}
	// The status changes with every pod, so only a change of spec is a real conflict.
	return plain(retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		current, err := Get(ctx, c.client, c.before.Name)
		if err != nil {
			return err
		}
		if current.UID != c.before.UID || !equality.Semantic.DeepEqual(current.Spec, c.before.Spec) {
			return refuse("the project %s was changed meanwhile, so this change was not made; try again", current.Name)
		}
		changed := current.DeepCopy()
		changed.Spec = *c.Project.Spec.DeepCopy()
		if err := writer.Patch(ctx, changed, client.MergeFromWithOptions(current, client.MergeFromWithOptimisticLock{})); err != nil {
			return err
		}
		c.Project = changed
		return nil
	}))
}

// deniedError is a refusal by an admission policy. It prints as the policy's sentence alone.
type deniedError struct {
	error
	sentence string
}

func (e deniedError) Error() string { return e.sentence }
func (e deniedError) Unwrap() error { return e.error }

func plain(err error) error {
	if err == nil {
		return nil
	}
	if head, sentence, found := strings.Cut(err.Error(), " denied request: "); found && strings.Contains(head, "'trimtab-") {
		return deniedError{err, sentence}
	}
	return change.Refusal(err)
}

func namespacesOf(ctx context.Context, c client.Reader, name string) ([]corev1.Namespace, error) {
	var list corev1.NamespaceList
	if err := c.List(ctx, &list, client.MatchingLabels{v1alpha1.LabelProject: name}); err != nil {
		return nil, fmt.Errorf("finding the project's namespaces: %w", err)
	}
	return slices.DeleteFunc(list.Items, func(namespace corev1.Namespace) bool {
		_, ours := project.EnvironmentOf(&namespace, name)
		return !ours || namespace.DeletionTimestamp != nil
	}), nil
}
