package ownercmd

import (
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cli/kit/kittest"
	"trimtab.dev/trimtab/internal/user/change"
)

func TestRestore(t *testing.T) {
	c := kittest.Cluster(t, kittest.Shop, kittest.Safety)
	restore := kittest.Command{New: NewRestore, Client: c}
	transcript := restore.Transcript(t,
		"restore", "restore api -A", "restore -A -n shop", "restore -n shpo", "restore -n shop api deploy/nope",
		"restore shop --dry-run", "restore -A --dry-run", "restore -n shop api api --dry-run -o json")
	declined := kittest.Command{New: NewRestore, Client: c, Interactive: true, Stdin: "n\n"}.Transcript(t, "restore -n shop")
	if hold, err := change.WidestHold(t.Context(), c, "shop"); hold != nil || err != nil || specOf(t, c, "shop", "api").Restored {
		t.Errorf("something was held: %v, %v", hold, err)
	}
	kittest.Golden(t, "restore", transcript+"\n"+declined+"\n"+restore.Transcript(t,
		"restore -n shop api --timeout 0", "restore -n depot held", "restore -n depot --all", "restore -n depot crowded -o json"))
}

func TestANameOfBothAWorkloadAndANamespaceIsRefused(t *testing.T) {
	c := kittest.Cluster(t, kittest.Shop, `
apiVersion: trimtab.dev/v1alpha1
kind: Sizing
metadata: {name: deployment-shop, namespace: default}
spec: {workload: {apiVersion: apps/v1, kind: Deployment, name: shop}}`)
	if result := (kittest.Command{New: NewRestore, Client: c}).Run(t, "restore", "shop"); result.Code == 0 || !strings.Contains(result.Stderr, "Write deployment/shop, or -n shop.") {
		t.Error(result)
	}
}

func specOf(t *testing.T, c client.Client, namespace, deployment string) v1alpha1.SizingSpec {
	t.Helper()
	var sizing v1alpha1.Sizing
	if err := c.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: "deployment-" + deployment}, &sizing); err != nil {
		t.Fatal(err)
	}
	return sizing.Spec
}

func TestResumeEndsEachStopAndWritesNothingElse(t *testing.T) {
	c := kittest.Cluster(t, kittest.Shop, kittest.Safety)
	resume, export := kittest.Command{New: NewResume, Client: c}, kittest.Command{New: NewExport, Client: c}
	transcript := export.Transcript(t, "export -n depot") + "\n" + resume.Transcript(t, "resume", "resume -A --dry-run") + "\n" +
		kittest.Command{New: NewResume, Client: c, Interactive: true, Stdin: "n\n"}.Transcript(t, "resume depot") + "\n" +
		resume.Transcript(t, "resume -n depot held", "resume --all -n depot", "resume -n depot held") + "\n" + export.Transcript(t, "export -n depot")
	kittest.Golden(t, "resume", transcript)
	for name, needed := range map[string]bool{"held": false, "rival": true, "crowded": true} {
		if spec := specOf(t, c, "depot", name); spec.Restored || (spec.ResumedAt != nil) != needed {
			t.Errorf("%s has restored: %t and resumedAt: %v", name, spec.Restored, spec.ResumedAt)
		}
	}
}

func TestARepeatedRestoreAsksForAnotherTryOnlyWherePodsWait(t *testing.T) {
	c := kittest.Cluster(t, kittest.Shop, kittest.Safety)
	kittest.Command{New: NewRestore, Client: c}.Run(t, "restore", "-n", "depot", "--all", "--timeout", "0")
	for name, needed := range map[string]bool{"held": false, "rival": false, "crowded": true} {
		if spec := specOf(t, c, "depot", name); (spec.RestoredAt != nil) != needed {
			t.Errorf("%s has restoredAt: %v", name, spec.RestoredAt)
		}
	}
}
