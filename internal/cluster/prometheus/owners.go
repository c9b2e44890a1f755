package prometheus

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"

	"trimtab.dev/trimtab/api/v1alpha1"
)

// Owner is a pod's workload.
type Owner struct{ Kind, Name string }

// owners asks kube-state-metrics for the controller of each pod, and for that of its ReplicaSet or Job.
func (c *Client) owners(ctx context.Context, q *Query) (map[string]Owner, error) {
	namespace := fmt.Sprintf("namespace=%q", q.Namespace)
	selectors := []string{c.selector("kube_pod_owner", q.matchers()...), c.selector("kube_replicaset_owner", namespace), c.selector("kube_job_owner", namespace)}
	found, err := ask(ctx, c, func(ctx context.Context) ([]model.LabelSet, v1.Warnings, v1.Infos, error) {
		return c.api.Series(ctx, selectors, q.first(), q.End)
	})
	if tooHeavy(err) && ctx.Err() == nil {
		err = nil // The pods' names will have to do.
	}
	parents := map[Owner]Owner{}
	for _, labels := range found {
		parent := Owner{string(labels["owner_kind"]), string(labels["owner_name"])}
		if parent.Kind == "" || parent.Kind == "<none>" || parent.Kind == "Node" || labels["owner_is_controller"] == "false" {
			continue
		}
		switch labels[model.MetricNameLabel] {
		case "kube_pod_owner":
			parents[Owner{"Pod", string(labels["pod"])}] = parent
		case "kube_replicaset_owner":
			parents[Owner{"ReplicaSet", string(labels["replicaset"])}] = parent
		default:
			parents[Owner{"Job", string(labels["job_name"])}] = parent
		}
	}
	owners := map[string]Owner{}
	for child, parent := range parents {
		if child.Kind != "Pod" {
			continue
		}
		// A ReplicaSet whose own owner is not on record says less than the pod's name.
		if above, ok := parents[parent]; ok {
			owners[child.Name] = above
		} else if parent.Kind != "ReplicaSet" && (parent.Kind != "Job" || !scheduledJob.MatchString(parent.Name)) {
			owners[child.Name] = parent
		}
	}
	return owners, err
}

// Workload is a workload that exists now.
type Workload struct {
	Owner
	// Pods holds the names of its present pods.
	Pods []string
}

// isSeries reports whether it is all the Jobs whose generated names have one stem.
func (w *Workload) isSeries() bool { return w.Kind == "Job" && strings.HasSuffix(w.Name, "-") }

// PodPattern is a regular expression for the names of the workload's pods, past and present.
func (w *Workload) PodPattern() string {
	pattern := w.generatedNames()
	known := regexp.MustCompile(`^(?:` + pattern + `)$`)
	for _, pod := range w.Pods {
		if !known.MatchString(pod) {
			pattern += "|" + regexp.QuoteMeta(pod)
		}
	}
	return pattern
}

func (w *Workload) generatedNames() string {
	prefix := w.Name + "-"
	cut := regexp.QuoteMeta(prefix[:min(len(prefix), longestPrefix)])
	twoLevels := func(middle string) string {
		pattern := regexp.QuoteMeta(prefix) + middle + "-" + random
		if room := longestPrefix - len(prefix); room <= len("0123456789") {
			pattern += fmt.Sprintf("|%s[a-z0-9]{%d}", cut, max(room, 0)+5)
		}
		return pattern
	}
	if w.isSeries() {
		return regexp.QuoteMeta(w.Name) + ".+"
	}
	switch w.Kind {
	case "Pod":
		return regexp.QuoteMeta(w.Name)
	case "Deployment", "Rollout":
		return twoLevels(templateHash)
	case "CronJob":
		return twoLevels(schedule)
	case "StatefulSet":
		return regexp.QuoteMeta(prefix) + ordinal
	case "DaemonSet", "ReplicaSet", "ReplicationController":
		return cut + random
	default:
		return cut + "(?:" + ordinal + "-)?" + random + "|" + regexp.QuoteMeta(prefix) + ordinal
	}
}

// Among returns a function that finds a pod's workload in a list: its index, or -1.
// Present pods count first, then what kube-state-metrics recorded, then the longest name that fits.
func (u *Usage) Among(workloads []Workload) func(pod string) int {
	present, byOwner := map[string]int{}, map[Owner]int{}
	patterns := make([]*regexp.Regexp, len(workloads))
	for i := range workloads {
		w := &workloads[i]
		byOwner[w.Owner], patterns[i] = i, regexp.MustCompile(`^(?:`+w.generatedNames()+`)$`)
		for _, pod := range w.Pods {
			present[pod] = i
		}
	}
	// A group's pods have owners of their own, whose earlier pods belong to it too.
	for _, pod := range slices.Sorted(maps.Keys(present)) {
		if owner, recorded := u.owners[pod]; recorded {
			if _, listed := byOwner[owner]; !listed {
				byOwner[owner] = present[pod]
			}
		}
	}
	return func(pod string) int {
		if i, ok := present[pod]; ok {
			return i
		}
		if owner, recorded := u.owners[pod]; recorded {
			if i, ok := byOwner[owner]; ok {
				return i
			}
			if stem, generated := v1alpha1.Stem(owner.Name); generated {
				if i, ok := byOwner[Owner{owner.Kind, stem}]; ok {
					return i
				}
			}
			return -1
		}
		return bestNamed(pod, workloads, patterns)
	}
}

// bestNamed is the workload with the longest name that fits a pod's, or -1. Two workloads whose names differ only
// after the cut fit equally well, and neither gets the pod.
func bestNamed(pod string, workloads []Workload, patterns []*regexp.Regexp) int {
	best, longest, tied := -1, 0, false
	for i := range workloads {
		w := &workloads[i]
		name := w.Name[:min(len(w.Name), longestPrefix)]
		if len(name) < longest || !strings.HasPrefix(pod, name) || !patterns[i].MatchString(pod) || !couldMake(w, pod) {
			continue
		}
		if tied = longest == longestPrefix; len(name) > longest {
			best, longest = i, len(name)
		}
	}
	if tied {
		return -1
	}
	return best
}

// couldMake tells a CronJob's pods from those of a Deployment of the same name: a schedule fits the pattern of a template hash.
func couldMake(w *Workload, pod string) bool {
	named := ownerByName(pod)
	switch w.Kind {
	case "Job":
		return !w.isSeries() // Its stem fits the pods of any workload whose name begins so.
	case "Deployment", "Rollout":
		return named.Kind != "CronJob"
	case "CronJob":
		return named.Kind != "Deployment"
	}
	return true
}
