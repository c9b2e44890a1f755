package prometheus

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"

	"trimtab.dev/trimtab/internal/engine/size"
)

// A store may hold several clusters under any label, so the label is found by what it does to the data. Its name only
// decides how much evidence is needed.
var (
	// ownLabel describes the container or the scrape, and differs within any cluster.
	ownLabel = regexp.MustCompile(`^(__.*|namespace|pod|container|id|name|image|uid|cpu|job|endpoint|service|metrics_path|` +
		`(pod|container|image)_.*|(.*_)?replica(_.*)?)$`)
	clusterLabel     = regexp.MustCompile(`(?i)(^|_|k8s|kube)cluster_?(name|id|uid)?$`)
	environmentLabel = regexp.MustCompile(`(?i)^(env|environment|stage|tenant|tenant_id|project_id|account|account_id)$`)
	// placeLabel describes the node, so the pods of one workload may differ in it.
	placeLabel = regexp.MustCompile(`(?i)instance|node|host|zone|^az$|rack|pool|shard|machine|^(arch|os)$|capacity|lifecycle|spot|gpu|` +
		`kubernetes_io|k8s_io|karpenter|amazonaws|google_com|azure_com|boot_id|system_uuid`)
)

// copiedNodeLabel is on containers only where the scrape copies every label of their node.
const copiedNodeLabel = "kubernetes_io_hostname"

// MixedError says that a namespace's history comes from more than one cluster.
type MixedError struct {
	Address, Namespace, Label string
	Values                    []string
	// Ours is the value that the running pods have, if that is known.
	Ours string
}

func (e *MixedError) Error() string {
	shown := make([]string, 0, len(e.Values))
	for _, value := range e.Values[:min(len(e.Values), 5)] {
		shown = append(shown, fmt.Sprintf("%.80q", value))
	}
	if more := len(e.Values) - len(shown); more > 0 {
		shown = append(shown, fmt.Sprintf("and %d more", more))
	}
	return fmt.Sprintf("%s mixes the namespace %s of several clusters: the label %s has the values %s", e.Address, e.Namespace, e.Label, strings.Join(shown, ", "))
}

// Hint says how to pick one.
func (e *MixedError) Hint() string {
	if e.Ours != "" {
		return fmt.Sprintf("This cluster's pods have the value %q. Pass --prometheus-label %s=%s.", e.Ours, e.Label, e.Ours)
	}
	return fmt.Sprintf("Pick this cluster with --prometheus-label %s=VALUE.", e.Label)
}

// checkUnmixed returns a *MixedError if some label divides the namespace between clusters.
func (c *Client) checkUnmixed(ctx context.Context, q *Query) error {
	labels, nodeLabelsCopied, err := c.suspectLabels(ctx, q)
	if err != nil || len(labels) == 0 {
		return err
	}
	hourly := *q
	hourly.Window = q.coarse()
	var streams [len(size.Resources)][]*model.SampleStream
	read := func(r size.Resource, function, metric string) error {
		expression := fmt.Sprintf("max by (pod, container, %s) (%s(%s[%s]))", strings.Join(labels, ", "), function,
			c.selector(metric, append(q.matchers(), realContainers)...), model.Duration(hourly.Step))
		return c.over(ctx, expression, hourly.Window, func(stream *model.SampleStream) { streams[r] = append(streams[r], stream) })
	}
	if err := read(size.Memory, "max_over_time", MemoryMetric); err != nil {
		return err
	}
	for _, label := range labels {
		memory := divide(streams[size.Memory], label)
		if len(memory.values) < 2 {
			continue
		}
		twice, differ := memory.seenTwice(8 * float64(size.Mi))
		if twice && !differ {
			if streams[size.CPU] == nil {
				if err := read(size.CPU, "rate", CPUMetric); err != nil {
					return err
				}
			}
			_, differ = divide(streams[size.CPU], label).seenTwice(0.01)
		}
		ours := memory.valuesOf(q.Running)
		// The pods that run here now prove which values belong to one cluster.
		withinCluster := twice || placeLabel.MatchString(label) || len(ours) > 1 || (nodeLabelsCopied && !environmentLabel.MatchString(label))
		if clusterLabel.MatchString(label) || differ || (!withinCluster && memory.sideBySide()) {
			mixed := &MixedError{Address: c.address, Namespace: q.Namespace, Label: label, Values: memory.values}
			if len(ours) == 1 {
				mixed.Ours = ours[0]
			}
			return mixed
		}
	}
	return nil
}

// suspectLabels lists the labels that could name a cluster, the likeliest first.
// It also reports whether the scrape copies every label of a node to its containers, as the chart "prometheus" does.
func (c *Client) suspectLabels(ctx context.Context, q *Query) (labels []string, nodeLabelsCopied bool, err error) {
	names, err := ask(ctx, c, func(ctx context.Context) (model.LabelNames, v1.Warnings, v1.Infos, error) {
		return c.api.LabelNames(ctx, []string{c.selector(MemoryMetric, append(q.matchers(), realContainers)...)}, q.first(), q.End)
	})
	if unsupported(err) && ctx.Err() == nil {
		names, err = model.LabelNames{"cluster", "cluster_id", "cluster_name", "k8s_cluster", "k8s_cluster_name", "env", "environment", "prometheus", "instance"}, nil
	}
	nodeLabelsCopied = slices.Contains(names, copiedNodeLabel)
	for _, name := range names {
		name := string(name)
		_, chosen := c.labels[name]
		// One label for the node is enough to tell two containers of one name apart.
		spare := placeLabel.MatchString(name) && name != "instance" && name != "node" && !clusterLabel.MatchString(name)
		if labelName.MatchString(name) && !ownLabel.MatchString(name) && !chosen && !spare {
			labels = append(labels, name)
		}
	}
	rank := func(label string) int {
		return slices.Index([]bool{clusterLabel.MatchString(label), environmentLabel.MatchString(label), !placeLabel.MatchString(label), true}, true)
	}
	slices.SortFunc(labels, func(a, b string) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b)) })
	return labels, nodeLabelsCopied, err
}

// division is a namespace's usage, by the values of one label. Series that lack the label are left out: it may have been added lately.
type division struct {
	values     []string
	containers map[containerKey]map[string]readings
}

type readings map[model.Time]float64

func divide(streams []*model.SampleStream, label string) *division {
	d, values := &division{containers: map[containerKey]map[string]readings{}}, map[string]bool{}
	for _, stream := range streams {
		key, value := keyOf(stream), string(stream.Metric[model.LabelName(label)])
		if value == "" {
			continue
		}
		values[value] = true
		into := ensure(d.containers, key, value)
		for _, point := range stream.Values {
			into[point.Timestamp] = max(into[point.Timestamp], float64(point.Value))
		}
	}
	d.values = slices.Sorted(maps.Keys(values))
	return d
}

func ensure[K comparable](all map[K]map[string]readings, key K, value string) readings {
	if all[key] == nil {
		all[key] = map[string]readings{}
	}
	if all[key][value] == nil {
		all[key][value] = readings{}
	}
	return all[key][value]
}

// seenTwice reports whether some container is on record under two values at once, and whether the two records disagree.
// Two scrapes of one container agree. Amounts that are closer than the noise always do.
func (d *division) seenTwice(noise float64) (twice, differ bool) {
	for _, byValue := range d.containers {
		eachLastingOverlap(byValue, func(a, b readings, shared []model.Time) {
			apart := 0
			for _, at := range shared {
				if gap := math.Abs(a[at] - b[at]); gap > noise && gap > 0.2*max(a[at], b[at]) {
					apart++
				}
			}
			twice, differ = true, differ || 2*apart > len(shared)
		})
	}
	return twice, differ
}

// sideBySide reports whether some workload runs under two values at once.
func (d *division) sideBySide() (found bool) {
	workloads := map[Owner]map[string]readings{}
	for key, byValue := range d.containers {
		for value, points := range byValue {
			maps.Copy(ensure(workloads, ownerByName(key.pod), value), points)
		}
	}
	for _, byValue := range workloads {
		eachLastingOverlap(byValue, func(_, _ readings, _ []model.Time) { found = true })
	}
	return found
}

// eachLastingOverlap compares the longest record with each other one, and visits those that run beside it for most
// of their time. A pod that moves, or a rollout, overlaps for a step or two.
func eachLastingOverlap(byValue map[string]readings, visit func(a, b readings, shared []model.Time)) {
	values := slices.SortedFunc(maps.Keys(byValue), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(byValue[b]), len(byValue[a])), cmp.Compare(a, b))
	})
	longest := byValue[values[0]]
	for _, value := range values[1:] {
		var shared []model.Time
		for at := range byValue[value] {
			if _, both := longest[at]; both {
				shared = append(shared, at)
			}
		}
		if len(shared) > 2 && 2*len(shared) > len(byValue[value]) {
			visit(longest, byValue[value], shared)
		}
	}
}

// valuesOf lists the values that the pods have. A pod with several values says nothing.
func (d *division) valuesOf(pods []Witness) []string {
	wanted, values := map[string]bool{}, map[string]bool{}
	for _, pod := range pods {
		wanted[pod.name] = true
	}
	for key, byValue := range d.containers {
		for value := range byValue {
			// A StatefulSet's pod has the same name in every cluster, and may be on record in the other one only.
			if wanted[key.pod] && len(byValue) == 1 && ownerByName(key.pod).Kind != "StatefulSet" {
				values[value] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(values))
}
