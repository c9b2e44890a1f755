package change

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/hpa"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/user/podcount"
)

// Autoscaling is a change of a workload's autoscaling. What is nil keeps its value.
type Autoscaling struct {
	Enabled     bool   `json:"enabled"`
	MinReplicas *int32 `json:"minReplicas,omitempty"`
	MaxReplicas *int32 `json:"maxReplicas,omitempty"`
	// CPUTarget and MemoryTarget are percentages of the request; zero is off.
	CPUTarget    *int32 `json:"cpuTarget,omitempty"`
	MemoryTarget *int32 `json:"memoryTarget,omitempty"`
	Joint        *bool  `json:"joint,omitempty"`
}

// Advised is a Result with what the person should know about it.
type Advised struct {
	Result
	Warnings []string
}

func (a *Advised) warnf(format string, args ...any) {
	a.Warnings = append(a.Warnings, fmt.Sprintf(format, args...))
}

func refuse(field, format string, args ...any) error {
	return Invalid{{Field: field, Message: fmt.Sprintf(format, args...)}}
}

// Autoscale switches a workload's autoscaling on or off, and sets its bounds and targets, in one write.
func Autoscale(ctx context.Context, c client.Client, target Target, change Autoscaling, opts Options) (Advised, error) {
	var advised Advised
	var pod *hpa.Pod
	scale, scaleErr := podcount.ReadScale(ctx, c, target.Namespace, target.Workload)
	if change.Enabled {
		if scaleErr != nil {
			return advised, whyUnscalable(ctx, c, target, scaleErr)
		}
		if err := refuseForeign(ctx, c, target, "Trimtab does not edit it or add a second one"); err != nil {
			return advised, err
		}
		var err error
		if pod, err = typicalPod(ctx, c, target); err != nil {
			return advised, err
		}
	}
	var err error
	advised.Result, err = EditSizing(ctx, c, target, opts, func(sizing *v1alpha1.Sizing) error { return change.apply(sizing, pod) })
	if err != nil || !advised.Changed {
		return advised, err
	}
	least, most := hpa.Bounds(advised.Sizing.Spec.Autoscale)
	switch {
	case scaleErr != nil:
		advised.warnf("the count of %s cannot be read (%v), so the stored one is kept", target.Workload, scaleErr)
	case scale.Spec.Replicas == 0 && change.Enabled:
		advised.warnf("%s is stopped, and an autoscaler does not start it; switch off, run `trimtab scale`, and switch on again", target.Workload)
	case scale.Spec.Replicas > most && change.Enabled:
		advised.warnf("%s runs %d replicas, and goes down to the maximum of %d at once", target.Workload, scale.Spec.Replicas, most)
	}
	if settings := advised.Sizing.Spec.Autoscale; change.Enabled && !settings.Joint && change.Joint == nil {
		advised.warnOfResizedRequests()
	}
	if least == 1 && change.Enabled {
		advised.warnf("with a minimum of 1, one pod's failure is an outage; a minimum of 2 is safer")
	}
	return advised, nil
}

// warnOfResizedRequests says so where a percentage refers to another request than the one in the manifest.
func (a *Advised) warnOfResizedRequests() {
	spec := hpa.Spec(a.Sizing.Spec.Workload, a.Sizing.Spec.Autoscale)
	for _, m := range hpa.Metrics(&spec) {
		declared, declaredErr := hpa.ScalingPoint(m, hpa.Baseline(a.Sizing.Status.Containers))
		inForce, inForceErr := hpa.ScalingPoint(m, hpa.InForce(a.Sizing.Status.Containers))
		if declaredErr == nil && inForceErr == nil && declared != inForce {
			a.warnf("%s has been resized, so %s now means %s a pod; in joint mode it would mean %s, as at the declared request",
				m, m.TargetText(), m.Text(inForce), m.Text(declared))
		}
	}
}

func (a Autoscaling) apply(sizing *v1alpha1.Sizing, pod *hpa.Pod) error {
	settings := sizing.Spec.Autoscale
	switch {
	case settings != nil:
	case a == Autoscaling{}:
		return nil
	case a.MaxReplicas == nil:
		return refuse("autoscale.maxReplicas", "autoscaling needs a maximum number of replicas")
	default:
		settings = &v1alpha1.Autoscale{}
	}
	settings.Enabled = a.Enabled
	settings.MinReplicas, settings.MaxReplicas = cmp.Or(a.MinReplicas, settings.MinReplicas), cmp.Or(a.MaxReplicas, settings.MaxReplicas)
	settings.CPUTarget, settings.MemoryTarget = cmp.Or(a.CPUTarget, settings.CPUTarget), cmp.Or(a.MemoryTarget, settings.MemoryTarget)
	settings.Joint = *cmp.Or(a.Joint, &settings.Joint)
	sizing.Spec.Autoscale = settings
	if invalid, found := errors.AsType[*hpa.SettingsError](hpa.Validate(settings)); found {
		return refuse("autoscale."+invalid.Field, "%s", invalid.Message)
	}
	if pod == nil {
		return nil
	}
	if settings.Joint && len(sizing.Status.Containers) > 0 {
		pod = hpa.Baseline(sizing.Status.Containers)
	}
	spec := hpa.Spec(sizing.Spec.Workload, settings)
	if lacking, found := errors.AsType[*hpa.RequestError](hpa.CheckRequests(&spec, pod)); found {
		field := [...]string{size.CPU: "autoscale.cpuTarget", size.Memory: "autoscale.memoryTarget"}[lacking.Resource]
		return refuse(field, "%v; declare one in the pod template, or with `trimtab set`", lacking)
	}
	return nil
}

// RemoveAutoscaling drops the bounds and targets of a workload whose autoscaling is off.
func RemoveAutoscaling(ctx context.Context, c client.Client, target Target, opts Options) (Result, error) {
	return EditSizing(ctx, c, target, opts, func(sizing *v1alpha1.Sizing) error {
		if settings := sizing.Spec.Autoscale; settings != nil && settings.Enabled {
			return refuse("autoscale.enabled", "the bounds of %s can be removed only while autoscaling is off; switch it off first", target.Workload)
		}
		sizing.Spec.Autoscale = nil
		return nil
	})
}

// ForeignAutoscaler returns an autoscaler of the workload that Trimtab did not make, or nil.
func ForeignAutoscaler(ctx context.Context, c client.Reader, target Target) (*hpa.Autoscaler, error) {
	autoscalers, err := podcount.Acting(ctx, c, target.Namespace, target.Workload)
	if err != nil || len(autoscalers) == 0 || hpa.IsManaged(autoscalers[0]) {
		return nil, err
	}
	return autoscalers[0], nil
}

func refuseForeign(ctx context.Context, c client.Reader, target Target, consequence string) error {
	foreign, err := ForeignAutoscaler(ctx, c, target)
	if foreign == nil {
		return err
	}
	return refuse("", "%s is scaled by someone else's autoscaler, %s; %s", target.Workload, hpa.Describe(foreign), consequence)
}

// JointPatch gives the patch that puts someone else's autoscaler, or its ScaledObject, in joint mode. It changes nothing.
func JointPatch(ctx context.Context, c client.Client, target Target, foreign *hpa.Autoscaler) (*hpa.Patch, error) {
	pod, err := typicalPod(ctx, c, target)
	if err != nil {
		return nil, err
	}
	if pod == nil {
		return nil, fmt.Errorf("%s has no pod and no template to take the requests from", target.Workload)
	}
	name := hpa.ScaledObject(foreign)
	if name == "" {
		return hpa.JointPatch(foreign, pod)
	}
	object := podcount.Object(target.Namespace, v1alpha1.WorkloadReference{APIVersion: "keda.sh/v1alpha1", Kind: hpa.KindScaledObject, Name: name})
	if err := c.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil {
		return nil, fmt.Errorf("reading the ScaledObject %s: %w", name, err)
	}
	return hpa.ScaledObjectPatch(object, pod)
}

// typicalPod is the workload's newest pod, which has the defaults and the injected sidecars that its template
// lacks. Without one it is the template, and nil if the kind has none.
func typicalPod(ctx context.Context, c client.Client, target Target) (*hpa.Pod, error) {
	scale, err := podcount.ReadScale(ctx, c, target.Namespace, target.Workload)
	if err == nil && scale.Status.Selector != "" {
		pods, err := podcount.Pods(ctx, c, scale)
		if err != nil && !apierrors.IsForbidden(err) {
			return nil, err
		}
		if pod := podcount.Newest(pods); pod != nil {
			return new(hpa.FromPod(pod, nil)), nil
		}
	}
	template, err := ReadTemplate(ctx, c, target)
	if err != nil || len(template.Spec.Containers) == 0 {
		return nil, err
	}
	return &hpa.Pod{Containers: hpa.Containers(&template.Spec)}, nil
}

// whyUnscalable tells a workload that is missing from one that has no replica count.
func whyUnscalable(ctx context.Context, c client.Reader, target Target, err error) error {
	if !podcount.IsUnscalable(err) {
		return err
	}
	if _, err := ReadTemplate(ctx, c, target); err != nil {
		return err
	}
	return refuse("", "%s has no replica count to set: its kind has no scale subresource", target.Workload)
}
