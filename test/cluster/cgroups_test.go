package cluster

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestCgroupParents(t *testing.T) {
	const session = "0::/user.slice/session-1.scope\n"
	for name, test := range map[string]struct {
		own   string
		files map[string]string
		want  []string // none means unsupported
	}{
		"v1 uses the caller's cgroup in each hierarchy": {
			own: "3:name=systemd:/a\n2:cpu,cpuacct:/\n1:memory:/b:c\n0::/a\n", want: []string{"systemd/a", "cpu,cpuacct", "memory/b:c"},
		},
		"v2 uses the nearest ancestor that hands the controllers down": {
			own: session, want: []string{"user.slice"},
			files: map[string]string{"cgroup.controllers": "", "cgroup.subtree_control": "cpu memory pids", "user.slice/cgroup.subtree_control": "cpu io memory pids\n"},
		},
		"v2 passes over an ancestor that lacks one": {
			own: session, want: []string{"."},
			files: map[string]string{"cgroup.controllers": "", "cgroup.subtree_control": "cpu memory pids", "user.slice/cgroup.subtree_control": "cpuset memory pids"},
		},
		"v2 with nothing handed down": {own: "0::/\n", files: map[string]string{"cgroup.controllers": "cpu memory pids"}},
		"no cgroups":                  {own: ""},
	} {
		t.Run(name, func(t *testing.T) {
			mount := t.TempDir()
			for file, content := range test.files {
				path := filepath.Join(mount, file)
				if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
					t.Fatal(err)
				}
			}
			got, err := cgroupParents(mount, test.own)
			for i := range got {
				got[i], _ = filepath.Rel(mount, got[i])
			}
			if !slices.Equal(got, test.want) || errors.Is(err, ErrUnsupported) != (test.want == nil) {
				t.Errorf("got %v, %v; want %v", got, err, test.want)
			}
		})
	}
}
