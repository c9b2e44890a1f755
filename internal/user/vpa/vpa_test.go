package vpa

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
)

func TestBoundsBecomeAFloorAndACeilingThatAddNoLimit(t *testing.T) {
	for policy, want := range map[string]struct {
		least, most int64
		note        string
	}{
		"minAllowed: {memory: 64Mi}, maxAllowed: {memory: 1Gi}": {least: 64 * size.Mi, most: size.Gi},
		"maxAllowed: {memory: 1Gi}":                             {most: size.Gi},
		"minAllowed: {memory: 64Mi}":                            {least: 64 * size.Mi},
		"minAllowed: {memory: 2Gi}, maxAllowed: {memory: 1Gi}":  {note: "above maxAllowed"},
		"maxAllowed: {memory: 512}":                             {note: "under 1Mi"},
	} {
		t.Run(policy, func(t *testing.T) {
			var autoscaler Autoscaler
			if err := yaml.UnmarshalStrict([]byte("spec: {resourcePolicy: {containerPolicies: [{containerName: '*', "+policy+"}]}}"), &autoscaler); err != nil {
				t.Fatal(err)
			}
			conversion, err := autoscaler.Convert([]corev1.Container{{Name: "app"}})
			if err != nil {
				t.Fatal(err)
			}
			var got v1alpha1.OwnerValues
			if len(conversion.Containers) > 0 {
				got = conversion.Containers[0].Memory
			}
			notes := strings.Join(conversion.Notes, "\n")
			if got.Values != (v1alpha1.Values{}) || size.Memory.Amount(got.Min) != want.least || size.Memory.Amount(got.Max) != want.most ||
				!strings.Contains(notes, want.note) || (notes == "") != (want.note == "") {
				t.Errorf("got %+v with %q, want %+v", got, notes, want)
			}
		})
	}
}
