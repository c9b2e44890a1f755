package vpa

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"trimtab.dev/trimtab/internal/engine/size"
)

func TestBoundsBecomeARangeOnlyWhereItsLimitCanDoNoHarm(t *testing.T) {
	for name, test := range map[string]struct {
		policy, status string
		declared, want size.Pair
		note           string
	}{
		"both bounds":            {policy: "minAllowed: {memory: 64Mi}, maxAllowed: {memory: 1Gi}", want: size.Pair{Request: 64 * size.Mi, Limit: size.Gi}, note: "becomes the memory limit"},
		"a maximum alone":        {policy: "maxAllowed: {memory: 1Gi}", declared: size.Pair{Limit: size.Gi}, want: size.Pair{Request: 32 * size.Mi, Limit: size.Gi}},
		"a minimum alone":        {policy: "minAllowed: {memory: 64Mi}", note: "needs a maximum"},
		"upside down":            {policy: "minAllowed: {memory: 2Gi}, maxAllowed: {memory: 1Gi}", note: "above maxAllowed"},
		"under a higher limit":   {policy: "maxAllowed: {memory: 1Gi}", declared: size.Pair{Limit: 2 * size.Gi}, note: "below the declared 2Gi"},
		"under what it needs":    {policy: "maxAllowed: {memory: 1Gi}", status: "{containerName: app, uncappedTarget: {memory: 3Gi}}", note: "below the 3Gi"},
		"limits are not to move": {policy: "maxAllowed: {memory: 1Gi}, controlledValues: RequestsOnly", note: "RequestsOnly forbids"},
	} {
		t.Run(name, func(t *testing.T) {
			var autoscaler Autoscaler
			text := "spec: {resourcePolicy: {containerPolicies: [{containerName: '*', " + test.policy + "}]}}\nstatus: {recommendation: {containerRecommendations: [" + test.status + "]}}"
			if err := yaml.UnmarshalStrict([]byte(text), &autoscaler); err != nil {
				t.Fatal(err)
			}
			container := corev1.Container{Name: "app"}
			size.Size{size.Memory: test.declared}.WriteTo(&container.Resources)
			conversion, err := autoscaler.Convert([]corev1.Container{container})
			if err != nil {
				t.Fatal(err)
			}
			var got size.Pair
			if len(conversion.Containers) > 0 {
				got = size.Memory.FromValues(conversion.Containers[0].Memory.Values)
			}
			notes := strings.Join(conversion.Notes, "\n")
			if got != test.want || !strings.Contains(notes, test.note) || (notes == "") != (test.note == "") {
				t.Errorf("got %v with %q, want %v with %q", got, notes, test.want, test.note)
			}
		})
	}
}
