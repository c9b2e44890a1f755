package projectcmd

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/engine/project"
	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/internal/user/projectadmin"
)

func newList(env *kit.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the projects that you may read",
		Long:  "List the projects that you may read: all of them for an admin, and your own for an owner or a member.",
		Example: `  # With display names and owners
  trimtab project list -o wide`,
		Args: kit.Args(),
	}
	format := kit.OutputFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		c, err := env.Client()
		if err != nil {
			return err
		}
		projects, err := projectadmin.List(cmd.Context(), c)
		switch {
		case err != nil:
			return err
		case format.IsData():
			list := v1alpha1.ProjectList{TypeMeta: typeMeta("ProjectList"), Items: []v1alpha1.Project{}}
			for _, p := range projects {
				list.Items = append(list.Items, asData(p))
			}
			return env.PrintData(*format, list)
		case len(projects) == 0:
			env.Progressf("There is no project that you may read. An admin makes one with: trimtab project create NAME")
			return nil
		default:
			return printList(env, projects, *format == kit.FormatWide)
		}
	}
	return cmd
}

func typeMeta(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: kind}
}

func asData(p v1alpha1.Project) v1alpha1.Project {
	p.TypeMeta, p.ManagedFields = typeMeta("Project"), nil
	return p
}

func printList(env *kit.Env, projects []v1alpha1.Project, wide bool) error {
	headers := []string{"NAME", "TIER", "ENVIRONMENTS", "OVER QUOTA", "STATUS", "AGE", "DISPLAY NAME", "OWNERS"}
	if !wide {
		headers = headers[:6]
	}
	table := env.Table(headers...)
	for i := range projects {
		p := &projects[i]
		var over []string
		for _, e := range p.Status.Environments {
			if e.OverQuota != nil && *e.OverQuota {
				over = append(over, e.Name)
			}
		}
		table.Row([]any{
			p.Name, project.TierName(&p.Spec), environmentCount(p), strings.Join(over, ","), health(p), env.Age(p.CreationTimestamp.Time),
			p.Spec.DisplayName, formatSubjects(p.Spec.Owners),
		}[:len(headers)]...)
	}
	return table.Print()
}

func environmentCount(p *v1alpha1.Project) string {
	if p.Status.ObservedGeneration == 0 {
		return fmt.Sprint(len(p.Spec.Environments))
	}
	return fmt.Sprintf("%d of %d", p.Status.UsedEnvironments, p.Status.MaxEnvironments)
}

func health(p *v1alpha1.Project) kit.Cell {
	ready := meta.FindStatusCondition(p.Status.Conditions, v1alpha1.ConditionReady)
	switch {
	case ready == nil || p.Status.ObservedGeneration < p.Generation:
		return kit.Cell{Text: "Pending", Style: kit.Yellow}
	case ready.Status != metav1.ConditionTrue:
		return kit.Cell{Text: ready.Reason, Style: kit.Red}
	case meta.IsStatusConditionTrue(p.Status.Conditions, v1alpha1.ConditionEnvironmentLimitExceeded):
		return kit.Cell{Text: v1alpha1.ConditionEnvironmentLimitExceeded, Style: kit.Yellow}
	default:
		return kit.Cell{Text: "Ready", Style: kit.Green}
	}
}

func newTiers(env *kit.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tiers",
		Short: "List the tiers",
		Long:  "List the tiers, with the quota that each gives every environment. Settings can add tiers and replace the shipped ones.",
		Example: `  # In the form that spec.tiers of Settings takes
  trimtab project tiers -o yaml`,
		Args: kit.Args(),
	}
	format := kit.OutputFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		c, err := env.Client()
		if err != nil {
			return err
		}
		rules, complete, err := projectadmin.Rules(cmd.Context(), c)
		if err != nil {
			return err
		}
		if !complete {
			env.Warnf("you may not read Settings, so these are the shipped tiers, which it may replace")
		}
		if format.IsData() {
			return env.PrintData(*format, rules.Tiers)
		}
		table := env.Table("TIER", "CPU REQUESTS", "CPU LIMITS", "MEMORY REQUESTS", "MEMORY LIMITS", "ENVIRONMENTS")
		for _, tier := range rules.Tiers {
			row := []any{tier.Name}
			for _, d := range quota.Dimensions {
				row = append(row, amount(d, tier.Quota, kit.None))
			}
			table.Row(append(row, tier.MaxEnvironments)...)
		}
		return table.Print()
	}
	return cmd
}

func amount(d quota.Dimension, amounts *v1alpha1.QuotaAmounts, absent string) string {
	if amounts == nil {
		return absent
	}
	return d.Resource.Text(d.Resource.Amount(d.Field(amounts))).String()
}
