package installcmd

import (
	"context"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/install"
	"trimtab.dev/trimtab/internal/install/version"
)

// versionTimeout keeps an unreachable cluster from delaying the answer about the program itself.
const versionTimeout = 3 * time.Second

type versions struct {
	Version  string            `json:"version"`
	Commit   string            `json:"commit,omitempty"`
	Platform string            `json:"platform"`
	Operator *install.Existing `json:"operator,omitempty"`
}

// NewVersion returns the version command.
func NewVersion(env *kit.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "version",
		Short: "Print the version of this program and of the operator",
		Long:  "Print the version of this program and, if a cluster answers, of the operator installed there.",
		Example: `  # Both versions
  trimtab version

  # This program's alone, for a script
  trimtab version --client -o json`,
		Args: kit.Args(),
	}
	clientOnly := cmd.Flags().Bool("client", false, "Do not ask the cluster")
	format := kit.OutputFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		found := versions{Version: version.Version, Commit: version.Commit(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
		if !*clientOnly {
			found.Operator = findOperator(cmd.Context(), env)
		}
		if format.IsData() {
			return env.PrintData(*format, found)
		}
		if found.Commit != "" {
			found.Platform += ", commit " + found.Commit
		}
		env.Resultf("trimtab %s (%s)", found.Version, found.Platform)
		if operator := found.Operator; operator != nil {
			state := "ready"
			if !operator.Ready {
				state = "not ready"
			}
			env.Resultf("operator %s (%s in namespace %s, image %s)", operator.Version, state, operator.Namespace, operator.Image)
		}
		return nil
	}
	return cmd
}

// findOperator never fails: the program has a version whatever the cluster says.
func findOperator(ctx context.Context, env *kit.Env) *install.Existing {
	c, err := env.Client()
	if err != nil {
		return nil
	}
	type answer struct {
		existing install.Existing
		err      error
	}
	answers := make(chan answer, 1)
	// Discovery takes no context, so the timeout cannot be left to one.
	go func() {
		existing, err := install.Find(ctx, c, "")
		answers <- answer{existing, err}
	}()
	select {
	case got := <-answers:
		switch {
		case got.err != nil:
			env.Progressf("The operator's version is unknown: %v", got.err)
		case got.existing.Image == "":
			env.Progressf("This cluster has no Deployment of the operator.")
		default:
			return &got.existing
		}
	case <-time.After(versionTimeout):
		env.Progressf("The operator's version is unknown: the cluster did not answer in %s.", reason.Span(versionTimeout))
	}
	return nil
}
