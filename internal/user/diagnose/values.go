package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/observe"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/user/change"
)

// value is one resource of one container at some time.
type value struct {
	container string
	r         size.Resource
	// had is what it had then, and declared what it would have had without Trimtab.
	had, declared size.Pair
	// entry is the latest record of Trimtab's deciding on that size, if the journal has one.
	entry *v1alpha1.JournalEntry
	// onRecord is true if the journal or the Sizing shows that the size is Trimtab's, and not that of another webhook.
	onRecord bool
	// byOwner is true for a size that Trimtab only applied.
	byOwner bool
	// redeclared is true if the template has changed since, and the records do not show what it declared then.
	redeclared bool
}

func (v *value) raisesRequest() bool { return v.had.Request > v.declared.Request }

// lowersRequest passes over the one unit by which a Burstable request stays under its limit.
func (v *value) lowersRequest() bool { return v.had.Request+v.r.Unit() < v.declared.Request }

func (v *value) lowersLimit() bool { return v.had.LimitBelow(v.declared) }

func (c *Case) status(container string, r size.Resource) *v1alpha1.ResourceStatus {
	for _, status := range c.containers() {
		if status.Name == container {
			return r.Status(&status)
		}
	}
	return nil
}

func (c *Case) podContainers() []corev1.Container {
	return slices.Concat(c.Pod.Spec.Containers, c.Pod.Spec.InitContainers)
}

// values lists each resource of one container, or for "" of all, as it was at a time.
func (c *Case) values(at time.Time, only string) []value {
	var all []value
	add := func(name string, r size.Resource, present, declared size.Pair) {
		if (only == "" || only == name) && !slices.ContainsFunc(all, func(v value) bool { return v.container == name && v.r == r }) {
			all = append(all, c.rewind(value{container: name, r: r, had: present, declared: declared}, at))
		}
	}
	if c.Pod != nil {
		recorded := observe.DeclaredOf(c.Pod.Annotations)
		for _, container := range c.podContainers() {
			for _, r := range size.Resources {
				add(container.Name, r, size.Effective(container.Resources)[r], declaredOf(recorded, &container)[r])
			}
		}
	} else {
		for _, container := range c.containers() {
			for _, r := range size.Resources {
				status := r.Status(&container)
				add(container.Name, r, r.FromValues(status.InForce).Defaulted(), declaredIn(r, status))
			}
		}
	}
	return all
}

func declaredOf(recorded observe.Declared, container *corev1.Container) size.Size {
	if declared, sized := recorded[container.Name]; sized {
		return size.Effective(declared)
	}
	return size.Effective(container.Resources)
}

func declaredIn(r size.Resource, status *v1alpha1.ResourceStatus) size.Pair {
	return cmp.Or(r.FromValues(status.Admitted), r.FromValues(status.Declared)).Defaulted()
}

// bound is something that a person has set, and that moves an automatic request.
type bound string

const (
	floor   bound = "the owner's floor"
	ceiling bound = "the owner's ceiling"
	planned bound = "an expected event"
)

// boundOf is what took a request away from the declared one, or empty if usage did.
func (c *Case) boundOf(v *value) bound {
	if !v.onRecord || v.byOwner || c.Sizing == nil {
		return ""
	}
	var why string
	if v.entry != nil {
		why = v.entry.Reason
	} else if status := c.status(v.container, v.r); status != nil {
		why = status.Reason
	}
	owner := change.OwnerValues(&c.Sizing.Spec, v.container, v.r)
	holdsAt := func(amount int64) bool {
		return amount != 0 && c.inForce(v) && max(amount-v.had.Request, v.had.Request-amount) <= v.r.Unit()
	}
	switch {
	case v.raisesRequest() && why == string(decide.ExpectedEvent):
		return planned
	case v.raisesRequest() && (why == string(decide.OwnerMinimum) || holdsAt(v.r.Amount(owner.Min))):
		return floor
	case v.lowersRequest() && (why == string(decide.OwnerMaximum) || holdsAt(v.r.Amount(owner.Max))):
		return ceiling
	default:
		return ""
	}
}

// rewind takes back the changes that came after a time, and finds the one that set the size then.
func (c *Case) rewind(v value, at time.Time) value {
	unchanged := c.Pod != nil && c.resizedAt().Before(at)
	for i := range slices.Backward(c.Journal) {
		e := &c.Journal[i]
		from, to := v.r.FromValues(e.From), v.r.FromValues(e.To)
		if e.Container != v.container || string(e.Resource) != string(v.r.Name()) || e.Action == v1alpha1.ActionNotice || from == to {
			continue
		}
		// Times are kept to the second, and a raise in the second of a symptom is the answer to it.
		answers := e.Time.Unix() == at.Unix() && (e.Action == v1alpha1.ActionRescue || e.Action == v1alpha1.ActionUndo)
		later := e.Time.After(at) || answers
		// A pod records what it declared. Without one, that is the template as it is today.
		if c.Pod == nil && e.Reason == string(decide.TemplateChanged) && (later || v.redeclared) {
			v.declared, v.redeclared = to.Defaulted(), later
		}
		switch {
		case later && !unchanged:
			v.had = from.Defaulted()
		case (!later || unchanged && answers) && v.entry == nil && v.matches(to):
			v.entry = e
		}
	}
	if v.redeclared {
		v.declared = v.had
	}
	if v.entry != nil {
		v.onRecord, v.byOwner = true, v.entry.Reason == string(decide.OwnerValues)
	}
	if c.inForce(&v) {
		v.onRecord = true
	}
	// Within an owner's range the request moves, and the limit stays the owner's.
	if owner := c.owner(&v); !owner.IsZero() && (c.inForce(&v) || (owner.Limit != 0 && owner.Limit == v.had.Limit)) {
		v.onRecord, v.byOwner = true, true
	}
	return v
}

// inForce reports whether pods are still given a value.
func (c *Case) inForce(v *value) bool {
	status := c.status(v.container, v.r)
	return status != nil && (v.matches(v.r.FromValues(status.InForce)) || v.matches(v.r.FromValues(status.AtCreation)))
}

// owner is the size that the owner has set for a value's resource now.
func (c *Case) owner(v *value) size.Pair {
	if c.Sizing == nil {
		return size.Pair{}
	}
	return v.r.FromValues(change.OwnerValues(&c.Sizing.Spec, v.container, v.r).Values)
}

func (v *value) matches(decided size.Pair) bool {
	decided = decided.Defaulted()
	return !decided.IsZero() && decided.Limit == v.had.Limit && max(decided.Request-v.had.Request, v.had.Request-decided.Request) <= v.r.Unit()
}

// resizedAt is zero for a pod that still has the size with which it was created.
func (c *Case) resizedAt() time.Time {
	at, _ := time.Parse(time.RFC3339, c.Pod.Annotations[v1alpha1.AnnotationResizedAt])
	return at
}

// describeChange words how a request or a limit came to differ from the declared one.
func (c *Case) describeChange(v *value, ofLimit bool) string {
	who, what, from, to := cmp.Or(c.boundOf(v), "Trimtab"), "request", v.declared.Request, v.had.Request
	if ofLimit {
		who, what, from, to = "Trimtab", "limit", v.declared.Limit, v.had.Limit
	}
	what = fmt.Sprintf("the %s %s of %s", v.r, what, v.container)
	var text string
	switch {
	case !v.onRecord:
		return fmt.Sprintf("%s was %s and not as declared, though Trimtab has no record of setting that", what, v.r.Text(to))
	case v.byOwner:
		text = fmt.Sprintf("Trimtab applied the owner's %s as %s", v.r.Text(to), what)
	case from == 0:
		text = fmt.Sprintf("%s set %s, which is not declared, to %s", who, what, v.r.Text(to))
	case to > from:
		text = fmt.Sprintf("%s raised %s from the declared %s to %s", who, what, v.r.Text(from), v.r.Text(to))
	default:
		text = fmt.Sprintf("%s lowered %s from the declared %s to %s", who, what, v.r.Text(from), v.r.Text(to))
	}
	if v.entry != nil && (!v.byOwner || v.entry.Reason == string(decide.OwnerValues)) {
		text += " at " + c.clock(v.entry.Time.Time)
	}
	return text
}

func describeEntry(e *v1alpha1.JournalEntry) string {
	for _, r := range size.Resources {
		if from, to := r.FromValues(e.From), r.FromValues(e.To); string(e.Resource) == string(r.Name()) && from != to && !to.IsZero() {
			return fmt.Sprintf("Trimtab: the %s of %s went from %s to %s. %s", r, e.Container, r.PairText(from), r.PairText(to), e.Message)
		}
	}
	return "Trimtab: " + e.Message
}

func (c *Case) presentSizes() []Fact {
	if c.Pod == nil {
		return nil
	}
	var facts []Fact
	for _, v := range c.values(c.Now.Add(lookAhead), "") {
		if v.had != v.declared {
			facts = append(facts, Fact{Text: fmt.Sprintf("%s has %s %s, and declares %s.", v.container, v.r, v.r.PairText(v.had), v.r.PairText(v.declared))})
		}
	}
	if len(facts) == 0 {
		return []Fact{{Text: "The pod has its declared size."}}
	}
	return facts
}
