package history

import (
	"math"

	"trimtab.dev/trimtab/internal/engine/size"
)

// compact is an amount in 16 bits, because the week's rings are most of the operator's memory.
// It keeps 11 significant bits, so it is at most 0.1% too high. Its order is that of the amounts.
type compact uint16

const (
	// compactBase is the float32 2^-11, which is far below any real usage. From there, 6 bits of exponent reach size.Ceiling.
	compactBase = (127 - 11) << 23
	// droppedBits are those of a float32's 23 bits of fraction that are not kept.
	droppedBits = 13
)

// compactOf rounds up.
func compactOf(amount float64) compact {
	if amount == 0 {
		return 0
	}
	above := int64(math.Float32bits(ceil32(amount))) - compactBase
	return compact(min(max((above+1<<droppedBits-1)>>droppedBits, 1), math.MaxUint16))
}

func (c compact) amount() float64 {
	if c == 0 {
		return 0
	}
	return float64(math.Float32frombits(uint32(c)<<droppedBits + compactBase))
}

type compactPair [len(size.Resources)]compact

func (p compactPair) usage() size.Usage {
	return size.Usage{p[size.CPU].amount(), p[size.Memory].amount()}
}

// share is a mean as a part of its peak, in 8 bits. Its steps are finest near zero, where the means of spiky usage lie.
// The zero value is no share at all.
type share uint8

const shareSteps = math.MaxUint8 - 1

func shareOf(mean, peak float64) share {
	if mean >= peak {
		return math.MaxUint8
	}
	return share(1 + math.Round(shareSteps*math.Sqrt(mean/peak)))
}

func (s share) of(peak float64) float64 {
	root := float64(s-1) / shareSteps
	return peak * root * root
}

// ceil32 narrows a value without ever lowering it.
func ceil32(value float64) float32 {
	narrow := float32(value)
	if float64(narrow) < value {
		return math.Float32frombits(math.Float32bits(narrow) + 1)
	}
	return narrow
}
