package ownercmd

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/user/change"
)

// NewExport returns the export command.
func NewExport(env *kit.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export [WORKLOAD...]",
		Short: "Write owners' values as manifests, or recommendations as patches",
		Long: `Write what owners have set, as Sizing manifests for 'kubectl apply'. Held values are written too,
and applying them confirms them. Automatic sizes never are, so that a copy of an environment
sizes itself. The manifests name their namespace only with -A.

With --recommendations, write the recommended sizes as strategic merge patches of the
workloads, for Kustomize or 'kubectl patch'.`,
		Example: `  # Copy owners' values to another environment
  trimtab export -n shop-prod | kubectl apply -n shop-staging -f -

  # Keep them all in Git
  trimtab export -A > sizings.yaml

  # Put today's recommendations into the templates
  trimtab export --recommendations -n shop > overlays/prod/sizes.yaml`,
		ValidArgsFunction: env.CompleteWorkload(),
	}
	recommendations := cmd.Flags().Bool("recommendations", false, "Write recommended sizes as patches of the workloads")
	all, format := kit.AllNamespacesFlag(cmd), kit.OutputFlag(cmd, kit.FormatYAML, kit.FormatJSON)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		sizings, err := env.Sizings(cmd.Context(), *all, args)
		if err != nil {
			return err
		}
		export, nothing := exportValues, "No owner has set anything here."
		if *recommendations {
			export, nothing = exportPatch, "There is no recommendation here that a template lacks."
		}
		var documents []any
		for i := range sizings {
			document, err := export(cmd.Context(), env, &sizings[i], *all)
			if err != nil {
				return err
			}
			if document != nil {
				documents = append(documents, document)
			}
		}
		if len(documents) == 0 {
			env.Progressf("%s", nothing)
		}
		return printDocuments(env, *format, documents)
	}
	return cmd
}

// exportValues returns a Sizing with what its owner has set, or nil if that is nothing.
func exportValues(_ context.Context, env *kit.Env, sizing *v1alpha1.Sizing, namespaced bool) (any, error) {
	manifest := manifestOf(sizing, namespaced)
	manifest.Spec.PausedUntil, manifest.Spec.ResumedAt, manifest.Spec.RestoredAt = nil, nil, nil
	for i := range sizing.Status.Containers {
		container := &sizing.Status.Containers[i]
		if container.Variant != v1alpha1.DefaultVariant {
			continue // An owner's values are for every variant, and those of another template must not become them.
		}
		for _, r := range size.Resources {
			status := r.Status(container)
			// A status that lags behind the spec may still show values that the owner has just removed.
			fromTemplate := r.FromValues(status.Owner) == r.FromValues(status.Declared) || status.Control == v1alpha1.ControlHeld
			if status.Control == v1alpha1.ControlAutomatic || status.Control == v1alpha1.ControlExcluded || r.FromValues(status.Owner).IsZero() || !fromTemplate {
				continue
			}
			values := r.Spec(change.ContainerSpec(&manifest.Spec, container.Name))
			if *values != (v1alpha1.OwnerValues{}) {
				continue
			}
			values.Values = status.Owner
			if status.Control == v1alpha1.ControlHeld {
				env.Progressf("%s, container %s: the %s of %s is held; applying this export confirms it.", nameOf(sizing, namespaced), container.Name, r, kit.Values(r, status.Owner))
			}
		}
	}
	if equality.Semantic.DeepEqual(manifest.Spec, v1alpha1.SizingSpec{Workload: sizing.Spec.Workload}) {
		return nil, nil
	}
	return manifest, nil
}

func nameOf(sizing *v1alpha1.Sizing, namespaced bool) string {
	if namespaced {
		return fmt.Sprintf("%s in namespace %s", sizing.Spec.Workload, sizing.Namespace)
	}
	return sizing.Spec.Workload.String()
}

// manifestOf returns a Sizing as a person would write it.
func manifestOf(sizing *v1alpha1.Sizing, namespaced bool) *v1alpha1.Sizing {
	manifest := &v1alpha1.Sizing{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "Sizing"},
		ObjectMeta: metav1.ObjectMeta{Name: sizing.Name},
		Spec:       *sizing.Spec.DeepCopy(),
	}
	if namespaced {
		manifest.Namespace = sizing.Namespace
	}
	return manifest
}

// printDocuments writes YAML documents, or one JSON List.
func printDocuments(env *kit.Env, format kit.Format, documents []any) error {
	if format == kit.FormatJSON {
		return env.PrintData(format, map[string]any{"apiVersion": "v1", "kind": "List", "items": append([]any{}, documents...)})
	}
	for _, document := range documents {
		env.Resultf("---")
		if err := env.PrintData(kit.FormatYAML, document); err != nil {
			return err
		}
	}
	return nil
}
