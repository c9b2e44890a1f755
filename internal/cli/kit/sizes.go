package kit

import (
	"fmt"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/user/summary"
)

// Amount prints an amount, or None for zero.
func Amount(r size.Resource, amount int64) string {
	if amount == 0 {
		return None
	}
	return r.Text(amount).String()
}

// Values prints a request with its limit, or None if neither is set.
func Values(r size.Resource, values v1alpha1.Values) string {
	pair := r.FromValues(values)
	if pair.IsZero() {
		return None
	}
	return r.PairText(pair).String()
}

// Change prints an amount, and where it goes if that differs.
func Change(r size.Resource, from, to int64) string {
	if from == to {
		return Amount(r, from)
	}
	return fmt.Sprintf("%s -> %s", r.PairText(size.Pair{Request: from}), r.Text(to))
}

// Amounts prints CPU and memory.
func Amounts(a size.Amounts) string {
	return fmt.Sprintf("CPU %s, memory %s", size.CPU.Text(a[size.CPU]), size.Memory.Text(a[size.Memory]))
}

// Freed prints freed requests with their price, which may be nil. It words a negative amount as the growth that it is.
func Freed(a size.Amounts, money *summary.Money) string {
	freed := func(r size.Resource) string {
		if a[r] < 0 {
			return fmt.Sprintf("none (%s more)", r.Text(-a[r]))
		}
		return r.Text(a[r]).String()
	}
	text := fmt.Sprintf("CPU %s, memory %s", freed(size.CPU), freed(size.Memory))
	switch {
	case money == nil:
		return text
	case money.Amount < 0:
		return fmt.Sprintf("%s, %s a month more", text, summary.Money{Amount: -money.Amount, Currency: money.Currency})
	default:
		return fmt.Sprintf("%s, %s a month", text, money)
	}
}
