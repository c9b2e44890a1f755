// Package kittest runs commands in tests, and compares what they print with golden files.
package kittest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/internal/cli/kit"
)

// Now is the time on the clock of a command under test.
var Now = time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)

// Command is a command under test.
type Command struct {
	// New is the command's constructor.
	New func(*kit.Env) *cobra.Command
	// Client is the cluster. Without one, pass --kubeconfig or use a command that needs none.
	Client client.WithWatch
	// Stdin is standard input.
	Stdin string
	// Interactive lets the command ask questions, which Stdin answers.
	Interactive bool
	// Clock replaces the clock, which otherwise stands at Now.
	Clock func() time.Time
}

// Result is what a command did.
type Result struct {
	Args           []string
	Stdout, Stderr string
	Code           int
}

// Run runs a command line, which starts with the command's name.
func (c Command) Run(t testing.TB, args ...string) Result {
	t.Helper()
	var stdout, stderr strings.Builder
	env := kit.NewEnv(strings.NewReader(c.Stdin), &stdout, &stderr)
	env.Interactive = c.Interactive
	if env.Now = c.Clock; env.Now == nil {
		env.Now = func() time.Time { return Now }
	}
	if c.Client != nil {
		env.UseClient(c.Client)
	}
	root := kit.Root(env)
	root.AddCommand(c.New(env))
	code := kit.Execute(t.Context(), env, root, args)
	return Result{Args: args, Stdout: stdout.String(), Stderr: stderr.String(), Code: code}
}

// String is the transcript: the command line, then stdout, stderr and a non-zero exit code.
func (r Result) String() string {
	text := "$ trimtab " + strings.Join(r.Args, " ") + "\n" + r.Stdout
	for line := range strings.Lines(r.Stderr) {
		text += strings.TrimRight("! "+line, " \n") + "\n"
	}
	if r.Code != 0 {
		text += fmt.Sprintf("! exit %d\n", r.Code)
	}
	return text
}

// Golden compares text with testdata/NAME.golden. With UPDATE_GOLDEN=1 it rewrites the file.
func Golden(t testing.TB, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name+".golden")
	if os.Getenv("UPDATE_GOLDEN") != "" {
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(got), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatalf("%v; UPDATE_GOLDEN=1 creates it", err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s differs (-want +got); UPDATE_GOLDEN=1 rewrites it:\n%s", path, diff)
	}
}
