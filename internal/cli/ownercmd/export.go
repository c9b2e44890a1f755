package ownercmd

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/user/change"
	"trimtab.dev/trimtab/internal/user/proposal"
)

// NewExport returns the export command.
func NewExport(env *kit.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export [WORKLOAD...]",
		Short: "Write owners' values as manifests, or sizes as patches",
		Long: `Write what owners have set, as Sizing manifests for 'kubectl apply'. Held values are written too,
and applying them confirms them. Automatic sizes never are, so that a copy of an environment
sizes itself. The manifests name their namespace only with -A.

With --recommendations, write the size that fits each template, as strategic merge patches for
Kustomize or 'kubectl patch'. It is what Auto mode would hold at the week's busiest time, and
nothing is lowered on less than a week of history. 'trimtab scan -f' edits your files instead.

With --rescues, write only the memory that Trimtab has added to keep containers from being
killed. Put those patches into your templates before you remove Trimtab.`,
		Example: `  # Copy owners' values to another environment
  trimtab export -n shop-prod | kubectl apply -n shop-staging -f -

  # Keep them all in Git
  trimtab export -A > sizings.yaml

  # Sizes for the templates, as patches
  trimtab export --recommendations -n shop > overlays/prod/sizes.yaml

  # What must be in the templates before Trimtab goes
  trimtab export --rescues -A > rescues.yaml`,
		ValidArgsFunction: env.CompleteWorkload(),
	}
	var patches proposal.Export
	recommendations := cmd.Flags().Bool("recommendations", false, "Write the sizes that fit the templates, as patches of the workloads")
	cmd.Flags().BoolVar(&patches.Rescues, "rescues", false, "Write the memory that Trimtab has added after kills, as patches of the workloads")
	cmd.Flags().BoolVar(&patches.OmitNamespace, "omit-namespace", false, "Name no namespace in the patches, for Kustomize on manifests that name none")
	all, format := kit.AllNamespacesFlag(cmd), kit.OutputFlag(cmd, kit.FormatYAML, kit.FormatJSON)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case *recommendations && patches.Rescues:
			return kit.UsageError(cmd, errors.New("--recommendations includes the rescues; pass one of the two"))
		case patches.OmitNamespace && (*all || (!*recommendations && !patches.Rescues)):
			return kit.UsageError(cmd, errors.New("--omit-namespace is for the patches of one namespace"))
		case *recommendations || patches.Rescues:
			return exportPatches(cmd.Context(), env, patches, *all, args, *format)
		}
		sizings, err := env.Sizings(cmd.Context(), *all, args)
		if err != nil {
			return err
		}
		var documents []any
		for i := range sizings {
			if manifest := exportValues(env, &sizings[i], *all); manifest != nil {
				documents = append(documents, manifest)
			}
		}
		if len(documents) == 0 {
			env.Progressf("No owner has set anything here.")
		}
		return printDocuments(env, *format, documents)
	}
	return cmd
}

func exportPatches(ctx context.Context, env *kit.Env, export proposal.Export, all bool, args []string, format kit.Format) error {
	c, err := env.Client()
	if err != nil {
		return err
	}
	// Rescues can be read from the pods, so they need no Sizing and can be exported after Trimtab is gone.
	if len(args) > 0 || !export.Rescues {
		sizings, err := env.Sizings(ctx, all, args)
		if err != nil {
			return err
		}
		for i := 0; i < len(sizings) && len(args) > 0; i++ {
			export.Workloads = append(export.Workloads, sizings[i].Spec.Workload)
		}
	}
	export.Namespace = env.Scope(all)
	patches, err := export.Patches(ctx, c, env.Now)
	if err != nil {
		return err
	}
	for _, note := range patches.Notes {
		env.Warnf("%s", note)
	}
	if len(patches.Workloads) == 0 && export.Rescues {
		env.Progressf("No workload here depends on memory that Trimtab has added.")
	} else if len(patches.Workloads) == 0 {
		env.Progressf("No template here needs another size.")
	}
	return printDocuments(env, format, patches.Documents)
}

// exportValues returns a Sizing with what its owner has set, or nil if that is nothing.
func exportValues(env *kit.Env, sizing *v1alpha1.Sizing, namespaced bool) *v1alpha1.Sizing {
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
		return nil
	}
	return manifest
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
