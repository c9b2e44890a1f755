package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"trimtab.dev/trimtab/internal/cli/kit"
)

const helpWidth = 110

// usage lists commands in the order of their use, and leaves kubectl's many connection flags to the options command.
func usage(cmd *cobra.Command) error {
	var text strings.Builder
	text.WriteString("Usage:\n  " + Synopsis(cmd) + "\n")
	commands := Subcommands(cmd)
	for i, sub := range commands {
		if i == 0 || sub.GroupID != commands[i-1].GroupID {
			fmt.Fprintf(&text, "\n%s:\n", groupTitle(sub))
		}
		fmt.Fprintf(&text, "  %-*s  %s\n", sub.NamePadding(), sub.Name(), sub.Short)
	}
	if cmd.Example != "" {
		text.WriteString("\nExamples:\n" + cmd.Example + "\n")
	}
	if help := cmd.Flags().Lookup("help"); help != nil {
		help.Hidden = true
	}
	if flags := cmd.LocalFlags(); cmd.HasParent() && flags.HasAvailableFlags() {
		flags.SortFlags = cmd.Flags().SortFlags
		text.WriteString("\nFlags:\n" + flags.FlagUsagesWrapped(helpWidth))
	}
	text.WriteString("\n")
	if len(commands) > 0 {
		fmt.Fprintf(&text, "'%s COMMAND --help' says more about a command.\n", cmd.CommandPath())
	}
	fmt.Fprintf(&text, "'%s options' lists the flags that pick the cluster and namespace, such as --context and -n.\n", cmd.Root().DisplayName())
	_, err := io.WriteString(cmd.OutOrStderr(), text.String())
	return err
}

// Subcommands lists a command's visible subcommands in the order in which they were added.
func Subcommands(cmd *cobra.Command) []*cobra.Command {
	return slices.DeleteFunc(slices.Clone(cmd.Commands()), func(sub *cobra.Command) bool { return !sub.IsAvailableCommand() })
}

// Synopsis is a command's line of usage.
func Synopsis(cmd *cobra.Command) string {
	if cmd.HasAvailableSubCommands() && !strings.Contains(cmd.Use, " ") {
		return cmd.CommandPath() + " COMMAND"
	}
	line := cmd.CommandPath() + strings.TrimPrefix(cmd.Use, cmd.Name())
	if before, after, found := strings.Cut(line, " [--"); found {
		return before + " [flags] [--" + after
	}
	return line + " [flags]"
}

func groupTitle(cmd *cobra.Command) string {
	if cmd.GroupID == "" {
		return "Commands"
	}
	return cmd.GroupID
}

func newOptions(env *kit.Env) *cobra.Command {
	return &cobra.Command{
		Use:   "options",
		Short: "List the flags that every command takes",
		Long:  "List the flags that pick the cluster, the user and the namespace. They are kubectl's.",
		Example: `  # List them
  trimtab options`,
		Args: kit.Args(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := io.WriteString(env.Out, cmd.Root().PersistentFlags().FlagUsagesWrapped(helpWidth))
			return err
		},
	}
}

// refuseUnknownCommands makes a mistyped subcommand an error at every level. Cobra would print the help and succeed.
func refuseUnknownCommands(cmd *cobra.Command) {
	for _, sub := range cmd.Commands() {
		refuseUnknownCommands(sub)
	}
	if cmd.Runnable() || !cmd.HasSubCommands() {
		return
	}
	cmd.Args, cmd.SuggestionsMinimumDistance = cobra.ArbitraryArgs, 2
	// The flags of the command that was meant are unknown here, and beside the point.
	cmd.SetFlagErrorFunc(func(failed *cobra.Command, err error) error {
		if args := failed.Flags().Args(); failed == cmd && len(args) > 0 {
			return unknownCommand(cmd, args[0])
		}
		return kit.UsageError(failed, err)
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return cmd.Help()
		}
		return unknownCommand(cmd, args[0])
	}
}

func unknownCommand(parent *cobra.Command, typed string) error {
	err := fmt.Errorf("%s has no command %q", parent.CommandPath(), typed)
	if suggestions := parent.SuggestionsFor(typed); len(suggestions) > 0 {
		return kit.Hint(err, "Did you mean %s?", strings.Join(suggestions, " or "))
	}
	return kit.UsageError(parent, err)
}

// completeFiles offers file names for the flags whose placeholder in the help is "file", and for no others.
func completeFiles(cmd *cobra.Command) {
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if placeholder, _ := pflag.UnquoteUsage(flag); placeholder == "file" {
			kit.CompleteFlag(cmd, flag.Name, kit.CompleteFiles)
		}
	})
	for _, sub := range cmd.Commands() {
		completeFiles(sub)
	}
}

// describeCompletion gives cobra's completion command the examples that every command has.
func describeCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		if cmd.Name() != "completion" {
			continue
		}
		cmd.Short = "Print the completion script for a shell"
		cmd.Long = `Print the script that completes commands, flags, namespaces, workloads and containers.

For 'kubectl trimtab', put two links to this program on the PATH: kubectl-trimtab and
kubectl_complete-trimtab.`
		cmd.Example = `  # In ~/.bashrc
  source <(trimtab completion bash)

  # In ~/.zshrc, after compinit
  source <(trimtab completion zsh)`
	}
}
