package summary

import (
	"cmp"
	"math"
	"strconv"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Money is an amount of a currency, to the hundredth.
type Money struct {
	Amount   float64 `json:"amount"`
	Currency string  `json:"currency"`
}

func (m Money) String() string { return strconv.FormatFloat(m.Amount, 'f', 2, 64) + " " + m.Currency }

// Price is what reserving the amounts costs for a month, or nil without valid prices.
func Price(a size.Amounts, prices *v1alpha1.Prices) *Money {
	if prices == nil {
		return nil
	}
	core, coreErr := strconv.ParseFloat(prices.CoreMonth, 64)
	gib, gibErr := strconv.ParseFloat(prices.GiBMonth, 64)
	if coreErr != nil || gibErr != nil {
		return nil
	}
	cost := core*float64(a[size.CPU])/float64(size.Core) + gib*float64(a[size.Memory])/float64(size.Gi)
	// Whole hundredths have no negative zero.
	return &Money{Amount: float64(int64(math.Round(cost*100))) / 100, Currency: cmp.Or(prices.Currency, "USD")}
}

// Percent is a saving's share of what is declared, rounded, and without its sign. The whole must not be zero.
func Percent(saving, declared int64) int64 {
	return int64(math.Round(math.Abs(100 * float64(saving) / float64(declared))))
}
