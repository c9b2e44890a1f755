package statuscmd

import (
	"strings"
	"testing"

	"trimtab.dev/trimtab/internal/cli/kit/kittest"
)

func TestGroups(t *testing.T) {
	// The team is on a workload, on another's pods, and on a namespace.
	labelled := strings.NewReplacer(
		"metadata: {name: api, namespace: shop}", "metadata: {name: api, namespace: shop, labels: {team: web}}",
		"{type: OnDelete}\n  template:\n", "{type: OnDelete}\n  template:\n    metadata: {labels: {team: data}}\n",
		"metadata: {name: shop}", "metadata: {name: shop, labels: {team: other, unit: retail}}",
	).Replace(kittest.Shop)
	kittest.Golden(t, "groups", kittest.Command{New: NewStatus, Client: kittest.Cluster(t, labelled)}.Transcript(t,
		"status -A --group-by label:team -o csv", "status -A --group-by label:unit -o csv", "status -A -l unit=retail,team!=data -o csv",
		"status -A -l team=web --group-by namespace", "status -A -l team=nobody --group-by namespace -o json", "status -A -l team=nobody",
		"status --group-by team", "status -l =web"))
}
