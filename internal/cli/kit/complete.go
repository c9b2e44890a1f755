package kit

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// completionTimeout keeps a slow cluster from freezing the shell.
const completionTimeout = 5 * time.Second

// CompleteFlag sets how a flag completes. The flag must exist.
func CompleteFlag(cmd *cobra.Command, name string, complete cobra.CompletionFunc) {
	utilruntime.Must(cmd.RegisterFlagCompletionFunc(name, complete))
}

// Complete makes a completion from a function that lists the candidates. A failure completes nothing.
func Complete(list func(ctx context.Context, args []string) ([]string, error)) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
		defer cancel()
		words, err := list(ctx, args)
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		words = slices.DeleteFunc(words, func(word string) bool { return !strings.HasPrefix(word, typed) })
		slices.Sort(words)
		return slices.Compact(words), cobra.ShellCompDirectiveNoFileComp
	}
}

// CompleteFiles leaves completing to the shell.
func CompleteFiles(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveDefault
}

// FirstArg confines a completion to the first argument.
func FirstArg(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return complete(cmd, args, typed)
	}
}

// CompleteWorkload completes the first argument with the namespace's workloads, in the spelling that was begun.
func (c *Cluster) CompleteWorkload() cobra.CompletionFunc {
	return FirstArg(func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		typedKind, _, qualified := strings.Cut(typed, "/")
		return Complete(func(ctx context.Context, _ []string) ([]string, error) {
			sizings, err := c.Sizings(ctx, false, nil)
			if err != nil {
				return nil, err
			}
			var words []string
			for i := range sizings {
				workload := sizings[i].Spec.Workload
				words = append(words, workload.String())
				if !qualified {
					continue
				}
				if same, err := c.Workload(ctx, typedKind+"/"+workload.Name); err == nil && same.String() == workload.String() {
					words = append(words, typedKind+"/"+workload.Name)
				}
			}
			return words, nil
		})(cmd, args, typed)
	})
}

// ContainerFlag adds -c, which completes the containers of the workload in the first argument.
func (c *Cluster) ContainerFlag(cmd *cobra.Command, usage string) *string {
	container := cmd.Flags().StringP("container", "c", "", usage)
	CompleteFlag(cmd, "container", Complete(func(ctx context.Context, args []string) (names []string, err error) {
		if len(args) == 0 {
			return nil, nil
		}
		sizing, err := c.Sizing(ctx, args[0])
		if err != nil {
			return nil, err
		}
		for _, status := range sizing.Status.Containers {
			if !slices.Contains(names, status.Name) {
				names = append(names, status.Name)
			}
		}
		return names, nil
	}))
	return container
}

// CompleteNames completes the names of a cluster-scoped kind.
func (c *Cluster) CompleteNames(kind schema.GroupVersionKind) cobra.CompletionFunc {
	return Complete(func(ctx context.Context, _ []string) ([]string, error) {
		cl, err := c.Client()
		if err != nil {
			return nil, err
		}
		var list metav1.PartialObjectMetadataList
		list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		err = cl.List(ctx, &list)
		names := make([]string, len(list.Items))
		for i := range list.Items {
			names[i] = list.Items[i].Name
		}
		return names, err
	})
}

// CompleteNamespaces completes namespaces.
func (c *Cluster) CompleteNamespaces() cobra.CompletionFunc {
	return c.CompleteNames(schema.GroupVersionKind{Version: "v1", Kind: "Namespace"})
}

// CompleteContexts completes the kubeconfig's contexts.
func (c *Cluster) CompleteContexts() cobra.CompletionFunc {
	return Complete(func(context.Context, []string) ([]string, error) {
		config, err := c.Kubeconfig().RawConfig()
		names := make([]string, 0, len(config.Contexts))
		for name := range config.Contexts {
			names = append(names, name)
		}
		return names, err
	})
}
