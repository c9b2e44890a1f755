package ownercmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/manifest"
	"trimtab.dev/trimtab/internal/user/change"
	"trimtab.dev/trimtab/internal/user/vpa"
)

// NewImport returns the import command.
func NewImport(env *kit.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import",
		Short: "Bring over the settings of another right-sizer",
		Long:  "Bring over the settings of another right-sizer, as owners' values.",
		Example: `  # Every VerticalPodAutoscaler of the cluster
  trimtab import vpa -A`,
	}
	cmd.AddCommand(newImportVPA(env))
	return cmd
}

func newImportVPA(env *kit.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "vpa",
		Short: "Turn VerticalPodAutoscalers into Sizings",
		Long: `Write a Sizing for each VerticalPodAutoscaler in the cluster, or in files. The update mode becomes
the mode, but for Off, which leaves the mode to the policy. minAllowed and maxAllowed become
min and max, and containers and resources that VPA left alone are excluded. What an owner has
already set stays.

No VPA is changed. Trimtab leaves a workload alone until its VPA is deleted or set to Off.`,
		Example: `  # See what a namespace's VPAs come to
  trimtab import vpa -n shop --dry-run

  # Import them all
  trimtab import vpa -A

  # Convert files for Git; with the workloads among them, no cluster is needed
  trimtab import vpa -f deploy/ --export > sizings.yaml`,
		Args: kit.Args(),
	}
	files := cmd.Flags().StringArrayP("filename", "f", nil, "Read this `file` or folder in place of the cluster, or - for stdin; can be repeated")
	export := cmd.Flags().Bool("export", false, "Print the manifests, and write nothing")
	all, dryRun, format := kit.AllNamespacesFlag(cmd), kit.DryRunFlag(cmd), kit.OutputFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		in := importer{env: env, format: *format, export: *export, dryRun: *dryRun, seen: map[client.ObjectKey]string{}}
		if in.export && !format.IsData() {
			in.format = kit.FormatYAML
		}
		var autoscalers []vpa.Autoscaler
		if len(*files) > 0 {
			autoscalers, err = in.readFiles(*files)
		} else {
			autoscalers, err = in.readCluster(cmd.Context(), env.Scope(*all))
		}
		if err != nil {
			return err
		}
		return in.run(cmd.Context(), autoscalers)
	}
	return cmd
}

type importer struct {
	env            *kit.Env
	format         kit.Format
	export, dryRun bool
	// objects is what the files held.
	objects []*manifest.Object
	// seen names the VPA that each Sizing came from.
	seen map[client.ObjectKey]string
}

func (in *importer) readFiles(paths []string) ([]vpa.Autoscaler, error) {
	set, err := manifest.ReadPaths(paths, in.env.In)
	if err != nil {
		return nil, err
	}
	in.objects = set.Objects
	var autoscalers []vpa.Autoscaler
	for _, object := range set.Objects {
		if object.GroupKind() != vpa.Kind.GroupKind() {
			continue
		}
		var autoscaler vpa.Autoscaler
		unknown, err := object.Decode(&autoscaler)
		if err != nil {
			return nil, err
		}
		for _, field := range unknown {
			if !strings.Contains(field.Cause, "status.") {
				in.env.Warnf("not imported: %v", field)
			}
		}
		autoscalers = append(autoscalers, autoscaler)
	}
	if len(autoscalers) == 0 {
		return nil, fmt.Errorf("there is no VerticalPodAutoscaler in %s", strings.Join(paths, ", "))
	}
	return autoscalers, nil
}

func (in *importer) readCluster(ctx context.Context, namespace string) ([]vpa.Autoscaler, error) {
	c, err := in.env.Client()
	if err != nil {
		return nil, err
	}
	var list unstructured.UnstructuredList
	list.SetGroupVersionKind(vpa.Kind.GroupVersion().WithKind(vpa.Kind.Kind + "List"))
	if err := c.List(ctx, &list, client.InNamespace(namespace)); meta.IsNoMatchError(err) {
		return nil, kit.Hint(errors.New("VPA is not installed in this cluster"), "-f reads VerticalPodAutoscalers from files.")
	} else if err != nil {
		return nil, fmt.Errorf("listing VerticalPodAutoscalers: %w", err)
	}
	autoscalers := make([]vpa.Autoscaler, len(list.Items))
	for i, item := range list.Items {
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(item.Object, &autoscalers[i]); err != nil {
			return nil, fmt.Errorf("reading vpa/%s in namespace %s: %w", item.GetName(), item.GetNamespace(), err)
		}
	}
	if len(autoscalers) == 0 {
		in.env.Progressf("There is no VerticalPodAutoscaler here. -A covers every namespace.")
	}
	return autoscalers, nil
}

// run imports what it can: one bad autoscaler stops no other.
func (in *importer) run(ctx context.Context, autoscalers []vpa.Autoscaler) error {
	var documents []any
	failed, active := 0, 0
	for i := range autoscalers {
		autoscaler := &autoscalers[i]
		sizing, err := in.importOne(ctx, autoscaler)
		switch {
		case kit.IsNotInstalled(err) || ctx.Err() != nil:
			return cmp.Or(ctx.Err(), err)
		case err != nil:
			in.env.Progressf("vpa/%s was not imported: %v", autoscaler.Name, err)
			failed++
			continue
		case autoscaler.Active():
			active++
		}
		documents = append(documents, manifestOf(sizing, autoscaler.Namespace != ""))
		if !in.format.IsData() {
			in.env.Resultf("%s from vpa/%s%s: %s", nameOf(sizing, true), autoscaler.Name, kit.DryRunNote(in.dryRun), describeSpec(&sizing.Spec))
		}
	}
	if in.format.IsData() {
		if err := printDocuments(in.env, in.format, documents); err != nil {
			return err
		}
	}
	if active > 0 {
		in.env.Progressf(`Trimtab takes over each workload once its VPA is deleted, or has updateMode: "Off".`)
	}
	if failed > 0 {
		return fmt.Errorf("%d of %s could not be imported", failed, kit.Count(len(autoscalers), "VPA"))
	}
	return nil
}

func (in *importer) importOne(ctx context.Context, autoscaler *vpa.Autoscaler) (*v1alpha1.Sizing, error) {
	workload, err := autoscaler.Workload()
	if err != nil {
		return nil, err
	}
	target := change.Target{Namespace: cmp.Or(autoscaler.Namespace, in.env.Namespace()), Workload: workload}
	if first, taken := in.seen[target.Key()]; taken {
		return nil, fmt.Errorf("vpa/%s already sizes %s", first, workload)
	}
	template, err := in.template(ctx, target)
	if err != nil {
		return nil, err
	}
	conversion, err := autoscaler.Convert(template.Spec.Containers)
	if err != nil {
		return nil, err
	}
	sizing := &v1alpha1.Sizing{
		ObjectMeta: metav1.ObjectMeta{Namespace: target.Namespace, Name: target.Key().Name},
		Spec:       v1alpha1.SizingSpec{Workload: workload, Mode: conversion.Mode, Containers: conversion.Containers},
	}
	var kept []string
	if !in.export {
		if sizing, kept, err = in.store(ctx, target, conversion); err != nil {
			return nil, err
		}
	}
	for _, note := range slices.Concat(conversion.Notes, kept) {
		in.env.Warnf("vpa/%s: %s.", autoscaler.Name, note)
	}
	in.seen[target.Key()] = autoscaler.Name
	return sizing, nil
}

// store adds a conversion to the workload's Sizing, and says where what an owner had set was kept instead.
func (in *importer) store(ctx context.Context, target change.Target, conversion vpa.Conversion) (sizing *v1alpha1.Sizing, kept []string, err error) {
	c, err := in.env.Client()
	if err != nil {
		return nil, nil, err
	}
	result, err := change.EditSizing(ctx, c, target, change.Options{DryRun: in.dryRun}, func(sizing *v1alpha1.Sizing) error {
		kept = nil
		if sizing.Spec.Mode = cmp.Or(sizing.Spec.Mode, conversion.Mode); sizing.Spec.Mode != conversion.Mode && conversion.Mode != "" {
			kept = append(kept, fmt.Sprintf("the Sizing keeps its mode %s", sizing.Spec.Mode))
		}
		for _, imported := range conversion.Containers {
			if present := change.ContainerSpec(&sizing.Spec, imported.Name); *present == (v1alpha1.ContainerSpec{Name: imported.Name}) {
				*present = imported
			} else if !equality.Semantic.DeepEqual(*present, imported) {
				kept = append(kept, fmt.Sprintf("container %s keeps the values that its owner set", imported.Name))
			}
		}
		return nil
	})
	return result.Sizing, kept, err
}

// template finds the workload in the files, or else in the cluster.
func (in *importer) template(ctx context.Context, target change.Target) (change.Template, error) {
	for _, object := range in.objects {
		if object.Kind != target.Workload.Kind || object.Name != target.Workload.Name || cmp.Or(object.Namespace, in.env.Namespace()) != target.Namespace {
			continue
		}
		var template change.Template
		pod, _, err := object.Pod()
		if pod != nil {
			template.Spec = pod.Spec
		}
		return template, err
	}
	c, err := in.env.Client()
	if err != nil {
		return change.Template{}, fmt.Errorf("%s is not in the files, and %w", target.Workload, err)
	}
	return change.ReadTemplate(ctx, c, target)
}
