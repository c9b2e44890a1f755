package main

import (
	"context"
	"math"
	"math/rand/v2"
	"strconv"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"

	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/strategy"
)

// weight is one number to fit. Its bounds keep its meaning: a margin stays above 1, and a sustained rise is always met.
type weight struct {
	value       *float64
	least, most float64
}

func weightsOf(pace *strategy.Pace, r size.Resource) []weight {
	if r == size.Memory {
		w := &pace.Memory
		return []weight{{&w.Recent, 0, 1}, {&w.UsualDay, 0, 1.2}, {&w.Jitter, 0, 5}, {&w.Week, 0.5, 1.2}, {&w.Jump, 0, 1.5}, {&w.Cheap, 1.5, 5}, {&w.Margin, 1.04, 1.1}}
	}
	w := &pace.CPU
	return []weight{
		{&w.Sustained, 1, 1.2}, {&w.Spike, 0.5, 1.15}, {&w.Noise, 0, 1.5}, {&w.Margin, 1.01, 1.2}, {&w.HourPeak, 0.5, 1.3},
		{&w.Usual, 0.8, 1.17}, {&w.Cheap, 1, 2}, {&w.Root, 0, 3},
		{&w.Patience, 0, 2 / pace.Resizes}, {&w.Worth, 0, 800 / pace.Resizes}, {&w.Restless, 0, 60},
	}
}

// firstStep is the spread of the first tries, as a share of each weight's range.
const firstStep = 0.05

// search moves the weights to the lowest cost that CMA-ES finds in so many tries.
func search(ctx context.Context, weights []weight, cost func() float64, tries int, random rand.Source) error {
	start, spread := make([]float64, len(weights)), mat.NewSymDense(len(weights), nil)
	for i, w := range weights {
		start[i] = (*w.value - w.least) / (w.most - w.least)
		spread.SetSym(i, i, firstStep*firstStep)
	}
	// set rounds as the file will, so that what is written is what was scored. It returns how far the place lies out of bounds.
	set := func(place []float64) (outside float64) {
		for i, w := range weights {
			inside := min(max(place[i], 0), 1)
			outside += (place[i] - inside) * (place[i] - inside)
			*w.value, _ = strconv.ParseFloat(strconv.FormatFloat(w.least+inside*(w.most-w.least), 'g', 4, 64), 64) // It has just been formatted.
		}
		return outside
	}
	var first mat.Cholesky
	first.Factorize(spread)
	result, err := optimize.Minimize(
		optimize.Problem{
			Func:   func(place []float64) float64 { return set(place) + cost() },
			Status: func() (optimize.Status, error) { return optimize.NotTerminated, ctx.Err() },
		},
		start,
		&optimize.Settings{FuncEvaluations: tries, Converger: optimize.NeverTerminate{}},
		&optimize.CmaEsChol{InitStepSize: 1, InitCholesky: &first, StopLogDet: math.Inf(-1), Src: random},
	)
	if err != nil {
		return err
	}
	set(result.X)
	return nil
}
