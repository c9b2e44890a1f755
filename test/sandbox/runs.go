package sandbox

import (
	"testing"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/simnode"
)

// FinishRun lets the one Job that runs in a namespace succeed as soon as the operator has a reading of it, and waits until
// the Sizing counts it as the nth measured run. A run of a fixed length could end between two checks on a busy machine.
func (s *Sandbox) FinishRun(t testing.TB, namespace, sizing string, nth int32) {
	t.Helper()
	s.AwaitSizing(t, namespace, sizing, func(s *v1alpha1.Sizing) error {
		return kit.Expect(s.Status.Pods > 0 && len(s.Status.Containers) > 0 && s.Status.Containers[0].CPU.Usage != nil, "the run has no reading")
	})
	kit.Must(t, s.Nodes.Terminate(simnode.Target{Namespace: namespace}, 0, "Completed"))
	s.AwaitSizing(t, namespace, sizing, func(s *v1alpha1.Sizing) error {
		return kit.Expect(s.Status.Pods == 0 && s.Status.Runs != nil && s.Status.Runs.Measured == nth, "the runs are %+v", s.Status.Runs)
	})
}
