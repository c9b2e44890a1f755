package v1alpha1

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
)

// KindGroup is the kind, in this API's group, of a workload made of the pods that share LabelWorkload.
const KindGroup = "Group"

// WorkloadReference names a workload in the same namespace.
type WorkloadReference struct {
	// APIVersion is the workload's group and version, such as apps/v1.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=317
	APIVersion string `json:"apiVersion"`
	// Kind is the workload's kind, such as Deployment. Pods that share the label
	// trimtab.dev/workload are the kind Group of trimtab.dev/v1alpha1.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Kind string `json:"kind"`
	// Name is the workload's name. A name that ends in a dash, such as backup-, stands for all Jobs whose generated names start with it.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
}

// Group is the workload's API group, empty for the core group.
func (w WorkloadReference) Group() string {
	if group, _, found := strings.Cut(w.APIVersion, "/"); found {
		return group
	}
	return ""
}

// String gives the workload as kubectl takes it: deployment/api, rollout.argoproj.io/api.
func (w WorkloadReference) String() string { return w.qualifiedKind() + "/" + w.Name }

// Is reports whether two references name the same workload, whatever their versions.
func (w WorkloadReference) Is(other WorkloadReference) bool {
	return w.Name == other.Name && w.Kind == other.Kind && w.Group() == other.Group()
}

func (w WorkloadReference) qualifiedKind() string {
	kind := strings.ToLower(w.Kind)
	switch group := w.Group(); group {
	case "", "apps", "batch", GroupVersion.Group:
		return kind
	default:
		return kind + "." + group
	}
}

const (
	maxNameLength  = 253
	nameHashLength = 10
)

var (
	validName      = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`)
	notNameLetters = regexp.MustCompile(`[^a-z0-9]+`)
)

// SizingName is the name of the workload's Sizing and UsageHistory: KIND-NAME for Kubernetes'
// own kinds and KIND.GROUP-NAME for others. A name that would be too long, or that has
// characters which a name may not have, is cut and ends in a hash.
func (w WorkloadReference) SizingName() string {
	name := w.qualifiedKind() + "-" + w.Name
	if len(name) <= maxNameLength && validName.MatchString(name) {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	stem := notNameLetters.ReplaceAllString(strings.ToLower(name), "-")
	stem = stem[:min(len(stem), maxNameLength-nameHashLength-1)]
	return strings.Trim(stem, "-") + "-" + hex.EncodeToString(sum[:])[:nameHashLength]
}
