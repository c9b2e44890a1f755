package replay

import (
	"errors"
	"io/fs"
	"path/filepath"
	"testing"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/backtest/trace"
	"trimtab.dev/trimtab/internal/backtest/trace/tracetest"
)

// figures are the CPU reserved, short, unmet, memory reserved, overruns and resizes a day.
type figures [6]float64

func (f figures) share(cpu, memory, resizes float64) figures {
	return figures{cpu * f[0], f[1], f[2], memory * f[3], f[4], resizes}
}

// wantAtMost replays Calm, Balanced and Responsive, each with its bounds.
func wantAtMost(t *testing.T, recorded *trace.Trace, bounds ...figures) {
	t.Helper()
	balanced := v1alpha1.Strategy{Adaptive: v1alpha1.AdaptiveStrategy{Pace: v1alpha1.PaceBalanced}}
	outcomes, err := Run(t.Context(), recorded, []Contender{Strategy(calm), Strategy(balanced), Strategy(responsive)}, Options{Settle: tracetest.Day})
	if err != nil {
		t.Fatal(err)
	}
	for i, outcome := range outcomes {
		s := Sum(outcome.Tallies...)
		got := figures{s.CPU.Reserved, s.CPU.ShortPercent, s.CPU.UnmetPercent, s.Memory.Reserved, float64(s.Overruns), s.ResizesPerDay}
		for j := range got {
			if got[j] > bounds[i][j] {
				t.Errorf("%s has %.3f, want at most %.3f", outcome.Name, got, bounds[i])
				break
			}
		}
	}
}

// VPA's figures, default and tuned, are those that `make bench-traces` measures.

func TestAdaptiveBeatsVPAOnIdleContainers(t *testing.T) {
	vpa, tuned := figures{2.255, 4.94, 21.15, 1.306, 7}, figures{2.201, 3.25, 15.56, 1.304, 7, 15.2}
	wantAtMost(t, tracetest.Idle(2, 120, 14*tracetest.Day), vpa.share(1, 1, 4), tuned, vpa.share(1, 1, 24))
}

func TestAdaptiveBeatsVPAOnPublicTraces(t *testing.T) {
	google, bitbrains := figures{1.421, 1.10, 0.26, 1.443, 24}, figures{2.372, 3.30, 5.35, 5.707, 1595}
	for file, bounds := range map[string][]figures{
		"google2011.csv.gz":    {google.share(0.90, 0.97, 4), {1.300, 0.37, 0.06, 1.440, 24, 6.1}, google.share(0.82, 0.95, 24)},
		"bitbrains-rnd.csv.gz": {bitbrains.share(0.64, 1, 4), {1.599, 1.77, 1.34, 5.660, 1683, 13.6}, bitbrains.share(0.52, 0.85, 24)},
	} {
		t.Run(file, func(t *testing.T) {
			recorded, err := trace.ReadFile(filepath.Join("..", "..", "..", "..", "shared", "traces", file))
			if errors.Is(err, fs.ErrNotExist) {
				t.Skip("the public trace is not beside this checkout:", err)
			} else if err != nil {
				t.Fatal(err)
			}
			wantAtMost(t, recorded, bounds...)
		})
	}
}
