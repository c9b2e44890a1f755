// Package scan works out sizes, savings and risks for a cluster in which nothing is installed. It only reads.
package scan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/backfill"
	"trimtab.dev/trimtab/internal/cluster/cache"
	"trimtab.dev/trimtab/internal/cluster/observe"
	"trimtab.dev/trimtab/internal/cluster/prometheus"
	"trimtab.dev/trimtab/internal/engine"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/state"
	"trimtab.dev/trimtab/internal/engine/strain"
	"trimtab.dev/trimtab/internal/user/group"
	"trimtab.dev/trimtab/internal/user/nodecount"
)

// Options is what to scan, and how to size it.
type Options struct {
	Client client.Client
	Meter  *observe.Meter
	// Namespace is empty for all but kube-system, which Trimtab never touches.
	Namespace string
	Rules     *policy.Rules
	Now       func() time.Time
	Selector  group.Selector
	GroupBy   group.By
}

// Scanner holds the workloads of a cluster, and what is known of their usage.
type Scanner struct {
	Options
	cluster  *cache.Listing
	observer *observe.Observer
	config   *observe.Config
	// namespaces is in order, and so are the workloads of each.
	namespaces [][]*subject
	warnings   []string
}

// subject is one workload under the scan.
type subject struct {
	view  *observe.View
	state state.Workload
	// promises is by variant.
	promises map[string]*promises
	// throttled is what Prometheus has of its namespace. It is nil without Prometheus.
	throttled strain.Readings
}

// New lists the workloads.
func New(ctx context.Context, options Options) (*Scanner, error) {
	rules := *options.Rules
	// A scan cannot wait for pods to settle.
	rules.Mode, rules.Timing.StartupGrace = v1alpha1.ModeRecommend, 0
	options.Rules = &rules
	cluster := cache.NewListing(options.Client, options.Namespace)
	observer, err := observe.New(ctx, observe.Options{Cache: cluster, Live: options.Client, Meter: options.Meter})
	if err = cmp.Or(err, cluster.Forbidden["Pod"]); err != nil {
		return nil, err
	}
	s := &Scanner{Options: options, cluster: cluster, observer: observer, config: observe.NewConfig(nil, &v1alpha1.SettingsSpec{}, "")}
	if err := s.find(ctx, cluster); err != nil {
		return nil, err
	}
	// Trimtab's own kinds and Namespaces matter only where it is installed.
	refused := slices.DeleteFunc(slices.Sorted(maps.Keys(cluster.Forbidden)), func(kind string) bool {
		countsNodes := s.Namespace == metav1.NamespaceAll && (kind == "Node" || kind == "PodDisruptionBudget") // The count says so itself.
		return countsNodes || kind == "Namespace" || s.Client.Scheme().Recognizes(v1alpha1.GroupVersion.WithKind(kind))
	})
	if len(refused) > 0 {
		s.warnings = append(s.warnings, "You may not list these kinds, so the scan does without them: "+strings.Join(refused, ", ")+".")
	}
	return s, nil
}

func (s *Scanner) find(ctx context.Context, cluster *cache.Listing) error {
	refs := map[string]map[string]v1alpha1.WorkloadReference{}
	for _, kind := range append(observe.WorkloadKinds(), &corev1.Pod{}) {
		objects, err := cluster.All(ctx, kind)
		if err != nil {
			return err
		}
		for _, object := range objects {
			namespace := object.GetNamespace()
			ref, err := s.observer.WorkloadOf(ctx, object)
			if err != nil && !errors.Is(err, observe.ErrOwnerNotCached) {
				return err
			}
			if refs[namespace] == nil {
				refs[namespace] = map[string]v1alpha1.WorkloadReference{}
			}
			refs[namespace][ref.Name+" "+ref.String()] = ref
		}
	}
	if s.Namespace == metav1.NamespaceAll {
		delete(refs, metav1.NamespaceSystem)
	}
	for _, namespace := range slices.Sorted(maps.Keys(refs)) {
		var subjects []*subject
		for _, key := range slices.Sorted(maps.Keys(refs[namespace])) {
			w, err := s.observer.Find(ctx, namespace, refs[namespace][key])
			if err != nil {
				return err
			}
			if w == nil {
				continue
			}
			found := &subject{view: &observe.View{Workload: w}, promises: map[string]*promises{}}
			if err := s.describe(ctx, found); err != nil {
				return err
			}
			subjects = append(subjects, found)
		}
		if len(subjects) > 0 {
			s.namespaces = append(s.namespaces, subjects)
		}
	}
	return nil
}

func (s *Scanner) describe(ctx context.Context, w *subject) (err error) {
	w.view, err = s.observer.Describe(ctx, s.config, s.Rules, w.view.Workload, nil, s.Now())
	return err
}

// Namespaces is how many namespaces have workloads.
func (s *Scanner) Namespaces() int { return len(s.namespaces) }

// Sample takes one reading of every pod from the metrics API.
func (s *Scanner) Sample(ctx context.Context) error {
	if err := s.Meter.Refresh(ctx, s.Namespace); err != nil {
		return fmt.Errorf("reading the metrics API: %w", err)
	}
	_ = s.observer.MeasureNodes(ctx, 0, s.Now()) // Without readings of nodes, the sizes say so.
	for _, w := range slices.Concat(s.namespaces...) {
		if err := s.describe(ctx, w); err != nil {
			return err
		}
		engine.Step(&w.view.Snapshot, &w.state, s.Now())
	}
	return nil
}

// Learn reads history from Prometheus. It calls progress after each namespace.
func (s *Scanner) Learn(ctx context.Context, source *prometheus.Client, window prometheus.Window, progress func()) error {
	for _, subjects := range s.namespaces {
		views, workloads := make([]*observe.View, len(subjects)), make([]*observe.Workload, len(subjects))
		for i, w := range subjects {
			views[i], workloads[i] = w.view, w.view.Workload
		}
		query := backfill.Query(window, views...)
		usage, err := source.Usage(ctx, query)
		if err != nil {
			return err
		}
		for i, series := range backfill.Assign(usage, workloads) {
			subjects[i].learn(series)
		}
		if err := s.learnThrottling(ctx, source, query, subjects); err != nil {
			return err
		}
		progress()
	}
	return nil
}

// Result concludes the scan. Prices may be nil.
func (s *Scanner) Result(ctx context.Context, source string, prices *v1alpha1.Prices) (*Result, error) {
	result := &Result{Source: source, Workloads: []Workload{}, Warnings: slices.Clone(s.warnings)}
	var members []group.Member
	namespaces := &group.Namespaces{Client: s.Client}
	for _, w := range slices.Concat(s.namespaces...) {
		member := group.Member{Namespace: w.view.Workload.Namespace}
		if s.Selector.Given() || s.GroupBy.Label() != "" {
			var err error
			if member.Labels, err = labelsOf(ctx, w.view.Workload, namespaces); err != nil {
				return nil, err
			}
		}
		// With neither pods nor history there is nothing to say, as of a Job that finished long ago.
		if row := w.conclude(s.Now()); s.Selector.Matches(member.Labels) && (row.Pods > 0 || row.measured()) {
			s.addThrottling(ctx, w, &row, result)
			result.add(row)
			member.Pods, member.Now, member.After = row.Pods, row.Declared.Size(), row.Declared.Size().Minus(row.Savings.Size())
			members = append(members, member)
		}
	}
	result.price(prices)
	result.Groups = s.GroupBy.Sum(members, prices)
	// Nodes are freed by all of their pods together.
	if s.Namespace != metav1.NamespaceAll || s.Selector.Given() {
		return result, nil
	}
	sizes := nodecount.Sizes{}
	for _, w := range slices.Concat(s.namespaces...) {
		for _, each := range w.view.Snapshot.All() {
			name, noted := each.Variant.Name, w.promises[each.Variant.Name]
			if len(w.view.Snapshot.Variants) == 0 {
				name = ""
			}
			sizes.Set(w.view.Workload.Namespace, w.view.Workload.Ref, name, noted.request, noted.peak)
		}
	}
	count, err := nodecount.Count(ctx, s.cluster, s.observer, sizes, prices)
	if err != nil {
		return nil, err
	}
	result.Pools, result.Nodes, result.Warnings = count.Pools, count.Totals, append(result.Warnings, count.Missing...)
	return result, nil
}
