package diagnose

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/size"
)

// finding is the verdict on one symptom.
type finding struct {
	verdict        Verdict
	summary, topic string
	symptom        *symptom
	// culprit is the value to take back, if there is one.
	culprit *value
	// earlier is the size to give the culprit, where that is not the declared one.
	earlier size.Pair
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
	}, "its CPU limit is no lower than declared"},
	starved: {"a-pod-restarts-or-is-slow", []suspicion{
		{Possibly, true, func(v *value, s *symptom) bool { return lacks(v, s) && v.r == size.Memory && v.lowersLimit() }},
		{Possibly, false, func(v *value, s *symptom) bool { return lacks(v, s) && v.lowersRequest() }},
	}, "it has no less of that than declared"},
}

// soonAfter is how long after a resize a failure is suspicious whatever the size.
const soonAfter = 2 * time.Minute

func (c *Case) judge(s *symptom) finding {
	switch s.trouble { //nolint:exhaustive // The others go by the table.
	case replaced:
		return finding{verdict: Yes, summary: s.clause, topic: troubles[evicted].topic, symptom: s}
	case cured:
		return finding{verdict: ProbablyNot, summary: s.clause, topic: troubles[evicted].topic, symptom: s}
	case removed:
		return finding{verdict: ProbablyNot, summary: s.clause + ".", topic: troubles[evicted].topic, symptom: s,
			unknown: []string{"Whether Trimtab's sizes filled or emptied its node was not checked."}}
	case unrelated:
		return finding{verdict: ProbablyNot, summary: s.clause + ", and no size plays a part in that.", symptom: s}
	}
	rule, values := troubles[s.trouble], c.values(s.from, s.container)
	f := finding{verdict: ProbablyNot, summary: s.clause + ", but " + rule.otherwise + ".", topic: rule.topic, symptom: s}
	for _, suspected := range rule.suspicions {
		if i := slices.IndexFunc(values, func(v value) bool { return suspected.holds(&v, s) }); i >= 0 {
			f.culprit, f.verdict, f.summary = &values[i], suspected.verdict, c.describeChange(&values[i], suspected.ofLimit)+", and "+s.clause+"."
			c.temper(&f)
			return f
		}
	}
	fell := slices.IndexFunc(values, func(v value) bool {
		return s.trouble == killed && v.r == size.Memory && v.entry != nil && v.had.LimitBelow(v.r.FromValues(v.entry.From))
	})
	switch resize := c.recentResize(s); {
	case fell >= 0:
		c.blameFall(&f, &values[fell])
	case resize != "":
		f.verdict, f.summary = Possibly, resize+", and "+s.clause+"."
	case c.lacksRecords(s.from) || len(values) == 0:
		f.verdict, f.summary = CannotTell, s.clause+", and the records do not show the size that it had then."
	case slices.ContainsFunc(values, func(v value) bool { return v.redeclared }):
		f.verdict, f.summary = CannotTell, s.clause+". The template has changed since, and the records do not show what it declared then."
	case len(s.lacking) > 0:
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

// blameFall is for a kill after the limit fell, though not below the declared one. It names whoever lowered it.
func (c *Case) blameFall(f *finding, v *value) {
	who, earlier := "Trimtab", v.r.FromValues(v.entry.From)
	switch {
	case v.entry.Reason == string(decide.TemplateChanged):
		who = "a change to the template"
	case v.byOwner:
		who = "the owner"
		fallthrough
	default:
		f.verdict, f.culprit, f.earlier = Possibly, v, earlier
	}
	f.summary = fmt.Sprintf("%s lowered the memory of %s from %s to %s at %s, and %s.",
		who, v.container, v.r.PairText(earlier), v.r.PairText(v.had), c.clock(v.entry.Time.Time), f.symptom.clause)
}

// recentResize finds a resize just before a failure, which can do harm whatever the size.
func (c *Case) recentResize(s *symptom) string {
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
