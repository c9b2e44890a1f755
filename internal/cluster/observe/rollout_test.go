package observe

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

func TestARolloutThatWaitsForAPersonHoldsNoSize(t *testing.T) {
	const updating = "status: {currentRevision: a, updateRevision: b, updatedReplicas: 1}\n"
	for name, test := range map[string]struct {
		object     client.Object
		text       string
		unfinished bool
	}{
		"a settled StatefulSet":         {&appsv1.StatefulSet{}, "status: {currentRevision: a, updateRevision: a}", false},
		"a StatefulSet that rolls":      {&appsv1.StatefulSet{}, updating + "spec: {replicas: 3}", true},
		"on its way to a partition":     {&appsv1.StatefulSet{}, updating + "spec: {replicas: 3, updateStrategy: {rollingUpdate: {partition: 1}}}", true},
		"stopped at a partition":        {&appsv1.StatefulSet{}, updating + "spec: {replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}}", false},
		"a StatefulSet updated by hand": {&appsv1.StatefulSet{}, updating + "spec: {replicas: 3, updateStrategy: {type: OnDelete}}", false},
		"a DaemonSet that rolls":        {&appsv1.DaemonSet{}, "status: {currentNumberScheduled: 3, updatedNumberScheduled: 2}", true},
		"a DaemonSet that gains a node": {&appsv1.DaemonSet{}, "status: {desiredNumberScheduled: 4, currentNumberScheduled: 3, updatedNumberScheduled: 3}", false},
		"a DaemonSet updated by hand":   {&appsv1.DaemonSet{}, "status: {currentNumberScheduled: 3}\nspec: {updateStrategy: {type: OnDelete}}", false},
	} {
		t.Run(name, func(t *testing.T) {
			if err := yaml.UnmarshalStrict([]byte(test.text), test.object); err != nil {
				t.Fatal(err)
			}
			if got := (&Workload{Object: test.object}).progress().unfinished; got != test.unfinished {
				t.Errorf("unfinished is %v", got)
			}
		})
	}
}
