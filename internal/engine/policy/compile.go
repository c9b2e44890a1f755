package policy

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Policy is a valid SizingPolicy: whom it selects, and its rules.
type Policy struct {
	*Rules
	priority         int32
	include, exclude []matcher
	namespaces, pods labels.Selector
}

type matcher func(name string) bool

// Compile checks a SizingPolicy. An error names the field and the cause.
func Compile(object *v1alpha1.SizingPolicy) (*Policy, error) {
	spec := &object.Spec
	if err := object.Faults.Under("spec"); err != nil {
		return nil, err
	}
	if err := cmp.Or(checkBounds(spec.Bounds), checkUnits(spec)); err != nil {
		return nil, err
	}
	p, err := compileSelection(object)
	if err != nil {
		return nil, err
	}
	if _, err = compilePatterns(spec.ExcludeContainers, v1alpha1.MatchGlob); err != nil {
		return nil, fmt.Errorf("excludeContainers: %w", err)
	}
	if p.DecreaseWindows, err = compileWindows(spec.DecreaseWindows); err != nil {
		return nil, fmt.Errorf("decreaseWindows: %w", err)
	}
	return p, nil
}

// compileSelection works out which workloads a policy is for, whatever else is wrong with it.
func compileSelection(object *v1alpha1.SizingPolicy) (*Policy, error) {
	spec := &object.Spec
	err := object.Faults.Under("spec.namespaces", "spec.podSelector")
	if err != nil {
		return nil, err
	}
	if len(spec.Namespaces.Include) == 0 && spec.Namespaces.Selector == nil {
		return nil, errors.New("namespaces: name namespaces in include, or give a selector")
	}
	p := &Policy{Rules: NewRules(object.Name, spec), priority: spec.Priority}
	if p.include, err = compilePatterns(spec.Namespaces.Include, spec.Namespaces.Match); err != nil {
		return nil, fmt.Errorf("namespaces.include: %w", err)
	}
	if p.exclude, err = compilePatterns(spec.Namespaces.Exclude, spec.Namespaces.Match); err != nil {
		return nil, fmt.Errorf("namespaces.exclude: %w", err)
	}
	if p.namespaces, err = compileSelector(spec.Namespaces.Selector); err != nil {
		return nil, fmt.Errorf("namespaces.selector: %w", err)
	}
	if p.pods, err = compileSelector(spec.PodSelector); err != nil {
		return nil, fmt.Errorf("podSelector: %w", err)
	}
	return p, nil
}

func checkBounds(bounds v1alpha1.Bounds) error {
	for r, least := range [...]*resource.Quantity{size.CPU: bounds.Min.CPU, size.Memory: bounds.Min.Memory} {
		if least != nil && least.Sign() < 0 {
			return fmt.Errorf("bounds.min.%s is negative", size.Resource(r).Name())
		}
	}
	low, high := size.FromAmounts(bounds.Min), size.FromAmounts(bounds.Max)
	given := [...]bool{size.CPU: bounds.Max.CPU != nil, size.Memory: bounds.Max.Memory != nil}
	for _, r := range size.Resources {
		switch {
		case !given[r]:
		case high[r] < r.Unit():
			return fmt.Errorf("bounds.max.%s is below %s; check its unit", r.Name(), r.Text(r.Unit()))
		case low[r] > high[r]:
			return fmt.Errorf("bounds.min.%s (%s) is above bounds.max.%[1]s (%[3]s)", r.Name(), r.Text(low[r]), r.Text(high[r]))
		}
	}
	return nil
}

// checkUnits refuses caps such as 512m of memory, which would stop every raise.
func checkUnits(spec *v1alpha1.SizingPolicySpec) error {
	for _, field := range []struct {
		name   string
		memory *resource.Quantity
	}{{"thresholds.rescueCap", spec.Thresholds.RescueCap}, {"budgets.addedPerCheck.memory", spec.Budgets.AddedPerCheck.Memory}} {
		if field.memory != nil && size.Memory.Amount(field.memory) < size.Mi {
			return fmt.Errorf("%s is below 1Mi; check its unit", field.name)
		}
	}
	return nil
}

func compilePatterns(patterns []string, syntax v1alpha1.PatternSyntax) ([]matcher, error) {
	matchers := make([]matcher, 0, len(patterns))
	for _, pattern := range patterns {
		compile := compileGlob
		if syntax == v1alpha1.MatchRegexp {
			compile = compileRegexp
		}
		m, err := compile(pattern)
		if err != nil {
			return nil, err
		}
		matchers = append(matchers, m)
	}
	return matchers, nil
}

func compileGlob(pattern string) (matcher, error) {
	if _, err := path.Match(pattern, ""); err != nil {
		return nil, fmt.Errorf("%q is not a valid glob: %w", pattern, err)
	}
	// No name of a namespace or a container has a dot, so such a glob would silently match nothing.
	if strings.Contains(pattern, ".*") {
		return nil, fmt.Errorf("%q looks like a regular expression, but is read as a glob; write * for .*", pattern)
	}
	return func(name string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	}, nil
}

func compileRegexp(pattern string) (matcher, error) {
	expression, err := regexp.Compile(pattern)
	if err != nil {
		return nil, fmt.Errorf("%q is not a valid regular expression: %w", pattern, err)
	}
	expression.Longest()
	return func(name string) bool { return expression.FindString(name) == name }, nil
}

func compileSelector(selector *metav1.LabelSelector) (labels.Selector, error) {
	if selector == nil {
		return labels.Everything(), nil
	}
	return metav1.LabelSelectorAsSelector(selector)
}
