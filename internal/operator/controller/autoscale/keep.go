package autoscale

import (
	"context"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/hpa"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/status"
	"trimtab.dev/trimtab/internal/user/podcount"
)

// keep makes or updates the autoscaler. Whatever stands in the way leaves it, and so the count, as it is.
func (p *pass) keep(ctx context.Context, settings *v1alpha1.Autoscale) (verdict, error) {
	if err := hpa.Validate(settings); err != nil {
		return invalid(err), nil
	}
	if obstacle, err := p.obstacle(ctx, settings); err != nil || !obstacle.why.IsZero() {
		return obstacle, err
	}
	containers := p.sizing.Status.Containers
	plain := hpa.Spec(p.sizing.Spec.Workload, settings)
	joint, unfit := hpa.Joint(&plain, hpa.Baseline(containers))
	spec, leaving := plain, false
	switch {
	case settings.Joint && unfit != nil:
		return notReady(hpa.RequestMissing, "Joint mode takes its scaling point from declared requests, but %v.", unfit), nil
	case settings.Joint:
		spec = joint
	case p.own != nil && hpa.IsJoint(p.own) && unfit == nil:
		var err error
		if leaving, err = p.podsAreBelowBaseline(ctx, &plain); err != nil {
			return verdict{}, err
		} else if leaving {
			spec, p.wait = joint, recheck
		}
	}
	if err := p.write(ctx, spec, settings.Joint || leaving); apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err) {
		p.wait = 12 * recheck // A quota or an admission rule may be lifted.
		return invalid(err), nil
	} else if err != nil {
		return verdict{}, err
	}
	if lacking := hpa.CheckRequests(&spec, hpa.InForce(containers)); lacking != nil && len(containers) > 0 && !works(p.own) {
		return notReady(hpa.RequestMissing, "The autoscaler cannot read its target: %v.", lacking), nil
	}
	return underOwn(p.own, leaving), nil
}

// obstacle says why the autoscaler cannot be written yet.
func (p *pass) obstacle(ctx context.Context, settings *v1alpha1.Autoscale) (verdict, error) {
	status, workload := &p.sizing.Status, p.sizing.Spec.Workload
	needsRequests := settings.Joint || (p.own != nil && hpa.IsJoint(p.own))
	switch {
	case p.nameTaken:
		return notReady(hpa.AutoscalingInvalid, "An autoscaler named %s already exists for another workload; rename it.", p.sizing.Name), nil
	case p.own == nil && status.ObservedGeneration == 0:
		return pending, nil
	case p.own == nil:
		if _, err := podcount.ReadScale(ctx, p.client, p.sizing.Namespace, workload); podcount.IsUnscalable(err) {
			p.wait = 12 * recheck
			return notReady(hpa.NotScalable, "%s does not exist, or has no scale subresource.", workload), nil
		} else if err != nil {
			return verdict{}, err
		}
		if status.Policy == "" {
			return withoutPolicy(p.sizing), nil
		}
	}
	if needsRequests && len(status.Containers) == 0 {
		return pending, nil
	}
	return verdict{}, nil
}

var pending = verdict{metav1.ConditionUnknown, reason.New(hpa.AutoscalingPending, "The operator has yet to look at the workload.")}

// withoutPolicy blames the policies only on a current finding: the status may date from before the workload, or from before its policy.
func withoutPolicy(sizing *v1alpha1.Sizing) verdict {
	switch ready := meta.FindStatusCondition(sizing.Status.Conditions, v1alpha1.ConditionReady); {
	case ready == nil || ready.ObservedGeneration < sizing.Generation:
		return pending
	case ready.Reason == string(status.WorkloadGone):
		return verdict{metav1.ConditionUnknown, reason.New(hpa.AutoscalingPending, "The operator has yet to find the workload. %s", ready.Message)}
	default:
		return notReady(hpa.AutoscalingNotAllowed, "No SizingPolicy selects %s, so Trimtab makes no autoscaler for it.", sizing.Spec.Workload)
	}
}

// podsAreBelowBaseline reports whether a percentage, written now, would mean less than it did before joint mode.
func (p *pass) podsAreBelowBaseline(ctx context.Context, plain *autoscalingv2.HorizontalPodAutoscalerSpec) (bool, error) {
	scale, err := podcount.ReadScale(ctx, p.client, p.sizing.Namespace, p.sizing.Spec.Workload)
	if err != nil {
		return false, client.IgnoreNotFound(err)
	}
	pods, err := podcount.Pods(ctx, p.live, scale)
	if err != nil {
		return false, err
	}
	baseline := hpa.Baseline(p.sizing.Status.Containers)
	sized := []hpa.Pod{*hpa.InForce(p.sizing.Status.Containers)}
	for i := range pods {
		sized = append(sized, hpa.FromPod(&pods[i], nil))
	}
	for _, m := range hpa.Metrics(plain) {
		r, _ := m.Resource()
		wanted, _ := baseline.Request(m, r)
		for i := range sized {
			if has, _ := sized[i].Request(m, r); m.IsUtilization() && !sized[i].Ignored() && has < wanted {
				return true, nil
			}
		}
	}
	return false, nil
}

func (p *pass) write(ctx context.Context, spec autoscalingv2.HorizontalPodAutoscalerSpec, joint bool) error {
	wanted := &hpa.Autoscaler{ObjectMeta: metav1.ObjectMeta{Namespace: p.sizing.Namespace, Name: p.sizing.Name}}
	if p.own != nil {
		wanted = p.own.DeepCopy()
	}
	wanted.Spec = spec
	delete(wanted.Annotations, annotationDetachedAt)
	p.adopt(wanted)
	metav1.SetMetaDataLabel(&wanted.ObjectMeta, hpa.LabelManagedBy, hpa.ManagerName)
	if delete(wanted.Annotations, hpa.AnnotationJoint); joint {
		metav1.SetMetaDataAnnotation(&wanted.ObjectMeta, hpa.AnnotationJoint, "true")
	}
	var err error
	switch {
	case p.own == nil:
		err = p.create(ctx, wanted)
	case !equality.Semantic.DeepEqual(p.own, wanted):
		err = p.client.Update(ctx, wanted)
	}
	if err == nil {
		p.own = wanted
	}
	return err
}

func (p *pass) adopt(a *hpa.Autoscaler) {
	a.OwnerReferences = []metav1.OwnerReference{{
		APIVersion: v1alpha1.GroupVersion.String(), Kind: "Sizing", Name: p.sizing.Name, UID: p.sizing.UID, Controller: new(true),
	}}
}

// create looks past the cache first, because a manifest often brings a Sizing and an autoscaler within the same second.
func (p *pass) create(ctx context.Context, wanted *hpa.Autoscaler) error {
	existing, err := podcount.Autoscalers(ctx, p.live, p.sizing.Namespace, p.sizing.Spec.Workload)
	if err != nil {
		return err
	}
	if len(existing) > 0 {
		return errStale
	}
	return p.client.Create(ctx, wanted)
}
