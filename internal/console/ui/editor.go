package ui

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/console/model"
	"trimtab.dev/trimtab/internal/engine/size"
)

// stops lists a slider's positions: round amounts, closer together at the low end, up to well above the present size.
func stops(r size.Resource, present size.Pair) string {
	amounts := []int64{10, 25, 50, 75, 100, 150, 200, 250, 300, 400, 500, 600, 750, 1000, 1250, 1500, 2000, 2500, 3000}
	next, most := 4*size.Core, 8*size.Core
	if r == size.Memory {
		amounts, next, most = nil, 32*size.Mi, 16*size.Gi
	}
	for most = min(max(most, 4*present.Request, 2*present.Limit), size.Ceiling); next <= most; next *= 2 {
		amounts = append(amounts, next, next*3/2)
	}
	texts := make([]string, len(amounts))
	for i, amount := range amounts {
		texts[i] = exact(r, amount)
	}
	return strings.Join(texts, " ")
}

func hasRange(c *model.Container) bool {
	return c.CPU.Control == v1alpha1.ControlBounded || c.Memory.Control == v1alpha1.ControlBounded
}

func fieldName(r size.Resource, part string) string { return string(r.Name()) + "." + part }

func containerRoute(w *model.Workload, c *model.Container) string {
	return route("PATCH", w.Path(), "containers", c.Name)
}

// switchBody is the request that sets one of a resource's switches: automatic, or keep.
func switchBody(r size.Resource, c *model.Container, name string) string {
	return asJSON(object{string(r.Name()): object{name: true, "version": c.Of(r).Version}})
}

// faults lists the conditions that are false, but for the one that the row's concern repeats.
func faults(w *model.Workload) []metav1.Condition {
	var found []metav1.Condition
	for _, kind := range []string{v1alpha1.ConditionReady, v1alpha1.ConditionApplied, v1alpha1.ConditionUsageAvailable} {
		c := meta.FindStatusCondition(w.Conditions, kind)
		if c != nil && c.Status == metav1.ConditionFalse && !w.Gone && (w.Concern == nil || w.Concern.Message != c.Message) {
			found = append(found, *c)
		}
	}
	return found
}

var guaranteedChoices = []choice{{"", "As the policy says"}, {"Keep", "Keep the declared size"}, {"Relax", "Relax: size requests only"}, {"Shrink", "Shrink the limits too"}}

// restartHelps reports whether new pods would get a size that the running ones cannot.
func restartHelps(c metav1.Condition) bool {
	switch c.Reason {
	case "PodNotResizable", "QoSClass", "BestEffort", "InPlaceUnsupported", "WouldRestart", "LimitNotRemovable", "AwaitsReplacement":
		return c.Type == v1alpha1.ConditionApplied
	default:
		return false
	}
}
