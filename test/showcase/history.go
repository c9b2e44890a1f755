package showcase

import (
	"fmt"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
	"trimtab.dev/trimtab/internal/engine/strain"
)

// step is the time between two generated readings.
const step = 5 * time.Minute

// past plays a week of generated usage to the operator's own decisions, with the default policy.
type past struct {
	*app
	snapshot decide.Snapshot
	state    state.Workload
	// running is each container as every pod has it.
	running []decide.PodContainer
	entries []v1alpha1.JournalEntry
}

func playWeek(a *app, start time.Time) *past {
	p := newPast(a, start.Add(-8*day))
	for at := start.Add(-7 * day); at.Before(start); at = at.Add(step) {
		p.observe(at, start)
		decision := engine.Step(&p.snapshot, &p.state, at)
		decision.Chart()
		for i, inForce := range decision.Plan.Sizes() {
			p.running[i].Spec, p.running[i].Actual = inForce, inForce
		}
		p.entries = append(p.entries, decision.Entries(p.reference())...)
	}
	return p
}

func newPast(a *app, created time.Time) *past {
	rules := policy.NewRules("demo", &v1alpha1.SizingPolicySpec{})
	p := &past{app: a, snapshot: decide.Snapshot{Rules: rules, Mode: v1alpha1.ModeAuto, Stateful: a.stateful}}
	if a.namespace == recommendOnly {
		p.snapshot.Mode = v1alpha1.ModeRecommend
	}
	if a.cpuTarget != 0 {
		p.snapshot.Autoscaler.Add(a.name, &autoscalingv2.HorizontalPodAutoscalerSpec{
			MinReplicas: new(int32(minReplicas)),
			Metrics: []autoscalingv2.MetricSpec{{Type: autoscalingv2.ResourceMetricSourceType, Resource: &autoscalingv2.ResourceMetricSource{
				Name: corev1.ResourceCPU, Target: autoscalingv2.MetricTarget{Type: autoscalingv2.UtilizationMetricType, AverageUtilization: &a.cpuTarget},
			}}},
		})
	}
	for _, c := range a.containers {
		described := decide.NewContainer(c.name, c.declared, rules)
		for _, r := range size.Resources {
			if described.Owner[r] = decide.OwnerOf(c.owner[r]); a.held {
				described.Owner[r] = decide.Owner{Control: v1alpha1.ControlHeld, Values: c.declared[r], FromTemplate: true}
			}
		}
		p.snapshot.Containers = append(p.snapshot.Containers, described)
		p.running = append(p.running, decide.PodContainer{Present: true, Running: true, Sampled: true, StartedAt: created, Spec: c.declared, Actual: c.declared})
	}
	return p
}

// observe takes a reading, and kills a container that needs more than its memory limit.
func (p *past) observe(at, start time.Time) {
	pods := p.podsAt(at, start)
	for i := range p.running {
		c := &p.running[i]
		c.Usage = p.need(&p.containers[i], at, start, pods)
		if limit := float64(c.Actual[size.Memory].Limit); c.Usage[size.Memory] > limit {
			c.Ended = decide.Run{StartedAt: c.StartedAt, FinishedAt: at.Add(-time.Second), OOMKilled: true}
			c.StartedAt, c.Usage[size.Memory] = at, limit
			c.Restarts++
		}
		c.Strain = nil
		if burst, limit := p.containers[i].burst*c.Usage[size.CPU], float64(c.Actual[size.CPU].Limit); burst > limit {
			c.Strain = &strain.Reading{From: at.Add(-step), At: at, Throttled: 1 - limit/burst}
		}
	}
	p.snapshot.Replicas, p.snapshot.Pods = pods, p.snapshot.Pods[:0]
	for i := range pods {
		name := fmt.Sprintf("%s-%d", p.name, i)
		p.snapshot.Pods = append(p.snapshot.Pods, decide.Pod{
			Name: name, UID: name, CreatedAt: start.Add(-8 * day), Ready: true, SampledAt: at, Containers: p.running,
		})
	}
}

func (p *past) usageHistory(start time.Time) (*v1alpha1.UsageHistory, error) {
	data, err := state.Encode(&p.state)
	return &v1alpha1.UsageHistory{
		ObjectMeta: labelled(p.namespace, p.reference().SizingName()),
		Workload:   p.reference(), Format: state.Format, SavedAt: metav1.NewTime(start), Data: data,
	}, err
}
