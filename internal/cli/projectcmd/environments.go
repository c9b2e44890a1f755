package projectcmd

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/resource"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/engine/project"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/user/projectadmin"
)

func newAddEnv(env *kit.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "add-env PROJECT ENVIRONMENT",
		Short: "Add an environment",
		Long: `Add an environment, which gets the namespace PROJECT-ENVIRONMENT. An admin may adopt a namespace that
already exists: its pods keep running, and its quota is raised if they need more than the tier gives.`,
		Example: `  # Create the namespace billing-qa
  trimtab project add-env billing qa

  # Take over the namespace billing-legacy
  trimtab project add-env billing legacy --adopt`,
		Args:              kit.Args("PROJECT", "ENVIRONMENT"),
		ValidArgsFunction: completeProject(env, false),
	}
	w := newWriter(env, cmd)
	adopt := cmd.Flags().Bool("adopt", false, "Take the namespace if it already exists")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		result := fmt.Sprintf("environment %s added, in namespace %s", args[1], project.NamespaceName(args[0], args[1]))
		return w.update(cmd.Context(), args[0], result, projectadmin.AddEnvironment(args[1], *adopt))
	}
	return cmd
}

func newRemoveEnv(env *kit.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "remove-env PROJECT ENVIRONMENT",
		Short: "Remove an environment, keeping its namespace unless told otherwise",
		Long: `Remove an environment. Its namespace is left behind with its pods and its quota, and still counts
against the cap. Deleting the namespace frees that slot at once.`,
		Example: `  # Remove the environment and leave its namespace
  trimtab project remove-env billing qa

  # Delete the namespace, with everything in it
  trimtab project remove-env billing qa --delete-namespace`,
		Args:              kit.Args("PROJECT", "ENVIRONMENT"),
		ValidArgsFunction: completeProject(env, true),
	}
	w := newWriter(env, cmd)
	remove := cmd.Flags().Bool("delete-namespace", false, "Delete the namespace, with everything in it")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		disposal, note := projectadmin.KeepNamespace, "; no namespace was deleted"
		if *remove {
			disposal, note = projectadmin.DeleteNamespace, ""
		}
		return w.update(cmd.Context(), args[0], "environment "+args[1]+" removed"+note, projectadmin.RemoveEnvironment(args[1], disposal))
	}
	return cmd
}

func newRelease(env *kit.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "release PROJECT ENVIRONMENT",
		Short: "Take a namespace out of its project",
		Long: `Make an environment's namespace an ordinary one. It keeps its pods, loses the project's quota,
defaults and access, and no longer counts against the cap. It is for admins.`,
		Example: `  # Free the slot of a namespace that was left behind
  trimtab project release billing qa`,
		Args:              kit.Args("PROJECT", "ENVIRONMENT"),
		ValidArgsFunction: completeProject(env, true),
	}
	w := newWriter(env, cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return w.update(cmd.Context(), args[0], "environment "+args[1]+" released", projectadmin.RemoveEnvironment(args[1], projectadmin.ReleaseNamespace))
	}
	return cmd
}

func newOverride(env *kit.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "override PROJECT ENVIRONMENT",
		Short: "Give one environment a quota of its own",
		Long: `Replace the tier's quota in one environment, with separate caps on requests and limits, or with a flat
size that the allocation ratios expand. A cap that is left out keeps its value. A cap below current
use evicts nothing, and is confirmed first. It is for admins.`,
		Example: `  # Raise the memory caps alone
  trimtab project override billing live --memory-request 10Gi --memory-limit 20Gi

  # Give a flat size
  trimtab project override billing live --cpu 20 --memory 32Gi --dedicated-cpu 2

  # Return to the tier's quota
  trimtab project override billing live --reset`,
		Args:              kit.Args("PROJECT", "ENVIRONMENT"),
		ValidArgsFunction: completeProject(env, true),
	}
	var override v1alpha1.QuotaOverride
	fields := []struct {
		flag, usage string
		resource    size.Resource
		target      **resource.Quantity
	}{
		{"cpu-request", "The cap on CPU requests", size.CPU, &override.CPURequest},
		{"cpu-limit", "The cap on CPU limits", size.CPU, &override.CPULimit},
		{"memory-request", "The cap on memory requests", size.Memory, &override.MemoryRequest},
		{"memory-limit", "The cap on memory limits", size.Memory, &override.MemoryLimit},
		{"cpu", "A flat size's CPU", size.CPU, &override.CPU},
		{"memory", "A flat size's memory", size.Memory, &override.Memory},
		{"dedicated-cpu", "A flat size's pinned cores, which no ratio divides", size.CPU, &override.DedicatedCPU},
	}
	texts := make([]string, len(fields))
	for i, field := range fields {
		cmd.Flags().StringVar(&texts[i], field.flag, "", field.usage)
	}
	reset := cmd.Flags().Bool("reset", false, "Return to the tier's quota")
	w := newWriter(env, cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		for i, field := range fields {
			if *field.target, err = kit.Quantity(field.flag, size.ParseTotal, field.resource, texts[i]); err != nil {
				return err
			}
		}
		switch given := override != (v1alpha1.QuotaOverride{}); {
		case given == *reset:
			return kit.UsageError(cmd, errors.New("give either caps, such as --memory-request 10Gi, or --reset"))
		case given:
			return w.update(cmd.Context(), args[0], "environment "+args[1]+" has a quota of its own", projectadmin.SetOverride(args[1], override))
		default:
			return w.update(cmd.Context(), args[0], "environment "+args[1]+" follows its tier", projectadmin.ResetOverride(args[1]))
		}
	}
	return cmd
}
