package state

import (
	"slices"
	"time"
)

// Throttling is what is remembered of a container that has been throttled. It is replaced, never written to.
type Throttling struct {
	// Since and At are the first and the latest reading of an unbroken run at one Limit. Since is zero once the run has ended.
	Since time.Time `json:"since,omitzero"`
	At    time.Time `json:"at"`
	Limit int64     `json:"limit"`
	// Share is the part of its periods in which Pod, the worst off, was throttled.
	Share float64 `json:"share"`
	Pod   string  `json:"pod"`
	// TooLow is the latest limit under which throttling lasted, as it did until TooLowAt.
	TooLow   int64     `json:"tooLow,omitempty"`
	TooLowAt time.Time `json:"tooLowAt,omitzero"`
}

// FileCache says that when a pod was last near its memory Limit, Cache of its Usage was file cache. It is replaced, never written to.
type FileCache struct {
	At    time.Time `json:"at"`
	Limit int64     `json:"limit"`
	Usage float64   `json:"usage"`
	Cache float64   `json:"cache"`
}

// ThrottledHour is the worst throttling of one hour.
type ThrottledHour struct {
	// Hour counts from 1970, which takes a sixth of a time's room.
	Hour    int32 `json:"hour"`
	Percent uint8 `json:"percent"`
}

// Start is when the hour began.
func (h ThrottledHour) Start() time.Time { return time.Unix(int64(h.Hour)*3600, 0).UTC() }

// ChartThrottling notes the percentage of periods that are throttled now, and drops the hours that no chart shows.
func (c *Container) ChartThrottling(percent uint8, now time.Time) {
	if len(c.Throttled) == 0 && percent == 0 {
		return
	}
	present := ThrottledHour{int32(now.Unix() / 3600), percent}
	unseen := func(h ThrottledHour) bool { return h.Hour > present.Hour || now.Sub(h.Start()) > chartSpan }
	if c.Throttled = slices.DeleteFunc(c.Throttled, unseen); percent == 0 {
		return
	}
	if last := len(c.Throttled) - 1; last >= 0 && c.Throttled[last].Hour == present.Hour {
		c.Throttled[last].Percent = max(c.Throttled[last].Percent, percent)
	} else {
		c.Throttled = append(c.Throttled, present)
	}
}
