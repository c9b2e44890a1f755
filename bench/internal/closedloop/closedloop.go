// Package closedloop sets up the replay on tight nodes that the benchmark and the fitter share.
package closedloop

import (
	"path/filepath"
	"strings"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/backtest/replay/nodes"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/strategy"
)

// Settle is how much of the start of a trace is not scored.
const Settle = day

const day = 24 * time.Hour

// Options gives the nodes and the length for a public trace. Any other trace runs whole, on nodes of 16 cores and 64Gi.
func Options(trace string, seeds int) nodes.Options {
	options := nodes.Options{Node: size.Amounts{16 * size.Core, 64 * size.Gi}, Settle: Settle, Seeds: seeds}
	switch trace {
	case "google2011":
		options.Length = 9 * day
	case "bitbrains-rnd":
		options.Node, options.Length = options.Node.Times(2), 14*day
	}
	return options
}

// Rules is the default policy at a pace with the given weights.
func Rules(pace v1alpha1.Pace, weights *strategy.Pace) *policy.Rules {
	rules := policy.NewRules("bench", &v1alpha1.SizingPolicySpec{Strategy: v1alpha1.Strategy{Adaptive: v1alpha1.AdaptiveStrategy{Pace: pace}}})
	rules.Strategy.Trial = weights
	return rules
}

// Name is what a trace is called: its file's name without the endings.
func Name(path string) string {
	name, _, _ := strings.Cut(filepath.Base(path), ".")
	return name
}
