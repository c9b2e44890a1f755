package backtestcmd

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/cli/kit/kittest"
	"trimtab.dev/trimtab/internal/rewrite"
	"trimtab.dev/trimtab/internal/user/group"
	"trimtab.dev/trimtab/internal/user/proposal"
)

func TestAChartsErrorStaysOutOfAPullRequest(t *testing.T) {
	p := &proposal.Proposal{Problems: []rewrite.Problem{{Place: "release.yaml:1", Message: "helm template failed", Detail: `bad password "hunter2"`}}}
	for _, format := range []kit.Format{formatMarkdown, kit.FormatHTML} {
		got := kittest.Command{New: func(env *kit.Env) *cobra.Command {
			c := &scanCommand{env: env, format: &format, groupBy: new(group.By)}
			return &cobra.Command{Use: "scan", RunE: func(*cobra.Command, []string) error { return c.printProposal(p) }}
		}}.Run(t, "scan")
		if strings.Contains(got.Stdout, "hunter2") || !strings.Contains(got.Stdout, "helm template failed") || !strings.Contains(got.Stderr, "hunter2") {
			t.Errorf("-o %s gave %s", format, got)
		}
	}
}
