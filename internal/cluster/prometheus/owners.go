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
)

// Owner is a pod's workload.
type Owner struct{ Kind, Name string }

// owners asks kube-state-metrics for the controller of each pod, and for that of its ReplicaSet or Job.
func (in *inquiry) owners(ctx context.Context, q *Query) (map[string]Owner, error) {
	namespace := fmt.Sprintf("namespace=%q", q.Namespace)
	selectors := []string{in.selector("kube_pod_owner", q.matchers()...), in.selector("kube_replicaset_owner", namespace), in.selector("kube_job_owner", namespace)}
	found, err := ask(ctx, in, func(ctx context.Context) ([]model.LabelSet, v1.Warnings, v1.Infos, error) {
		return in.api.Series(ctx, selectors, q.first(), q.End)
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

// What controllers add to their own name to name a pod.
const (
	random       = `[a-z0-9]{5}`
	templateHash = `(?:[bcdfghjklmnpqrstvwxz0-9]{6,10}|[a-f0-9]{8,10})`
	schedule     = `[0-9]{8,}`
	ordinal      = `[0-9]+`
	// longestPrefix is where the API server cuts a name before it adds five random characters.
	longestPrefix = 58
)

var (
	scheduledJob = regexp.MustCompile(`-` + schedule + `$`)
	// podNames are tried in order. Where nothing else speaks for it, a random part must have Kubernetes' alphabet, which spells no words.
	podNames = []*regexp.Regexp{
		regexp.MustCompile(`^(.+)-(?:` + templateHash + `|` + schedule + `)-` + random + `$`),
		regexp.MustCompile(`^(.+)-[bcdfghjklmnpqrstvwxz2456789]{5}$`),
		regexp.MustCompile(`^(.+)-` + ordinal + `$`),
	}
)

// WorkloadName is the name of a pod's workload, by kube-state-metrics or else by the pod's name.
func (u *Usage) WorkloadName(pod string) string {
	if owner, ok := u.owners[pod]; ok {
		return owner.Name
	}
	for _, shape := range podNames {
		if parts := shape.FindStringSubmatch(pod); parts != nil {
			return parts[1]
		}
	}
	return pod
}

// Workload is a workload that exists now.
type Workload struct {
	Owner
	// Pods holds the names of its present pods.
	Pods []string
}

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
			return -1
		}
		best := -1
		for i := range workloads {
			name := workloads[i].Name
			if strings.HasPrefix(pod, name[:min(len(name), longestPrefix)]) && patterns[i].MatchString(pod) && (best < 0 || len(name) > len(workloads[best].Name)) {
				best = i
			}
		}
		return best
	}
}
