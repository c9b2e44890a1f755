package podcount

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
)

// Progress is how far a workload has got toward its count.
type Progress struct {
	Wanted int32 `json:"wanted"`
	// Placed counts the live pods that have a node.
	Placed int32 `json:"placed"`
	// Surplus counts the pods beyond Wanted that the workload's controller has yet to remove.
	Surplus int32 `json:"surplus,omitempty"`
	// Obstacle is the cluster's reason why the others have none, if it gives one.
	Obstacle string `json:"obstacle,omitempty"`
}

// Count reads "6 pods", "6 of 10 pods" while some are missing, or "6 pods (2 wanted)" while some have yet to go.
func (p Progress) Count() string {
	switch {
	case p.Placed < p.Wanted:
		return fmt.Sprintf("%d of %s", p.Placed, Progress{Wanted: p.Wanted, Placed: p.Wanted}.Count())
	case p.Surplus > 0:
		has := p.Wanted + p.Surplus
		return fmt.Sprintf("%s (%d wanted)", Progress{Wanted: has, Placed: has}.Count(), p.Wanted)
	case p.Wanted == 1:
		return "1 pod"
	default:
		return fmt.Sprintf("%d pods", p.Wanted)
	}
}

func (p Progress) String() string {
	return strings.TrimSpace("It has " + p.Count() + ". " + p.Obstacle)
}

// ReadProgress counts a workload's pods against the number that it should have.
func ReadProgress(ctx context.Context, c client.Client, namespace string, workload v1alpha1.WorkloadReference) (Progress, error) {
	scale, err := ReadScale(ctx, c, namespace, workload)
	if err != nil {
		return Progress{}, err
	}
	pods, err := Pods(ctx, c, scale)
	if err != nil {
		return Progress{}, err
	}
	pods = slices.DeleteFunc(pods, func(pod corev1.Pod) bool { return !isLive(&pod) })
	p := Progress{Wanted: scale.Spec.Replicas}
	var unplaced string
	for i := range pods {
		if pods[i].Spec.NodeName != "" {
			p.Placed++
		}
		for _, condition := range pods[i].Status.Conditions {
			if condition.Type == corev1.PodScheduled && condition.Reason == corev1.PodReasonUnschedulable {
				unplaced = "No node takes the others: " + condition.Message
			}
		}
	}
	// The selector may also match another workload's pods, which the controller's own count leaves out.
	p.Surplus = max(min(p.Placed, scale.Status.Replicas)-p.Wanted, 0)
	if p.Placed < p.Wanted {
		p.Obstacle = unplaced
	}
	if len(pods) < int(p.Wanted) {
		if refusal := lastRefusal(ctx, c, namespace, workload); refusal != "" {
			p.Obstacle = "The cluster refuses more: " + refusal + "."
		}
	}
	return p, nil
}

// lastRefusal is what the API server told the workload's controller. It is empty if there is none, or it cannot be read.
func lastRefusal(ctx context.Context, c client.Reader, namespace string, workload v1alpha1.WorkloadReference) string {
	object := Object(namespace, workload)
	if c.Get(ctx, client.ObjectKeyFromObject(object), object) != nil {
		return ""
	}
	conditions, _, _ := unstructured.NestedSlice(object.Object, "status", "conditions")
	for _, item := range conditions {
		if condition, ok := item.(map[string]any); ok && condition["type"] == "ReplicaFailure" && condition["status"] == "True" {
			return cause(fmt.Sprint(condition["message"]))
		}
	}
	// A StatefulSet has no such condition, and tells of a refusal in an event.
	var events corev1.EventList
	if c.List(ctx, &events, client.InNamespace(namespace), client.MatchingFields{"involvedObject.uid": string(object.GetUID())}) != nil {
		return ""
	}
	slices.SortStableFunc(events.Items, func(a, b corev1.Event) int { return a.LastTimestamp.Compare(b.LastTimestamp.Time) })
	for _, event := range slices.Backward(events.Items) {
		switch event.Reason {
		case "SuccessfulCreate":
			return ""
		case "FailedCreate":
			return cause(event.Message)
		}
	}
	return ""
}

// cause drops the name of the pod that was refused, which never came to exist.
func cause(refusal string) string {
	if _, after, found := strings.Cut(refusal, " is forbidden: "); found {
		return after
	}
	return refusal
}

// progressWait is long enough for a controller to create the pods, and for the scheduler to place them.
const progressWait = 3 * time.Second

// AwaitProgress waits briefly until every pod has a node and none is left over, or until the cluster says why not and no more pods come.
func AwaitProgress(ctx context.Context, c client.Client, namespace string, workload v1alpha1.WorkloadReference) (p Progress, err error) {
	err = wait.PollUntilContextTimeout(ctx, 300*time.Millisecond, progressWait, true, func(context.Context) (done bool, err error) {
		before := p
		p, err = ReadProgress(ctx, c, namespace, workload)
		return (p.Placed >= p.Wanted && p.Surplus == 0) || (p.Obstacle != "" && p == before), err
	})
	if wait.Interrupted(err) && ctx.Err() == nil {
		err = nil
	}
	return p, err
}
