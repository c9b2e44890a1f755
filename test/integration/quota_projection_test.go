package integration

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/test/controlplane"
	"trimtab.dev/trimtab/test/kit"
)

// TestQuotaProjectionAgreesWithTheAPIServer projects a change, then makes it: it resizes every pod and
// creates the missing replicas and the surge. Most caps are set at the projected need, or one unit under it.
// It has a control plane of its own, where no node or operator touches the pods.
func TestQuotaProjectionAgreesWithTheAPIServer(t *testing.T) {
	t.Parallel()
	plane, err := controlplane.Start(t.Context(), controlplane.Options{Dir: t.TempDir(), APIServerFlags: []string{"--disable-admission-plugins=ServiceAccount"}})
	kit.Must(t, err)
	defer plane.Stop()
	kit.Must(t, plane.StartControllers(t.Context(), "--controllers=resourcequota,serviceaccount"))
	cluster, err := kit.Connect(plane.Kubeconfig)
	kit.Must(t, err)
	c := cluster.Client
	kit.Must(t, errors.Join(
		c.Create(t.Context(), &schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: "high"}, Value: 10}),
		c.Create(t.Context(), &schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: "low"}, Value: 1}),
		c.Create(t.Context(), &nodev1.RuntimeClass{ObjectMeta: metav1.ObjectMeta{Name: "vm"}, Handler: "vm", Overhead: &nodev1.Overhead{PodFixed: projectionOverhead}}),
	))

	cases := make([]*projectionCase, 500)
	for seed := range cases {
		cases[seed] = newProjectionCase(seed)
	}
	for _, phase := range []func(*projectionCase, context.Context, client.Client) error{
		(*projectionCase).createPods, (*projectionCase).createQuotas, (*projectionCase).compare,
	} {
		var group errgroup.Group
		group.SetLimit(8)
		for _, each := range cases {
			group.Go(func() error {
				if err := phase(each, t.Context(), c); err != nil {
					t.Errorf("%s: %v", each.namespace, err)
				}
				return nil
			})
		}
		if kit.Must(t, group.Wait()); t.Failed() {
			return
		}
	}
	refused := len(slices.DeleteFunc(slices.Clone(cases), func(each *projectionCase) bool { return !each.refused }))
	t.Logf("the projection agrees on %d cases: %d admitted, %d refused", len(cases), len(cases)-refused, refused)
	if refused < 100 || refused > 400 {
		t.Errorf("%d cases are refused, which leaves one side barely tested", refused)
	}
}

var projectionOverhead = kit.Resources("30m", "20Mi")

type projectionCase struct {
	random          *rand.Rand
	namespace       string
	spec            corev1.PodSpec
	to              map[string]size.Size
	existing        int
	replicas, surge int
	shrinks         bool
	// pods holds the workload's existing pods, then a neighbour.
	pods    []*corev1.Pod
	refused bool
}

func newProjectionCase(seed int) *projectionCase {
	random := rand.New(rand.NewPCG(7, uint64(seed)))
	p := &projectionCase{random: random, namespace: fmt.Sprint("seed-", seed), to: map[string]size.Size{}, existing: random.IntN(4)}
	p.spec, p.shrinks = p.randomSpec(), p.oneIn(8)
	p.replicas = p.existing
	if !p.shrinks {
		p.replicas, p.surge = max(p.existing+random.IntN(3)-1, 1), random.IntN(3)
	}
	for _, c := range fit.FromSpec(&p.spec).Containers {
		to := c.From
		for _, r := range size.Resources {
			switch {
			case p.shrinks:
				to[r].Request -= to[r].Request / r.Unit() / 2 * r.Unit()
			case !p.oneIn(4):
				to[r] = p.randomSize()[r]
			}
		}
		p.to[c.Name] = to
	}
	return p
}

func (p *projectionCase) oneIn(n int) bool { return p.random.IntN(n) == 0 }

func (p *projectionCase) randomSize() (s size.Size) {
	for _, r := range size.Resources {
		s[r].Request = (10 + p.random.Int64N(500)) * r.Unit()
		s[r].Limit = s[r].Request + (1+p.random.Int64N(500))*r.Unit()
	}
	return s
}

func (p *projectionCase) randomSpec() corev1.PodSpec {
	spec := corev1.PodSpec{
		SchedulingGates:   []corev1.PodSchedulingGate{{Name: "example.com/held"}},
		PriorityClassName: []string{"", "high", "low"}[p.random.IntN(3)],
	}
	container := func(name string, i int) corev1.Container {
		c := corev1.Container{Name: fmt.Sprint(name, i), Image: "app"}
		p.randomSize().WriteTo(&c.Resources)
		return c
	}
	for i := range 1 + p.random.IntN(2) {
		spec.Containers = append(spec.Containers, container("app", i))
	}
	for i := range p.random.IntN(3) {
		c := container("init", i)
		if p.oneIn(2) {
			c.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
		}
		spec.InitContainers = append(spec.InitContainers, c)
	}
	if p.oneIn(3) {
		spec.ActiveDeadlineSeconds = new(int64(3600))
	}
	if p.oneIn(5) {
		spec.RuntimeClassName, spec.Overhead = new("vm"), projectionOverhead.DeepCopy()
	}
	if p.oneIn(3) {
		term := corev1.PodAffinityTerm{TopologyKey: "zone", Namespaces: []string{"other"}[:p.random.IntN(2)]}
		spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{term}}}
	}
	return spec
}

func (p *projectionCase) randomScopes() corev1.ResourceQuotaSpec {
	priority := func(operator corev1.ScopeSelectorOperator, values ...string) *corev1.ScopeSelector {
		return &corev1.ScopeSelector{MatchExpressions: []corev1.ScopedResourceSelectorRequirement{
			{ScopeName: corev1.ResourceQuotaScopePriorityClass, Operator: operator, Values: values},
		}}
	}
	return corev1.ResourceQuotaSpec{
		Scopes: [][]corev1.ResourceQuotaScope{
			nil, nil, nil, nil, {corev1.ResourceQuotaScopeTerminating}, {corev1.ResourceQuotaScopeNotTerminating},
			{corev1.ResourceQuotaScopeNotBestEffort}, {corev1.ResourceQuotaScopeCrossNamespacePodAffinity},
		}[p.random.IntN(8)],
		ScopeSelector: []*corev1.ScopeSelector{
			nil, nil, nil, nil, priority(corev1.ScopeSelectorOpIn, "high"), priority(corev1.ScopeSelectorOpNotIn, "high"),
			priority(corev1.ScopeSelectorOpExists), priority(corev1.ScopeSelectorOpDoesNotExist),
		}[p.random.IntN(8)],
	}
}

// createPods reports each pod's sizes as a kubelet would. Some are in the middle of a decrease.
func (p *projectionCase) createPods(ctx context.Context, c client.Client) error {
	if err := c.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: p.namespace}}); err != nil {
		return err
	}
	for i := range p.existing + 1 {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: p.namespace, Name: fmt.Sprint("pod-", i)}, Spec: *p.spec.DeepCopy()}
		if i == p.existing {
			pod.Spec = p.randomSpec()
		}
		// Admission learns of the classes through a cache.
		if err := kit.Poll(ctx, kit.Patience, func() error { return c.Create(ctx, pod) }); err != nil {
			return err
		}
		for _, each := range fit.FromSpec(&pod.Spec).Containers {
			status := corev1.ContainerStatus{Name: each.Name, Resources: &corev1.ResourceRequirements{}}
			if p.oneIn(5) {
				each.From = quota.Max(each.From, p.randomSize())
			}
			each.From.WriteTo(status.Resources)
			if each.Sidecar {
				pod.Status.InitContainerStatuses = append(pod.Status.InitContainerStatuses, status)
			} else {
				pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, status)
			}
		}
		if err := c.Status().Update(ctx, pod); err != nil {
			return err
		}
		p.pods = append(p.pods, pod)
	}
	return nil
}

func (p *projectionCase) project() *quota.Projection {
	template := fit.FromSpec(&p.spec)
	s := decide.Snapshot{Rules: &policy.Rules{}, Replicas: p.replicas, Shape: template.Shape, Quota: decide.Quota{Surge: p.surge}}
	var from, to []size.Size
	for _, c := range template.Containers {
		s.Containers = append(s.Containers, decide.Container{Name: c.Name, Sidecar: c.Sidecar})
		from, to = append(from, c.From), append(to, p.to[c.Name])
	}
	for _, pod := range p.pods[:p.existing] {
		live := decide.Pod{Shape: template.Shape}
		for i, status := range slices.Concat(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses) {
			live.Containers = append(live.Containers, decide.PodContainer{Present: true, Spec: from[i], Actual: size.FromRequirements(*status.Resources)})
		}
		s.Pods = append(s.Pods, live)
	}
	return s.Project(from, to)
}

// used is what Trimtab expects the quota controller to count.
func (p *projectionCase) used(object corev1.ResourceQuota) (used size.Size) {
	object.Spec.Hard = quota.List(size.Size{})
	for _, pod := range p.pods {
		if len(quota.CapsFor([]corev1.ResourceQuota{object}, &pod.Spec)) > 0 {
			used = quota.Sum(used, quota.Held(pod, nil))
		}
	}
	return used
}

func (p *projectionCase) createQuotas(ctx context.Context, c client.Client) error {
	projection := p.project()
	for i := range 1 + p.random.IntN(2) {
		object := corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Namespace: p.namespace, Name: fmt.Sprint("quota-", i)}, Spec: p.randomScopes()}
		object.Spec.Hard = corev1.ResourceList{}
		used := p.used(object)
		for _, d := range quota.Dimensions {
			hard, key := d.Of(used)+d.Of(projection.Need()), d.Key()
			switch {
			case p.shrinks:
				hard /= 2
			case d.Of(projection.After) <= d.Of(projection.Before):
				hard += 100000 * d.Resource.Unit() // New pods need room here too, but no more for the change.
			case p.oneIn(3):
				hard = max(hard-1, 0)
			case p.oneIn(6):
				hard = p.random.Int64N(2*hard + 1)
			}
			if !d.Limit && p.oneIn(3) {
				key = d.Resource.Name()
			}
			if !p.oneIn(5) {
				object.Spec.Hard[key] = d.Resource.Quantity(hard)
			}
		}
		if err := c.Create(ctx, &object); err != nil {
			return err
		}
	}
	return nil
}

func (p *projectionCase) compare(ctx context.Context, c client.Client) error {
	var quotas corev1.ResourceQuotaList
	err := kit.Poll(ctx, kit.Patience, func() error {
		if err := c.List(ctx, &quotas, client.InNamespace(p.namespace)); err != nil {
			return err
		}
		for _, object := range quotas.Items {
			used := p.used(object)
			object.Spec.Scopes, object.Spec.ScopeSelector = nil, nil
			for _, each := range quota.CapsFor([]corev1.ResourceQuota{object}, &p.spec) {
				if each.Uncounted || each.Used != each.Dimension.Of(used) {
					return fmt.Errorf("the controller counts %+v, and Trimtab %s", each, used)
				}
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	shortfalls := quota.CapsFor(quotas.Items, &p.spec).Check(p.project())
	err = p.change(ctx, c)
	p.refused = err != nil
	namesCap := func(s quota.Shortfall) bool {
		return strings.Contains(err.Error(), "exceeded quota: "+s.Quota) && strings.Contains(err.Error(), string(s.Key)+"=")
	}
	if (err == nil && len(shortfalls) > 0) || (err != nil && !slices.ContainsFunc(shortfalls, namesCap)) {
		return errors.Join(fmt.Errorf("the projection finds %+v, which is not the API server's answer", shortfalls), err)
	}
	return nil
}

func (p *projectionCase) change(ctx context.Context, c client.Client) error {
	resize := func(spec *corev1.PodSpec) {
		for name, to := range p.to {
			to.WriteTo(&fit.Find(spec, name).Resources)
		}
	}
	for _, pod := range p.pods[:p.existing] {
		resize(&pod.Spec)
		if err := c.SubResource("resize").Update(ctx, pod); err != nil {
			return err
		}
	}
	for i := p.existing; i < p.replicas+p.surge; i++ {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: p.namespace, Name: fmt.Sprint("new-", i)}, Spec: *p.spec.DeepCopy()}
		resize(&pod.Spec)
		if err := c.Create(ctx, pod); err != nil {
			return err
		}
	}
	return nil
}
