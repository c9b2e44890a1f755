package console

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/console/model"
	"trimtab.dev/trimtab/internal/console/ui"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/user/change"
	"trimtab.dev/trimtab/internal/user/summary"
)

func getWorkload(ctx context.Context, r *request) (any, error) { return r.workload(ctx) }

func getHistory(ctx context.Context, r *request) (any, error) {
	w, err := r.workload(ctx)
	if err != nil {
		return nil, err
	}
	return r.read.History(ctx, w)
}

type sizingWrite func(*v1alpha1.Sizing, change.Target, change.Options) (change.Result, error)

// writeSizing hands write the present Sizing to check versions against, and options
// that fail the change if its spec moves after that. It then tries again.
func (r *request) writeSizing(ctx context.Context, write sizingWrite) (any, error) {
	key, err := r.sizingKey()
	if err != nil {
		return nil, err
	}
	var result change.Result
	err = retry.OnError(retry.DefaultRetry, apierrors.IsConflict, func() error {
		var sizing v1alpha1.Sizing
		if err := r.client.Get(ctx, key, &sizing); err != nil {
			return err
		}
		result, err = write(&sizing, change.Target{Namespace: key.Namespace, Workload: sizing.Spec.Workload}, change.Options{Generation: sizing.Generation})
		return err
	})
	if err == nil && result.Changed && result.Sizing != nil {
		r.reportDecision(ctx, result.Sizing)
	}
	return r.saved(), err
}

// reportDecision waits for the operator, and says what keeps the change from the pods.
func (r *request) reportDecision(ctx context.Context, sizing *v1alpha1.Sizing) {
	// The change is saved whether or not the wait works.
	decided, _ := change.AwaitDecision(ctx, r.client, sizing, decisionWait)
	if decided == nil {
		r.reportNoAnswer()
		return
	}
	ready := meta.FindStatusCondition(decided.Status.Conditions, v1alpha1.ConditionReady)
	applied := meta.FindStatusCondition(decided.Status.Conditions, v1alpha1.ConditionApplied)
	switch idle, unmet := change.Idle(decided), change.Unmet(decided); {
	case r.needsSizing && idle != "":
		r.report(ui.Sentence(idle), false)
	case len(unmet) > 0:
		r.report(ui.Sentence(unmet[0]), false)
		r.warn(unmet[1:]...)
	case ready != nil && ready.Status == metav1.ConditionFalse:
		r.report(ready.Message, false)
	case applied != nil && applied.Status == metav1.ConditionFalse:
		r.report(applied.Message, applied.Reason == string(act.Resizing))
	}
}

// set makes an edit of a Sizing. Unless that is confirmed, it first asks about the risks that the edit adds, and what it replaces.
func (r *request) set(ctx context.Context, sizing *v1alpha1.Sizing, edit change.Edit, confirmed bool) (change.Result, error) {
	target := change.Target{Namespace: sizing.Namespace, Workload: sizing.Spec.Workload}
	if !confirmed {
		// The dry run also lets a wrong value be refused before anything is asked.
		tried, err := change.Set(ctx, r.client, target, edit, change.Options{DryRun: true})
		if err != nil {
			return change.Result{}, err
		}
		known := change.Risks(ctx, r.client, sizing)
		risks := slices.DeleteFunc(change.Risks(ctx, r.client, tried.Sizing), func(risk string) bool { return slices.Contains(known, risk) })
		if err := askFirst(slices.Concat(replacedBy(&sizing.Spec, &tried.Sizing.Spec), movedRequests(sizing, edit), risks)); err != nil {
			return change.Result{}, err
		}
	}
	r.needsSizing = edit.NeedsSizing()
	return change.Set(ctx, r.client, target, edit, change.Options{Generation: sizing.Generation})
}

// replacedBy names what an edit ends in another form: a resource has a size, or a floor and a ceiling, but not both.
func replacedBy(before, after *v1alpha1.SizingSpec) (ended []string) {
	hasSize := func(v v1alpha1.OwnerValues) bool { return v.Values != v1alpha1.Values{} }
	hasBounds := func(v v1alpha1.OwnerValues) bool { return v.Min != nil || v.Max != nil }
	for _, container := range before.Containers {
		for _, of := range size.Resources {
			present, next := *of.Spec(&container), change.OwnerValues(after, container.Name, of)
			if (hasSize(present) && hasBounds(next)) || (hasBounds(present) && hasSize(next)) {
				ended = append(ended, fmt.Sprintf("%s is now %s. This replaces that", of, describeOwner(of, present)))
			}
		}
	}
	return ended
}

// movedRequests names each request that an edit moves although it gives only the limit.
func movedRequests(sizing *v1alpha1.Sizing, edit change.Edit) (moved []string) {
	for _, container := range edit.Containers {
		i := slices.IndexFunc(sizing.Status.Containers, func(c v1alpha1.ContainerStatus) bool { return c.Name == container.Name })
		for _, of := range size.Resources {
			if wish := container.Of(of); i >= 0 && wish.Request == nil && wish.Limit != nil {
				if from, to := of.Amount(summary.Present(of.Status(&sizing.Status.Containers[i])).Request), of.Amount(wish.Limit); from != to {
					moved = append(moved, fmt.Sprintf("a limit alone fixes the request too, so the %s request goes from %s to %s. Give a request as well to avoid that", of, of.Text(from), of.Text(to)))
				}
			}
		}
	}
	return moved
}

// resourceBody replaces what the owner says about one resource.
type resourceBody struct {
	Fixed     *string `json:"fixed"`
	Request   string  `json:"request"`
	Limit     string  `json:"limit"`
	Min       *string `json:"min"`
	Max       *string `json:"max"`
	Automatic bool    `json:"automatic"`
	Keep      bool    `json:"keep"`
	Version   string  `json:"version"`
}

func (r *request) resourceEdit(of size.Resource, body *resourceBody) (edit change.ResourceEdit, err error) {
	name := string(of.Name())
	edit = change.ResourceEdit{Automatic: body.Automatic, Keep: body.Keep}
	if body.Fixed != nil {
		if body.Request != "" || body.Limit != "" {
			return edit, invalid(name+".fixed", "give a fixed size or a request and a limit, not both")
		}
		edit.Request, err = quantity(name+".fixed", size.Parse, of, *body.Fixed)
		edit.Limit = edit.Request
	} else if edit.Request, err = quantity(name+".request", size.Parse, of, body.Request); err == nil {
		edit.Limit, err = quantity(name+".limit", size.Parse, of, body.Limit)
	}
	if err == nil {
		edit.Min, err = bound(name+".min", of, body.Min)
	}
	if err == nil {
		edit.Max, err = bound(name+".max", of, body.Max)
	}
	if err == nil && edit == (change.ResourceEdit{}) {
		err = invalid(name, "give an amount of %s, or choose to size it automatically", of)
	}
	return edit, err
}

// bound reads a minimum or a maximum. An empty one removes it, and an absent one keeps it.
func bound(field string, of size.Resource, text *string) (*resource.Quantity, error) {
	if text == nil {
		return nil, nil
	}
	amount, err := quantity(field, size.Parse, of, *text)
	return cmp.Or(amount, &resource.Quantity{}), err
}

func patchContainer(ctx context.Context, r *request) (any, error) {
	var body struct {
		CPU     *resourceBody `json:"cpu"`
		Memory  *resourceBody `json:"memory"`
		Confirm bool          `json:"confirm"`
	}
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	bodies := [...]*resourceBody{size.CPU: body.CPU, size.Memory: body.Memory}
	edit, blamed := change.ContainerEdit{Name: r.PathValue("container")}, ""
	for _, of := range size.Resources {
		if bodies[of] == nil {
			continue
		}
		var err error
		if *edit.Of(of), err = r.resourceEdit(of, bodies[of]); err != nil {
			return nil, err
		}
		blamed = string(of.Name())
	}
	switch {
	case blamed == "":
		return nil, invalid("", "nothing was edited: change cpu, memory or both")
	case body.CPU != nil && body.Memory != nil:
		blamed = ""
	}
	result, err := r.writeSizing(ctx, func(sizing *v1alpha1.Sizing, _ change.Target, _ change.Options) (change.Result, error) {
		for _, of := range size.Resources {
			if present := change.OwnerValues(&sizing.Spec, edit.Name, of); bodies[of] != nil {
				if err := checkVersion(bodies[of].Version, model.Version(present), "%s is now %s", of, describeOwner(of, present)); err != nil {
					return change.Result{}, err
				}
			}
		}
		return r.set(ctx, sizing, change.Edit{Containers: []change.ContainerEdit{edit}}, body.Confirm)
	})
	return result, blaming(blamed, err)
}

func describeOwner(of size.Resource, values v1alpha1.OwnerValues) string {
	switch pair := of.FromValues(values.Values); {
	case values.Min != nil || values.Max != nil:
		return "automatic, with a request " + summary.DescribeRange(of, &values)
	case pair.IsZero():
		return "automatic"
	case pair.Request != 0 && pair.Request < pair.Limit:
		return "between " + of.Text(pair.Request).String() + " and " + of.Text(pair.Limit).String()
	default:
		return "fixed at " + of.Text(pair.Defaulted().Request).String()
	}
}

func patchOptions(ctx context.Context, r *request) (any, error) {
	var body struct {
		Profile    *string                  `json:"profile"`
		Mode       *v1alpha1.Mode           `json:"mode"`
		Guaranteed *v1alpha1.GuaranteedMode `json:"guaranteed"`
		Version    string                   `json:"version"`
		Confirm    bool                     `json:"confirm"`
	}
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	return r.writeSizing(ctx, func(sizing *v1alpha1.Sizing, _ change.Target, _ change.Options) (change.Result, error) {
		present := model.OptionsOf(&sizing.Spec)
		if err := checkVersion(body.Version, present.Version, "the profile is now %s, the mode %s, and the setting for Guaranteed pods %s",
			cmp.Or(present.Profile, "not set"), cmp.Or(string(present.Mode), "the policy's"), cmp.Or(string(present.Guaranteed), "the policy's")); err != nil {
			return change.Result{}, err
		}
		return r.set(ctx, sizing, change.Edit{Profile: body.Profile, Mode: body.Mode, Guaranteed: body.Guaranteed}, body.Confirm)
	})
}

func putPause(ctx context.Context, r *request) (any, error) {
	var body struct {
		For     string `json:"for"`
		Version string `json:"version"`
	}
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	length, err := time.ParseDuration(body.For)
	if err != nil || length <= 0 {
		return nil, invalid("for", "give a length of time, such as 4h or 24h")
	}
	return r.writeSizing(ctx, func(sizing *v1alpha1.Sizing, target change.Target, options change.Options) (change.Result, error) {
		if err := r.checkPause(body.Version, sizing); err != nil {
			return change.Result{}, err
		}
		return change.Pause(ctx, r.client, target, r.read.Now, r.read.Now.Add(length), options)
	})
}

func deletePause(ctx context.Context, r *request) (any, error) {
	var body struct {
		Version string `json:"version"`
	}
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	return r.writeSizing(ctx, func(sizing *v1alpha1.Sizing, target change.Target, options change.Options) (change.Result, error) {
		if err := r.checkPause(body.Version, sizing); err != nil {
			return change.Result{}, err
		}
		return change.EndPause(ctx, r.client, target, options)
	})
}

// checkPause keeps a pause that someone else has set meanwhile from being cut short unseen.
func (r *request) checkPause(version string, sizing *v1alpha1.Sizing) error {
	until := sizing.Spec.PausedUntil
	if until == nil || !until.After(r.read.Now) {
		return nil
	}
	return checkVersion(version, model.Version(until), "it is now paused until %s, for another %s", reason.Moment(until.Time), reason.Span(until.Sub(r.read.Now)))
}

func postRestart(ctx context.Context, r *request) (any, error) {
	var body struct {
		Confirm bool `json:"confirm"`
	}
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	return r.writeSizing(ctx, func(_ *v1alpha1.Sizing, target change.Target, options change.Options) (change.Result, error) {
		if !body.Confirm {
			warnings, err := change.Restart(ctx, r.client, target, r.read.Now, change.Options{DryRun: true})
			if err := cmp.Or(err, askFirst(warnings)); err != nil {
				return change.Result{}, err
			}
		}
		_, err := change.Restart(ctx, r.client, target, r.read.Now, options)
		return change.Result{}, err
	})
}
