// Package peer runs the Vertical Pod Autoscaler's real recommender in a replay.
package peer

import (
	"math"
	"time"

	"k8s.io/autoscaler/vertical-pod-autoscaler/pkg/recommender/logic"
	"k8s.io/autoscaler/vertical-pod-autoscaler/pkg/recommender/model"

	"trimtab.dev/trimtab/internal/backtest/replay"
	"trimtab.dev/trimtab/internal/backtest/trace"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/strategy"
)

// The updater's defaults: --pod-update-threshold and --in-recommendation-bounds-eviction-lifetime-threshold.
const (
	updateThreshold = 0.1
	podLifetime     = 12 * time.Hour
)

// VPA holds the flags in which the two contenders differ.
type VPA struct {
	name        string
	cpuHalfLife time.Duration
	// inPlace resizes keep the pod, and so its age.
	inPlace bool
}

// VPA with its default flags, and with those that follow CPU most closely.
var (
	Default = VPA{name: "VPA default", cpuHalfLife: model.DefaultCPUHistogramDecayHalfLife}
	Tuned   = VPA{name: "VPA tuned", cpuHalfLife: time.Hour, inPlace: true}
)

// Activate returns the contender. VPA keeps its settings in a global, so only the last one Activated may run.
func (v VPA) Activate() replay.Contender {
	model.InitializeAggregationsConfig(model.NewAggregationsConfig(
		model.DefaultMemoryAggregationInterval, model.DefaultMemoryAggregationIntervalCount,
		model.DefaultMemoryHistogramDecayHalfLife, v.cpuHalfLife, model.DefaultOOMBumpUpRatio, model.DefaultOOMMinBumpUp))
	// The recommender's default flags, but for the floors, which are Trimtab's.
	recommender := logic.CreatePodResourceRecommender(logic.RecommendationConfig{
		SafetyMarginFraction: 0.15,
		PodMinCPUMillicores:  float64(strategy.Floor(size.CPU)),
		PodMinMemoryMb:       float64(strategy.Floor(size.Memory) / size.Mi),
		TargetCPUPercentile:  0.9, LowerBoundCPUPercentile: 0.5, UpperBoundCPUPercentile: 0.95,
		TargetMemoryPercentile: 0.9, LowerBoundMemoryPercentile: 0.5, UpperBoundMemoryPercentile: 0.95,
		ConfidenceIntervalCPU: 24 * time.Hour, ConfidenceIntervalMemory: 24 * time.Hour,
	})
	return replay.Contender{Name: v.name, New: func(s *trace.Series) replay.Sizer {
		return &vpa{
			VPA: v, recommender: recommender, aggregate: model.NewAggregateContainerState(),
			pods: map[uint32]*model.ContainerState{}, requests: replay.Start(s), born: s.Rows[0].Time(),
		}
	}}
}

// vpa runs VPA's own model and recommender, with the updater's rule restated.
type vpa struct {
	VPA
	recommender logic.PodResourceRecommender
	aggregate   *model.AggregateContainerState
	pods        map[uint32]*model.ContainerState
	requests    size.Amounts
	born        time.Time
}

var vpaNames = [...]model.ResourceName{size.CPU: model.ResourceCPU, size.Memory: model.ResourceMemory}

func (v *vpa) Requests(int64) size.Amounts { return v.requests }

func (v *vpa) Observe(sweep *replay.Sweep) {
	for i := range sweep.Rows {
		v.feed(&sweep.Rows[i])
	}
	now := sweep.At
	recommended := v.recommender.GetRecommendedPodResources(model.ContainerNameToAggregateStateMap{"": v.aggregate})[""]
	var target size.Amounts
	outside, difference := false, 0.0
	for r, name := range vpaNames {
		request := v.requests[r]
		target[r] = int64(recommended.Target[name])
		outside = outside || request < int64(recommended.LowerBound[name]) || request > int64(recommended.UpperBound[name])
		difference += math.Abs(float64(request-target[r])) / float64(request)
	}
	if outside || (difference >= updateThreshold && now.Sub(v.born) >= podLifetime) {
		v.requests = target
		if !v.inPlace {
			v.born = now
		}
	}
}

// feed gives VPA the one CPU sample a minute that its confidence counts on: a
// slower trace's reading is repeated, and a faster trace is thinned.
func (v *vpa) feed(row *trace.Row) {
	const mostRepeats = 5
	at := row.Time()
	pod := v.pods[row.Pod]
	if pod == nil {
		pod = model.NewContainerState(nil, v.aggregate)
		v.pods[row.Pod] = pod
	}
	for back := min(int64(at.Sub(pod.LastCPUSampleStart)/time.Minute), mostRepeats) - 1; back >= 0; back-- {
		pod.AddSample(&model.ContainerUsageSample{
			MeasureStart: at.Add(time.Duration(-back) * time.Minute), Resource: model.ResourceCPU, Usage: model.ResourceAmount(row.Usage[size.CPU]),
		})
	}
	pod.AddSample(&model.ContainerUsageSample{MeasureStart: at, Resource: model.ResourceMemory, Usage: model.ResourceAmount(row.Usage[size.Memory])})
}
