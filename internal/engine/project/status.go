package project

import (
	"slices"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/reason"
	enginestatus "trimtab.dev/trimtab/internal/engine/status"
)

// StatusOf finds an environment in a project's status.
func StatusOf(project *v1alpha1.Project, environment string) (v1alpha1.EnvironmentStatus, bool) {
	for _, status := range project.Status.Environments {
		if status.Name == environment {
			return status, true
		}
	}
	return v1alpha1.EnvironmentStatus{}, false
}

// Status describes the project once a plan has been carried out.
func (in Input) Status(plan Plan) v1alpha1.ProjectStatus {
	spec := &in.Project.Spec
	tier, tierErr := in.Rules.Tier(spec)
	status := v1alpha1.ProjectStatus{
		ObservedGeneration: in.Project.Generation,
		Tier:               TierName(spec),
		TierEnvironments:   tier.MaxEnvironments,
		MaxEnvironments:    MaxEnvironments(spec, tier),
		Conditions:         slices.Clone(in.Project.Status.Conditions),
	}
	set := func(kind string, holds bool, why reason.Reason) {
		enginestatus.SetCondition(&status.Conditions, kind, holds, why, in.Project.Generation, in.Now)
	}

	ready := reason.New(EnvironmentsReady, "every environment is ready")
	for i := range plan {
		e := plan[i].Status
		status.Environments = append(status.Environments, e)
		status.UsedEnvironments++
		if e.Reason != "" && ready.Code == EnvironmentsReady {
			ready = reason.New(reason.Code(e.Reason), "environment %s: %s", e.Name, e.Message)
		}
	}
	switch {
	case tierErr != nil:
		ready = reason.New(UnknownTier, "%v", tierErr)
		set(v1alpha1.ConditionEnvironmentLimitExceeded, false, ready)
	case status.UsedEnvironments > status.MaxEnvironments:
		set(v1alpha1.ConditionEnvironmentLimitExceeded, true, reason.New(EnvironmentLimitExceeded,
			"%d environments are above the cap of %d: those that exist keep running, and new ones are refused",
			status.UsedEnvironments, status.MaxEnvironments))
	default:
		set(v1alpha1.ConditionEnvironmentLimitExceeded, false,
			reason.New(WithinEnvironmentLimit, "%d of %d environments", status.UsedEnvironments, status.MaxEnvironments))
	}
	set(v1alpha1.ConditionReady, ready.Code == EnvironmentsReady, ready)
	return status
}
