// Package showcase fills a sandbox so that every page of the console has something to show:
// two projects, an autoscaler, owners' values, and a week of history.
//
// The usage is generated. The sizes and reasons in that week are what the operator's decisions make of it.
package showcase

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/sandbox"
	"trimtab.dev/trimtab/test/simnode"
)

// Banner says on every page what the data is.
const Banner = "Demo: the nodes are simulated, and the week of usage is generated."

// recommendOnly is the namespace in which nothing is changed.
const recommendOnly = "analytics"

func labelled(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{"sim.trimtab.dev/generated": "true"}}
}

// Seed needs the operator to be running.
func Seed(ctx context.Context, box *sandbox.Sandbox) error {
	if err := prepare(ctx, box.Client); err != nil {
		return err
	}
	start := time.Now()
	if err := seedTotals(ctx, box.Client, start); err != nil {
		return err
	}
	var pasts []*past
	entries := map[string][]v1alpha1.JournalEntry{}
	for i := range apps {
		p := playWeek(&apps[i], start)
		pasts, entries[p.namespace] = append(pasts, p), append(entries[p.namespace], p.entries...)
	}
	for namespace, list := range entries {
		if err := create(ctx, box.Client, journal(namespace, list)); err != nil {
			return err
		}
	}
	for _, p := range pasts {
		if err := p.deploy(ctx, box, start); err != nil {
			return err
		}
	}
	return create(ctx, box.Client, &v1alpha1.Expectation{ObjectMeta: labelled("market-live", "spring-sale"), Spec: v1alpha1.ExpectationSpec{
		From: &metav1.Time{Time: start.AddDate(0, 0, 9).Truncate(24 * time.Hour)}, Duration: "96h", AtLeast: v1alpha1.AtLeastDeclared,
	}})
}

func create(ctx context.Context, c client.Client, objects ...client.Object) error {
	for _, object := range objects {
		if err := c.Create(ctx, object); err != nil {
			return fmt.Errorf("creating %T %s: %w", object, client.ObjectKeyFromObject(object), err)
		}
	}
	return nil
}

func prepare(ctx context.Context, c client.Client) error {
	amount := func(text string) *resource.Quantity { return new(resource.MustParse(text)) }
	projects := []*v1alpha1.Project{
		{ObjectMeta: labelled("", "market"), Spec: v1alpha1.ProjectSpec{DisplayName: "Marketplace", Tier: "medium", Environments: []v1alpha1.Environment{
			{Name: "live", Quota: &v1alpha1.QuotaOverride{CPURequest: amount("16"), CPULimit: amount("28"), MemoryRequest: amount("28Gi"), MemoryLimit: amount("48Gi")}},
			{Name: "staging"},
		}}},
		{ObjectMeta: labelled("", "billing"), Spec: v1alpha1.ProjectSpec{
			DisplayName: "Billing and invoices", Tier: "small", Environments: []v1alpha1.Environment{{Name: "live"}, {Name: "staging"}},
		}},
	}
	recommend, held := demoPolicy("recommend-only", recommendOnly), demoPolicy("keep-declared", "billing-live")
	recommend.Spec.Mode = v1alpha1.ModeRecommend
	held.Spec.Priority++
	held.Spec.Declared, held.Spec.PodSelector = v1alpha1.DeclaredBounds, &metav1.LabelSelector{MatchLabels: map[string]string{"app": "ledger"}}
	if err := create(ctx, c, projects[0], projects[1], &corev1.Namespace{ObjectMeta: labelled("", recommendOnly)},
		demoPolicy("products", "market-*", "billing-*"), recommend, held); err != nil {
		return err
	}
	prices := client.RawPatch(types.MergePatchType, []byte(`{"spec":{"prices":{"currency":"USD","coreMonth":"24","gibMonth":"3.2"}}}`))
	return kit.Poll(ctx, kit.Patience, func() error {
		for _, a := range apps {
			if err := c.Get(ctx, client.ObjectKey{Namespace: a.namespace, Name: "default"}, &corev1.ServiceAccount{}); err != nil {
				return err
			}
		}
		return c.Patch(ctx, &v1alpha1.Settings{ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.SettingsName}}, prices)
	})
}

// demoPolicy is the default policy, but quick to take its first readings.
func demoPolicy(name string, namespaces ...string) *v1alpha1.SizingPolicy {
	return &v1alpha1.SizingPolicy{ObjectMeta: labelled("", name), Spec: v1alpha1.SizingPolicySpec{
		Priority: 500, Mode: v1alpha1.ModeAuto, Namespaces: v1alpha1.NamespaceSelection{Include: namespaces},
		Timing: v1alpha1.Timing{Interval: v1alpha1.NewDuration(5 * time.Second), StartupGrace: v1alpha1.NewDuration(2 * time.Second)},
	}}
}

func journal(namespace string, entries []v1alpha1.JournalEntry) *v1alpha1.Journal {
	slices.SortStableFunc(entries, func(a, b v1alpha1.JournalEntry) int { return b.Time.Compare(a.Time.Time) })
	j := &v1alpha1.Journal{ObjectMeta: labelled(namespace, v1alpha1.JournalName)}
	counts := map[v1alpha1.Severity]int{}
	for i, entry := range entries {
		if counts[entry.Severity]++; counts[entry.Severity] <= v1alpha1.JournalEntriesPerSeverity {
			entry.ID = fmt.Sprintf("%016x", entry.Time.UnixMicro()-int64(i))
			j.Entries = append(j.Entries, entry)
		}
	}
	return j
}

func (a *app) reference() v1alpha1.WorkloadReference {
	if a.stateful {
		return v1alpha1.WorkloadReference{APIVersion: "apps/v1", Kind: "StatefulSet", Name: a.name}
	}
	return v1alpha1.WorkloadReference{APIVersion: "apps/v1", Kind: "Deployment", Name: a.name}
}

// deploy creates the workload last, so that the operator finds its history and its owner's values at first sight.
func (p *past) deploy(ctx context.Context, box *sandbox.Sandbox, start time.Time) error {
	history, err := p.usageHistory(start)
	if err != nil {
		return err
	}
	sizing := &v1alpha1.Sizing{ObjectMeta: labelled(p.namespace, history.Name), Spec: v1alpha1.SizingSpec{Workload: p.reference()}}
	if p.cpuTarget != 0 {
		sizing.Spec.Autoscale = &v1alpha1.Autoscale{
			Enabled: true, MinReplicas: new(int32(minReplicas)), MaxReplicas: new(int32(maxReplicas)), CPUTarget: &p.cpuTarget,
		}
	}
	for i := range p.containers {
		c := &p.containers[i]
		box.Nodes.SetLoad(simnode.Target{Namespace: p.namespace, Workload: p.name, Container: c.name}, p.load(c, start))
		if !c.owner.IsZero() {
			spec := v1alpha1.ContainerSpec{Name: c.name}
			for _, r := range size.Resources {
				r.Spec(&spec).Values = r.Values(c.owner[r])
			}
			sizing.Spec.Containers = append(sizing.Spec.Containers, spec)
		}
	}
	author := "demo"
	if p.held {
		author = "before-first-apply" // The API server's name for an author that it does not know.
	}
	return create(ctx, client.WithFieldOwner(box.Client, author), history, sizing, p.workload())
}

func (a *app) load(c *container, start time.Time) simnode.Load {
	return func(at simnode.Moment) simnode.Usage {
		usage := a.need(c, at.Now, start, at.Replicas)
		// The first pods may start at the declared size, which the week has outgrown.
		if limit := c.declared[size.Memory].Limit; kit.Actual(at.Pod, c.name).Limits.Memory().Value() <= limit {
			usage[size.Memory] = min(usage[size.Memory], 0.85*float64(limit))
		}
		if a.killedOnce && at.Restarts == 0 && at.Age > 3*time.Second {
			usage[size.Memory] *= 2
		}
		cache := c.cache * usage[size.Memory]
		return simnode.Usage{
			MilliCPU: int64(usage[size.CPU]), BurstCPU: int64(c.burst * usage[size.CPU]), Memory: int64(usage[size.Memory] - cache), ActiveCache: int64(cache),
		}
	}
}

func (a *app) workload() client.Object {
	var containers []corev1.Container
	for _, c := range a.containers {
		resources := corev1.ResourceRequirements{Requests: corev1.ResourceList{}, Limits: corev1.ResourceList{}}
		for _, r := range size.Resources {
			resources.Requests[r.Name()], resources.Limits[r.Name()] = r.Quantity(c.declared[r].Request), r.Quantity(c.declared[r].Limit)
		}
		containers = append(containers, corev1.Container{Name: c.name, Image: "example.test/simulated:1", Resources: resources})
	}
	builder := kit.App(a.namespace, a.name).Replicas(a.replicas)
	if a.stateful {
		set := builder.StatefulSet()
		set.Spec.Template.Spec.Containers = containers
		return set
	}
	deployment := builder.Deployment()
	deployment.Spec.Template.Spec.Containers = containers
	return deployment
}

// History returns one workload's generated week, for a benchmark to copy.
func History(start time.Time) (*v1alpha1.UsageHistory, []v1alpha1.JournalEntry, error) {
	p := playWeek(&apps[0], start)
	history, err := p.usageHistory(start)
	return history, p.entries, err
}
