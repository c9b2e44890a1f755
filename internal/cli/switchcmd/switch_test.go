package switchcmd

import (
	"maps"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cli/kit/kittest"
)

func wantLabels(t *testing.T, c client.Client, want map[string]string) {
	t.Helper()
	var namespace corev1.Namespace
	if err := c.Get(t.Context(), client.ObjectKey{Name: "shop"}, &namespace); err != nil || !maps.Equal(namespace.Labels, want) {
		t.Errorf("the labels are %v (%v), want %v", namespace.Labels, err, want)
	}
}

func TestEnableShowsWhatWouldChangeAndDisableGoesBack(t *testing.T) {
	c := kittest.Cluster(t, kittest.Shop)
	enable := kittest.Command{New: NewEnable, Client: c}
	transcript := enable.Transcript(t, "enable shop --dry-run", "enable shop --keep-declared --dry-run")
	wantLabels(t, c, nil)
	transcript += "\n" + enable.Transcript(t, "enable shop", "enable shop")
	wantLabels(t, c, map[string]string{v1alpha1.LabelMode: "auto"})
	transcript += "\n" + kittest.Command{New: NewDisable, Client: c}.Transcript(t, "disable shop")
	wantLabels(t, c, map[string]string{v1alpha1.LabelMode: "recommend"})
	kittest.Golden(t, "enable", transcript)
}

func TestEnableNamesWhatItsFiguresLeaveOut(t *testing.T) {
	c := kittest.Cluster(t, kittest.Shop, kittest.Safety)
	enable := kittest.Command{New: NewEnable, Client: c}
	transcript := enable.Transcript(t, "enable shop --dry-run", "enable depot")
	var auto v1alpha1.SizingPolicy
	if err := c.Get(t.Context(), client.ObjectKey{Name: "auto"}, &auto); err != nil {
		t.Fatal(err)
	}
	auto.Spec.Guaranteed, auto.Spec.Limits = v1alpha1.GuaranteedRelax, v1alpha1.LimitsUnchanged
	if err := c.Update(t.Context(), &auto); err != nil {
		t.Fatal(err)
	}
	kittest.Golden(t, "figures", transcript+"\n"+enable.Transcript(t, "enable shop --dry-run"))
}

func TestKeepingDeclaredValuesWarnsOfALimitThatIsTooLow(t *testing.T) {
	c := kittest.Cluster(t, kittest.Shop, `
apiVersion: trimtab.dev/v1alpha1
kind: Sizing
metadata: {name: deployment-hungry, namespace: shop}
spec: {workload: {apiVersion: apps/v1, kind: Deployment, name: hungry}}
status:
  containers:
  - name: app
    memory: {control: Automatic, declared: {limit: 64Mi}, recommended: {request: 128Mi}}`)
	for line, warns := range map[string]bool{"enable shop --dry-run": false, "enable shop --dry-run --keep-declared": true} {
		result := kittest.Command{New: NewEnable, Client: c}.Run(t, strings.Fields(line)...)
		if strings.Contains(result.Stderr, "hungry, container app, needs 128Mi of memory") != warns {
			t.Errorf("want a warning: %t\n%s", warns, result)
		}
	}
}

func TestEnableAsksOnATerminal(t *testing.T) {
	for answer, want := range map[string]map[string]string{"n\n": nil, "": nil, "yes please\n": nil, "Y\r\n": {v1alpha1.LabelMode: "auto"}} {
		c := kittest.Cluster(t, kittest.Shop)
		result := kittest.Command{New: NewEnable, Client: c, Interactive: true, Stdin: answer}.Run(t, "enable", "shop")
		if !strings.Contains(result.Stderr, "[y/N]") || (result.Code == 0) != (want != nil) {
			t.Errorf("the answer %q gave:\n%s", answer, result)
		}
		wantLabels(t, c, want)
	}
}

func TestALabelThatWouldDoNothingIsRefused(t *testing.T) {
	c := kittest.Cluster(t, `
apiVersion: v1
kind: Namespace
metadata: {name: shop}
---
apiVersion: v1
kind: Namespace
metadata: {name: keda}
---
apiVersion: v1
kind: Namespace
metadata: {name: bank}
---
apiVersion: v1
kind: Namespace
metadata: {name: trimtab-system}
---
apiVersion: trimtab.dev/v1alpha1
kind: SizingPolicy
metadata: {name: auto}
spec: {priority: -50, mode: Auto, namespaces: {include: ["*"], exclude: [keda]}}
---
apiVersion: trimtab.dev/v1alpha1
kind: SizingPolicy
metadata: {name: careful}
spec: {mode: Recommend, namespaces: {include: [bank]}}
---
apiVersion: trimtab.dev/v1alpha1
kind: SizingPolicy
metadata: {name: eager}
spec: {mode: Auto, namespaces: {include: [shop]}}`)
	kittest.Golden(t, "refusals",
		kittest.Command{New: NewEnable, Client: c}.Transcript(t, "enable keda", "enable bank", "enable trimtab-system", "enable shop --keep-declared", "enable nope")+
			"\n"+kittest.Command{New: NewDisable, Client: c}.Transcript(t, "disable shop"))
	wantLabels(t, c, nil)
}

func TestTuning(t *testing.T) {
	tuning := kittest.Command{New: NewTuning, Client: kittest.Cluster(t, "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop}")}
	kittest.Golden(t, "tuning", tuning.Transcript(t,
		"tuning", "tuning expert --dry-run", "tuning show", "tuning Expert", "tuning show -o json", "tuning auto", "tuning manual"))
}
