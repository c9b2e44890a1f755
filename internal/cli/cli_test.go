package cli

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/cli/kit/kittest"
)

func newRoot() *cobra.Command {
	return New(kit.NewEnv(strings.NewReader(""), &strings.Builder{}, &strings.Builder{}))
}

// ownCommands lists every command but the shells' that cobra adds.
func ownCommands(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, sub := range cmd.Commands() {
		if cmd.Name() != "completion" {
			all = append(all, ownCommands(sub)...)
		}
	}
	return all
}

func run(t *testing.T, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	code := Run(t.Context(), kit.NewEnv(strings.NewReader(""), &stdout, &stderr), args...)
	return kittest.Result{Args: args, Stdout: stdout.String(), Stderr: stderr.String(), Code: code}.String()
}

func TestEveryCommandHasHelpWithExamples(t *testing.T) {
	for _, cmd := range ownCommands(newRoot()) {
		if cmd.Short == "" || strings.HasSuffix(cmd.Short, ".") || len(cmd.Short) > 80 {
			t.Errorf("%s: Short is %q; want one line with no full stop", cmd.CommandPath(), cmd.Short)
		}
		if !strings.Contains(cmd.Example, cmd.CommandPath()+" ") && !strings.HasSuffix(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example of itself", cmd.CommandPath())
		}
	}
}

var (
	invocation = regexp.MustCompile(`(?m)(?:^\s*|\| |<\()trimtab ([^|>)#\n]*)`)
	shellWord  = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|\S)+`)
)

func TestEveryExampleParses(t *testing.T) {
	for _, cmd := range ownCommands(newRoot()) {
		for _, match := range invocation.FindAllStringSubmatch(strings.ReplaceAll(cmd.Example, "\\\n", ""), -1) {
			target, args, err := newRoot().Find(shellWord.FindAllString(match[1], -1))
			if err == nil {
				err = target.ParseFlags(args)
			}
			if err == nil && target.HasSubCommands() && target.Flags().NArg() > 0 {
				err = unknownCommand(target, target.Flags().Arg(0))
			}
			if err == nil {
				err = target.ValidateArgs(target.Flags().Args())
			}
			if err != nil {
				t.Errorf("%s: trimtab %s: %v", cmd.CommandPath(), match[1], err)
			}
		}
	}
}

func TestFlagsMeanTheSameEverywhere(t *testing.T) {
	shorthands := map[string][]string{
		"A": {"all-namespaces"}, "c": {"container"}, "o": {"output"}, "y": {"yes"}, "n": {"namespace"}, "s": {"server"},
		// As in kubectl and Helm.
		"f": {"filename", "follow", "values"},
	}
	root := newRoot()
	for _, cmd := range ownCommands(root) {
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if flag.Shorthand != "" && !slices.Contains(shorthands[flag.Shorthand], flag.Name) {
				t.Errorf("%s: -%s stands for --%s", cmd.CommandPath(), flag.Shorthand, flag.Name)
			}
			for short, names := range shorthands {
				if slices.Contains(names, flag.Name) && flag.Shorthand != short && cmd.Name() != "operator" {
					t.Errorf("%s: --%s lacks -%s", cmd.CommandPath(), flag.Name, short)
				}
			}
			if flag.Name == "yes" && cmd.Flags().Lookup("dry-run") == nil {
				t.Errorf("%s asks before it writes, but has no --dry-run", cmd.CommandPath())
			}
			if cmd != root && (flag.Usage == "" || strings.HasSuffix(flag.Usage, ".")) {
				t.Errorf("%s: the usage of --%s is %q; want a phrase with no full stop", cmd.CommandPath(), flag.Name, flag.Usage)
			}
		})
	}
}

func TestMistakesOnTheCommandLine(t *testing.T) {
	var transcript strings.Builder
	for _, line := range []string{
		"stauts", "stauts -A", "import hpa", "status --bogus", "status -o xml", "explain", "explain deploy/a deploy/b",
		"status --kubeconfig /dev/null", "__complete status -o y", "__complete tuning e",
	} {
		transcript.WriteString(run(t, strings.Fields(line)...))
	}
	kittest.Golden(t, "mistakes", transcript.String())
}

func TestHelpOfACommand(t *testing.T) {
	kittest.Golden(t, "help", run(t, "pause", "--help")+run(t, "import"))
}
