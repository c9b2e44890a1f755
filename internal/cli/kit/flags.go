package kit

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/api/resource"

	"trimtab.dev/trimtab/internal/engine/size"
)

// AllNamespacesFlag adds -A. Pass its value to Scope.
func AllNamespacesFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().BoolP("all-namespaces", "A", false, "Cover every namespace")
}

// DryRunFlag adds --dry-run.
func DryRunFlag(cmd *cobra.Command) *bool {
	dryRun := cmd.Flags().Bool("dry-run", false, "Check and show the change, but write nothing")
	flag := cmd.Flags().Lookup("dry-run")
	flag.Value = dryRunValue{flag.Value}
	return dryRun
}

// dryRunValue also takes kubectl's words.
type dryRunValue struct{ pflag.Value }

func (dryRunValue) IsBoolFlag() bool { return true }

func (v dryRunValue) Set(text string) error {
	if v.Value.Set(cmp.Or(map[string]string{"client": "true", "server": "true", "none": "false"}[text], text)) != nil {
		return errors.New("give it no value")
	}
	return nil
}

// DryRunNote is what ends a result line: " (dry run)" or nothing.
func DryRunNote(dryRun bool) string {
	if dryRun {
		return " (dry run)"
	}
	return ""
}

// YesFlag adds --yes. Pass its value to Confirm.
func YesFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().BoolP("yes", "y", false, "Go ahead without asking")
}

// ErrDeclined is a person's "no".
var ErrDeclined = errors.New("cancelled; nothing was changed")

// Confirm returns nil if yes is set or the person agrees. Where nobody can be asked, it fails and names --yes.
func (e *Env) Confirm(ctx context.Context, yes bool, question string) error {
	if yes {
		return nil
	}
	if !e.Interactive {
		return Hint(fmt.Errorf("there is no terminal on which to ask: %s", question), "Pass --yes to go ahead.")
	}
	agreed, err := e.Ask(ctx, question)
	if err == nil && !agreed {
		return ErrDeclined
	}
	return err
}

// Ask puts a question to the person. Anything but yes is no.
func (e *Env) Ask(ctx context.Context, question string) (bool, error) {
	_, _ = fmt.Fprintf(e.Err, "%s [y/N] ", PlainLines(question))
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(byteAtATime{e}).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(answer))
	}()
	select {
	case answer := <-answers:
		return answer == "y" || answer == "yes", nil
	case <-ctx.Done():
		return false, ctx.Err()
	}
}

// byteAtATime leaves the answers to later questions unread.
type byteAtATime struct{ env *Env }

func (r byteAtATime) Read(p []byte) (int, error) { return r.env.In.Read(p[:1]) }

// ChoiceFlag adds a flag that takes one of a few words, in any case, and completes them. The target holds the default.
func ChoiceFlag[T ~string](cmd *cobra.Command, target *T, name, shorthand, usage string, choices ...T) {
	words := make([]string, len(choices))
	for i, choice := range choices {
		words[i] = string(choice)
	}
	cmd.Flags().VarP(choiceValue[T]{target, words}, name, shorthand, usage+": "+orList(words))
	CompleteFlag(cmd, name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

type choiceValue[T ~string] struct {
	target *T
	words  []string
}

func (c choiceValue[T]) String() string { return string(*c.target) }
func (c choiceValue[T]) Type() string   { return "string" }

func (c choiceValue[T]) Set(text string) error {
	for _, word := range c.words {
		if strings.EqualFold(text, word) {
			*c.target = T(word)
			return nil
		}
	}
	return errors.New("choose " + orList(c.words))
}

func orList(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}

// Quantity reads the value of a flag with size.Parse or size.ParseTotal. Empty text gives nil.
func Quantity(flag string, parse size.Parser, r size.Resource, text string) (*resource.Quantity, error) {
	if text == "" {
		return nil, nil //nolint:nilnil // A flag that was not given has no value and is no error.
	}
	q, err := parse(r, text)
	if err != nil {
		return nil, fmt.Errorf("--%s: %w", flag, err)
	}
	return &q, nil
}

// Args checks the positional arguments against their names, such as "WORKLOAD", "[NAME]" or "FILE...".
func Args(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < len(names) && !strings.HasPrefix(names[len(args)], "[") {
			return UsageError(cmd, fmt.Errorf("%s is missing", strings.TrimSuffix(names[len(args)], "...")))
		}
		if len(args) > len(names) && (len(names) == 0 || !strings.Contains(names[len(names)-1], "...")) {
			return UsageError(cmd, fmt.Errorf("unexpected argument %q", args[len(names)]))
		}
		return nil
	}
}

// UsageError points from a mistake on the command line to the command's help.
func UsageError(cmd *cobra.Command, err error) error {
	return Hint(err, "See '%s --help'.", cmd.CommandPath())
}
