package kit

import (
	"errors"
	"time"

	"github.com/prometheus/common/model"
	"github.com/spf13/cobra"
)

// DurationFlag adds a flag that takes a duration, in days or weeks too, and never a negative one.
func DurationFlag(cmd *cobra.Command, name string, fallback time.Duration, usage string) *time.Duration {
	cmd.Flags().Var((*Duration)(&fallback), name, usage)
	return &fallback
}

// Duration is the value of such a flag.
type Duration time.Duration

func (d *Duration) String() string {
	if *d == 0 {
		return "0"
	}
	return model.Duration(*d).String()
}

// Type is the flag's placeholder in the help.
func (d *Duration) Type() string { return "duration" }

// Set reads Prometheus' spelling, which has days, or Go's, which has fractions.
func (d *Duration) Set(text string) error {
	if parsed, err := model.ParseDuration(text); err == nil {
		*d = Duration(parsed)
		return nil
	}
	parsed, err := time.ParseDuration(text)
	if err != nil || parsed < 0 {
		return errors.New("write a duration such as 90s, 5m, 12h or 7d")
	}
	*d = Duration(parsed)
	return nil
}
