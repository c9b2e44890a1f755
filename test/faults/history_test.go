package faults

import (
	"bytes"
	"errors"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/simnode"
)

func TestAHistoryThatIsMissingDamagedOrNewerHoldsTheSizes(t *testing.T) {
	start(t)
	s := newNamespace(t, func(spec *v1alpha1.SizingPolicySpec) { spec.Strategy.Adaptive.WarmUp = v1alpha1.NewDuration(time.Hour) })
	names := []string{"missing", "damaged", "newer", "newer-meanwhile"}
	histories, grown := map[string]*v1alpha1.UsageHistory{}, map[string]string{}
	for _, name := range names {
		bed.Create(t, kit.App(s.namespace, name).Requests("20m", "64Mi").Uses("2m", "300Mi").Deployment())
		histories[name] = &v1alpha1.UsageHistory{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: "deployment-" + name}}
	}
	for _, name := range names {
		sizing := bed.AwaitSizing(t, s.namespace, "deployment-"+name, func(sizing *v1alpha1.Sizing) error {
			memory := sizing.Status.PodRequests.Target.Memory
			return kit.Expect(memory != nil && memory.Value() >= 300<<20, "%v is in force", memory)
		})
		grown[name] = sizing.Status.PodRequests.Target.Memory.String()
		bed.AwaitPods(t, s.namespace, name, 1, kit.HasRequests("", grown[name]))
	}
	future := []byte("what a later release wrote")
	upgrade := func(name string) {
		bed.Update(t, histories[name], func() { histories[name].Format, histories[name].Data = 99, future })
	}

	bed.Nodes.SetUsage(simnode.Target{Namespace: s.namespace}, simnode.Use("2m", "10Mi"))
	upgrade("newer-meanwhile")
	operator.Stop()
	upgrade("newer")
	kit.Must(t, bed.Client.Delete(t.Context(), histories["missing"]))
	bed.Update(t, histories["damaged"], func() { histories["damaged"].Data = histories["damaged"].Data[:40] })
	start(t)

	if entry := bed.AwaitEntry(t, s.namespace, "HistoryDamaged"); entry.Workload.Name != "damaged" {
		t.Errorf("the alert is about %s", entry.Workload)
	}
	bed.AwaitSizing(t, s.namespace, "deployment-newer", kit.HasCondition(v1alpha1.ConditionReady, "HistoryTooNew"))
	kit.Consistently(t, 2*severalChecks, "the sizes hold", func() (err error) {
		for _, name := range names {
			err = errors.Join(err, kit.CheckPods(bed.Pods(t, s.namespace, name), 1, kit.HasRequests("", grown[name])))
		}
		return err
	})
	operator.Stop()
	for _, name := range []string{"newer", "newer-meanwhile"} {
		if bed.Update(t, histories[name], func() {}); histories[name].Format != 99 || !bytes.Equal(histories[name].Data, future) {
			t.Errorf("the history of %s was overwritten with format %d", name, histories[name].Format)
		}
	}
}
