package twin

import (
	"cmp"
	"context"
	"slices"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/status"
)

// annotations is what Trimtab writes on a pod.
type annotations struct {
	// recorded is what each container that is sized had before.
	recorded            sizes
	sized               [2]bool
	addedLimits         [2][len(size.Resources)]bool
	resizedAt, raisedAt time.Time
	mark                resizeMark
}

type resizeMark struct {
	generation int64
	undone     int
	sizes      sizes
}

func (a *annotations) keep(container int, s size.Size) {
	if !a.sized[container] {
		a.sized[container], a.recorded[container] = true, s
	}
}

func (p *pod) arrived(container int) size.Size {
	if p.sized[container] {
		return p.recorded[container]
	}
	return p.spec[container]
}

// mutate is the webhook. Of the decision it sees only the status that its cache has.
func (o *operator) mutate(app *workload, p *pod, trial *sizes) {
	t := o.of(app)
	if o.down || t.cache.sizing == nil {
		return
	}
	sizing := t.cache.sizing
	if o.lag == 0 {
		sizing = t.sizing
	}
	s := o.outline(app, sizing, p.spec, p.spec)
	if trial == nil {
		s.Constraints.Quota = o.caps()
	}
	o.describeRoom(s)
	for i := range s.Containers {
		c := &s.Containers[i]
		if entry := status.Of(sizing, c.Name); entry != nil && entry.OnlyForImage != "" && entry.OnlyForImage != p.template.imageName() {
			c.Published.AtCreation[size.Memory] = c.Published.Admitted[size.Memory]
		}
		if trial != nil {
			c.Published = decide.Published{Decided: true, Acting: true, Declared: c.Admitted, AtCreation: trial[i]}
		}
		for _, r := range size.Resources {
			switch entry := status.Of(sizing, c.Name); {
			case p.sized[i]:
				c.Owner[r], c.Published = decide.Owner{Control: v1alpha1.ControlExcluded}, decide.Published{}
			case entry != nil && !c.Owner[r].InSizing():
				c.Owner[r] = decide.Owner{Control: r.Status(entry).Control, Values: r.FromValues(r.Status(entry).Owner), FromTemplate: true}
			}
		}
	}
	for i, c := range engine.NewPod(s, o.now) {
		if c.To != c.From {
			p.keep(i, c.From)
			p.spec[i] = c.To
			for r := range c.To {
				p.addedLimits[i][r] = c.From[r].Limit == 0 && c.To[r].Limit != 0
			}
		}
	}
}

func (o *operator) tryPod(t *tracked, template *template, trial *sizes) (*pod, string) {
	o.tryingPod = true
	defer func() { o.tryingPod = false }()
	return o.here.admit(t.workload, template, trial)
}

// dryRun follows Applier.DryRun.
func (o *operator) dryRun(t *tracked, question *decide.DryRun) *decide.Verdict {
	admitted := question.Expected
	return question.Run(func(wanted []size.Size) ([]size.Size, error) {
		if o.dryRunsFail {
			return nil, context.DeadlineExceeded
		}
		var asked sizes
		for i := range wanted {
			for r, pair := range wanted[i] {
				if pair != admitted[i][r] {
					asked[i][r] = pair
				}
			}
		}
		p, refusal := o.tryPod(t, t.template, &asked)
		switch {
		case isOverQuota(refusal):
			return nil, nil
		case refusal != "":
			return nil, decide.Denial(refusal)
		case wanted == nil:
			admitted = p.spec[:len(t.containers)]
		}
		return p.spec[:len(t.containers)], nil
	})
}

// apply follows Applier.Do. p is the live pod, of which the action may have seen an older state.
func (o *operator) apply(t *tracked, action *act.Action, p *pod) *act.Refusal {
	if action.Kind != act.ActionResize && action.Kind != act.ActionWithdraw {
		return o.replace(t, action, p)
	}
	to := p.spec
	for i, c := range action.Sizes {
		for r, pair := range c.To {
			if pair != c.From[r] { // A patch removes nothing.
				to[i][r] = size.Pair{Request: pair.Request, Limit: cmp.Or(pair.Limit, to[i][r].Limit)}
			}
		}
	}
	if refusal := o.here.resizeRefusal(t.workload, p, to); refusal != "" {
		p.refused(o.now)
		if isOverQuota(refusal) {
			return &act.Refusal{ForRoom: true, Reason: reason.New(act.ResizeOverQuota, "The resize was refused: %s.", refusal)}
		}
		return &act.Refusal{Reason: reason.New("ResizeRefused", "The resize to %s was refused: %s.", t.text(to), refusal)}
	}
	for i, c := range action.Sizes {
		if c.To != c.From {
			p.keep(i, c.From)
		}
	}
	o.note(t.workload, "%s is resized to %s. %s", p.name, t.text(to), action.Reason)
	o.here.setSpec(t.deployment, p, to)
	if action.UndoesRaise {
		p.raisedAt = time.Time{}
	} else if action.RaisesLimit(size.Memory) {
		p.raisedAt = o.now
	}
	p.resizedAt, p.mark = o.now, resizeMark{p.generation, action.Pod.Undone, to}
	return nil
}

func (o *operator) replace(t *tracked, action *act.Action, p *pod) *act.Refusal {
	next, refusal := o.tryPod(t, p.template, nil)
	wrongSize := slices.ContainsFunc(action.Sizes, func(c fit.Container) bool {
		got := next.spec[slices.IndexFunc(t.containers, func(own container) bool { return own.name == c.Name })]
		return slices.ContainsFunc(size.Resources[:], func(r size.Resource) bool { return c.From[r] != c.To[r] && !serves(action, r, got[r], c.To[r]) })
	})
	switch {
	case isOverQuota(refusal) && action.Kind != act.ActionRollingRestart:
	case refusal != "":
		return &act.Refusal{Reason: reason.New(act.ReplacementBlocked, "a new pod would be refused: %s.", refusal)}
	case wrongSize:
		return &act.Refusal{Reason: reason.New(act.ReplacementBlocked, "the new pod would get %s.", t.text(next.spec))}
	}
	if action.Kind != act.ActionRollingRestart && t.budgetRefuses(p) {
		return &act.Refusal{Reason: reason.New(act.ReplacementBlocked, "its eviction was refused: the disruption budget has %s.", t.budget)}
	}
	if action.Kind == act.ActionMove || !action.Urgent {
		t.replacedAt = o.now
	}
	if o.note(t.workload, "%s", action.Reason); action.Kind == act.ActionRollingRestart {
		o.here.startRollout(t.deployment)
	} else {
		o.judgeEviction(t, action, p)
		o.here.remove(t.deployment, p, true)
	}
	return nil
}

func serves(action *act.Action, r size.Resource, got, asked size.Pair) bool {
	if action.Kind == act.ActionMove {
		return !got.Below(asked)
	}
	return got == asked || (action.Urgent && !got.LimitBelow(asked) && (r == size.CPU || asked.Limit != 0 || got.Request >= asked.Request))
}
