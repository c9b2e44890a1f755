package projectcmd

import (
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/engine/project"
	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/internal/user/projectadmin"
)

const (
	barWidth = 20
	// nearlyFull is the share of a cap from which its bar is yellow.
	nearlyFull = 0.8
)

func newShow(env *kit.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show PROJECT",
		Short: "Show a project's environments and their use of quota",
		Long:  "Show a project, and for each environment the requests and limits of its pods against the quota's four caps.",
		Example: `  # With usage bars
  trimtab project show billing

  # For a script; overQuota is null while use is unknown
  trimtab project show billing -o json`,
		Args:              kit.Args("PROJECT"),
		ValidArgsFunction: completeProject(env, false),
	}
	format := kit.OutputFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := env.Client()
		if err != nil {
			return err
		}
		p, err := projectadmin.Get(cmd.Context(), c, args[0])
		if err != nil {
			return kit.Hint(err, "trimtab project list shows the projects that you may read.")
		}
		if format.IsData() {
			return env.PrintData(*format, asData(*p))
		}
		return printProject(env, p)
	}
	return cmd
}

func printProject(env *kit.Env, p *v1alpha1.Project) error {
	name := p.Name
	if p.Spec.DisplayName != "" {
		name += " (" + p.Spec.DisplayName + ")"
	}
	table := env.Table()
	table.Row("Project:", name)
	table.Row("Status:", health(p))
	table.Row("Tier:", project.TierName(&p.Spec))
	table.Row("Environments:", environmentCount(p))
	table.Row("Owners:", formatSubjects(p.Spec.Owners))
	table.Row("Members:", formatSubjects(p.Spec.Members))
	if err := table.Print(); err != nil {
		return err
	}
	if p.Status.ObservedGeneration < p.Generation {
		env.Warnf("the operator has not yet acted on the latest change")
	}
	if c := meta.FindStatusCondition(p.Status.Conditions, v1alpha1.ConditionEnvironmentLimitExceeded); c != nil && c.Reason != string(project.WithinEnvironmentLimit) {
		env.Warnf("%s", c.Message)
	}
	for _, e := range p.Status.Environments {
		if err := printEnvironment(env, e, project.Recorded(&p.Spec, e.Name)); err != nil {
			return err
		}
	}
	return nil
}

func printEnvironment(env *kit.Env, e v1alpha1.EnvironmentStatus, recorded v1alpha1.RecordedOverride) error {
	heading := []string{env.Paint(kit.Bold, e.Name), env.Paint(kit.Faint, "namespace "+e.Namespace)}
	badge := func(shown bool, style kit.Style, text string) {
		if shown {
			heading = append(heading, env.Paint(style, "["+text+"]"))
		}
	}
	badge(e.State == v1alpha1.EnvironmentLeftBehind, kit.Yellow, "Left behind")
	badge(e.State != v1alpha1.EnvironmentLeftBehind && e.State != v1alpha1.EnvironmentActive, kit.Yellow, string(e.State))
	badge(e.Adopted, kit.Normal, "Adopted")
	badge(e.Overridden, kit.Normal, "Override")
	badge(e.OverQuota != nil && *e.OverQuota, kit.Red, "Over quota")
	if _, err := fmt.Fprintf(env.Out, "\n%s\n", strings.Join(heading, "  ")); err != nil {
		return err
	}
	if e.Message != "" {
		env.Resultf("  %s: %s", e.Reason, e.Message)
	}
	if !e.State.HasNamespace() {
		return nil
	}
	table := env.Table()
	table.Indent = "  "
	for _, d := range quota.Dimensions {
		table.Row(usageRow(d, e)...)
	}
	if err := table.Print(); err != nil {
		return err
	}
	if recorded.Defaults != nil {
		env.Resultf("  Containers default to %s.", quota.FromAmounts(*recorded.Defaults))
	}
	return nil
}

func usageRow(d quota.Dimension, e v1alpha1.EnvironmentStatus) []any {
	used := amount(d, e.Used, "unknown")
	if e.Quota == nil {
		return []any{d, used, kit.Cell{Text: "no quota", Style: kit.Faint}}
	}
	figures := used + " of " + amount(d, e.Quota, "")
	if e.Used == nil {
		return []any{d, bar(0), figures}
	}
	share := float64(d.Of(quota.FromAmounts(*e.Used))) / float64(max(d.Of(quota.FromAmounts(*e.Quota)), 1))
	percent := math.Round(100 * share)
	if share < 1 {
		percent = min(percent, 99)
	}
	return []any{d, bar(share), figures, fmt.Sprintf("%.0f%%", percent)}
}

// bar is empty only at no use, and full only at the cap.
func bar(share float64) kit.Cell {
	filled, style := int(math.Round(share*barWidth)), kit.Green
	switch {
	case share > 1:
		filled, style = barWidth, kit.Red
	case share == 1:
		style = kit.Yellow
	case share >= nearlyFull:
		filled, style = min(filled, barWidth-1), kit.Yellow
	case share > 0:
		filled = max(filled, 1)
	}
	return kit.Cell{Text: strings.Repeat("█", filled) + strings.Repeat("░", barWidth-filled), Style: style}
}

func describeRecorded(recorded v1alpha1.RecordedOverride) []string {
	var lines []string
	if recorded.Quota != nil {
		lines = append(lines, fmt.Sprintf("To fit what runs there, %s gets a quota of %s.", recorded.Environment, quota.FromAmounts(*recorded.Quota)))
	}
	if recorded.Defaults != nil {
		lines = append(lines, fmt.Sprintf("Containers in %s default to %s.", recorded.Environment, quota.FromAmounts(*recorded.Defaults)))
	}
	return lines
}
