package hpa

import (
	"fmt"
	"strconv"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Step is one line of the arithmetic.
type Step struct {
	// Name is the metric, or the stage that follows the metrics.
	Name string `json:"name"`
	Text string `json:"text"`
	// Replicas is the count after this step. A failed metric has none.
	Replicas *int32 `json:"replicas,omitempty"`
}

// Steps spells a decision out, with its numbers.
func (d *Decision) Steps() []Step {
	var steps []Step
	add := func(name string, replicas int32, format string, args ...any) {
		steps = append(steps, Step{Name: name, Text: fmt.Sprintf(format, args...), Replicas: &replicas})
	}
	for i := range d.Proposals {
		p := &d.Proposals[i]
		steps = append(steps, Step{Name: p.Metric.String(), Text: p.explain(d.Tolerance)})
		if !p.Failed() {
			steps[i].Replicas = &p.Replicas
		}
	}
	switch d.Basis {
	case Stopped:
		add("stopped", 0, "A workload at 0 replicas is not autoscaled.")
	case OutOfBounds:
		add("bounds", d.Replicas, "%d is outside the bounds of %d to %d, so the metrics are not read.", d.Current, d.Min, d.Max)
	case Blind:
		add("unknown", d.Replicas, "While one metric is unknown, the count can only go up, and only if another metric asks for that.")
	case OnMetrics:
		if len(d.Proposals) > 1 {
			add("highest", d.Wish, "Of several metrics, the one that wants most pods wins.")
		}
		if d.Wish != d.Current && d.Window > 0 && (d.Wish > d.Current || d.Current > d.Min) {
			add("window", d.Stable, "The count goes %s only as far as every calculation of the last %s agrees.", way(d.Wish-d.Current), reason.Span(d.Window))
		}
		if d.Paced != d.Stable && d.Paced == d.Replicas {
			add("rate", d.Paced, "The rate policies allow %d of %d %s in this step.", abs(d.Paced-d.Current), abs(d.Stable-d.Current), moreOrFewer(d.Stable-d.Current))
		}
		if d.Stable > d.Max {
			add("bounds", d.Replicas, "The count stops at the maximum of %d.", d.Max)
		} else if d.Stable < d.Min {
			add("bounds", d.Replicas, "The count stops at the minimum of %d.", d.Min)
		}
	}
	return steps
}

func (p *Proposal) explain(tolerance Tolerance) string {
	switch {
	case p.Outcome == NoRequest:
		return fmt.Sprintf("Unknown: container %s has no request, and utilisation is usage over requests.", p.Lacking)
	case p.Outcome == NoReading && p.Unready > 0:
		return fmt.Sprintf("Unknown: no pod has a usable reading, with %s still starting.", pods(p.Unready))
	case p.Outcome == NoReading:
		return "Unknown: there is no reading."
	}
	sentences := []string{p.measurement()}
	level, ratio, count := p.Level, p.Ratio, p.Ready
	switch {
	case p.Recount.Pods > p.Ready:
		sentences = append(sentences, p.doubt())
		level, ratio, count = p.Recount.Level, p.Recount.Ratio, p.Recount.Pods
	case p.Unready > 0:
		sentences = append(sentences, fmt.Sprintf("That leaves out %s still starting.", pods(p.Unready)))
	}
	return strings.Join(append(sentences, p.verdict(level, ratio, count, tolerance)), " ")
}

func (p *Proposal) measurement() string {
	m := p.Metric
	switch m.Type {
	case autoscalingv2.UtilizationMetricType:
		return fmt.Sprintf("In %s, %s used of %s requested is %d%%, against a target of %s.",
			pods(p.Ready), p.amount(p.Used), p.amount(p.Requested), p.Level, m.TargetText())
	case autoscalingv2.AverageValueMetricType:
		return fmt.Sprintf("%s over %s is %s, against a target of %s.", m.Text(p.Used), pods(p.Ready), m.levelText(p.Level), m.Text(m.Target))
	default:
		return fmt.Sprintf("The value is %s, against a target of %s.", m.Text(p.Level), m.TargetText())
	}
}

// amount prints CPU in millicores throughout, so that a total can be compared with another at a glance.
func (p *Proposal) amount(n int64) string {
	if r, _ := p.Metric.Resource(); r == size.CPU {
		return fmt.Sprintf("%dm", n)
	}
	return p.Metric.Text(n)
}

func (p *Proposal) doubt() string {
	assumed := "idle"
	if p.Ratio < 1 {
		if assumed = "at the target"; p.Metric.IsUtilization() {
			assumed = "fully used"
		}
	}
	return fmt.Sprintf("With %s that gave no usable reading taken as %s, it is %s.", pods(p.Recount.Pods-p.Ready), assumed, p.Metric.levelText(p.Recount.Level))
}

func (p *Proposal) verdict(level int64, ratio float64, count int, tolerance Tolerance) string {
	m := p.Metric
	perWorkload := !m.FromResourceAPI() && m.Source != autoscalingv2.PodsMetricSourceType
	switch {
	case p.Outcome == Uncertain:
		return "That could point either way, so the count stays."
	case p.Outcome == Tolerated:
		margin := tolerance.Up
		if ratio < 1 {
			margin = tolerance.Down
		}
		return fmt.Sprintf("That is within %s%% of the target, so the count stays.", strconv.FormatFloat(margin*100, 'g', 4, 64))
	case m.IsUtilization():
		return fmt.Sprintf("ceil(%d x %d / %d) = %d%s.", count, level, m.Target, p.Replicas, roundingNote(int64(count)*level, m.Target, p.Replicas))
	case perWorkload && m.Type == autoscalingv2.AverageValueMetricType:
		return fmt.Sprintf("ceil(%s / %s) = %d.", m.Text(p.Used), m.Text(m.Target), p.Replicas)
	default:
		return fmt.Sprintf("ceil(%d x %s / %s) = %d%s.", count, m.Text(level), m.Text(m.Target), p.Replicas, roundingNote(int64(count)*level, m.Target, p.Replicas))
	}
}

// roundingNote owns up to the pod that the controller adds when an exact quotient comes out a hair too high.
func roundingNote(dividend, divisor int64, replicas int32) string {
	if dividend%divisor == 0 && dividend/divisor < int64(replicas) {
		return ", as the controller rounds in floating point"
	}
	return ""
}

func pods(n int) string {
	if n == 1 {
		return "1 pod"
	}
	return fmt.Sprintf("%d pods", n)
}

func way(change int32) string {
	if change < 0 {
		return "down"
	}
	return "up"
}

func moreOrFewer(change int32) string {
	if change < 0 {
		return "fewer pods"
	}
	return "more pods"
}

func abs(n int32) int32 { return max(n, -n) }
