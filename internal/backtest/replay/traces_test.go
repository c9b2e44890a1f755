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

// VPA's figures are those that `make bench-traces` measures.

// Calm and Balanced meet the scheduled bursts of these containers, which VPA does not, and reserve a few millicores more for it.
func TestAdaptiveIsShortLessOftenThanVPAOnIdleContainers(t *testing.T) {
	vpa := figures{2.255, 4.94, 21.15, 1.306, 7}
	wantAtMost(t, tracetest.Idle(2, 120, 14*tracetest.Day), vpa.share(1.15, 1, 4), vpa.share(1.1, 1, 8), vpa.share(1, 1, 24))
}

func TestAdaptiveBeatsVPAOnPublicTraces(t *testing.T) {
	google, bitbrains := figures{1.421, 1.10, 0.26, 1.443, 24}, figures{2.372, 3.30, 5.35, 5.707, 1595}
	for file, bounds := range map[string][]figures{
		"google2011.csv.gz":    {google.share(0.92, 0.99, 4), google.share(0.91, 0.99, 8), google.share(0.85, 0.99, 24)},
		"bitbrains-rnd.csv.gz": {bitbrains.share(0.84, 0.9, 4), bitbrains.share(0.76, 0.9, 8), bitbrains.share(0.74, 0.87, 24)},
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
