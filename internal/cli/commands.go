package cli

import (
	"github.com/spf13/cobra"

	"trimtab.dev/trimtab/internal/cli/autoscalecmd"
	"trimtab.dev/trimtab/internal/cli/backtestcmd"
	"trimtab.dev/trimtab/internal/cli/classcmd"
	"trimtab.dev/trimtab/internal/cli/consolecmd"
	"trimtab.dev/trimtab/internal/cli/doctorcmd"
	"trimtab.dev/trimtab/internal/cli/installcmd"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/cli/logcmd"
	"trimtab.dev/trimtab/internal/cli/nodecmd"
	"trimtab.dev/trimtab/internal/cli/operatorcmd"
	"trimtab.dev/trimtab/internal/cli/ownercmd"
	"trimtab.dev/trimtab/internal/cli/projectcmd"
	"trimtab.dev/trimtab/internal/cli/reportcmd"
	"trimtab.dev/trimtab/internal/cli/statuscmd"
	"trimtab.dev/trimtab/internal/cli/switchcmd"
)

// group is one heading of the help, with the constructors of its commands in order.
type group struct {
	title    string
	commands []func(*kit.Env) *cobra.Command
}

func groups() []group {
	return []group{
		{"Look before you install", []func(*kit.Env) *cobra.Command{
			backtestcmd.NewScan,
			backtestcmd.NewReplay,
		}},
		{"Set up", []func(*kit.Env) *cobra.Command{
			installcmd.NewInstall,
			switchcmd.NewEnable,
			switchcmd.NewDisable,
			switchcmd.NewTuning,
			doctorcmd.NewDoctor,
			installcmd.NewUninstall,
		}},
		{"See what is happening", []func(*kit.Env) *cobra.Command{
			statuscmd.NewStatus,
			statuscmd.NewExplain,
			nodecmd.NewNodes,
			reportcmd.NewReport,
			logcmd.NewLog,
			logcmd.NewAlerts,
			logcmd.NewTroubleshoot,
			consolecmd.NewConsole,
		}},
		{"Steer a workload", []func(*kit.Env) *cobra.Command{
			ownercmd.NewSet,
			ownercmd.NewExpect,
			ownercmd.NewPause,
			ownercmd.NewRestore,
			ownercmd.NewResume,
			autoscalecmd.NewAutoscale,
			autoscalecmd.NewScale,
			ownercmd.NewExport,
			ownercmd.NewImport,
		}},
		{"Projects and size classes", []func(*kit.Env) *cobra.Command{
			projectcmd.NewProject,
			classcmd.NewAdmit,
			classcmd.NewCalc,
		}},
		{"Other", []func(*kit.Env) *cobra.Command{
			installcmd.NewVersion,
			newOptions,
			operatorcmd.NewOperator,
		}},
	}
}
