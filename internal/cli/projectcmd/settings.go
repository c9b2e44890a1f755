package projectcmd

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/user/projectadmin"
)

// specFlags are the flags that create and set share.
type specFlags struct {
	tier, displayName, maxEnvironments string
	owners, members                    []string
}

func addSpecFlags(env *kit.Env, cmd *cobra.Command) *specFlags {
	var f specFlags
	flags := cmd.Flags()
	flags.StringVar(&f.tier, "tier", "", "The tier: none, small, medium, large, or a tier in Settings")
	flags.StringVar(&f.displayName, "display-name", "", "The project's name for people")
	flags.StringVar(&f.maxEnvironments, "max-environments", "", `The cap on environments, or "tier" for the tier's`)
	flags.StringArrayVar(&f.owners, "owner", nil, "An owner, as "+projectadmin.SubjectForms+"; can be repeated")
	flags.StringArrayVar(&f.members, "member", nil, "A member, who only reads, in the same form")
	kit.CompleteFlag(cmd, "tier", completeTier(env))
	return &f
}

// edits returns one for each flag that was given.
func (f *specFlags) edits(cmd *cobra.Command) ([]projectadmin.Edit, error) {
	owners, ownersErr := parseSubjects("--owner", f.owners)
	members, membersErr := parseSubjects("--member", f.members)
	count, countErr := parseCount(f.maxEnvironments)
	if err := errors.Join(ownersErr, membersErr, countErr); err != nil {
		return nil, kit.UsageError(cmd, err)
	}
	var edits []projectadmin.Edit
	for flag, edit := range map[string]projectadmin.Edit{
		"tier":             projectadmin.SetTier(f.tier),
		"max-environments": projectadmin.SetMaxEnvironments(count),
		"display-name":     projectadmin.EditSpec(func(spec *v1alpha1.ProjectSpec) { spec.DisplayName = f.displayName }),
		"owner":            projectadmin.EditSpec(func(spec *v1alpha1.ProjectSpec) { spec.Owners = owners }),
		"member":           projectadmin.EditSpec(func(spec *v1alpha1.ProjectSpec) { spec.Members = members }),
	} {
		if cmd.Flags().Changed(flag) {
			edits = append(edits, edit)
		}
	}
	return edits, nil
}

func parseCount(text string) (*int32, error) {
	if text == "" || text == "tier" {
		return nil, nil
	}
	count, err := strconv.ParseInt(text, 10, 32)
	if err != nil || count < 0 || count > 100 {
		return nil, fmt.Errorf(`--max-environments takes a number from 0 to 100, or "tier", not %q`, text)
	}
	return new(int32(count)), nil
}

func parseSubjects(flag string, texts []string) ([]v1alpha1.Subject, error) {
	var subjects []v1alpha1.Subject
	for _, text := range texts {
		if subject, ok := projectadmin.ParseSubject(text); ok {
			subjects = append(subjects, subject)
		} else if text != "" {
			return nil, fmt.Errorf("%s takes %s, not %q", flag, projectadmin.SubjectForms, text)
		}
	}
	return subjects, nil
}

func formatSubjects(subjects []v1alpha1.Subject) string {
	return strings.Join(projectadmin.FormatSubjects(subjects), ", ")
}

func newCreate(env *kit.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "create PROJECT",
		Short: "Create a project",
		Long:  "Create a project, and a namespace for each environment. It is for admins.",
		Example: `  # Two environments, each with the small tier's quota
  trimtab project create billing --tier small --owner group:billing-leads --env staging --env live

  # Take over the namespace shop-live, which already has pods
  trimtab project create shop --tier medium --env live --adopt`,
		Args: kit.Args("PROJECT"),
	}
	flags, w := addSpecFlags(env, cmd), newWriter(env, cmd)
	environments := cmd.Flags().StringSlice("env", nil, "An environment; can be repeated")
	adopt := cmd.Flags().Bool("adopt", false, "Take the environments' namespaces if they already exist")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		edits, err := flags.edits(cmd)
		if err != nil {
			return err
		}
		for _, name := range *environments {
			edits = append(edits, projectadmin.AddEnvironment(name, *adopt))
		}
		return w.run(cmd.Context(), "project/"+args[0]+" created", func(c client.Client) (*projectadmin.Change, error) {
			return projectadmin.Create(cmd.Context(), c, args[0], edits...)
		})
	}
	return cmd
}

func newSet(env *kit.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set PROJECT",
		Short: "Change a project's tier, cap, owners or members",
		Long: `Change a project's tier, its cap on environments, its display name, or who has access. --owner and
--member replace the whole list, and an empty value clears it. A cap below what exists deletes
nothing, and is confirmed first.`,
		Example: `  # Move to a larger tier
  trimtab project set billing --tier medium

  # Allow more environments than the tier does
  trimtab project set billing --max-environments 8`,
		Args:              kit.Args("PROJECT"),
		ValidArgsFunction: completeProject(env, false),
	}
	flags, w := addSpecFlags(env, cmd), newWriter(env, cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		edits, err := flags.edits(cmd)
		if err != nil {
			return err
		}
		if len(edits) == 0 {
			return kit.UsageError(cmd, errors.New("give --tier, --max-environments, --display-name, --owner or --member"))
		}
		return w.update(cmd.Context(), args[0], "project/"+args[0]+" changed", edits...)
	}
	return cmd
}

func newDelete(env *kit.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "delete PROJECT",
		Short: "Delete a project, keeping its namespaces unless told otherwise",
		Long: `Delete a project. Its namespaces stay, with their pods and quotas. The two flags also work on the
namespaces of a project that is already gone.`,
		Example: `  # Delete the project and leave its namespaces
  trimtab project delete billing

  # Delete the namespaces too, from a script
  trimtab project delete billing --delete-namespaces --yes`,
		Args:              kit.Args("PROJECT"),
		ValidArgsFunction: completeProject(env, false),
	}
	w := newWriter(env, cmd)
	remove := cmd.Flags().Bool("delete-namespaces", false, "Delete its namespaces, with everything in them")
	release := cmd.Flags().Bool("release-namespaces", false, "Make its namespaces ordinary ones, without its quotas")
	cmd.MarkFlagsMutuallyExclusive("delete-namespaces", "release-namespaces")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		disposal := projectadmin.KeepNamespace
		if *remove {
			disposal = projectadmin.DeleteNamespace
		} else if *release {
			disposal = projectadmin.ReleaseNamespace
		}
		return w.run(cmd.Context(), "project/"+args[0]+" deleted", func(c client.Client) (*projectadmin.Change, error) {
			return projectadmin.Delete(cmd.Context(), c, args[0], disposal)
		})
	}
	return cmd
}
