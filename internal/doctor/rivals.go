package doctor

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"trimtab.dev/trimtab/internal/engine/hpa"
	"trimtab.dev/trimtab/internal/engine/reason"
)

// diagnoseRivals finds a second HorizontalPodAutoscaler, or a VerticalPodAutoscaler that moves a tracked request.
func diagnoseRivals(p *patient) []Finding {
	a, workload := p.Autoscaler, hpa.Workload(p.Autoscaler)
	var findings []Finding
	var others []string
	for _, other := range hpa.On(workload, p.autoscalers) {
		if other.Name != a.Name {
			others = append(others, hpa.Describe(other))
		}
	}
	if active := hpa.Condition(a, autoscalingv2.ScalingActive); len(others) > 0 {
		findings = append(findings, found(Problem, TwoAutoscalers, "Two autoscalers are on %s: this one and %s. Kubernetes then runs neither.", workload, few(others)).
			fix("Delete all but one; one autoscaler can have several metrics."))
	} else if active.Reason == "AmbiguousSelector" {
		findings = append(findings, found(Problem, TwoAutoscalers, "Two autoscalers count the same pods, so Kubernetes runs neither: %s.", active.Message).
			fix("Give each workload a selector that matches only its own pods."))
	}
	for i := range p.vertical {
		for _, m := range hpa.Metrics(&a.Spec) {
			if vpa := &p.vertical[i]; m.IsUtilization() && p.resizes(vpa, m) {
				findings = append(findings, found(Problem, TwoAutoscalers, "Two autoscalers are on %s: the VerticalPodAutoscaler %s changes the %s request, and this one's target is a percentage of that request.",
					workload, vpa.GetName(), m.Name).fix("Take %s out of its controlledResources, or set its updateMode to Off.", m.Name))
			}
		}
	}
	return findings
}

// resizes reports whether a VerticalPodAutoscaler may change the requests that a metric reads.
func (p *patient) resizes(vpa *unstructured.Unstructured, m hpa.Metric) bool {
	text := func(object map[string]any, path ...string) string {
		value, _, _ := unstructured.NestedString(object, path...)
		return value
	}
	target := p.Autoscaler.Spec.ScaleTargetRef
	if text(vpa.Object, "spec", "targetRef", "kind") != target.Kind || text(vpa.Object, "spec", "targetRef", "name") != target.Name ||
		text(vpa.Object, "spec", "updatePolicy", "updateMode") == "Off" {
		return false
	}
	policies, _, _ := unstructured.NestedSlice(vpa.Object, "spec", "resourcePolicy", "containerPolicies")
	byContainer := map[string]map[string]any{}
	for _, item := range policies {
		policy, _ := item.(map[string]any)
		byContainer[text(policy, "containerName")] = policy
	}
	// A container with no policy of its own has that of "*", and with neither it is resized.
	moves := func(container string) bool {
		policy, own := byContainer[container]
		if !own {
			policy = byContainer["*"]
		}
		controlled, listed, _ := unstructured.NestedStringSlice(policy, "controlledResources")
		return text(policy, "mode") != "Off" && (!listed || slices.Contains(controlled, m.Name))
	}
	if p.pod == nil {
		return moves(m.Container)
	}
	return slices.ContainsFunc(p.pod.Containers, func(c corev1.Container) bool { return m.Covers(c.Name) && moves(c.Name) })
}

// deployers names the tools behind the field managers that apply manifests again and again.
var deployers = []struct{ prefix, tool string }{
	{"argocd", "Argo CD"}, {"kustomize-controller", "Flux"}, {"helm-controller", "Flux"}, {"flux", "Flux"},
	{"helm", "Helm"}, {"fleet", "Fleet"}, {"configsync", "Config Sync"}, {"kapp", "kapp"}, {"Terraform", "Terraform"},
}

func diagnoseOverwrites(p *patient) []Finding {
	if p.workload == nil {
		return nil
	}
	tool := replicasWriter(p.workload, p.Autoscaler)
	if tool == "" {
		return nil
	}
	return []Finding{found(Warning, ReplicasOverwritten, "%s writes spec.replicas of %s, which undoes the autoscaler at every sync.", tool, hpa.Workload(p.Autoscaler)).
		fix("Take replicas out of the manifest. With Argo CD you can instead ignore /spec/replicas, with RespectIgnoreDifferences=true.")}
}

// replicasWriter names the tool whose manifest sets a workload's count, if there is evidence of one.
func replicasWriter(workload *unstructured.Unstructured, a *hpa.Autoscaler) string {
	replicas, _, _ := unstructured.NestedInt64(workload.Object, "spec", "replicas")
	var applied struct{ Spec struct{ Replicas *int32 } }
	lastApplied := json.Unmarshal([]byte(workload.GetAnnotations()[corev1.LastAppliedConfigAnnotation]), &applied) == nil && applied.Spec.Replicas != nil
	for _, entry := range workload.GetManagedFields() {
		if entry.Subresource != "" {
			continue
		}
		owns := ownsReplicas(entry)
		// Scaling takes the field, so whoever has it since then wrote it back.
		tookBack := owns && a.Status.LastScaleTime != nil
		// Whoever creates an object also owns its defaults, so owning a count of 1 proves nothing.
		stated := owns && (entry.Operation == metav1.ManagedFieldsOperationApply || replicas != 1)
		for _, d := range deployers {
			if strings.HasPrefix(entry.Manager, d.prefix) && (tookBack || stated || lastApplied) {
				return d.tool + " (" + entry.Manager + ")"
			}
		}
		if applies := entry.Operation == metav1.ManagedFieldsOperationApply || entry.Manager == "kubectl-client-side-apply"; tookBack && applies {
			return "The manifest applied by " + entry.Manager
		}
	}
	if lastApplied && (workload.GetAnnotations()["argocd.argoproj.io/tracking-id"] != "" || workload.GetLabels()["argocd.argoproj.io/instance"] != "") {
		return "Argo CD"
	}
	return ""
}

func ownsReplicas(entry metav1.ManagedFieldsEntry) bool {
	var fields struct {
		Spec map[string]any `json:"f:spec"`
	}
	if entry.FieldsV1 == nil || json.Unmarshal(entry.FieldsV1.GetRawBytes(), &fields) != nil {
		return false
	}
	_, owns := fields.Spec["f:replicas"]
	return owns
}

const (
	// flapSpan is as far back as events go by default.
	flapSpan = time.Hour
	// flapTurns is more changes of direction than two separate bursts of load make.
	flapTurns = 4
)

func diagnoseFlapping(p *patient) []Finding {
	turns := p.turns()
	if turns < flapTurns {
		return nil
	}
	return []Finding{found(Warning, Flapping, "It is flapping: the count changed direction %d times in the last %s.", turns, reason.Span(flapSpan)).
		fix("Lengthen behavior.scaleDown.stabilizationWindowSeconds past the load's own cycle, and keep start-up CPU out of the metric with a readiness probe.")}
}

// turns counts the changes of direction in the controller's events. A repeated event keeps only its
// first and last time and a count, so the repeats are taken to be evenly spaced. However they were
// spaced, each return to the same size took two turns.
func (p *patient) turns() int {
	type move struct {
		at time.Time
		up bool
	}
	var moves []move
	returns := 0
	for _, e := range p.events {
		if e.InvolvedObject.UID != p.Autoscaler.UID || e.Reason != "SuccessfulRescale" {
			continue
		}
		up := strings.Contains(e.Message, "above target") || strings.Contains(e.Message, "below Spec.MinReplicas")
		repeats := min(max(e.Count, 1), int32(flapSpan/hpa.SyncPeriod))
		gap := e.LastTimestamp.Sub(e.FirstTimestamp.Time) / time.Duration(max(e.Count-1, 1))
		for i := range repeats {
			if at := e.LastTimestamp.Add(-time.Duration(i) * gap); p.now.Sub(at) <= flapSpan {
				moves = append(moves, move{at, up})
				if strings.HasPrefix(e.Message, "New size") { // Else it combines several sizes.
					returns = max(returns, int(i))
				}
			}
		}
	}
	slices.SortStableFunc(moves, func(a, b move) int { return a.at.Compare(b.at) })
	turns := 0
	for i := 1; i < len(moves); i++ {
		if moves[i].up != moves[i-1].up {
			turns++
		}
	}
	if turns == 0 {
		return 0 // Whatever moved the count back was not the autoscaler.
	}
	return max(turns, 2*returns)
}
