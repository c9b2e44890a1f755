package v1alpha1

import "time"

// NewDuration returns d in the API's form.
func NewDuration(d time.Duration) *Duration {
	text := Duration(d.Round(time.Millisecond).String())
	return &text
}

// Or returns the length of time, or fallback if d is absent or is not a duration.
func (d *Duration) Or(fallback time.Duration) time.Duration {
	if d == nil {
		return fallback
	}
	parsed, err := time.ParseDuration(string(*d))
	if err != nil {
		return fallback
	}
	return parsed
}
