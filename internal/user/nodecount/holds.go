package nodecount

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"trimtab.dev/trimtab/internal/cluster/cache"
	"trimtab.dev/trimtab/internal/cluster/observe"
	"trimtab.dev/trimtab/internal/engine/capacity"
)

// holds knows what keeps pods and nodes in place. What cannot be read is taken to hold, so that no node is promised in error.
type holds struct {
	budgets map[string][]budget
	// volumes names, by node, a claim whose volume is on that node alone.
	volumes                      map[string]string
	budgetsHidden, volumesHidden bool
	// metClaim is true once a pod with a claim was seen. Until then the volumes are not missed.
	metClaim bool
}

type budget struct {
	*policyv1.PodDisruptionBudget
	selector labels.Selector
}

func readHolds(ctx context.Context, listing *cache.Listing, nodes []*capacity.Node) (*holds, error) {
	budgets, err := all[*policyv1.PodDisruptionBudget](ctx, listing)
	if err != nil {
		return nil, err
	}
	volumes, err := all[*corev1.PersistentVolume](ctx, listing)
	if err != nil {
		return nil, err
	}
	h := &holds{
		budgets: map[string][]budget{}, volumes: map[string]string{},
		budgetsHidden: listing.Forbidden["PodDisruptionBudget"] != nil, volumesHidden: listing.Forbidden["PersistentVolume"] != nil,
	}
	for _, b := range budgets {
		if selector, err := metav1.LabelSelectorAsSelector(b.Spec.Selector); err == nil { // The API server ignores a broken one too.
			h.budgets[b.Namespace] = append(h.budgets[b.Namespace], budget{b, selector})
		}
	}
	for _, volume := range volumes {
		if claim := volume.Spec.ClaimRef; claim != nil && volume.Status.Phase != corev1.VolumeReleased && isNarrowerThanAZone(volume) {
			selector := nodeaffinity.NewLazyErrorNodeSelector(volume.Spec.NodeAffinity.Required)
			for _, n := range nodes {
				if matches, _ := selector.Match(n.Node); matches {
					h.volumes[n.Name] = claim.Namespace + "/" + claim.Name
				}
			}
		}
	}
	return h, nil
}

// isNarrowerThanAZone reports whether a volume is tied to something other than a zone or a region, as a local disk is to its node.
func isNarrowerThanAZone(volume *corev1.PersistentVolume) bool {
	affinity := volume.Spec.NodeAffinity
	return affinity != nil && affinity.Required != nil && slices.ContainsFunc(affinity.Required.NodeSelectorTerms, func(term corev1.NodeSelectorTerm) bool {
		return len(term.MatchFields) > 0 || slices.ContainsFunc(term.MatchExpressions, func(e corev1.NodeSelectorRequirement) bool {
			return !strings.HasSuffix(e.Key, "zone") && !strings.HasSuffix(e.Key, "region")
		})
	})
}

func hasClaim(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.PersistentVolumeClaim != nil })
}

func (h *holds) ofNode(n *capacity.Node) string {
	for _, role := range []string{"control-plane", "master"} {
		if _, has := n.Labels["node-role.kubernetes.io/"+role]; has {
			return "it runs the control plane"
		}
	}
	if mark := observe.NodeMark(n.Node); mark != "" {
		return "it is marked " + mark
	}
	if claim := h.volumes[n.Name]; claim != "" {
		return "it has the local volume of " + claim
	}
	return ""
}

func (h *holds) ofPod(w *observe.Workload, pod *corev1.Pod) string {
	name := pod.Namespace + "/" + w.Ref.Name
	if why := w.Pinned(pod); why != "" {
		return name + " " + why
	}
	if observe.GoesWithItsNode(pod) {
		return ""
	}
	covering := slices.DeleteFunc(slices.Clone(h.budgets[pod.Namespace]), func(b budget) bool { return !b.selector.Matches(labels.Set(pod.Labels)) })
	h.metClaim = h.metClaim || hasClaim(pod)
	switch {
	case h.budgetsHidden:
		return "disruption budgets cannot be read"
	case h.volumesHidden && hasClaim(pod):
		return "a volume of " + name + " may be local"
	case len(covering) > 1:
		return fmt.Sprintf("%s has %d budgets, so it cannot be evicted", name, len(covering))
	case len(covering) == 0 || covering[0].Status.DisruptionsAllowed > 0:
		return ""
	case covering[0].Name == w.Ref.Name:
		return "a budget of " + name + " allows 0"
	default:
		return "the budget " + covering[0].Name + " of " + name + " allows 0"
	}
}

func (h *holds) missing() (lines []string) {
	if h.budgetsHidden {
		lines = append(lines, "You may not list PodDisruptionBudgets in every namespace, so only empty nodes count as removable.")
	}
	if h.volumesHidden && h.metClaim {
		lines = append(lines, "You may not list PersistentVolumes, so no node with a pod that has a claim counts as removable.")
	}
	return lines
}
