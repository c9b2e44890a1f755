package replicas

import (
	"testing"
	"time"
)

func TestTheGapComparesCountsAtTheSameMoment(t *testing.T) {
	at := func(second int64, replicas int) stage { return stage{from: time.Unix(second, 0), replicas: replicas} }
	plain := []stage{at(0, 2), at(10, 6), at(20, 2)}
	for want, other := range [][]stage{
		{at(0, 2), at(10, 6), at(20, 2)},
		{at(0, 2), at(10, 5), at(20, 2)},
		{at(0, 2), at(10, 6), at(20, 2), at(30, 4)},
		{at(0, 3), at(11, 6), at(20, 2)},
		{at(0, 2)},
	} {
		if got, mirrored := gap(plain, other), gap(other, plain); got != want || mirrored != want {
			t.Errorf("got %d and %d, want %d", got, mirrored, want)
		}
	}
}
