package doctor

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/hpa"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/user/change"
	"trimtab.dev/trimtab/internal/user/podcount"
)

// surroundings is what the autoscalers of one namespace share.
type surroundings struct {
	autoscalers []hpa.Autoscaler
	quotas      []corev1.ResourceQuota
	// events are those of its autoscalers.
	events   []corev1.Event
	vertical []unstructured.Unstructured
	// gaps says what could not be read.
	gaps []Finding
}

// patient is everything known about one autoscaler. Each diagnosis is a pure function of it.
type patient struct {
	*podcount.View
	*surroundings
	apis map[string]api
	// workload is nil if it cannot be read.
	workload *unstructured.Unstructured
	// pod is what a new pod will be like: the newest one, else the template. Either may be nil.
	template, pod *corev1.PodSpec
	now           time.Time
}

var diagnoses = []func(*patient) []Finding{
	diagnoseRivals, diagnoseMetrics, diagnoseReach, diagnosePinned, diagnoseQuota, diagnoseOverwrites, diagnoseFlapping, diagnoseProbe,
}

func (p *patient) diagnose() []Finding {
	var findings []Finding
	for _, diagnose := range diagnoses {
		findings = append(findings, diagnose(p)...)
	}
	if failure, failed := hpa.Failure(p.Autoscaler); failed && !slices.ContainsFunc(findings, func(f Finding) bool { return f.Severity == Problem }) &&
		failure.Type == autoscalingv2.AbleToScale {
		findings = append(findings, found(Problem, hpa.AutoscalerFailing, "The controller reports: %s.", failure.Message).
			fix("See its events with `kubectl -n %s describe hpa %s`.", p.Autoscaler.Namespace, p.Autoscaler.Name))
	}
	return findings
}

func (e *exam) checkAutoscalers(ctx context.Context, c *Check) {
	var list autoscalingv2.HorizontalPodAutoscalerList
	namespace := e.Namespace
	err := e.Client.List(ctx, &list, client.InNamespace(namespace))
	if apierrors.IsForbidden(err) && namespace == "" {
		c.add(unchecked("the autoscalers outside namespace "+e.Fallback, err))
		namespace = e.Fallback
		err = e.Client.List(ctx, &list, client.InNamespace(namespace))
	}
	if err != nil {
		c.add(unchecked("the autoscalers", err))
		return
	}
	byNamespace := map[string][]hpa.Autoscaler{}
	for _, a := range list.Items {
		byNamespace[a.Namespace] = append(byNamespace[a.Namespace], a)
	}
	var mu sync.Mutex
	var visits errgroup.Group
	visits.SetLimit(parallelCalls)
	for _, autoscalers := range byNamespace {
		around := sync.OnceValue(func() *surroundings { return e.survey(ctx, autoscalers) })
		for i := range autoscalers {
			visits.Go(func() error {
				findings := e.visit(ctx, &autoscalers[i], around())
				mu.Lock()
				defer mu.Unlock()
				if c.add(findings...); i == 0 {
					c.add(around().gaps...)
				}
				return nil
			})
		}
	}
	_ = visits.Wait() // A visit turns its errors into findings.
	c.add(e.unappliedSettings(ctx, namespace)...)
	slices.SortStableFunc(c.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Autoscaler, b.Autoscaler))
	})
	c.passed("%d in order", len(list.Items))
}

func (e *exam) survey(ctx context.Context, autoscalers []hpa.Autoscaler) *surroundings {
	s := &surroundings{autoscalers: autoscalers}
	namespace := autoscalers[0].Namespace
	read := func(what string, list client.ObjectList, opts ...client.ListOption) {
		if err := e.Client.List(ctx, list, append(opts, client.InNamespace(namespace))...); err != nil {
			gap := unchecked(what, err)
			gap.Namespace = namespace
			s.gaps = append(s.gaps, gap)
		}
	}
	var quotas corev1.ResourceQuotaList
	var events corev1.EventList
	var vertical unstructured.UnstructuredList
	read("the quotas", &quotas)
	read("for flapping", &events, client.MatchingFields{"involvedObject.kind": "HorizontalPodAutoscaler"})
	if e.apis.vpa {
		vertical.SetAPIVersion("autoscaling.k8s.io/v1")
		vertical.SetKind("VerticalPodAutoscalerList")
		read("for VerticalPodAutoscalers", &vertical)
	}
	s.quotas, s.events, s.vertical = quotas.Items, events.Items, vertical.Items
	return s
}

func (e *exam) visit(ctx context.Context, a *hpa.Autoscaler, around *surroundings) []Finding {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	var findings []Finding
	switch view, err := podcount.Look(ctx, e.Client, a, e.Now); {
	case hpa.IsManaged(a) && hpa.Workload(a).Name == hpa.SwitchedOff: // The operator is about to delete it.
	case podcount.IsUnscalable(err):
		findings = []Finding{found(Problem, hpa.NotScalable, "Its target, %s, does not exist or has no scale subresource.", hpa.Workload(a)).
			fix("Correct its scaleTargetRef, or delete the autoscaler.")}
	case errors.Is(err, podcount.ErrNoSelector):
		findings = []Finding{found(Problem, hpa.NotScalable, "The scale of %s has no selector, so its pods cannot be found.", hpa.Workload(a)).
			fix("Set labelSelectorPath in the scale subresource of the kind's CustomResourceDefinition.")}
	case err != nil:
		findings = []Finding{unchecked("it", err)}
	default:
		p := &patient{View: view, surroundings: around, apis: e.apis.metrics, now: e.Now}
		if workload := podcount.Object(a.Namespace, hpa.Workload(a)); e.Client.Get(ctx, client.ObjectKeyFromObject(workload), workload) == nil {
			p.workload = workload
			if template, err := change.TemplateOf(workload); err == nil && len(template.Spec.Containers) > 0 {
				p.template, p.pod = &template.Spec, &template.Spec
			}
		}
		if newest := podcount.Newest(view.Pods); newest != nil {
			p.pod = &newest.Spec
		}
		findings = p.diagnose()
	}
	for i := range findings {
		findings[i].Namespace, findings[i].Autoscaler = a.Namespace, a.Name
	}
	return findings
}

// unappliedSettings finds the Sizings that ask for an autoscaler which is not there, or not as asked.
func (e *exam) unappliedSettings(ctx context.Context, namespace string) []Finding {
	if !e.apis.trimtab {
		return nil
	}
	var sizings v1alpha1.SizingList
	if err := e.Client.List(ctx, &sizings, client.InNamespace(namespace)); err != nil {
		return []Finding{unchecked("the Sizings' autoscale settings", err)}
	}
	var findings []Finding
	for _, sizing := range sizings.Items {
		condition := meta.FindStatusCondition(sizing.Status.Conditions, v1alpha1.ConditionAutoscalingReady)
		if settings := sizing.Spec.Autoscale; settings == nil || !settings.Enabled || condition == nil || condition.Status != metav1.ConditionFalse {
			continue
		}
		code := reason.Code(condition.Reason)
		// An autoscaler that exists has had its own diagnosis.
		if managed := sizing.Status.Autoscale != nil && sizing.Status.Autoscale.Managed; managed && code != hpa.AutoscalingInvalid &&
			(code != hpa.RequestMissing || !sizing.Spec.Autoscale.Joint) {
			continue
		}
		finding := found(Problem, code, "The Sizing %s asks for autoscaling. %s", sizing.Name, condition.Message).
			fix("Remove the cause, or run `trimtab autoscale %s -n %s --off`.", sizing.Spec.Workload, sizing.Namespace)
		finding.Namespace = sizing.Namespace
		findings = append(findings, finding)
	}
	return findings
}
