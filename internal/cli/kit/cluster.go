package kit

import (
	"fmt"
	"io"
	"sync"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	// Kubeconfigs that log in through OIDC need the plugin, as in kubectl.
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc"

	"trimtab.dev/trimtab/internal/cluster/scheme"
	"trimtab.dev/trimtab/internal/install/version"
)

// Cluster reaches the cluster that the kubeconfig flags name. Nothing is read or dialled until it is needed.
type Cluster struct {
	rules     *clientcmd.ClientConfigLoadingRules
	overrides clientcmd.ConfigOverrides
	warnings  io.Writer
	connect   func() (client.WithWatch, error)
}

func newCluster(warnings io.Writer) *Cluster {
	c := &Cluster{rules: clientcmd.NewDefaultClientConfigLoadingRules(), warnings: warnings}
	c.connect = sync.OnceValues(c.newClient)
	return c
}

// AddFlags adds kubectl's connection flags, and -n.
func (c *Cluster) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&c.rules.ExplicitPath, clientcmd.RecommendedConfigPathFlag, "", "The kubeconfig `file`")
	names := clientcmd.RecommendedConfigOverrideFlags("")
	names.ContextOverrideFlags.Namespace.Description = "Namespace, in place of the current context's"
	names.ClusterOverrideFlags.APIServer.ShortName = "s"
	// A flag without a name is not bound. Basic authentication left Kubernetes in 1.19.
	names.AuthOverrideFlags.Username.LongName = ""
	names.AuthOverrideFlags.Password.LongName = ""
	clientcmd.BindOverrideFlags(&c.overrides, flags, names)
}

// UseClient makes commands work on the given client, for tests.
func (c *Cluster) UseClient(cl client.WithWatch) {
	c.rules = &clientcmd.ClientConfigLoadingRules{}
	c.connect = func() (client.WithWatch, error) { return cl, nil }
}

// Kubeconfig is the merged kubeconfig with the flags applied.
func (c *Cluster) Kubeconfig() clientcmd.ClientConfig {
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(c.rules, &c.overrides)
}

// RESTConfig returns a new configuration for clients of the cluster.
func (c *Cluster) RESTConfig() (*rest.Config, error) {
	config, err := c.Kubeconfig().ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, Hint(errNoKubeconfig, "Set KUBECONFIG, or pass --kubeconfig FILE.")
	}
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	config.UserAgent = "trimtab/" + version.Version
	// The API server's own priority and fairness does the throttling.
	config.QPS = -1
	config.WarningHandler = rest.NewWarningWriter(c.warnings, rest.WarningWriterOptions{Deduplicate: true})
	return config, nil
}

// Client returns the client, which knows the kinds of package scheme. Its RESTMapper expands short names.
func (c *Cluster) Client() (client.WithWatch, error) { return c.connect() }

func (c *Cluster) newClient() (client.WithWatch, error) {
	config, err := c.RESTConfig()
	if err != nil {
		return nil, err
	}
	mapper, err := newMapper(config)
	if err != nil {
		return nil, err
	}
	return client.NewWithWatch(config, client.Options{Scheme: scheme.New(), Mapper: mapper})
}

func newMapper(config *rest.Config) (meta.RESTMapper, error) {
	direct, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	cached := memory.NewMemCacheClient(direct)
	return restmapper.NewShortcutExpander(restmapper.NewDeferredDiscoveryRESTMapper(cached), cached, nil), nil
}

// NamespaceFlag is the value of -n, empty if it was not given.
func (c *Cluster) NamespaceFlag() string { return c.overrides.Context.Namespace }

// Namespace is the value of -n, else the current context's namespace, else "default".
func (c *Cluster) Namespace() string {
	if flag := c.NamespaceFlag(); flag != "" {
		return flag
	}
	// A broken kubeconfig is reported by Client, which every user of the namespace also calls.
	if namespace, _, err := c.Kubeconfig().Namespace(); err == nil && namespace != "" {
		return namespace
	}
	return "default"
}

// Scope is Namespace, or "" for every namespace if all is true.
func (c *Cluster) Scope(all bool) string {
	if all {
		return ""
	}
	return c.Namespace()
}
