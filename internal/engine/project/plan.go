package project

import (
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// MeasuringTime is how long a first quota waits for usage readings.
const MeasuringTime = 2 * time.Minute

// Input is everything that a plan depends on.
type Input struct {
	Project *v1alpha1.Project
	Rules   Rules
	Now     time.Time
	// Namespaces holds, by name, those that the project has and those that its environments name.
	Namespaces map[string]*Namespace
}

// Namespace is a namespace that exists.
type Namespace struct {
	*corev1.Namespace
	// Caps are those of the quota that a project put there, and nil if there is none.
	Caps *size.Size
	// Used is nil while it is unknown.
	Used *size.Size
	// Survey is set if NeedsSurvey asks for it.
	Survey *Survey
}

// EnvironmentOf names the environment of a project that a namespace holds, if it holds one.
func EnvironmentOf(namespace *corev1.Namespace, project string) (string, bool) {
	environment := namespace.Labels[v1alpha1.LabelEnvironment]
	return environment, namespace.Labels[v1alpha1.LabelProject] == project && namespace.Name == NamespaceName(project, environment)
}

// Claim is how an environment comes by its namespace.
type Claim int

// The claims.
const (
	// ClaimNone is for a namespace that the project already has, or does not get.
	ClaimNone Claim = iota
	ClaimCreate
	ClaimAdopt
)

// EnvironmentPlan is what one environment should have.
type EnvironmentPlan struct {
	// Status holds the name, the namespace, the state and the caps.
	Status v1alpha1.EnvironmentStatus
	Claim  Claim
	// StartsSizing labels the namespace for automatic sizing. That happens once, so that an admin's choice
	// lasts, and not before the quota is made, since sizes that grew meanwhile would take a rollout's room.
	StartsSizing bool
	// Frozen leaves the quota and the LimitRange as they are.
	Frozen bool
	// Recorded is what the Project must hold before the quota is made.
	Recorded v1alpha1.RecordedOverride
	// Notice is set when something has just been recorded.
	Notice reason.Reason
}

// Plan holds the listed environments, then those left behind.
type Plan []EnvironmentPlan

// Recorded returns what the project's recordedOverrides should be.
func (p Plan) Recorded() []v1alpha1.RecordedOverride {
	var recorded []v1alpha1.RecordedOverride
	for i := range p {
		if r := p[i].Recorded; r.Quota != nil || r.Defaults != nil {
			recorded = append(recorded, r)
		}
	}
	slices.SortFunc(recorded, func(a, b v1alpha1.RecordedOverride) int { return strings.Compare(a.Environment, b.Environment) })
	return recorded
}

// Defaults is what the environment's LimitRange gives.
func (e *EnvironmentPlan) Defaults() size.Size {
	if e.Recorded.Defaults != nil {
		return quota.FromAmounts(*e.Recorded.Defaults)
	}
	return StandardDefaults()
}

// Fail notes that the plan could not be carried out, so that the status claims nothing that is not so.
func (e *EnvironmentPlan) Fail(in Input, err error) {
	if e.Claim != ClaimNone {
		e.Status = v1alpha1.EnvironmentStatus{Name: e.Status.Name, Namespace: e.Status.Namespace, State: v1alpha1.EnvironmentRefused}
	} else {
		e.Status.Quota = in.previous(e.Status.Name).Quota
	}
	e.explain(reason.New(EnvironmentFailed, "%v", err))
}

func (e *EnvironmentPlan) explain(why reason.Reason) {
	e.Status.Reason, e.Status.Message = string(why.Code), why.Message()
}

// NeedsSurvey reports whether the plan must know what runs in an environment's namespace.
func (in Input) NeedsSurvey(environment v1alpha1.Environment) bool {
	namespace := in.Namespaces[NamespaceName(in.Project.Name, environment.Name)]
	if namespace == nil || !in.Refusal(environment).IsZero() {
		return false
	}
	if q, err := in.Rules.Quota(&in.Project.Spec, environment); q == nil || err != nil {
		return false
	}
	previous := in.previous(environment.Name)
	return previous.Quota == nil || previous.State != v1alpha1.EnvironmentActive
}

// Refusal says why an environment's namespace is not the project's to make or take, if that is so.
func (in Input) Refusal(environment v1alpha1.Environment) reason.Reason {
	name := NamespaceName(in.Project.Name, environment.Name)
	namespace := in.Namespaces[name]
	if in.Rules.Reserved(name) {
		return reason.New(NamespaceReserved, "the namespace %s is reserved for system components", name)
	}
	if namespace == nil {
		return reason.Reason{}
	}
	_, ours := EnvironmentOf(namespace.Namespace, in.Project.Name)
	owner := namespace.Labels[v1alpha1.LabelProject]
	switch {
	case ours && namespace.DeletionTimestamp != nil:
		return reason.New(NamespaceTerminating, "the namespace %s is being deleted, and is made anew once it is gone", name)
	case ours:
		return reason.Reason{}
	case owner != "" && owner != in.Project.Name:
		return reason.New(NamespaceTaken, "the namespace %s belongs to another project", name)
	case !environment.Adopt || namespace.DeletionTimestamp != nil:
		return reason.New(NamespaceTaken, "the namespace %s already exists, and only an admin may adopt it", name)
	default:
		return reason.Reason{}
	}
}

// Plan decides what each environment should have. No plan deletes a namespace.
func (in Input) Plan() Plan {
	held := in.held()
	slots := len(held)
	var plan Plan
	for _, environment := range in.Project.Spec.Environments {
		e := in.listed(environment, held[environment.Name] != nil, slots)
		if e.Claim != ClaimNone {
			slots++
		}
		plan = append(plan, e)
		delete(held, environment.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(held)) {
		e := in.start(name, v1alpha1.EnvironmentLeftBehind)
		in.keepQuota(&e)
		plan = append(plan, e)
	}
	for i := range plan {
		in.describeUse(&plan[i])
	}
	return plan
}

// held returns the project's live namespaces, by environment.
func (in Input) held() map[string]*Namespace {
	held := map[string]*Namespace{}
	for _, namespace := range in.Namespaces {
		name, ours := EnvironmentOf(namespace.Namespace, in.Project.Name)
		if ours && namespace.DeletionTimestamp == nil && !in.Rules.Reserved(namespace.Name) {
			held[name] = namespace
		}
	}
	return held
}

func (in Input) start(name string, state v1alpha1.EnvironmentState) EnvironmentPlan {
	return EnvironmentPlan{
		Status:   v1alpha1.EnvironmentStatus{Name: name, Namespace: NamespaceName(in.Project.Name, name), State: state},
		Recorded: Recorded(&in.Project.Spec, name),
	}
}

func (in Input) listed(environment v1alpha1.Environment, held bool, slots int) EnvironmentPlan {
	e := in.start(environment.Name, v1alpha1.EnvironmentActive)
	spec := &in.Project.Spec
	tier, tierErr := in.Rules.Tier(spec)
	q, quotaErr := in.Rules.Quota(spec, environment)

	problem := in.Refusal(environment)
	switch {
	case !problem.IsZero():
	case tierErr != nil:
		problem = reason.New(UnknownTier, "%v", tierErr)
	case quotaErr != nil:
		problem = reason.New(InvalidQuota, "%v", quotaErr)
	case !held && slots >= int(MaxEnvironments(spec, tier)):
		problem = reason.New(EnvironmentLimitExceeded, "the project is at its cap of %d environments", MaxEnvironments(spec, tier))
	}
	e.explain(problem)
	switch {
	case problem.Code == NamespaceTerminating:
		e.Status.State, e.Recorded = v1alpha1.EnvironmentTerminating, v1alpha1.RecordedOverride{}
	case !problem.IsZero() && held:
		in.keepQuota(&e)
	case !problem.IsZero():
		e.Status.State = v1alpha1.EnvironmentRefused
	default:
		if !held {
			e.Claim = ClaimCreate
			if in.Namespaces[e.Status.Namespace] != nil {
				e.Claim = ClaimAdopt
			}
		}
		in.setQuota(&e, q)
		previous := in.previous(environment.Name)
		started := held && previous.State.HasNamespace() && previous.State != v1alpha1.EnvironmentMeasuring && previous.Reason != string(EnvironmentFailed)
		e.StartsSizing = e.Status.State == v1alpha1.EnvironmentActive && !started
	}
	return e
}

// keepQuota holds an environment to the quota that it last had.
func (in Input) keepQuota(e *EnvironmentPlan) {
	previous := in.previous(e.Status.Name)
	e.Status.Quota, e.Status.Overridden = previous.Quota, previous.Overridden
	// Without a status or a record, as in a project made again, the objects in the namespace are all there is to go by.
	caps := in.Namespaces[e.Status.Namespace].Caps
	if previous.Quota == nil && caps != nil {
		e.Status.Quota, e.Status.Overridden = quota.Amounts(*caps), true
	}
	e.Frozen = e.Status.Quota == nil || (caps != nil && *caps == quota.FromAmounts(*e.Status.Quota))
}

func (in Input) setQuota(e *EnvironmentPlan, q *Quota) {
	if q == nil {
		e.Recorded = v1alpha1.RecordedOverride{}
		return
	}
	if namespace := in.Namespaces[e.Status.Namespace]; namespace != nil && namespace.Survey != nil {
		if in.awaitReadings(e, namespace.Survey) {
			return
		}
		in.record(e, q, namespace)
	}
	e.Status.Quota, e.Status.Overridden = quota.Amounts(q.Caps), q.Overridden
}

// awaitReadings holds back a first quota while it could give a container a limit below its use.
func (in Input) awaitReadings(e *EnvironmentPlan, survey *Survey) bool {
	previous := in.previous(e.Status.Name)
	since := previous.MeasuringSince
	if since == nil {
		since = &metav1.Time{Time: in.Now.Truncate(time.Second)}
	}
	unmeasured := survey.Unmeasured()
	if len(unmeasured) == 0 || e.Recorded.Defaults != nil || previous.Quota != nil || in.Now.Sub(since.Time) >= MeasuringTime {
		return false
	}
	e.Status.State, e.Status.MeasuringSince, e.Frozen = v1alpha1.EnvironmentMeasuring, since, true
	e.explain(reason.New(MeasuringUsage, "the first quota waits until %s for a usage reading of %s, which has no limit",
		reason.Moment(since.Add(MeasuringTime)), unmeasured[0]))
	return true
}

// record makes room for what already runs in the namespace.
func (in Input) record(e *EnvironmentPlan, q *Quota, namespace *Namespace) {
	var raised []string
	survey := namespace.Survey
	if defaults := survey.Defaults(); e.Recorded.Defaults == nil && defaults != StandardDefaults() {
		e.Recorded.Defaults = quota.Amounts(defaults)
		raised = append(raised, "container defaults of "+defaults.String())
	}
	first := in.previous(e.Status.Name).Quota == nil
	caps := survey.Caps(q.Caps, e.Defaults())
	if namespace.Caps != nil {
		// The status can lag behind a quota. What an owner asks for meanwhile must not raise it.
		caps = quota.Max(q.Caps, quota.Min(caps, *namespace.Caps))
	}
	if first && !q.Overridden && caps != q.Caps {
		*q = Quota{Caps: caps, Overridden: true}
		e.Recorded.Quota = quota.Amounts(caps)
		raised = append(raised, "a quota of "+caps.String())
	}
	if len(raised) > 0 {
		e.Notice = reason.New(OverrideRecorded, "to fit what runs in %s, it gets %s", e.Status.Namespace, strings.Join(raised, ", and "))
	}
}

func (in Input) describeUse(e *EnvironmentPlan) {
	namespace := in.Namespaces[e.Status.Namespace]
	if namespace == nil || !e.Status.State.HasNamespace() {
		return
	}
	e.Status.Adopted = e.Claim == ClaimAdopt || namespace.Labels[v1alpha1.LabelAdopted] == "true"
	if namespace.Used == nil {
		return
	}
	e.Status.Used = quota.Amounts(*namespace.Used)
	e.Status.OverQuota = new(e.Status.Quota != nil && !quota.Excess(*namespace.Used, quota.FromAmounts(*e.Status.Quota)).IsZero())
}

func (in Input) previous(environment string) v1alpha1.EnvironmentStatus {
	status, _ := StatusOf(in.Project, environment)
	return status
}
