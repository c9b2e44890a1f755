package proposal

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestADiffShowsNoValueButSizesAndNames(t *testing.T) {
	const sizes = "resources:\n  requests:\n    cpu: 2 # too much\n"
	for _, before := range []string{
		"password: hunter2\n" + sizes + "token: hunter2\n",
		"# the password was hunter2\n" + sizes + "url: postgres://app:hunter2@db\n",
		"key: |\n  hunter2==\n" + sizes + "args:\n- hunter2\n",
		"env:\n- name: PIN\n  value: \"7351\"\n" + sizes + "memcachedPassword: hunter2\n",
		"password: &hunter2\n" + sizes + "other: *hunter2\n",
		"api: {password: 'hunter2: x', resources: {requests: {cpu: 2}}, url: https://hunter2:x@db} # hunter2\r\n",
		`{"password":"a\"hunter2","pin":7351,"resources":{"requests":{"cpu": 2}}}`,
		sizes + "password: hunter2",
	} {
		after := strings.Replace(before, " 2", " 250m", 1) + "\nadded: {memory: 1Gi}\n"
		got := diff("values.yaml", before, after)
		if strings.Contains(got, "hunter2") || strings.Contains(got, "7351") || !strings.Contains(got, ": 250m") || !strings.Contains(got, "+added: {memory: 1Gi}") {
			t.Errorf("%q gave:\n%s", before, got)
		}
	}
}

func TestAProposalsDiffHidesASecretAndStillApplies(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	before := strings.Replace(fmt.Sprintf(manifest, "api"), "        resources:", "        args: [--password=hunter2]\n        resources:", 1) + "        command: [hunter2]\n"
	write(t, dir, map[string]string{"a.yaml": before})
	p := propose(t, ".", running("shop", "api", "app"))
	after, err := os.ReadFile("a.yaml")
	if err != nil || len(p.Files) != 1 || strings.Contains(p.Files[0].Diff, "hunter2") {
		t.Fatalf("%v: %+v", err, p)
	}
	write(t, dir, map[string]string{"a.yaml": before})
	apply := exec.CommandContext(t.Context(), "git", "apply", "--unidiff-zero")
	apply.Stdin = strings.NewReader(p.Files[0].Diff)
	out, err := apply.CombinedOutput()
	if applied, _ := os.ReadFile(filepath.Join(dir, "a.yaml")); err != nil || string(applied) != string(after) || string(after) == before {
		t.Errorf("%v, %s:\n%s", err, out, p.Files[0].Diff)
	}
}

func FuzzDiff(f *testing.F) {
	f.Add("a: {b: 'c', cpu: 2} # d\n", "a: {b: 'c', cpu: 1} # d\ne:")
	f.Fuzz(func(t *testing.T, before, after string) {
		if got := diff("a", before, after); strings.Contains(got, "\n@@") == (before == after) {
			t.Errorf("got %q", got)
		}
	})
}
