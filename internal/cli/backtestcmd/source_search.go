package backtestcmd

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/cluster/prometheus"
)

var (
	// loginFlags are for an address that the user gave. The API server passes no login on.
	loginFlags = []string{
		"prometheus-token-file", "prometheus-username", "prometheus-password-file", "prometheus-ca-file", "prometheus-insecure-skip-tls-verify",
	}
	// historyFlags show that the user counts on history, so that a sample will not do.
	historyFlags = []string{
		"prometheus", "since", "step", "prometheus-label", "prometheus-tenant", "prometheus-tenant-header", "prometheus-timeout", "prometheus-other-cluster",
	}
)

type hinted interface {
	error
	Hint() string
}

func (f *sourceFlags) namesService() bool {
	return strings.HasPrefix(f.config.URL, prometheus.ServicePrefix)
}

// find settles where a scan's history comes from: the given URL, or the store that the cluster has. Afterwards, given
// reports whether there is one. --sample-for asks for the metrics API, so nothing is searched then.
func (f *sourceFlags) find(cmd *cobra.Command, env *kit.Env) error {
	if !f.namesService() && (f.given() || cmd.Flags().Changed("sample-for")) {
		return f.checkUnused(cmd)
	}
	return f.search(cmd, env, env.Scope(*f.all))
}

// search looks among the cluster's Services for a store with the usage of a namespace, or of any if it is empty.
func (f *sourceFlags) search(cmd *cobra.Command, env *kit.Env, namespace string) (err error) {
	if i := slices.IndexFunc(loginFlags, cmd.Flags().Changed); i >= 0 {
		return kit.UsageError(cmd, fmt.Errorf("--%s needs the URL of a Prometheus, in --prometheus", loginFlags[i]))
	}
	search := prometheus.Search{Config: f.config, Namespace: namespace, Tied: f.tied()}
	if search.Window, err = f.window(env); err != nil {
		return err
	}
	if search.APIServer, err = env.RESTConfig(); err != nil {
		return err
	}
	if search.Cluster, err = env.Client(); err != nil {
		return err
	}
	found, err := prometheus.Discover(cmd.Context(), search)
	if err != nil {
		return err
	}
	if f.found = found.Client; f.found != nil {
		if !f.namesService() {
			env.Progressf("Reading history from %s, through the API server.", f.found)
		}
		if len(found.Others) > 0 {
			env.Progressf("These have history too, and --prometheus takes any of them: %s.", strings.Join(found.Others, ", "))
		}
		return nil
	}
	if i := slices.IndexFunc(historyFlags, cmd.Flags().Changed); i >= 0 {
		if len(found.Failures) > 0 {
			return errors.Join(found.Failures...)
		}
		return kit.Hint(fmt.Errorf("--%s needs a Prometheus, and none was found among the Services that you may list", historyFlags[i]),
			"Pass its URL in --prometheus.")
	}
	var hints []string
	for _, failure := range found.Failures {
		env.Warnf("Found a Prometheus that cannot be used: %v", failure)
		if advised, ok := errors.AsType[hinted](failure); ok && !slices.Contains(hints, advised.Hint()) {
			hints = append(hints, advised.Hint())
			env.Progressf("%s", advised.Hint())
		}
	}
	return nil
}
