package sizeclass

import (
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"trimtab.dev/trimtab/internal/reason"
	"trimtab.dev/trimtab/internal/size"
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
				case d != cpu && amount > 0 && amount < size.Ki*4 && !q.Equal(doubted):
					doubted = q
					a.warn(m, DoubtfulQuantity, "%s of %s means %s; did you mean %sMi?", q.String(), d, bytesInWords(q), strings.TrimRight(q.String(), "munkKi"))
				}
			}
		}
	}
}

func bytesInWords(q resource.Quantity) string {
	bytes := float64(q.MilliValue()) / 1000
	if bytes >= 0.45 && bytes <= 0.55 {
		return "about half a byte"
	}
	return strconv.FormatFloat(bytes, 'f', -1, 64) + " bytes"
}
