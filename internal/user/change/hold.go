package change

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/user/summary"
)

// Scope is what a restore or a resume covers: some workloads of a namespace, all of it, or as the zero value the cluster.
type Scope struct {
	Namespace string                       `json:"namespace,omitempty"`
	Workloads []v1alpha1.WorkloadReference `json:"workloads,omitempty"`
}

// Scope is the scope of this one workload.
func (t Target) Scope() Scope {
	return Scope{Namespace: t.Namespace, Workloads: []v1alpha1.WorkloadReference{t.Workload}}
}

// IsCluster reports whether the scope is the whole cluster.
func (s Scope) IsCluster() bool { return s.Namespace == "" }

// IsNamespace reports whether the scope is one whole namespace.
func (s Scope) IsNamespace() bool { return s.Namespace != "" && len(s.Workloads) == 0 }

func (s Scope) String() string {
	switch {
	case s.IsCluster():
		return "the whole cluster"
	case s.IsNamespace():
		return "namespace " + s.Namespace
	case len(s.Workloads) == 1:
		return s.Workloads[0].String()
	default:
		return fmt.Sprintf("%d workloads", len(s.Workloads))
	}
}

// ResumeCommand is the command that ends a hold of this scope.
func (s Scope) ResumeCommand() string {
	switch {
	case s.IsCluster():
		return "trimtab resume -A"
	case s.IsNamespace():
		return "trimtab resume --all -n " + s.Namespace
	}
	command := "trimtab resume"
	for _, workload := range s.Workloads {
		command += " " + workload.String()
	}
	return command + " -n " + s.Namespace
}

// nameOf names a workload, with its namespace where the scope has several.
func (s Scope) nameOf(sizing *v1alpha1.Sizing) string {
	if s.IsCluster() {
		return fmt.Sprintf("%s in namespace %s", sizing.Spec.Workload, sizing.Namespace)
	}
	return sizing.Spec.Workload.String()
}

// sizings reads the Sizings in the scope. A named workload that has none yet gets a blank one, which is not stored.
func (s Scope) sizings(ctx context.Context, c client.Reader) ([]v1alpha1.Sizing, error) {
	if len(s.Workloads) == 0 {
		return summary.Sizings(ctx, c, s.Namespace)
	}
	sizings := make([]v1alpha1.Sizing, len(s.Workloads))
	for i, workload := range s.Workloads {
		target := Target{Namespace: s.Namespace, Workload: workload}
		err := c.Get(ctx, target.Key(), &sizings[i])
		if apierrors.IsNotFound(err) {
			sizings[i] = *target.blankSizing()
			_, err = ReadTemplate(ctx, c, target)
		}
		if err != nil {
			return nil, err
		}
	}
	return sizings, nil
}

func targetOf(sizing *v1alpha1.Sizing) Target {
	return Target{Namespace: sizing.Namespace, Workload: sizing.Spec.Workload}
}

// WidestHold finds the restore that holds the cluster, or else the given namespace, which may be empty.
// It returns nil if there is none that the person may see.
func WidestHold(ctx context.Context, c client.Reader, namespace string) (*Scope, error) {
	settings, err := summary.Settings(ctx, c)
	switch {
	case err != nil:
		return nil, err
	case settings != nil && settings.Spec.Restored:
		return &Scope{}, nil
	case namespace == "":
		return nil, nil
	}
	var object corev1.Namespace
	switch err := c.Get(ctx, client.ObjectKey{Name: namespace}, &object); {
	case err != nil && !apierrors.IsForbidden(err) && !apierrors.IsNotFound(err):
		return nil, fmt.Errorf("reading namespace %s: %w", namespace, err)
	case isHeld(&object):
		return &Scope{Namespace: namespace}, nil
	default:
		return nil, nil
	}
}

func isHeld(namespace *corev1.Namespace) bool {
	return namespace.Labels[v1alpha1.LabelRestored] == "true"
}

func holdNamespace(ctx context.Context, c client.Client, name string, held bool, opts Options) error {
	var before corev1.Namespace
	if err := c.Get(ctx, client.ObjectKey{Name: name}, &before); err != nil || isHeld(&before) == held {
		return err
	}
	after := before.DeepCopy()
	if delete(after.Labels, v1alpha1.LabelRestored); held {
		metav1.SetMetaDataLabel(&after.ObjectMeta, v1alpha1.LabelRestored, "true")
	}
	return opts.writer(c).Patch(ctx, after, client.MergeFrom(&before))
}

func holdCluster(ctx context.Context, c client.Client, held bool, opts Options) error {
	_, _, err := EditSettings(ctx, c, opts, func(spec *v1alpha1.SettingsSpec) error {
		spec.Restored = held
		return nil
	})
	return err
}
