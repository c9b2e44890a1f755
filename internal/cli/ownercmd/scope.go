package ownercmd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/user/change"
)

// scopeFlags choose what restore and resume cover.
type scopeFlags struct{ namespace, cluster *bool }

func addScopeFlags(cmd *cobra.Command) scopeFlags {
	return scopeFlags{cmd.Flags().Bool("all", false, "Cover the whole namespace"), kit.AllNamespacesFlag(cmd)}
}

func (f scopeFlags) scope(env *kit.Env, cmd *cobra.Command, args []string) (change.Scope, error) {
	refuse := func(text string) (change.Scope, error) { return change.Scope{}, kit.UsageError(cmd, errors.New(text)) }
	named := env.NamespaceFlag() != ""
	switch {
	case len(args) > 0 && (*f.namespace || *f.cluster):
		return refuse("name workloads, or pass --all or -A, but not both")
	case *f.cluster && named:
		return refuse("-A covers the whole cluster; leave it out to cover only namespace " + env.Namespace())
	case *f.cluster:
		return change.Scope{}, nil
	case *f.namespace || (len(args) == 0 && named):
		return change.Scope{Namespace: env.Namespace()}, nil
	case len(args) == 0:
		return refuse(fmt.Sprintf("say what to %s: a WORKLOAD, a namespace with -n NAMESPACE, or the cluster with -A", cmd.Name()))
	}
	ctx, scope := cmd.Context(), change.Scope{Namespace: env.Namespace()}
	if len(args) == 1 && !named && isNamespace(ctx, env, args[0]) {
		sizings, _ := env.Sizings(ctx, false, nil) // Someone who may not list them here means the other namespace.
		if i := slices.IndexFunc(sizings, func(s v1alpha1.Sizing) bool { return s.Spec.Workload.Name == args[0] }); i >= 0 {
			return scope, kit.Hint(fmt.Errorf("%q names both a workload and a namespace", args[0]), "Write %s, or -n %s.", sizings[i].Spec.Workload, args[0])
		}
		return change.Scope{Namespace: args[0]}, nil
	}
	for _, arg := range args {
		workload, err := env.Workload(ctx, arg)
		if err != nil {
			return scope, err
		}
		if !slices.Contains(scope.Workloads, workload) {
			scope.Workloads = append(scope.Workloads, workload)
		}
	}
	return scope, nil
}

// isNamespace lets a name stand for a namespace, as it does for enable and disable.
func isNamespace(ctx context.Context, env *kit.Env, name string) bool {
	c, err := env.Client()
	return err == nil && name != "" && !strings.Contains(name, "/") && c.Get(ctx, client.ObjectKey{Name: name}, &corev1.Namespace{}) == nil
}
