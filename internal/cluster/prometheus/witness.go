package prometheus

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
)

const (
	// mostWitnesses is how many pods one question to the store names, and mostListed how many one list of pods has.
	mostWitnesses, mostListed = 30, 200
	// podInfoMetric is from kube-state-metrics. It has the pod's UID even in a store that drops cAdvisor's label id.
	podInfoMetric = "kube_pod_info"
)

// cgroupOfPod finds the UID in a cgroup's path. Under systemd it has underscores, and that of a static pod is a hash.
// It takes the last one, since a node may itself run in a pod.
var cgroupOfPod = regexp.MustCompile(`.*pod([0-9a-f]{8}(?:[-_]?[0-9a-f]{4}){3}[-_]?[0-9a-f]{12})`)

// Witness is a pod that exists in this cluster. A store that has it on record is shown to hold this cluster.
type Witness struct {
	namespace, name, node string
	// uids has the pod's UID, and for a static pod also the one that its kubelet uses.
	uids []string
	// random is true if the API server made up its name, so that no other cluster has it by chance.
	random bool
	// since is when its oldest running container started. It is zero if none runs.
	since time.Time
}

// WitnessOf keeps what tells a pod from its namesakes.
func WitnessOf(pod *corev1.Pod) Witness {
	w := Witness{namespace: pod.Namespace, name: pod.Name, node: pod.Spec.NodeName, uids: []string{string(pod.UID)}}
	if hash := pod.Annotations[corev1.MirrorPodAnnotationKey]; hash != "" {
		w.uids = append(w.uids, hash)
	}
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil {
		w.random = slices.Contains([]string{"ReplicaSet", "ReplicationController", "DaemonSet", "Job"}, owner.Kind) && randomEnd.MatchString(pod.Name)
	}
	for i := range pod.Status.ContainerStatuses {
		if running := pod.Status.ContainerStatuses[i].State.Running; running != nil {
			w.since = earlier(w.since, running.StartedAt.Time)
		}
	}
	return w
}

var randomEnd = regexp.MustCompile(v1alpha1.RandomLetter + `{5}$`)

// earlier takes a zero time for none.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}

// choose picks the pods that are likeliest to be on record, from as many namespaces as it can.
func choose(pods []Witness) []Witness {
	pods = slices.Clone(pods)
	last := func(is bool) int { return slices.Index([]bool{!is, is}, true) }
	slices.SortFunc(pods, func(a, b Witness) int {
		return cmp.Or(last(a.since.IsZero())-last(b.since.IsZero()), last(!a.random)-last(!b.random), a.since.Compare(b.since), cmp.Compare(a.name, b.name))
	})
	var rounds [mostWitnesses][]Witness
	taken := map[string]int{}
	for _, w := range pods {
		if round := taken[w.namespace]; round < mostWitnesses {
			rounds[round], taken[w.namespace] = append(rounds[round], w), round+1
		}
	}
	pods = slices.Concat(rounds[:]...)
	return slices.Clone(pods[:min(len(pods), mostWitnesses)])
}

// witnessesIn lists some pods of a namespace, or of the cluster for "". There are none where they may not be listed.
func (c *Client) witnessesIn(ctx context.Context, namespace string) ([]Witness, error) {
	return remember(c, "pods "+namespace, briefly, func() (found []Witness, err error) {
		places := []string{namespace}
		if namespace == metav1.NamespaceAll {
			// The first page of a large cluster's pods may hold only a few namespaces.
			places = append(places, metav1.NamespaceSystem)
		}
		for _, place := range places {
			var pods corev1.PodList
			if err := c.cluster.List(ctx, &pods, client.InNamespace(place), client.Limit(mostListed)); err != nil && !apierrors.IsForbidden(err) {
				return nil, fmt.Errorf("listing pods, to check that %s holds this cluster: %w", c, err)
			}
			for i := range pods.Items {
				found = append(found, WitnessOf(&pods.Items[i]))
			}
		}
		return choose(found), nil
	})
}

// likeness is how sure it is that a series is that of a pod.
type likeness int

const (
	unlike likeness = iota
	// sameName is all that a StatefulSet's pods have in common in two clusters.
	sameName
	// sameNode is good evidence but no proof, since two clusters may both have a node worker-1.
	sameNode
	samePod
)

func (w *Witness) likeness(series model.LabelSet) likeness {
	uid := string(cmp.Or(series["uid"], series["pod_uid"], series["k8s_pod_uid"]))
	if found := cgroupOfPod.FindStringSubmatch(string(series["id"])); found != nil {
		uid = strings.ReplaceAll(found[1], "_", "-")
	}
	node := string(cmp.Or(series["node"], series["k8s_node_name"], series["instance"]))
	switch {
	case string(series["namespace"]) != w.namespace || string(series["pod"]) != w.name:
		return unlike
	case uid != "" && !slices.Contains(w.uids, uid):
		return unlike // Even a random name is there twice if a cluster was restored from another's backup.
	case uid != "" || w.random:
		return samePod
	case node != "" && node == w.node:
		return sameNode
	default:
		return sameName
	}
}

// testimony is what a store has on record of some pods.
type testimony struct {
	// proof has the series that are surely theirs, and onTheirNodes those that only a node's name speaks for.
	proof, onTheirNodes []model.LabelSet
	// missing is the longest-running pod that is surely not on record, if any runs.
	missing Witness
	// asked is true if there was any pod to ask about.
	asked bool
}

// hear looks some pods up in the store.
func (c *Client) hear(ctx context.Context, pods []Witness, w Window) (*testimony, error) {
	t := &testimony{asked: len(pods) > 0}
	if !t.asked {
		return t, nil
	}
	var namespaces, names []string
	for _, pod := range pods {
		namespaces, names = append(namespaces, pod.namespace), append(names, pod.name)
	}
	which := []string{oneOf("namespace", namespaces), oneOf("pod", names)}
	found, err := ask(ctx, c, func(ctx context.Context) ([]model.LabelSet, v1.Warnings, v1.Infos, error) {
		return c.api.Series(ctx, []string{c.selector(MemoryMetric, which...), c.selector(podInfoMetric, which...)}, w.first(), w.End)
	})
	for _, pod := range pods {
		best := unlike
		for _, series := range found {
			like := pod.likeness(series)
			if best = max(best, like); like == samePod {
				t.proof = append(t.proof, series)
			} else if like == sameNode {
				t.onTheirNodes = append(t.onTheirNodes, series)
			}
		}
		// Where kube-state-metrics shows another UID, a series with none belongs to that other pod.
		if best < samePod && slices.ContainsFunc(found, pod.isRuledOutBy) {
			best = unlike
		}
		if best == unlike && !earlier(t.missing.since, pod.since).Equal(t.missing.since) {
			t.missing = pod
		}
	}
	return t, err
}

func (w *Witness) isRuledOutBy(series model.LabelSet) bool {
	return string(series["namespace"]) == w.namespace && string(series["pod"]) == w.name && w.likeness(series) == unlike
}

// oneOf matches a label against some texts.
func oneOf(label string, values []string) string {
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = regexp.QuoteMeta(value)
	}
	slices.Sort(quoted)
	return fmt.Sprintf("%s=~%q", label, strings.Join(slices.Compact(quoted), "|"))
}
