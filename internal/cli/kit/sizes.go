package kit

import (
	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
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
