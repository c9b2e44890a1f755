package cli

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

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
		"A": {"all-namespaces"}, "c": {"container"}, "o": {"output"}, "y": {"yes"}, "n": {"namespace"}, "s": {"server"}, "l": {"selector"},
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
				if slices.Contains(names, flag.Name) && flag.Shorthand != short && cmd.LocalFlags().ShorthandLookup(short) == nil && cmd.Name() != "operator" {
					t.Errorf("%s: --%s lacks -%s", cmd.CommandPath(), flag.Name, short)
				}
			}
			if flag.Name == "yes" && cmd.Flags().Lookup("dry-run") == nil {
				t.Errorf("%s asks before it writes, but has no --dry-run", cmd.CommandPath())
			}
			if cmd != root && (flag.Usage == "" || strings.HasSuffix(flag.Usage, ".") || unicode.IsLower(rune(flag.Usage[0]))) && cmd.Parent().Name() != "completion" {
				t.Errorf("%s: the usage of --%s is %q; want a phrase with a capital and no full stop", cmd.CommandPath(), flag.Name, flag.Usage)
			}
		})
	}
}

func TestAFlagTakesTheSameKindOfValueEverywhere(t *testing.T) {
	first := map[string]*pflag.Flag{}
	for _, cmd := range ownCommands(newRoot()) {
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			// As in kubectl autoscale, these two are percentages there.
			if cmd.Name() == "autoscale" && (flag.Name == "cpu" || flag.Name == "memory") {
				return
			}
			if first[flag.Name] == nil {
				first[flag.Name] = flag
			}
			if got, want := flag.Value.Type(), first[flag.Name].Value.Type(); got != want {
				t.Errorf("%s: --%s takes a %s, and elsewhere a %s", cmd.CommandPath(), flag.Name, got, want)
			}
			if flag.Name == "output" && strings.Contains(flag.Usage, "table") && !strings.Contains(flag.Usage, "wide") {
				t.Errorf("%s has -o table without -o wide", cmd.CommandPath())
			}
		})
	}
}

func TestOnlyFilesCompleteAsFiles(t *testing.T) {
	for line, files := range map[string]bool{
		"replay": true, "replay a.csv": false, "replay --policy": true, "replay --since": false, "admit -f": true, "install -f": true,
		"install": false, "install --image": false, "status --kubeconfig": true, "scan --prometheus-ca-file": true, "calc heap": false,
	} {
		if got := run(t, append(strings.Fields("__complete "+line), "")...); strings.Contains(got, "DirectiveDefault") != files {
			t.Errorf("want files to be offered: %t\n%s", files, got)
		}
	}
}

func TestMistakesOnTheCommandLine(t *testing.T) {
	var transcript strings.Builder
	for _, line := range []string{
		"stauts", "stauts -A", "import hpa", "status --bogus", "status -o xml", "log --since yesterday", "resume api --dry-run=maybe", "explain", "explain deploy/a deploy/b",
		"status --kubeconfig /dev/null", "__complete status -o y", "__complete tuning e",
	} {
		transcript.WriteString(run(t, strings.Fields(line)...))
	}
	kittest.Golden(t, "mistakes", transcript.String())
}

func TestHelpOfACommand(t *testing.T) {
	kittest.Golden(t, "help", run(t)+run(t, "pause", "--help")+run(t, "import"))
}
