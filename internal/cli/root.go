// Package cli assembles the trimtab command. Each topic's commands live in a sub-package.
package cli

import (
	"context"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/install/version"
)

// Help lists commands in the order of their use. Cobra has only this global for it.
func init() { cobra.EnableCommandSorting = false }

// Main runs the process's command line and returns its exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The first signal asks for an orderly end; a second one kills.
	context.AfterFunc(ctx, stop)

	env := kit.NewEnv(os.Stdin, os.Stdout, os.Stderr)
	root, args := New(env), os.Args[1:]
	program := filepath.Base(os.Args[0])
	if strings.HasPrefix(program, "kubectl") {
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl trimtab"}
	}
	// kubectl completes a plugin's arguments by running a program of this name.
	if strings.HasPrefix(program, "kubectl_complete-") {
		args = append([]string{cobra.ShellCompRequestCmd}, args...)
	}
	return kit.Execute(ctx, env, root, args)
}

// Run runs one command line and returns its exit code.
func Run(ctx context.Context, env *kit.Env, args ...string) int {
	return kit.Execute(ctx, env, New(env), args)
}

// New returns the root command with every subcommand.
func New(env *kit.Env) *cobra.Command {
	root := kit.Root(env)
	root.Short = "Keep the CPU and memory of Kubernetes workloads at the right size"
	root.Long = `Trimtab keeps the CPU and memory of Kubernetes workloads at the right size. It resizes
pods in place and never edits a workload's template.`
	root.Version = version.Version
	root.Flags().Bool("version", false, "Print this program's version")
	root.Example = `  # See what could be saved, with nothing installed
  trimtab scan -A

  # Install, which changes no pod, then turn sizing on for one namespace
  trimtab install
  trimtab enable shop

  # See the sizes, and why one workload has its size
  trimtab status -n shop
  trimtab explain deploy/api -n shop`

	var last string
	for _, g := range groups() {
		last = g.title
		root.AddGroup(&cobra.Group{ID: g.title, Title: g.title + ":"})
		for _, newCommand := range g.commands {
			cmd := newCommand(env)
			cmd.GroupID = g.title
			root.AddCommand(cmd)
		}
	}
	root.SetHelpCommandGroupID(last)
	root.SetCompletionCommandGroupID(last)
	root.SetUsageFunc(usage)
	describeCompletion(root)
	completeFiles(root)
	refuseUnknownCommands(root)
	return root
}
