// Package diagnose answers the question of whoever is on call: did Trimtab cause this pod's trouble?
// It finds what went wrong, works out the size that the pod had then, and compares that with the declared one.
package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Verdict is how likely it is that Trimtab caused the trouble.
type Verdict string

// The verdicts.
const (
	// Yes needs Trimtab's own record of what it did to this pod.
	Yes Verdict = "Yes"
	// Probably means that a change is on record which explains this very trouble.
	Probably Verdict = "Probably"
	// Possibly means that a change could explain it, and so could other things.
	Possibly Verdict = "Possibly"
	// CannotTell means that the records do not reach far enough.
	CannotTell  Verdict = "Cannot tell"
	ProbablyNot Verdict = "Probably not"
	NoTrouble   Verdict = "No trouble found"
)

var strongestFirst = []Verdict{Yes, Probably, Possibly, CannotTell, ProbablyNot, NoTrouble}

// Diagnosis is the answer.
type Diagnosis struct {
	Verdict Verdict `json:"verdict"`
	// Summary follows the verdict, and gives its reason in a sentence.
	Summary string `json:"summary"`
	// Evidence is oldest first. What has no time comes last.
	Evidence []Fact `json:"evidence"`
	// Undo holds the commands that take the change back, in order, and UndoNote what they do.
	Undo     []string `json:"undo,omitempty"`
	UndoNote string   `json:"undoNote,omitempty"`
	// Unknown lists what the verdict could not take into account.
	Unknown []string `json:"unknown,omitempty"`
	// Topic is the section of the troubleshooting page for the trouble, if there is any.
	Topic string `json:"topic,omitempty"`

	Namespace string                     `json:"namespace"`
	Pod       string                     `json:"pod,omitempty"`
	Workload  v1alpha1.WorkloadReference `json:"workload"`
	At        time.Time                  `json:"at"`

	// rank orders the answers for a workload's variants. One that had trouble comes before one that had none.
	rank int
}

// Fact is one piece of evidence.
type Fact struct {
	Time time.Time `json:"time,omitzero"`
	Text string    `json:"text"`
}

// Case is all that a diagnosis goes by.
type Case struct {
	Namespace string
	Workload  v1alpha1.WorkloadReference
	// PodName is empty for a question about the whole workload. Pod is nil then, and if the pod is gone.
	PodName string
	Pod     *corev1.Pod
	Events  []corev1.Event
	// Node is what the pod's node can allocate, and zero where that is unknown or plays no part.
	Node size.Amounts
	// Sizing is nil if the workload has none.
	Sizing *v1alpha1.Sizing
	// Journal holds the workload's entries, oldest first. It may lack some from before JournalSince.
	Journal      []v1alpha1.JournalEntry
	JournalSince time.Time
	// Unread has a sentence for each source that could not be read.
	Unread []string
	// At is the time in question, and zero for now. Times are written in Now's zone.
	At, Now time.Time

	// variant is set once the case is narrowed to one of several.
	variant v1alpha1.VariantStatus
}

// Trouble counts from an hour before the time in question. People misremember, so it also counts a little after.
const lookBack, lookAhead = time.Hour, 5 * time.Minute

func (c *Case) at() time.Time {
	if c.At.IsZero() {
		return c.Now
	}
	return c.At
}

func (c *Case) overlaps(from, to time.Time) bool {
	return !to.Before(c.at().Add(-lookBack)) && !from.After(c.at().Add(lookAhead))
}

// Clock writes a time in the zone of now, with its date unless that is today.
func Clock(t, now time.Time) string {
	t = t.In(now.Location())
	layout := "2 Jan 15:04"
	if t.Format(time.DateOnly) == now.Format(time.DateOnly) {
		layout = "15:04"
	}
	return t.Format(layout + " MST")
}

func (c *Case) clock(t time.Time) string { return Clock(t, c.Now) }

// Diagnose judges each trouble near the time in question, and answers for the one that Trimtab most likely caused.
func Diagnose(c *Case) Diagnosis {
	var each []Diagnosis
	variants := c.byVariant()
	for _, own := range variants {
		d := own.diagnose()
		switch {
		case own.variant.Name == "":
		case c.PodName != "" && len(variants) > 1:
			d.Unknown = append(d.Unknown, "The workload has several sizes, and it is not certain which is this pod's. This goes by the one for "+own.describeVariant()+".")
		default:
			d.Evidence = append(d.Evidence, Fact{Text: "The workload has several sizes. This is about the one for " + own.describeVariant() + "."})
		}
		each = append(each, d)
	}
	return slices.MinFunc(each, func(a, b Diagnosis) int { return a.rank - b.rank })
}

func (c *Case) diagnose() Diagnosis {
	symptoms := slices.DeleteFunc(c.symptoms(), func(s symptom) bool { return !c.overlaps(s.from, s.to) })
	best := c.withoutSymptom()
	for i := range symptoms {
		if f := c.judge(&symptoms[i]); i == 0 || slices.Index(strongestFirst, f.verdict) < slices.Index(strongestFirst, best.verdict) {
			best = f
		}
	}
	d := Diagnosis{
		Verdict: best.verdict, Summary: best.summary, Topic: best.topic, Unknown: slices.Concat(best.unknown, c.gaps()),
		Evidence: c.evidence(symptoms, best.culprit), Namespace: c.Namespace, Pod: c.PodName, Workload: c.Workload, At: c.at(),
	}
	if d.rank = slices.Index(strongestFirst, d.Verdict); len(symptoms) == 0 {
		d.rank += len(strongestFirst)
	}
	d.Undo, d.UndoNote = c.undo(&best)
	return d
}

// shownEntries is how many of the journal's entries are given as evidence.
const shownEntries = 8

func (c *Case) evidence(symptoms []symptom, culprit *value) []Fact {
	facts := []Fact{}
	near := slices.DeleteFunc(slices.Clone(c.Journal), func(e v1alpha1.JournalEntry) bool {
		return !c.overlaps(e.Time.Time, e.Time.Time) || (e.Pod != "" && c.PodName != "" && e.Pod != c.PodName)
	})
	near = near[max(0, len(near)-shownEntries):]
	if culprit != nil && culprit.entry != nil {
		near = append(near, *culprit.entry)
	}
	for i := range near {
		facts = append(facts, Fact{near[i].Time.Time, describeEntry(&near[i])})
	}
	for _, s := range symptoms {
		if s.evidence != "" {
			facts = append(facts, Fact{s.from, s.evidence})
		}
	}
	slices.SortStableFunc(facts, func(a, b Fact) int { return a.Time.Compare(b.Time) })
	var distinct []Fact
	for _, fact := range append(facts, c.presentSizes()...) {
		if !slices.ContainsFunc(distinct, func(other Fact) bool { return other.Text == fact.Text && other.Time.Equal(fact.Time) }) {
			distinct = append(distinct, fact)
		}
	}
	return append([]Fact{}, distinct...)
}

// eventLife is how long an API server keeps events, unless it is told otherwise.
const eventLife = time.Hour

func (c *Case) gaps() []string {
	gaps := slices.Clone(c.Unread)
	switch {
	case c.PodName == "":
		gaps = append(gaps, "No pod was named, so this goes by Trimtab's journal alone.")
	case c.Pod == nil:
		gaps = append(gaps, "The pod is gone, so its size is taken to be the one that Trimtab had decided.")
	case c.Pod.CreationTimestamp.After(c.at().Add(lookAhead)):
		gaps = append(gaps, fmt.Sprintf("This pod was created later, at %s. Name the pod that ran then, or the workload.", c.clock(c.Pod.CreationTimestamp.Time)))
	}
	if c.PodName != "" && c.Now.Sub(c.at()) > eventLife {
		gaps = append(gaps, "Kubernetes keeps events for about an hour, and only each container's last exit.")
	}
	if c.JournalSince.After(c.at().Add(-lookBack)) {
		gaps = append(gaps, fmt.Sprintf("The journal is full, and may lack entries from before %s.", c.clock(c.JournalSince)))
	}
	return gaps
}

func (c *Case) withoutSymptom() finding {
	f := finding{verdict: CannotTell, summary: fmt.Sprintf("nothing on record shows trouble in the hour before %s.", c.clock(c.at()))}
	if c.Pod != nil && c.overlaps(c.Now, c.Now) {
		state := cmp.Or(map[corev1.PodPhase]string{corev1.PodRunning: "is ready", corev1.PodSucceeded: "has finished"}[c.Pod.Status.Phase], "is starting")
		f = finding{verdict: NoTrouble, summary: fmt.Sprintf("the pod %s, and nothing shows a kill, a restart or an eviction in the last hour.", state)}
		f.unknown = []string{"Slow answers do not show in a pod's status."}
	}
	// Whoever asks has a suspicion, so the way back is given all the same.
	for _, v := range c.values(c.at(), "") {
		if v.lowersRequest() || v.lowersLimit() {
			f.culprit = &v
			break
		}
	}
	return f
}

// UndoTitle heads the commands without blaming a size that nothing speaks against.
func (d *Diagnosis) UndoTitle() string {
	if d.Verdict == NoTrouble || d.Verdict == CannotTell {
		return "If you suspect the size all the same"
	}
	return "To undo it"
}
