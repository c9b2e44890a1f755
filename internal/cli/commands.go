package cli

import (
	"github.com/spf13/cobra"

	"trimtab.dev/trimtab/internal/cli/autoscalecmd"
	"trimtab.dev/trimtab/internal/cli/installcmd"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/cli/projectcmd"
)

// group is one heading of the help, with the constructors of its commands in order.
type group struct {
	title    string
	commands []func(*kit.Env) *cobra.Command
}

func groups() []group {
	return []group{
		{"Look before you install", []func(*kit.Env) *cobra.Command{
			// scan, replay
		}},
		{"Set up", []func(*kit.Env) *cobra.Command{
			installcmd.NewInstall,
			installcmd.NewUninstall,
			// doctor, enable, disable, tuning
		}},
		{"See what is happening", []func(*kit.Env) *cobra.Command{
			// status, explain, log, alerts, console
		}},
		{"Steer a workload", []func(*kit.Env) *cobra.Command{
			// set, pause, resume
			autoscalecmd.NewAutoscale,
			autoscalecmd.NewScale,
			// export, import
		}},
		{"Projects and size classes", []func(*kit.Env) *cobra.Command{
			projectcmd.NewProject,
			// admit, calc
		}},
		{"Other", []func(*kit.Env) *cobra.Command{
			installcmd.NewVersion,
			// operator
		}},
	}
}
