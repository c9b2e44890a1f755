// Package classcmd holds the commands of size classes and allocation ratios: admit and calc.
package classcmd

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/engine/ratio"
)

// settingsTimeout keeps a cluster that does not answer from holding up plain arithmetic.
const settingsTimeout = 5 * time.Second

// ratioValue is a flag that holds a ratio, and zero until it is given.
type ratioValue struct{ *ratio.Ratio }

func (v ratioValue) Type() string { return "number" }

func (v ratioValue) Set(text string) (err error) {
	*v.Ratio, err = ratio.Parse(text)
	return err
}

func addRatioFlags(cmd *cobra.Command, given *ratio.Ratios) {
	defaults := ratio.Defaults()
	add := func(name, resource string, target *ratio.Ratio, fallback ratio.Ratio) {
		cmd.Flags().Var(ratioValue{target}, name, "Allocation ratio of "+resource+", in place of that in Settings or the default of "+fallback.String())
	}
	add("cpu-ratio", "CPU", &given.CPU, defaults.CPU)
	add("memory-ratio", "memory", &given.Memory, defaults.Memory)
	add("ephemeral-storage-ratio", "ephemeral storage", &given.EphemeralStorage, defaults.EphemeralStorage)
}

func overlay(base, given ratio.Ratios) ratio.Ratios {
	return ratio.Ratios{
		CPU:              cmp.Or(given.CPU, base.CPU),
		Memory:           cmp.Or(given.Memory, base.Memory),
		EphemeralStorage: cmp.Or(given.EphemeralStorage, base.EphemeralStorage),
	}
}

// clusterRatios reads Settings. It is silent where there is no cluster or no Settings, and warns where it cannot tell.
func clusterRatios(ctx context.Context, env *kit.Env) ratio.Ratios {
	ctx, cancel := context.WithTimeout(ctx, settingsTimeout)
	defer cancel()
	settings := &v1alpha1.Settings{}
	done := make(chan error, 1)
	// Discovery takes no context, so the wait is bounded here.
	go func() { done <- getSettings(ctx, env, settings) }()
	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err == nil {
		return ratio.FromSettings(settings)
	}
	if client.IgnoreNotFound(err) != nil && !kit.IsNotInstalled(err) {
		env.Warnf("the default ratios apply, since the cluster's Settings could not be read (--offline skips it): %v", err)
	}
	return ratio.Defaults()
}

func getSettings(ctx context.Context, env *kit.Env, settings *v1alpha1.Settings) error {
	cl, err := env.Client()
	if err == nil {
		return cl.Get(ctx, client.ObjectKey{Name: v1alpha1.SettingsName}, settings)
	}
	if _, configErr := env.Kubeconfig().ClientConfig(); clientcmd.IsEmptyConfig(configErr) {
		return nil
	}
	return err
}
