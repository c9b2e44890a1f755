package console

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/user/change"
)

// scopedRequest is a restore or a resume. Its route names a workload, a namespace, or with neither the cluster.
type scopedRequest struct {
	Confirm bool `json:"confirm"`

	scope change.Scope
	// sizing is set for a workload.
	sizing *v1alpha1.Sizing
}

func (r *request) scoped(ctx context.Context) (s scopedRequest, err error) {
	if err := r.decode(&s); err != nil {
		return s, err
	}
	if s.scope.Namespace = r.PathValue("namespace"); s.scope.IsNamespace() && len(validation.IsDNS1123Label(s.scope.Namespace)) > 0 {
		return s, notFound("there is no namespace %q", s.scope.Namespace)
	}
	if r.PathValue("name") == "" {
		return s, nil
	}
	key, err := r.sizingKey()
	if err != nil {
		return s, err
	}
	s.sizing = &v1alpha1.Sizing{}
	err = r.client.Get(ctx, key, s.sizing)
	s.scope.Workloads = []v1alpha1.WorkloadReference{s.sizing.Spec.Workload}
	return s, err
}

// restoreWait is short, since a wide restore takes minutes and the overview shows how far it has got.
const restoreWait = 1500 * time.Millisecond

// reportScoped says what the operator made of the change, where that was to one workload.
func (r *request) reportScoped(ctx context.Context, s scopedRequest) {
	if s.sizing != nil && r.client.Get(ctx, client.ObjectKeyFromObject(s.sizing), s.sizing) == nil {
		r.reportDecision(ctx, s.sizing)
	}
}

// ask is needsConfirmation with a question of its own.
func ask(question string, consequences []string) *problem {
	p := needsConfirmation(consequences...)
	p.Message = question
	return p
}

func postRestore(ctx context.Context, r *request) (any, error) {
	s, err := r.scoped(ctx)
	if err != nil {
		return nil, err
	}
	plan, err := change.PlanRestore(ctx, r.client, s.scope)
	if err != nil {
		return nil, err
	}
	// The dry run refuses someone who lacks the right before anything is asked.
	if err := plan.Apply(ctx, r.client, change.Options{DryRun: !s.Confirm}); err != nil {
		return nil, err
	}
	if !s.Confirm {
		return nil, ask(fmt.Sprintf("restore %s?", s.scope), append([]string{
			"Running pods get back, in place, what Trimtab took from them. What it added stays.",
			"Until you resume, new pods get the declared size and no kill is rescued.",
		}, plan.Warnings...))
	}
	// The hold is saved whether or not the wait works.
	_, _ = plan.Await(ctx, r.client, restoreWait)
	r.reportScoped(ctx, s)
	return r.saved(), nil
}

func postResume(ctx context.Context, r *request) (any, error) {
	s, err := r.scoped(ctx)
	if err != nil {
		return nil, err
	}
	plan, err := change.PlanResume(ctx, r.client, s.scope, r.read.Now)
	if err != nil {
		return nil, err
	}
	var others []string
	for _, part := range plan.Parts() {
		others = append(others, part.String()+".")
	}
	if len(others) > 0 && !s.Confirm {
		return nil, ask(fmt.Sprintf("resume %s, with these?", s.scope), others)
	}
	if err := plan.Apply(ctx, r.client, change.Options{}); err != nil {
		return nil, err
	}
	r.reportScoped(ctx, s)
	hold, err := plan.WiderHold(ctx, r.client, restoreWait)
	if hold != nil {
		r.warn(change.StillHeld(*hold))
	}
	return r.saved(), err
}
