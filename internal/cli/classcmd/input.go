package classcmd

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/engine/ratio"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/sizeclass"
	"trimtab.dev/trimtab/internal/manifest"
)

// These bound the memory of one run, which holds each pod before and after. Containers and volumes are a pod's largest parts.
const maxContainers, maxVolumes = 50_000, 200_000

// input is what the manifests say: the rules, and the pods to hold against them.
type input struct {
	classes     sizeclass.Catalog
	ratios      ratio.Ratios
	limitRanges []corev1.LimitRange
	// namespaceClasses holds the size-class label of each Namespace.
	namespaceClasses    map[string]string
	workloads           []workload
	containers, volumes int
	// namespace is that of the objects that name none; empty if it is unknown.
	namespace string
}

type workload struct {
	source  *manifest.Object
	written *corev1.Pod
	unknown []*manifest.Error
}

// verdict is a workload and what its class made of it.
type verdict struct {
	workload
	sizeclass.Result
	// limited lists the containers that got a default from a LimitRange.
	limited []string
}

func readInput(objects []*manifest.Object, namespace string) (*input, error) {
	in := &input{classes: sizeclass.Shipped(), ratios: ratio.Defaults(), namespaceClasses: map[string]string{}, namespace: namespace}
	readers := map[schema.GroupKind]func(*manifest.Object) error{
		{Group: v1alpha1.GroupVersion.Group, Kind: "SizeClass"}: in.readClass,
		{Group: v1alpha1.GroupVersion.Group, Kind: "Settings"}:  in.readSettings,
		{Kind: "LimitRange"}: in.readLimitRange,
		{Kind: "Namespace"}:  in.readNamespace,
	}
	for _, object := range objects {
		read, found := readers[object.GroupKind()]
		if !found {
			read = in.readWorkload
		}
		if err := read(object); err != nil {
			return nil, err
		}
	}
	return in, nil
}

// decodeRules refuses unknown fields: a misspelled rule would silently not apply.
func decodeRules(object *manifest.Object, into any, path ...string) error {
	unknown, err := object.Decode(into, path...)
	if len(unknown) > 0 {
		return unknown[0]
	}
	return err
}

func (in *input) readClass(object *manifest.Object) error {
	class := &v1alpha1.SizeClass{}
	if err := decodeRules(object, class); err != nil {
		return err
	}
	if err := sizeclass.Validate(class); err != nil {
		return fmt.Errorf("%s: size class %s is invalid: %w", object.Position, class.Name, err)
	}
	in.classes[class.Name] = class
	return nil
}

func (in *input) readSettings(object *manifest.Object) (err error) {
	var spec v1alpha1.AllocationRatios
	if err := decodeRules(object, &spec, "spec", "allocationRatios"); err != nil {
		return err
	}
	if in.ratios, err = ratio.FromAPI(spec); err != nil {
		return fmt.Errorf("%s: %w", object.Position, err)
	}
	return nil
}

func (in *input) readLimitRange(object *manifest.Object) error {
	var limitRange corev1.LimitRange
	limitRange.Name, limitRange.Namespace = object.Name, object.Namespace
	err := decodeRules(object, &limitRange.Spec, "spec")
	in.limitRanges = append(in.limitRanges, limitRange)
	return err
}

func (in *input) readNamespace(object *manifest.Object) error {
	var labels map[string]string
	_, err := object.Decode(&labels, "metadata", "labels")
	in.namespaceClasses[object.Name] = labels[v1alpha1.LabelSizeClass]
	return err
}

func (in *input) readWorkload(object *manifest.Object) error {
	pod, unknown, err := object.Pod()
	if pod != nil {
		// Only the object's name and place are kept, since its parsed text takes more memory than the pod.
		named := &manifest.Object{Position: object.Position, GroupVersionKind: object.GroupVersionKind, Namespace: object.Namespace, Name: object.Name}
		in.workloads = append(in.workloads, workload{named, pod, append(unknown, unknownResources(object, pod)...)})
		in.containers += len(pod.Spec.InitContainers) + len(pod.Spec.Containers) + len(pod.Spec.EphemeralContainers)
		in.volumes += len(pod.Spec.Volumes)
	}
	if in.containers > maxContainers || in.volumes > maxVolumes {
		return fmt.Errorf("%s: the input has more than %d containers or %d volumes; give a part of it at a time", object.Position, maxContainers, maxVolumes)
	}
	return err
}

// unknownResources finds a misspelled resource, which a class would take for a missing one and the API server refuses.
func unknownResources(object *manifest.Object, pod *corev1.Pod) []*manifest.Error {
	var unknown []*manifest.Error
	for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		named := corev1.ResourceList{}
		maps.Copy(named, c.Resources.Requests)
		maps.Copy(named, c.Resources.Limits)
		for _, name := range slices.Sorted(maps.Keys(named)) {
			if !ratio.IsContainerResource(name) {
				unknown = append(unknown, &manifest.Error{Position: object.Position, Cause: fmt.Sprintf("container %s: "+unknownResource, c.Name, name)})
			}
		}
	}
	return unknown
}

// judge holds each workload against the named class, or against that of its Namespace if the name is empty.
func (in *input) judge(className string) ([]verdict, error) {
	if className != "" {
		if _, err := in.class(className); err != nil {
			return nil, err
		}
	}
	verdicts := make([]verdict, len(in.workloads))
	for i, w := range in.workloads {
		home := cmp.Or(w.source.Namespace, in.namespace)
		name := cmp.Or(className, in.namespaceClasses[cmp.Or(home, "default")])
		if name == "" {
			return nil, kit.Hint(fmt.Errorf("%s: nothing names a size class for %s", w.source.Position, w.source.Reference()),
				"Pass --class, such as --class general-purpose, or add its Namespace with the label %s.", v1alpha1.LabelSizeClass)
		}
		class, err := in.class(name)
		if err != nil {
			return nil, err
		}
		namespace := sizeclass.Namespace{Class: class, Classes: in.classes, Ratios: in.ratios, LimitRanges: in.limitRangesOf(home)}
		verdicts[i] = verdict{w, namespace.Preview(w.written), namespace.Limited(w.written)}
		verdicts[i].Warnings = append(verdicts[i].Warnings, w.invalidTemplate()...)
	}
	return verdicts, nil
}

// invalidTemplate warns of a request above its limit. A class mends that in a pod, but Kubernetes' own workloads never get that far.
func (w *workload) invalidTemplate() []sizeclass.Note {
	if w.source.Kind == "Pod" || !slices.Contains([]string{"", "apps", "batch"}, w.source.Group) {
		return nil
	}
	var notes []sizeclass.Note
	for _, c := range slices.Concat(w.written.Spec.InitContainers, w.written.Spec.Containers) {
		for _, name := range slices.Sorted(maps.Keys(c.Resources.Limits)) {
			if request, limit := c.Resources.Requests[name], c.Resources.Limits[name]; request.Cmp(limit) > 0 {
				notes = append(notes, sizeclass.Note{Container: c.Name, Reason: reason.New(sizeclass.RequestAboveLimit,
					"the %s request of %s is above its limit of %s, so Kubernetes itself refuses this %s", name, &request, &limit, w.source.Kind)})
			}
		}
	}
	return notes
}

func (in *input) class(name string) (*v1alpha1.SizeClass, error) {
	class, refusal := in.classes.Get(name)
	switch refusal.Code {
	case "":
		return class, nil
	case sizeclass.UnknownSizeClass:
		return nil, kit.Hint(errors.New(refusal.Message()), "To use a class of your own, pass its SizeClass with -f.")
	default:
		return nil, errors.New(refusal.Message())
	}
}

// limitRangesOf takes an unknown namespace to be any, since kubectl would apply such an object beside the others.
func (in *input) limitRangesOf(namespace string) []corev1.LimitRange {
	var matching []corev1.LimitRange
	for _, limitRange := range in.limitRanges {
		if own := cmp.Or(limitRange.Namespace, in.namespace); own == "" || namespace == "" || own == namespace {
			matching = append(matching, limitRange)
		}
	}
	return matching
}
