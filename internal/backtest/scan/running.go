package scan

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/backfill"
	"trimtab.dev/trimtab/internal/cluster/observe"
	"trimtab.dev/trimtab/internal/cluster/paging"
	"trimtab.dev/trimtab/internal/cluster/prometheus"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/history"
	"trimtab.dev/trimtab/internal/engine/state"
	"trimtab.dev/trimtab/internal/engine/templatesize"
	"trimtab.dev/trimtab/internal/engine/variant"
	"trimtab.dev/trimtab/internal/user/group"
)

// Running is a workload in the cluster, with all that the size of its template rests on.
type Running struct {
	Namespace string
	Ref       v1alpha1.WorkloadReference
	Pods      int
	Labels    labels.Set
	// Template is nil where the workload has none.
	Template *corev1.PodTemplateSpec
	templatesize.Workload

	view *observe.View
}

func labelsOf(ctx context.Context, w *observe.Workload, namespaces *group.Namespaces) (labels.Set, error) {
	var own map[string]string
	if w.Object != nil && w.Ref.Kind != v1alpha1.KindGroup {
		own = w.Object.GetLabels()
	}
	outer, err := namespaces.Of(ctx, w.Namespace)
	return group.Labels(own, w.Example().Labels, outer), err
}

// Running lists the workloads with what the operator knows of them, where it is installed: their histories, their
// owners' values and, if clusterPolicies is set, their policies. It also returns what a reader should be warned of.
func (s *Scanner) Running(ctx context.Context, clusterPolicies bool) (running []*Running, warnings []string, err error) {
	config, err := s.observer.Config(ctx)
	if err != nil {
		return nil, nil, err
	}
	histories, warnings, err := s.histories(ctx)
	if err != nil {
		return nil, nil, err
	}
	namespaces := &group.Namespaces{Client: s.Client}
	for _, found := range slices.Concat(s.namespaces...) {
		w := found.view.Workload
		sizing, err := s.observer.Sizing(ctx, w.Namespace, w.Ref.SizingName())
		if err != nil {
			return nil, nil, err
		}
		view := found.view
		if sizing != nil {
			rules := s.Rules
			if clusterPolicies {
				rules = cmp.Or(config.Policies.Named(sizing.Status.Policy), rules)
			}
			if view, err = s.observer.Describe(ctx, config, rules, w, sizing, s.Now()); err != nil {
				return nil, nil, err
			}
		}
		past := arranged(histories[client.ObjectKey{Namespace: w.Namespace, Name: w.Ref.SizingName()}], &view.Snapshot)
		r := &Running{Namespace: w.Namespace, Ref: w.Ref, Pods: w.LivePods(), Template: w.Template, view: view, Workload: templatesize.Workload{
			Snapshot: decide.Recall(&view.Snapshot, past, s.Now()), State: past, LeftAlone: view.LeftAlone, Now: s.Now(),
		}}
		if r.Labels, err = labelsOf(ctx, w, namespaces); err != nil {
			return nil, nil, err
		}
		running = append(running, r)
	}
	if s.cluster.Forbidden["SizingPolicy"] != nil && clusterPolicies && len(histories) > 0 {
		warnings = append(warnings, "You may not list SizingPolicies, so the sizes follow the default policy.")
	}
	return running, append(warnings, s.warnings...), nil
}

// Prices are those of the cluster's Settings, or nil where there are none that this reader can see.
func (s *Scanner) Prices(ctx context.Context) *v1alpha1.Prices {
	config, err := s.observer.Config(ctx)
	if err != nil {
		return nil
	}
	return config.Settings.Prices
}

// SeesAutoscalers fails for a reader who may not list them. A new request would move the point at which one adds pods.
func (s *Scanner) SeesAutoscalers() error {
	if err := s.cluster.Forbidden["HorizontalPodAutoscaler"]; err != nil {
		return fmt.Errorf("a request that an autoscaler tracks must stay, so they must be known: %w", err)
	}
	return nil
}

// histories reads the operator's. There are none where it is not installed.
func (s *Scanner) histories(ctx context.Context) (histories map[client.ObjectKey]*state.Workload, warnings []string, err error) {
	histories = map[client.ObjectKey]*state.Workload{}
	err = paging.Each(ctx, s.Client, &v1alpha1.UsageHistoryList{}, func(page *v1alpha1.UsageHistoryList) error {
		for i := range page.Items {
			saved := &page.Items[i]
			past, err := state.Decode(saved.Format, saved.Data)
			if err != nil {
				warnings = append(warnings, fmt.Sprintf("The operator's history of %s in namespace %s is not used: %v.", saved.Workload, saved.Namespace, err))
			}
			histories[client.ObjectKeyFromObject(saved)] = past
		}
		return nil
	}, client.InNamespace(s.Namespace))
	switch {
	case apierrors.IsForbidden(err):
		return histories, []string{"You may not list UsageHistories, so the operator's history is not used."}, nil
	case meta.IsNoMatchError(err) || apierrors.IsNotFound(err):
		return histories, nil, nil
	default:
		return histories, warnings, err
	}
}

// arranged returns a state that has each of the snapshot's variants, with the same default one. past may be nil.
// What is remembered of a size of node is never taken for another's.
func arranged(past *state.Workload, whole *decide.Snapshot) *state.Workload {
	if past == nil {
		past = &state.Workload{}
	}
	if past.Of(whole.Variant.Name) == nil && !variant.ByNode(past.Variant) {
		past.Variant = whole.Variant.Name
	}
	for _, each := range whole.All() {
		if name := each.Variant.Name; name != "" && past.Of(name) == nil {
			past.Variants = append(past.Variants, &state.Workload{Variant: name})
		}
	}
	if own := past.Of(whole.Variant.Name); own != nil && own != past {
		past.Promote(own)
	}
	return past
}

// Backfill gives the wanted workloads the history that Prometheus has, where that is the longer one.
// All of a namespace's workloads are needed to tell whose a pod was. It calls progress after each namespace.
func Backfill(ctx context.Context, source *prometheus.Client, window prometheus.Window, all, wanted []*Running, progress func()) error {
	byNamespace := map[string][]*Running{}
	for _, r := range all {
		byNamespace[r.Namespace] = append(byNamespace[r.Namespace], r)
	}
	for _, first := range wanted {
		neighbours := byNamespace[first.Namespace]
		if delete(byNamespace, first.Namespace); neighbours == nil {
			continue
		}
		views, workloads := make([]*observe.View, len(neighbours)), make([]*observe.Workload, len(neighbours))
		for i, r := range neighbours {
			views[i], workloads[i] = r.view, r.view.Workload
		}
		usage, err := source.Usage(ctx, backfill.Query(window, views...))
		if err != nil {
			return err
		}
		for i, assigned := range backfill.Assign(usage, workloads) {
			for _, series := range assigned {
				var past history.Usage
				for sample := range series.Samples() {
					past.Add(sample)
				}
				// Prometheus does not tell the variants apart, and one template serves them all.
				for _, each := range neighbours[i].State.All() {
					each.Ensure(series.Container).Usage.Adopt(&past)
				}
			}
		}
		progress()
	}
	return nil
}
