package main

import "testing"

// The seeds differ from the one in the benchmark, on which the headroom was chosen.
func TestJointModeSavesOnBusyMorningsWithFewResizesAndNoMoreShortfall(t *testing.T) {
	for _, load := range scenarios[:3] {
		for seed := uint64(2); seed < 4; seed++ {
			results, err := compare(t.Context(), load.trace(seed))
			if err != nil {
				t.Fatal(err)
			}
			for _, joint := range results[1:] {
				if joint.CPUSavedPercent < 30 || joint.ReplicaGap > 1 || joint.ShortPercent > results[0].ShortPercent || joint.ResizesPerDay > 8 {
					t.Errorf("%s, seed %d, %s: %+v against %+v", load, seed, joint.Name, joint.Score, results[0].Score)
				}
			}
		}
	}
}
