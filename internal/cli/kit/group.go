package kit

import (
	"github.com/spf13/cobra"

	"trimtab.dev/trimtab/internal/user/group"
)

// GroupFlags adds -l and --group-by.
func GroupFlags(cmd *cobra.Command) (*group.Selector, *group.By) {
	selector, by := &group.Selector{}, new(group.By)
	cmd.Flags().VarP(selector, "selector", "l", "Cover only the workloads with these labels, on themselves, their pods or their namespace")
	cmd.Flags().Var(by, "group-by", "Add up requests and cost, now and after, for each `namespace|label:KEY`")
	CompleteFlag(cmd, "group-by", cobra.FixedCompletions([]string{"namespace", "label:"}, cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveNoSpace))
	return selector, by
}
