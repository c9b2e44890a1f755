// Package project plans the namespaces, quotas and access of a Project. It has no client and no clock.
package project

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/internal/engine/ratio"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Rules are what applies to every project of a cluster.
type Rules struct {
	// Tiers holds the shipped tiers, then those that Settings adds.
	Tiers  []v1alpha1.Tier
	Ratios ratio.Ratios
	// OperatorNamespace is reserved, whatever its name.
	OperatorNamespace string
}

// RulesFrom reads the rules from Settings, which may be nil.
func RulesFrom(settings *v1alpha1.Settings) Rules {
	rules := Rules{Tiers: shippedTiers(), Ratios: ratio.FromSettings(settings)}
	if settings == nil {
		return rules
	}
	for _, tier := range settings.Spec.Tiers {
		if i := slices.IndexFunc(rules.Tiers, func(t v1alpha1.Tier) bool { return t.Name == tier.Name }); i >= 0 {
			rules.Tiers[i] = tier
		} else {
			rules.Tiers = append(rules.Tiers, tier)
		}
	}
	return rules
}

// shippedTiers are repeated, by name and count, in the chart's admission policies.
func shippedTiers() []v1alpha1.Tier {
	times := func(n int64) *v1alpha1.QuotaAmounts {
		return quota.Amounts(size.Size{
			size.CPU:    {Request: n * 2 * size.Core, Limit: n * 6 * size.Core},
			size.Memory: {Request: n * 6 * size.Gi, Limit: n * 12 * size.Gi},
		})
	}
	return []v1alpha1.Tier{
		{Name: v1alpha1.TierNone, MaxEnvironments: 6},
		{Name: "small", Quota: times(1), MaxEnvironments: 4},
		{Name: "medium", Quota: times(2), MaxEnvironments: 6},
		{Name: "large", Quota: times(4), MaxEnvironments: 10},
	}
}

// TierName is the name of a project's tier.
func TierName(spec *v1alpha1.ProjectSpec) string {
	return cmp.Or(spec.Tier, v1alpha1.TierNone)
}

// TierNames lists the tiers.
func (r Rules) TierNames() []string {
	names := make([]string, len(r.Tiers))
	for i, tier := range r.Tiers {
		names[i] = tier.Name
	}
	return names
}

// Tier finds a project's tier.
func (r Rules) Tier(spec *v1alpha1.ProjectSpec) (v1alpha1.Tier, error) {
	i := slices.Index(r.TierNames(), TierName(spec))
	if i < 0 {
		return v1alpha1.Tier{}, fmt.Errorf("there is no tier %q; the tiers are %s", spec.Tier, strings.Join(r.TierNames(), ", "))
	}
	return r.Tiers[i], nil
}

// MaxEnvironments is a project's cap on environments.
func MaxEnvironments(spec *v1alpha1.ProjectSpec, tier v1alpha1.Tier) int32 {
	return ptr.Deref(spec.MaxEnvironments, tier.MaxEnvironments)
}

// Quota is an environment's four caps.
type Quota struct {
	Caps size.Size
	// Overridden is true if they are not the tier's.
	Overridden bool
}

// Quota gives an environment's own override, else the tier's quota raised to the recorded one, else nil.
func (r Rules) Quota(spec *v1alpha1.ProjectSpec, environment v1alpha1.Environment) (*Quota, error) {
	if environment.Quota != nil {
		caps, err := r.Expand(*environment.Quota)
		if err != nil {
			return nil, err
		}
		return &Quota{Caps: caps, Overridden: true}, nil
	}
	tier, err := r.Tier(spec)
	if err != nil || tier.Quota == nil {
		return nil, err
	}
	q := &Quota{Caps: quota.FromAmounts(*tier.Quota)}
	if recorded := Recorded(spec, environment.Name).Quota; recorded != nil {
		// It only ever adds room, so that moving to a larger tier raises this environment too.
		raised := quota.Max(q.Caps, quota.FromAmounts(*recorded))
		q = &Quota{Caps: raised, Overridden: raised != q.Caps}
	}
	if err := checkCaps(q.Caps); err != nil {
		return nil, err
	}
	return q, nil
}

// Expand gives the four caps of an override, and refuses caps that make no sense.
func (r Rules) Expand(override v1alpha1.QuotaOverride) (size.Size, error) {
	caps := size.Size{
		size.CPU:    size.CPU.FromValues(v1alpha1.Values{Request: override.CPURequest, Limit: override.CPULimit}),
		size.Memory: size.Memory.FromValues(v1alpha1.Values{Request: override.MemoryRequest, Limit: override.MemoryLimit}),
	}
	if override.CPU == nil && override.Memory == nil && override.DedicatedCPU == nil {
		return caps, checkCaps(caps)
	}
	if override.CPU == nil || override.Memory == nil || !caps.IsZero() {
		return caps, errors.New("a flat size has both CPU and memory, and no separate caps on requests and limits")
	}
	flat := corev1.ResourceList{corev1.ResourceCPU: *override.CPU, corev1.ResourceMemory: *override.Memory}
	if override.DedicatedCPU != nil {
		flat[ratio.DedicatedCPU] = *override.DedicatedCPU
	}
	hard, err := r.Ratios.Quota(flat)
	if err != nil {
		return caps, err
	}
	caps, _ = quota.FromList(hard)
	return caps, checkCaps(caps)
}

func checkCaps(caps size.Size) error {
	for _, d := range quota.Dimensions {
		if d.Of(caps) == 0 {
			return fmt.Errorf("the cap on %s must be above zero", d)
		}
	}
	for _, r := range size.Resources {
		if caps[r].Request > caps[r].Limit {
			return fmt.Errorf("the cap on %s requests, %s, is above the cap on %s limits, %s",
				r, r.Text(caps[r].Request), r, r.Text(caps[r].Limit))
		}
	}
	return nil
}

// Recorded returns the override recorded for an environment, which is empty if there is none.
func Recorded(spec *v1alpha1.ProjectSpec, environment string) v1alpha1.RecordedOverride {
	for _, recorded := range spec.RecordedOverrides {
		if recorded.Environment == environment {
			return recorded
		}
	}
	return v1alpha1.RecordedOverride{Environment: environment}
}

// NamespaceName is the name of an environment's namespace.
func NamespaceName(project, environment string) string { return project + "-" + environment }

// Reserved reports whether a namespace's name is kept for Kubernetes or a system component.
// A project that made such a namespace would own whatever is installed there later.
func (r Rules) Reserved(namespace string) bool {
	return namespace == r.OperatorNamespace || slices.ContainsFunc([]string{
		"kube-*", "*-system", "openshift-*", "gke-*", "cattle-*", "calico-*", "cilium-*", "istio-*", "linkerd-*", "knative-*",
		"cert-manager", "ingress-nginx", "nginx-ingress", "external-dns", "external-secrets", "metrics-server",
		"local-path-storage", "rook-ceph", "tigera-operator", "gpu-operator", "argo-rollouts", "argo-cd",
	}, func(pattern string) bool {
		matched, _ := path.Match(pattern, namespace)
		return matched
	})
}
