package sizeclass

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// checkQuantities refuses amounts that the passes would silently replace, and warns of those with a wrong unit.
func checkQuantities(a *admission) {
	for _, m := range a.members {
		for _, d := range dimensions {
			var doubted resource.Quantity
			for _, list := range []corev1.ResourceList{m.resources.Requests, m.resources.Limits} {
				q, amount := list[d.name()], d.in(list)
				switch {
				case q.Sign() < 0:
					a.refusal = reason.New(InvalidQuantity, "%s of %s in container %s is negative", q.String(), d, m.name)
				case amount >= size.Ceiling:
					a.refusal = reason.New(InvalidQuantity, "%s of %s in container %s is larger than any machine", q.String(), d, m.name)
				case d != cpu && !q.Equal(doubted):
					if doubt := DoubtBytes(q, d.String()); !doubt.IsZero() {
						doubted, a.warnings = q, append(a.warnings, Note{m.name, doubt})
					}
				}
			}
		}
	}
}

// DoubtBytes warns of an amount of memory or storage so small that its unit must be wrong, or returns no reason.
func DoubtBytes(q resource.Quantity, what string) reason.Reason {
	if amount := size.Memory.Amount(&q); amount == 0 || amount >= 64*size.Ki {
		return reason.Reason{}
	}
	// Kubernetes spells 2000 as 2k and 2000m as 2, so only a fraction shows the digits that were typed.
	meant := q.MilliValue()
	if meant%1000 == 0 {
		meant /= 1000
	}
	return reason.New(DoubtfulQuantity, "%s of %s means %s; did you mean %dMi?", q.String(), what, bytesInWords(q), meant)
}

func bytesInWords(q resource.Quantity) string {
	bytes := float64(q.MilliValue()) / 1000
	if bytes >= 0.45 && bytes <= 0.55 {
		return "about half a byte"
	}
	return strconv.FormatFloat(bytes, 'f', -1, 64) + " bytes"
}
