package capacity

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"trimtab.dev/trimtab/internal/engine/size"
)

const (
	// A drain is rehearsed until about this many pods have been placed, within the bounds below. A small drain gets the
	// most rehearsals, which it needs: there one unlucky choice leaves a pod pending, while in a large one chance evens out.
	placementsPerTrial               = 60_000
	fewestRehearsals, mostRehearsals = 4, 400
	// placementsForSecondChances bounds the work spent on nodes that were passed over.
	placementsForSecondChances = 300_000
	// nodesCompared is how many nodes with room are compared for a pod. In a large cluster the scheduler also looks only at some.
	nodesCompared = 100
)

// confirm leaves as gone only nodes whose joint drain passes every rehearsal. It starts with those proposed, takes back
// the ones whose pods are stranded, and then gives each of the other candidates a chance.
func (f *floor) confirm(gone, candidates []*bin) {
	for attempt := 0; ; attempt++ {
		stranded := f.trial(gone)
		if len(stranded) == 0 {
			break
		}
		// Each node that is taken back also gives room to the pods of others, so a few are enough at first.
		blamed := map[*bin]bool{}
		for _, it := range stranded {
			blamed[it.home] = true
		}
		back := 1 + len(blamed)/8 + attempt*len(gone)/500
		for _, it := range largestFirst(stranded) {
			if it.home.gone && back > 0 {
				it.home.gone = false
				back--
			}
		}
		for _, b := range slices.Backward(gone) {
			if b.gone && back > 0 {
				b.gone = false
				back--
			}
		}
		gone = slices.DeleteFunc(gone, func(b *bin) bool { return !b.gone })
	}
	limit := f.placements + placementsForSecondChances
	for _, b := range candidates {
		if b.gone || f.placements > limit {
			continue
		}
		b.gone = true
		if b.gone = len(f.trial(append(gone, b))) == 0; b.gone {
			gone = append(gone, b)
		}
	}
}

// trial rehearses a drain in many ways, and returns the pods that the first failure strands.
func (f *floor) trial(gone []*bin) []*item {
	var moved int
	for _, b := range gone {
		moved += len(b.residents)
	}
	if moved == 0 {
		return nil
	}
	open := slices.DeleteFunc(slices.Clone(f.bins), func(b *bin) bool { return b.gone })
	for round := range min(max(placementsPerTrial/moved, fewestRehearsals), mostRehearsals) {
		// The seed is fixed, so the same cluster always gets the same count.
		r := rehearsal{random: rand.New(rand.NewPCG(uint64(round), 0)), open: open, whim: whims[round%len(whims)]} //nolint:gosec // Nothing here is secret.
		stranded := f.seat(r.evict(gone, order(round%int(orders))), r.choose)
		for _, b := range gone {
			b.sendHome()
		}
		if len(stranded) > 0 {
			return stranded
		}
	}
	return nil
}

// order is the order in which the evicted pods reach the scheduler.
type order int

const (
	// smallestFirst is the worst for a scheduler that spreads: the small pods break up the room that the large ones need.
	smallestFirst order = iota
	// kindByKind has each workload come last some time, and with it those that few nodes take.
	kindByKind
	// nodeByNode is a drain of one node at a time, during which the pods of the other nodes still count.
	nodeByNode
	shuffled
	orders
)

// whims are how far chance outweighs a node's free share, which is between 0 and 1. The scheduler prefers the emptiest
// node, but also weighs preferences, images and the balance of CPU and memory, and it can be set up to prefer others.
var whims = [...]float64{0, 0.25, 4}

type rehearsal struct {
	random *rand.Rand
	open   []*bin
	whim   float64
}

func (r *rehearsal) evict(gone []*bin, how order) (items []*item) {
	for _, i := range r.random.Perm(len(gone)) {
		for _, j := range r.random.Perm(len(gone[i].residents)) {
			items = append(items, gone[i].residents[j])
		}
	}
	if how == nodeByNode {
		return items
	}
	r.random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	turn := map[*kind]int{}
	for _, it := range items {
		it.lift()
		if how == kindByKind {
			turn[it.kind] = r.random.Int()
		}
	}
	switch how {
	case smallestFirst:
		slices.SortFunc(items, func(a, b *item) int { return cmp.Compare(a.bulk, b.bulk) })
	case kindByKind:
		slices.SortFunc(items, func(a, b *item) int { return cmp.Compare(turn[a.kind], turn[b.kind]) })
	default:
	}
	return items
}

func (r *rehearsal) choose(it *item) (best *bin) {
	if len(r.open) == 0 {
		return nil
	}
	var highest float64
	start, compared := r.random.IntN(len(r.open)), 0
	for _, part := range [][]*bin{r.open[start:], r.open[:start]} {
		for _, b := range part {
			if !b.hasRoom(it) {
				continue
			}
			score := r.whim * r.random.Float64()
			for _, d := range size.Resources {
				score += float64(b.free[d]-it.size[d]) / float64(max(b.total[d], 1)) / float64(len(size.Resources))
			}
			if (best == nil || score > highest) && it.kind.allows(b) {
				best, highest = b, score
			}
			if compared++; compared >= nodesCompared && best != nil {
				return best
			}
		}
	}
	return best
}
