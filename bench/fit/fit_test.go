package main

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"testing"

	"trimtab.dev/trimtab/bench/internal/closedloop"
	"trimtab.dev/trimtab/internal/backtest/replay"
	"trimtab.dev/trimtab/internal/backtest/trace/tracetest"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/strategy"
)

func TestTheFastScoreIsThatOfARealReplay(t *testing.T) {
	made := tracetest.Idle(7, 16, 8*tracetest.Day)
	s, err := newSample(t.Context(), "made-up", made)
	if err != nil {
		t.Fatal(err)
	}
	for _, g := range goals {
		pace := strategy.PaceOf(g.pace)
		outcomes, err := replay.Run(t.Context(), made, []replay.Contender{replay.Operator(closedloop.Rules(g.pace, pace), 0)}, replay.Options{Settle: settle})
		if err != nil {
			t.Fatal(err)
		}
		s.noteChanges(pace)
		replayed, cpu, memory := replay.Sum(outcomes[0].Tallies...), s.score(pace, size.CPU), s.score(pace, size.Memory)
		for name, ratio := range map[string]float64{
			"CPU": cpu.reserved * s.vpa.CPU.Reserved / replayed.CPU.Reserved, "short": cpu.short * s.vpa.CPU.ShortPercent / replayed.CPU.ShortPercent,
			"memory": memory.reserved * s.vpa.Memory.Reserved / replayed.Memory.Reserved, "resizes": cpu.resizesPerDay / replayed.ResizesPerDay,
		} {
			if !(math.Abs(ratio-1) < 0.02) {
				t.Errorf("%s: %s is %.3f times the replay's", g.pace, name, ratio)
			}
		}
	}
}

func TestWorkloadsThatAreHeldOutHaveNoSayAndASeedRepeats(t *testing.T) {
	fitted := func(heldOutTimes float64) []byte {
		made := tracetest.Idle(8, 3, 3*tracetest.Day)
		for i := range made.Series[2].Rows {
			made.Series[2].Rows[i].Usage[size.CPU] *= heldOutTimes
		}
		in, out := filepath.Join(t.TempDir(), "usage.csv"), filepath.Join(t.TempDir(), "weights.go")
		if err := os.WriteFile(in, []byte(tracetest.CSV(made)), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := (&fitter{seed: 1, tries: 2}).run(t.Context(), []string{in}, "Calm", out); err != nil {
			t.Fatal(err)
		}
		source, err := os.ReadFile(out)
		if err != nil {
			t.Fatal(err)
		}
		return source
	}
	if first, second := fitted(1), fitted(50); !bytes.Equal(first, second) || !bytes.Contains(first, []byte("calmCPU = CPUWeights{")) {
		t.Errorf("the fits differ:\n%s\n%s", first, second)
	}
}
