package diagnose

import (
	"fmt"
	"strings"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/user/change"
)

const pauseNote = "This stops automatic changes for a day. A container that is killed for memory then gets no more."

// undo gives the commands that take a finding's change back, and says what else they do.
// It gives none that would take away a cure which came later.
func (c *Case) undo(f *finding) (commands []string, note string) {
	target, v := fmt.Sprintf("%s -n %s", c.Workload, c.Namespace), f.culprit
	pause := []string{"trimtab pause " + target + " --for 1d"}
	switch {
	case f.verdict == Yes:
		return pause, "A replacement cannot be undone. " + pauseNote
	case v == nil && f.verdict == Possibly:
		return pause, "The pod has no less than it declares, so there is nothing to give back. " + pauseNote
	case v == nil || !v.onRecord || c.Sizing == nil:
		return nil, ""
	case (v.byOwner || !f.earlier.IsZero()) && !c.stillApplies(v):
		note = "That size has been changed since, so there is nothing to undo."
	case f.earlier.Limit != 0:
		commands = []string{fmt.Sprintf("trimtab set %s -c %s --memory-request %s --memory-limit %s", target, v.container, exact(f.earlier.Defaulted().Request), exact(f.earlier.Limit))}
		note = "This makes the earlier size the owner's, so a kill no longer raises it. `--memory auto` hands it back."
	case v.byOwner:
		commands = []string{fmt.Sprintf("trimtab set %s -c %s --%s auto", target, v.container, v.r.Name())}
		note = "This removes the owner's value."
	case c.Sizing.Spec.Restored:
		note = "The workload is already held at its declared size."
	default:
		commands = []string{"trimtab restore " + target}
		note = strings.Join(append([]string{"This holds the workload at its declared size, with no rescues, until `trimtab resume`."},
			change.LostRescues(c.Sizing, c.Workload.String())...), " ") + c.boundNote(v, target)
	}
	if f.symptom == nil || f.symptom.trouble != unscheduled {
		return commands, note
	}
	if v.entry != nil && v.entry.Action == v1alpha1.ActionRescue {
		note += " The raise was a rescue, so adding a node is the safer cure."
	}
	// A pod with no node cannot be resized. Only one with a controller is made again.
	if c.Pod != nil && c.Pod.Spec.NodeName == "" && len(c.Pod.OwnerReferences) > 0 {
		commands = append(commands, fmt.Sprintf("kubectl delete pod %s -n %s", c.PodName, c.Namespace))
		note += " The waiting pod keeps its size, so it must be made again."
	}
	return commands, note
}

// boundNote says how to remove what would bring a size back after a restore.
func (c *Case) boundNote(v *value, target string) string {
	const again = " After a resume the %s applies again, unless you remove it: `trimtab set %s -c %s --%s-%s none`."
	switch owner, by := change.OwnerValues(&c.Sizing.Spec, v.container, v.r), c.boundOf(v); {
	case by == floor && owner.Min != nil:
		return fmt.Sprintf(again, "floor", target, v.container, v.r.Name(), "min")
	case by == ceiling && owner.Max != nil:
		return fmt.Sprintf(again, "ceiling", target, v.container, v.r.Name(), "max")
	case by == planned:
		return fmt.Sprintf(" After a resume the event applies again while it lasts. `trimtab expect -n %s` lists the events, and `--cancel NAME` deletes one.", c.Namespace)
	default:
		return ""
	}
}

// stillApplies reports whether new pods get a value, or for an owner's range its limit.
func (c *Case) stillApplies(v *value) bool {
	owner := c.owner(v)
	if v.byOwner && owner.Limit != 0 {
		return owner.Limit == v.had.Limit
	}
	return c.inForce(v) && v.byOwner != owner.IsZero()
}

// exact writes memory for a command, where rounding would give another size.
func exact(amount int64) string {
	quantity := size.Memory.Quantity(amount)
	return quantity.String()
}
