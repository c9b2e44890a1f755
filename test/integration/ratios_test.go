package integration

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/programs"
)

func TestSettingsIsTheOneSourceOfRatios(t *testing.T) {
	settings := &v1alpha1.Settings{}
	settings.Name = v1alpha1.SettingsName
	kit.Must(t, client.IgnoreAlreadyExists(bed.Client.Create(t.Context(), settings)))
	setRatio := func(value string) error {
		return bed.Client.Patch(t.Context(), settings, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"allocationRatios":{"cpu":`+value+`}}}`)))
	}
	if err := setRatio("0"); err == nil || !strings.Contains(err.Error(), "a ratio must be from 1 to 1000") {
		t.Errorf("a ratio of zero gave %v", err)
	}
	kit.Must(t, setRatio("4"))
	defer func() { kit.Must(t, setRatio("null")) }()

	expectText(t, bed.CLI(t, "calc", "resources", "cpu=2"), "500m")
	expectText(t, bed.CLI(t, "calc", "resources", "cpu=2", "--cpu-ratio", "5"), "400m")

	helm, err := programs.Find(t.Context(), "helm")
	kit.Must(t, err)
	chart := t.TempDir()
	kit.Must(t, os.CopyFS(chart, os.DirFS("../libchart/testdata/consumer")))
	kit.Must(t, os.CopyFS(filepath.Join(chart, "charts", "trimtab-lib"), os.DirFS("../../charts/trimtab-lib")))
	render := func(args ...string) string {
		args = append([]string{"install", "ratios", chart, "--dry-run=server", "--kubeconfig", bed.Kubeconfig, "--set-json", `vectors=[{"helper":"resources","size":{"cpu":2}}]`}, args...)
		command := exec.CommandContext(t.Context(), helm, args...)
		command.Env = append(os.Environ(), "KUBECACHEDIR="+t.TempDir())
		out, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("helm: %v\n%s", err, out)
		}
		return string(out)
	}
	expectText(t, render(), "cpu: 500m")
	expectText(t, render("--set", "allocationRatios.cpu=5"), "cpu: 400m")

	class := classFrom(t, `{requests: FromLimits}`)
	bed.Create(t, class)
	ns, a := classNamespace(t, class.Name), newAuthor(t)
	kit.Eventually(t, "the webhook has the ratio", func() error {
		heard := a.tries(t.Context(), kit.App(ns, "flat").Limits("2", "").Pod())
		return kit.Expect(strings.Contains(heard, "the CPU request is 500m"), "%s", heard)
	})
}
