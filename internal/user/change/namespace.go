package change

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/policy"
)

const (
	autoPolicy         = "auto"
	keepDeclaredPolicy = "auto-keep-declared"
	declaredBounds     = "bounds"

	// policyTimeout is how long a running operator may take to notice a new policy.
	policyTimeout = 5 * time.Second
)

// NamespaceWish says how a namespace is to be sized.
type NamespaceWish struct {
	Namespace string
	Auto      bool
	// KeepDeclared has the templates' values read as bounds, or no longer. Nil leaves that as it is.
	KeepDeclared *bool
	// OperatorNamespace is Trimtab's own, which is never sized.
	OperatorNamespace string
}

// Switch is a checked change of a namespace's mode, ready to be applied.
type Switch struct {
	// Rules are those that the namespace will follow; nil if no policy will select it.
	Rules *policy.Rules

	before, after *corev1.Namespace
	policies      []v1alpha1.SizingPolicy
	// newPolicy is made first, if the wish needs it.
	newPolicy *v1alpha1.SizingPolicy
}

// PlanSwitch works out the labels that grant a wish. It fails if the cluster's policies would not honour them.
func PlanSwitch(ctx context.Context, c client.Reader, wish NamespaceWish) (Switch, error) {
	var policies v1alpha1.SizingPolicyList
	if err := c.List(ctx, &policies); err != nil {
		return Switch{}, fmt.Errorf("listing policies: %w", err)
	}
	s := Switch{before: &corev1.Namespace{}}
	if err := c.Get(ctx, client.ObjectKey{Name: wish.Namespace}, s.before); err != nil {
		return Switch{}, err
	}
	s.after = wish.label(s.before)
	keeps := wish.Auto && s.after.Labels[v1alpha1.LabelDeclared] == declaredBounds
	if keeps && findPolicy(policies.Items, keepDeclaredPolicy) == nil {
		if auto := findPolicy(policies.Items, autoPolicy); auto != nil {
			s.newPolicy = keepingDeclared(auto)
			policies.Items = append(policies.Items, *s.newPolicy)
		}
	}
	s.policies = policies.Items
	set := policy.NewSet(policies.Items, wish.OperatorNamespace)
	s.Rules = set.Select(wish.Namespace, s.after.Labels, nil)

	acts := s.Rules != nil && s.Rules.Mode != v1alpha1.ModeRecommend
	var fault string
	switch {
	case set.Protects(wish.Namespace):
		fault = "Trimtab never touches namespace " + wish.Namespace
	case !wish.Auto && acts:
		fault = fmt.Sprintf("the policy %s sizes namespace %s whatever its labels; exclude it there, with 'kubectl edit sizingpolicy %[1]s'", s.Rules.Name, wish.Namespace)
	case wish.Auto && !acts:
		fault = whyNotSized(wish.Namespace, s.Rules, findPolicy(policies.Items, autoPolicy))
	case keeps && s.Rules.Declared != v1alpha1.DeclaredBounds:
		fault = fmt.Sprintf("namespace %s follows the policy %s; set declared: Bounds there, with 'kubectl edit sizingpolicy %[2]s'", wish.Namespace, s.Rules.Name)
	default:
		return s, nil
	}
	return Switch{}, Invalid{{Message: fault}}
}

func (w NamespaceWish) label(before *corev1.Namespace) *corev1.Namespace {
	after, mode := before.DeepCopy(), "recommend"
	if w.Auto {
		mode = "auto"
	}
	metav1.SetMetaDataLabel(&after.ObjectMeta, v1alpha1.LabelMode, mode)
	switch {
	case w.KeepDeclared == nil:
	case *w.KeepDeclared:
		after.Labels[v1alpha1.LabelDeclared] = declaredBounds
	default:
		delete(after.Labels, v1alpha1.LabelDeclared)
	}
	return after
}

func whyNotSized(namespace string, winner *policy.Rules, auto *v1alpha1.SizingPolicy) string {
	if auto == nil {
		return "the cluster has no policy auto for the label to select; run 'trimtab install' again, or write a SizingPolicy"
	}
	if _, err := policy.Compile(auto); err != nil {
		return fmt.Sprintf("the policy auto is invalid: %v", err)
	}
	selected := policy.NewSet([]v1alpha1.SizingPolicy{*auto}, "").Select(namespace, map[string]string{v1alpha1.LabelMode: "auto"}, nil) != nil
	if winner != nil && selected {
		return fmt.Sprintf("namespace %s follows the policy %s, which only recommends; change that with 'kubectl edit sizingpolicy %[2]s'", namespace, winner.Name)
	}
	return fmt.Sprintf("the policy auto leaves out namespace %s; take it off the chart's policies.systemNamespaces, or write a SizingPolicy for it", namespace)
}

func findPolicy(policies []v1alpha1.SizingPolicy, name string) *v1alpha1.SizingPolicy {
	if i := slices.IndexFunc(policies, func(p v1alpha1.SizingPolicy) bool { return p.Name == name }); i >= 0 {
		return &policies[i]
	}
	return nil
}

// keepingDeclared is the policy auto, for the namespaces that want their declared values kept as bounds.
func keepingDeclared(auto *v1alpha1.SizingPolicy) *v1alpha1.SizingPolicy {
	spec := auto.Spec.DeepCopy()
	spec.Priority++
	spec.Declared = v1alpha1.DeclaredBounds
	spec.Namespaces.Selector = &metav1.LabelSelector{MatchLabels: map[string]string{v1alpha1.LabelMode: "auto", v1alpha1.LabelDeclared: declaredBounds}}
	return &v1alpha1.SizingPolicy{ObjectMeta: metav1.ObjectMeta{Name: keepDeclaredPolicy}, Spec: *spec}
}

// Changes reports whether there is anything to apply.
func (s Switch) Changes() bool {
	differs := func(label string) bool { return s.before.Labels[label] != s.after.Labels[label] }
	return s.newPolicy != nil || differs(v1alpha1.LabelMode) || differs(v1alpha1.LabelDeclared)
}

// StillActs reports whether a policy will go on changing the pods that it selects in the namespace.
func (s Switch) StillActs(name string) bool {
	found := findPolicy(s.policies, name)
	if found == nil {
		return false
	}
	forAnyPod := found.DeepCopy()
	forAnyPod.Spec.PodSelector = nil
	rules := policy.NewSet([]v1alpha1.SizingPolicy{*forAnyPod}, "").Select(s.after.Name, s.after.Labels, nil)
	return rules != nil && rules.Mode != v1alpha1.ModeRecommend
}

// DiffersFrom names the fields in which the policy that the namespace will follow sizes pods otherwise than the given one.
func (s Switch) DiffersFrom(name string) (fields []string) {
	from, to := findPolicy(s.policies, name), findPolicy(s.policies, s.Rules.Name)
	if from == nil || to == nil {
		return nil
	}
	// A typed spec always converts.
	was, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(&from.Spec)
	will, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(&to.Spec)
	both := maps.Clone(was)
	maps.Copy(both, will)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(both)), func(field string) bool {
		return slices.Contains([]string{"priority", "mode", "namespaces", "podSelector"}, field) || reflect.DeepEqual(was[field], will[field])
	})
}

// Apply labels the namespace.
func (s Switch) Apply(ctx context.Context, c client.Client, opts Options) error {
	c = opts.writer(c)
	if s.newPolicy != nil {
		if err := c.Create(ctx, s.newPolicy.DeepCopy()); client.IgnoreAlreadyExists(err) != nil {
			return fmt.Errorf("creating the policy %s: %w", s.newPolicy.Name, err)
		}
		if !opts.DryRun {
			awaitPolicy(ctx, c, s.newPolicy.Name)
		}
	}
	return c.Patch(ctx, s.after.DeepCopy(), client.MergeFrom(s.before))
}

// awaitPolicy keeps the operator from seeing the label before the policy, and so from sizing by the wrong one.
// An operator that does not answer is not running, and reads both when it starts.
func awaitPolicy(ctx context.Context, c client.Reader, name string) {
	_ = wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, policyTimeout, true, func(ctx context.Context) (bool, error) {
		var object v1alpha1.SizingPolicy
		err := c.Get(ctx, client.ObjectKey{Name: name}, &object)
		return object.Status.ObservedGeneration > 0, err
	})
}
