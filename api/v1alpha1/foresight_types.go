package v1alpha1

import (
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Rise is usage that has come back at the same time of the day, or of the week, at least three times.
type Rise struct {
	// Usage is the level that it usually reaches.
	Usage resource.Quantity `json:"usage"`
	// At is when it will probably start next.
	At metav1.Time `json:"at"`
	// RaiseAt is when Auto mode raises the request for it.
	RaiseAt metav1.Time `json:"raiseAt"`
	// Message says that in one sentence.
	Message string `json:"message"`
}

// RunsStatus sums up the latest runs of pods that run to completion, up to 32 of them.
type RunsStatus struct {
	// Seen counts those runs.
	Seen int32 `json:"seen"`
	// Measured counts those that succeeded and had a reading. Sizes shrink after five.
	Measured int32 `json:"measured"`
	// UsualSeconds is the median length of those that have ended.
	// +optional
	UsualSeconds int32 `json:"usualSeconds,omitempty"`
	// PodSecondsPerDay is how long its pods run in a day, all added up. Savings count only that time.
	// +optional
	PodSecondsPerDay int64 `json:"podSecondsPerDay,omitempty"`
}

// MeanPods is how many pods reserve resources: the live ones, or for a Job their mean over time.
func (s *SizingStatus) MeanPods() float64 {
	const secondsPerDay = 24 * 60 * 60
	if s.Runs == nil {
		return float64(s.Pods)
	}
	return float64(s.Runs.PodSecondsPerDay) / secondsPerDay
}

// JobsMode says what a policy does for pods that run to completion.
// +kubebuilder:validation:Enum=Recommend;OnCreate
type JobsMode string

// The modes for Jobs.
const (
	// JobsRecommend only recommends, unless a Job's own Sizing has a mode.
	JobsRecommend JobsMode = "Recommend"
	// JobsOnCreate sizes each new run, if the policy's mode changes pods at all.
	JobsOnCreate JobsMode = "OnCreate"
)
