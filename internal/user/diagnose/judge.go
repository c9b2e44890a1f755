package diagnose

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
)

// finding is the verdict on one symptom.
type finding struct {
	verdict        Verdict
	summary, topic string
	symptom        *symptom
	// culprit is the value to take back, if there is one.
	culprit *value
	unknown []string
}

// suspicion is a way in which a size can cause a trouble.
type suspicion struct {
	verdict Verdict
	ofLimit bool
	holds   func(*value, *symptom) bool
}

func lacks(v *value, s *symptom) bool { return slices.Contains(s.lacking, v.r) }

// troubles has, for each trouble, its suspicions in order, and what is said if none holds.
var troubles = map[trouble]struct {
	topic      string
	suspicions []suspicion
	otherwise  string
}{
	unscheduled: {"a-pod-stays-pending", []suspicion{
		{Probably, false, func(v *value, s *symptom) bool { return lacks(v, s) && v.raisesRequest() }},
	}, "Trimtab has not raised what the nodes are short of"},
	killed: {"a-container-is-killed-for-memory", []suspicion{
		{Probably, true, func(v *value, _ *symptom) bool { return v.r == size.Memory && v.lowersLimit() }},
		// With no limit the node ran out, and its kernel picks those first that request least.
		{Possibly, false, func(v *value, _ *symptom) bool { return v.r == size.Memory && v.had.Limit == 0 && v.lowersRequest() }},
	}, "its memory limit was no lower than declared"},
	evicted: {"a-pod-was-evicted-or-replaced", []suspicion{
		{Probably, false, func(v *value, s *symptom) bool { return lacks(v, s) && v.lowersRequest() }},
	}, "it requested no less than declared of what the node was short of"},
	failing: {"a-pod-restarts-or-is-slow", []suspicion{
		{Possibly, true, func(v *value, _ *symptom) bool { return v.lowersLimit() }},
		{Possibly, false, func(v *value, _ *symptom) bool { return v.lowersRequest() }},
	}, "it had no less than its declared size"},
	throttled: {"a-pod-restarts-or-is-slow", []suspicion{
		{Possibly, true, func(v *value, _ *symptom) bool { return v.r == size.CPU && v.lowersLimit() }},
	}, "that limit is no lower than declared"},
}

// soonAfter is how long after a resize a failure is suspicious whatever the size.
const soonAfter = 2 * time.Minute

func (c *Case) judge(s *symptom) finding {
	switch s.trouble { //nolint:exhaustive // The others go by the table.
	case replaced:
		return finding{verdict: Yes, summary: s.clause, topic: troubles[evicted].topic, symptom: s}
	case unrelated:
		return finding{verdict: ProbablyNot, summary: s.clause + ", and no size plays a part in that.", symptom: s}
	}
	rule, values := troubles[s.trouble], c.values(s.from, s.container)
	f := finding{verdict: ProbablyNot, summary: s.clause + ", but " + rule.otherwise + ".", topic: rule.topic, symptom: s}
	for _, suspected := range rule.suspicions {
		if i := slices.IndexFunc(values, func(v value) bool { return suspected.holds(&v, s) }); i >= 0 {
			f.culprit, f.verdict, f.summary = &values[i], suspected.verdict, c.change(&values[i], suspected.ofLimit)+", and "+s.clause+"."
			c.temper(&f)
			return f
		}
	}
	if recent := c.recentChange(s, values); recent != "" {
		f.verdict, f.summary = Possibly, recent+", and "+s.clause+"."
		return f
	}
	if c.lacksRecords(s.from) || len(values) == 0 {
		f.verdict, f.summary = CannotTell, s.clause+", and the records do not show the size that it had then."
	} else if len(s.lacking) > 0 {
		f.unknown = append(f.unknown, "The sizes of other pods on the nodes were not checked, and Trimtab may have changed those.")
	}
	return f
}

// temper keeps a verdict to what the records support.
func (c *Case) temper(f *finding) {
	// Without the pod, the size is the decided one, which only Auto mode gives to every pod.
	guessed := c.Pod == nil && (c.PodName != "" || c.Sizing.Status.Mode != v1alpha1.ModeAuto || len(c.Sizing.Status.Variants) > 1)
	if !f.culprit.onRecord || guessed || c.lacksRecords(f.symptom.from) {
		f.verdict = Possibly
	}
	switch f.symptom.trouble { //nolint:exhaustive // The others have no such doubt.
	case unscheduled:
		f.unknown = append(f.unknown, "Whether a node has room for the declared size was not checked.")
	case killed, evicted:
		f.unknown = append(f.unknown, "The declared size might not have been enough either.")
	}
}

// lacksRecords reports whether the size at a time depends on entries that may be missing.
func (c *Case) lacksRecords(at time.Time) bool {
	return (c.Pod == nil || !c.resizedAt().Before(at)) && c.JournalSince.After(at)
}

// recentChange finds what can do harm even at or above the declared size: a limit that fell, or a resize that restarts a container.
func (c *Case) recentChange(s *symptom, values []value) string {
	for _, v := range values {
		if e := v.entry; e != nil && s.trouble == killed && v.r == size.Memory && v.had.LimitBelow(v.r.FromValues(e.From)) {
			return fmt.Sprintf("Trimtab lowered the memory of %s from %s to %s at %s, which is no less than declared",
				v.container, v.r.PairText(v.r.FromValues(e.From)), v.r.PairText(v.had), c.clock(e.Time.Time))
		}
	}
	if c.Pod == nil || s.trouble != failing {
		return ""
	}
	if since := s.from.Sub(c.resizedAt()); since < 0 || since > soonAfter {
		return ""
	}
	text := "Trimtab resized the pod at " + c.clock(c.resizedAt())
	restarts := func(policy corev1.ContainerResizePolicy) bool { return policy.RestartPolicy == corev1.RestartContainer }
	if slices.ContainsFunc(c.podContainers(), func(container corev1.Container) bool { return slices.ContainsFunc(container.ResizePolicy, restarts) }) {
		text += ", for which its resizePolicy may restart a container"
	}
	return text
}

func (c *Case) undo(f *finding) (commands []string, note string) {
	target := fmt.Sprintf("%s -n %s", c.Workload, c.Namespace)
	switch v := f.culprit; {
	case f.verdict == Yes:
		return []string{"trimtab pause " + target + " --for 1d"}, "A replacement cannot be undone. This stops automatic changes for a day."
	case v == nil && f.verdict == Possibly:
		return []string{"trimtab pause " + target + " --for 1d"}, "The pod has no less than it declares, so there is nothing to give back. This stops automatic changes for a day."
	case v == nil || !v.onRecord || c.Sizing == nil:
		return nil, ""
	case c.Sizing.Spec.Restored && !v.byOwner:
		note = "The workload is already held at its declared size."
	case v.byOwner:
		commands = []string{fmt.Sprintf("trimtab set %s -c %s --%s auto", target, v.container, v.r.Name())}
		note = "This removes the owner's value, if it is still set."
	default:
		commands = []string{"trimtab restore " + target}
		note = "This holds the workload at its declared size, with no rescues, until `trimtab resume`."
	}
	if v := f.culprit; v.entry != nil && v.entry.Action == v1alpha1.ActionRescue {
		note += " The raise was a rescue, so the pod may be killed at the declared size: adding a node is the safer cure."
	}
	// A pod with no node cannot be resized. Only one with a controller is made again.
	if f.symptom != nil && f.symptom.trouble == unscheduled && c.Pod != nil && c.Pod.Spec.NodeName == "" && len(c.Pod.OwnerReferences) > 0 {
		commands = append(commands, fmt.Sprintf("kubectl delete pod %s -n %s", c.PodName, c.Namespace))
		note += " The waiting pod keeps its size, so it must be made again."
	}
	return commands, note
}
