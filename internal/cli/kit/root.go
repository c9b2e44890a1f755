package kit

import (
	"context"

	"github.com/spf13/cobra"
)

// Root returns a root command with the shared flags and error handling, and no subcommands.
func Root(env *Env) *cobra.Command {
	root := &cobra.Command{Use: "trimtab", SilenceErrors: true, SilenceUsage: true}
	root.SetIn(env.In)
	root.SetOut(env.Out)
	root.SetErr(env.Err)
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	root.SetFlagErrorFunc(UsageError)
	env.AddFlags(root.PersistentFlags())
	CompleteFlag(root, "namespace", env.CompleteNamespaces())
	CompleteFlag(root, "context", env.CompleteContexts())
	for _, name := range []string{"certificate-authority", "client-certificate", "client-key"} {
		CompleteFlag(root, name, CompleteFiles)
	}
	return root
}

// Execute runs a command line under a root, reports any error, and returns the exit code.
func Execute(ctx context.Context, env *Env, root *cobra.Command, args []string) int {
	// Given nil, cobra would read the process's own arguments.
	root.SetArgs(append([]string{}, args...))
	return env.Report(root.ExecuteContext(ctx))
}
