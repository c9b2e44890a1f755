package sizing

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/observe"
	"trimtab.dev/trimtab/internal/engine"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/status"
)

const (
	// atOnce follows a pass that lost a race, or that has a failure to show.
	atOnce = 50 * time.Millisecond
	// soon is the pace of passes during a rescue.
	soon = 2 * time.Second
	// firstReadingTimeout is all that a metrics API that hangs can delay a rescue by.
	firstReadingTimeout = 3 * time.Second
	// retirementRecheck is the pace of passes while the pods of a workload with no policy get their declared size back.
	retirementRecheck = 5 * time.Second
	// announcementTime is how long the journal may take to store an entry.
	announcementTime = time.Minute
)

// pass is one look at one workload.
type pass struct {
	*reconciler
	key   key
	entry *tracked
	now   time.Time
	// sizing is nil until the workload has one. It is shared with the cache.
	sizing *v1alpha1.Sizing
	// again is how soon another pass is needed; zero if the next event or check will do.
	again time.Duration
	// refused is true once the cluster has refused an action.
	refused bool
}

func (p *pass) lookAgainIn(wait time.Duration) {
	if p.again == 0 || wait < p.again {
		p.again = wait
	}
}

// run makes a pass, and returns how soon another is needed.
func (r *reconciler) run(ctx context.Context, k key) (time.Duration, error) {
	entry := r.tracker.lock(client.ObjectKey{Namespace: k.Namespace, Name: k.Workload.SizingName()})
	defer entry.Unlock()
	if ctx.Err() != nil {
		return 0, nil // The queue still hands out its workloads after the term has ended.
	}
	limited, cancel := context.WithTimeout(ctx, passTimeout)
	defer cancel()
	p := &pass{reconciler: r, key: k, entry: entry, now: time.Now().Round(0)}
	switch err := p.look(limited); {
	case errors.Is(err, errHistoryReplaced), errors.Is(err, errSizingChanged):
		return atOnce, nil
	case ctx.Err() != nil, apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		return 0, nil
	default:
		return p.again, err
	}
}

func (p *pass) look(ctx context.Context) error {
	if namespace, err := p.Observer.Namespace(ctx, p.key.Namespace); namespace == nil {
		if err == nil {
			p.forget(ctx)
		}
		return err
	}
	config, err := p.Observer.Config(ctx)
	if err != nil {
		return err
	}
	if err := p.readSizing(ctx); err != nil {
		return err
	}
	workload, err := p.Observer.Find(ctx, p.key.Namespace, p.key.Workload)
	if err != nil {
		return err
	} else if workload == nil {
		return p.retire(ctx, config, status.Gone)
	}
	rules, err := p.Observer.Rules(ctx, config, workload, p.sizing)
	if err != nil {
		return err
	}
	if rules == nil {
		// One more pass records the switch, and more follow until the pods have their declared size back.
		wasSized := p.sizing != nil && p.sizing.Status.Mode != "" && p.sizing.Status.Mode != v1alpha1.ModeRecommend
		if rules = policy.None; !wasSized && !workload.LacksDeclared() {
			return p.retire(ctx, config, status.Unselected)
		}
		p.lookAgainIn(retirementRecheck)
	}
	if wait := headStart(workload, p.now); p.sizing == nil && wait > 0 {
		p.lookAgainIn(wait)
		return nil
	}
	p.tracker.schedule(p.entry, schedule{p.key, rules.Timing.Interval}).firstReading.Do(func() {
		ctx, cancel := context.WithTimeout(ctx, firstReadingTimeout)
		defer cancel()
		// The status tells of a failure.
		_, _ = p.Meter.Refresh(ctx, p.key.Namespace), p.Observer.MeasureNodes(ctx, rules.Timing.Interval, p.now)
	})
	if err := errors.Join(p.ensureSizing(ctx, workload), p.ensureHistory(ctx, rules)); err != nil {
		return err
	}
	p.now = time.Now().Round(0)
	view, err := p.Observer.Describe(ctx, config, rules, workload, p.sizing, p.now)
	if err != nil {
		return err
	}
	p.Signals.Describe(p.key.Namespace, &view.Snapshot, p.now)
	p.requestBackfill(view)
	return p.size(ctx, view)
}

func (p *pass) ensureHistory(ctx context.Context, rules *policy.Rules) error {
	known := p.entry.history
	if known != nil && !known.replaced && (!known.tooNew() || p.now.Sub(known.syncedAt).Abs() < newerRecheck*rules.Timing.Interval) {
		return nil
	}
	loaded, err := p.histories.load(ctx, p.key, p.now)
	if err != nil {
		return err
	}
	if known != nil && known.tooNew() && loaded.tooNew() {
		known.syncedAt = p.now // What has been alerted since stays known.
		return nil
	}
	if known != nil {
		loaded.takeReadings(known)
	}
	p.entry.history = loaded
	p.Journal.Restore(p.key.Namespace, loaded.Unannounced...)
	loaded.loadedAt = p.now
	return nil
}

// size decides, and then stores, publishes and acts, in that order: whatever a crash cuts short, the next pass takes up.
func (p *pass) size(ctx context.Context, view *observe.View) error {
	h := p.entry.history
	decision, err := p.decideWithinQuota(ctx, view)
	if err != nil {
		return err
	}
	p.claimRoom(decision)
	p.budgets.admit(p.key, decision)
	p.announceResizes(view, decision.Work.Confirmed)

	entries := decision.Entries(p.key.Workload)
	countChanges(decision)
	p.tallies.Count(p.key.Namespace, &p.entry.counted, decision, view.Workload.Pods)
	saveErr := p.remember(ctx, view.Snapshot.Rules, entries)
	if errors.Is(saveErr, errHistoryReplaced) {
		return saveErr
	}
	p.Journal.Record(p.sizing, entries...)
	if saveErr != nil && h.unsaved {
		// A change that a restart would forget reaches only the pods that are failing without it.
		decision.Work.Actions = slices.DeleteFunc(decision.Work.Actions, func(a act.Action) bool { return !a.Urgent })
	}
	if awaitsVerdict := p.requestDryRun(view, decision.NextToProve()); !awaitsVerdict && decision.Due(p.sizing) {
		if err := p.publish(ctx, decision.Status(p.sizing)); errors.Is(err, errSizingChanged) {
			return err
		} else if err != nil {
			// A new pod would not get the size, but one that is failing can still be given it in place.
			decision.Work.Actions = slices.DeleteFunc(decision.Work.Actions, func(a act.Action) bool { return !a.Urgent || a.Kind != act.ActionResize })
			saveErr = errors.Join(saveErr, err)
		}
	}
	return errors.Join(saveErr, p.carryOut(ctx, view, decision))
}

// step runs the engine, and tells it of a history that could not be read.
func (p *pass) step(view *observe.View) *status.Decision {
	h, s := p.entry.history, &view.Snapshot
	switch {
	case h.tooNew():
		s.Problem = reason.New(HistoryTooNew, "Sizes hold, because the history's %v. Upgrade Trimtab, or delete the UsageHistory.", h.unreadable)
		s.Freeze, s.Alerts = s.Problem, append(s.Alerts, decide.Alert{Severity: v1alpha1.SeverityWarning, Reason: s.Problem})
	case h.unreadable != nil:
		why := reason.New(HistoryDamaged, "The history starts afresh, and the sizes in force stay: %v.", h.unreadable)
		s.Alerts = append(s.Alerts, decide.Alert{Severity: v1alpha1.SeverityWarning, Reason: why})
	}
	s.DryRuns, s.Verdict, p.entry.dryRun.verdict = true, p.entry.dryRun.verdict, nil
	decision := engine.Step(s, h.Workload, p.now)
	decision.Chart()
	h.unsaved = h.unsaved || decision.Durable
	return decision
}

// remember saves the history if it must be, with the entries that the journal has yet to store.
func (p *pass) remember(ctx context.Context, rules *policy.Rules, entries []v1alpha1.JournalEntry) error {
	h := p.entry.history
	h.Unannounced = append(slices.DeleteFunc(h.Unannounced, func(e v1alpha1.JournalEntry) bool {
		// Those from before a crash have only just been handed to the journal, and another crash may follow.
		return p.now.Sub(e.Time.Time).Abs() > announcementTime && p.now.Sub(h.loadedAt).Abs() > announcementTime
	}), entries...)
	if len(h.Unannounced) == 0 {
		h.Unannounced = nil
	}
	h.unsaved = h.unsaved || len(entries) > 0
	if !h.unsaved && !h.checkpointDue(rules, p.now) {
		return nil
	}
	return p.histories.save(ctx, h, p.now)
}

// forget drops what the controller holds for the workload.
func (p *pass) forget(ctx context.Context) {
	p.budgets.forget(p.key)
	p.dropClaim(ctx)
	if p.tracker.drop(p.entry) {
		p.Meter.Forget(p.key.Namespace)
	}
}
