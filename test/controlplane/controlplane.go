// Package controlplane runs a real etcd, API server, controller-manager and scheduler as child processes.
package controlplane

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"trimtab.dev/trimtab/test/pki"
	"trimtab.dev/trimtab/test/process"
	"trimtab.dev/trimtab/test/programs"
)

// ServiceRange holds the addresses of Services. The first is the API server's.
const ServiceRange = "10.96.0.0/16"

// Programs are the programs that a control plane runs.
var Programs = []string{"etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"}

// Options configure a control plane.
type Options struct {
	// Dir receives the certificates, the data and a log for each program.
	Dir string
	// Address is where pods reach the API server. If it is empty, the server listens on loopback only.
	Address string
	// APIServerFlags are added to the API server's flags.
	APIServerFlags []string
}

// ControlPlane is a running API server with its store.
type ControlPlane struct {
	Dir       string
	Authority *pki.Authority
	// Config, Clientset and the file Kubeconfig act as a cluster administrator.
	Config     *rest.Config
	Clientset  kubernetes.Interface
	Kubeconfig string

	children    []*process.Process
	server      *process.Process
	serverFlags []string
}

// Start returns once the API server is ready. StartControllers adds the rest.
func Start(ctx context.Context, options Options) (*ControlPlane, error) {
	c := &ControlPlane{Dir: options.Dir, Kubeconfig: filepath.Join(options.Dir, "kubeconfig")}
	if err := c.start(ctx, options); err != nil {
		c.Stop()
		return nil, err
	}
	return c, nil
}

func (c *ControlPlane) start(ctx context.Context, options Options) error {
	ports, err := process.FreePorts(3)
	if err != nil {
		return err
	}
	store, peer := fmt.Sprintf("http://127.0.0.1:%d", ports[0]), fmt.Sprintf("http://127.0.0.1:%d", ports[1])
	if err := c.writeCredentials(options.Address, ports[2]); err != nil {
		return fmt.Errorf("writing the cluster's credentials: %w", err)
	}
	if _, err := c.Run(ctx, "etcd", "--data-dir="+c.Path("etcd"), "--logger=zap", "--log-level=warn",
		"--listen-client-urls="+store, "--advertise-client-urls="+store, "--listen-peer-urls="+peer,
		"--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer, "--unsafe-no-fsync", "--quota-backend-bytes=8589934592"); err != nil {
		return err
	}
	listen := []string{"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none"}
	if options.Address != "" {
		listen = []string{"--advertise-address=" + options.Address}
	}
	c.serverFlags = slices.Concat(listen, []string{
		fmt.Sprintf("--secure-port=%d", ports[2]), "--etcd-servers=" + store,
		"--service-cluster-ip-range=" + ServiceRange, "--authorization-mode=RBAC", "--allow-privileged",
		"--client-ca-file=" + c.Path("ca.crt"),
		"--tls-cert-file=" + c.Path("apiserver.crt"), "--tls-private-key-file=" + c.Path("apiserver.key"),
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file=" + c.Path("tokens.key"), "--service-account-signing-key-file=" + c.Path("tokens.key"),
		"--kubelet-client-certificate=" + c.Path("admin.crt"), "--kubelet-client-key=" + c.Path("admin.key"),
		"--kubelet-preferred-address-types=InternalIP",
		"--requestheader-client-ca-file=" + c.Path("ca.crt"), "--requestheader-allowed-names=front-proxy",
		"--requestheader-username-headers=X-Remote-User", "--requestheader-group-headers=X-Remote-Group",
		"--requestheader-extra-headers-prefix=X-Remote-Extra-",
		"--proxy-client-cert-file=" + c.Path("front-proxy.crt"), "--proxy-client-key-file=" + c.Path("front-proxy.key"),
	}, options.APIServerFlags)
	return c.RestartAPIServer(ctx)
}

// RestartAPIServer kills the API server if it runs, and returns once a new one is ready.
func (c *ControlPlane) RestartAPIServer(ctx context.Context) (err error) {
	if c.server != nil {
		c.server.Kill()
	}
	if c.server, err = c.Run(ctx, "kube-apiserver", c.serverFlags...); err != nil {
		return err
	}
	return c.server.Await(ctx, func(ctx context.Context) error {
		return c.Clientset.Discovery().RESTClient().Get().AbsPath("/readyz").Do(ctx).Error()
	})
}

// StartControllers starts the controller-manager, with extra flags, and the scheduler.
func (c *ControlPlane) StartControllers(ctx context.Context, flags ...string) error {
	common := []string{"--kubeconfig=" + c.Kubeconfig, "--leader-elect=false", "--secure-port=0", "--kube-api-qps=500", "--kube-api-burst=1000"}
	if _, err := c.Run(ctx, "kube-scheduler", common...); err != nil {
		return err
	}
	manager, err := c.Run(ctx, "kube-controller-manager", slices.Concat(common, []string{
		"--service-account-private-key-file=" + c.Path("tokens.key"), "--root-ca-file=" + c.Path("ca.crt"),
		"--flex-volume-plugin-dir=" + c.Path("volume-plugins"),
		// A busy test machine must not look like a dead node.
		"--node-monitor-grace-period=10m",
	}, flags)...)
	if err != nil {
		return err
	}
	return manager.Await(ctx, func(ctx context.Context) error {
		return c.Clientset.CoreV1().RESTClient().Get().Namespace("default").Resource("serviceaccounts").Name("default").Do(ctx).Error()
	})
}

// Run starts one more program that stops with the control plane. It logs to NAME.log.
func (c *ControlPlane) Run(ctx context.Context, name string, args ...string) (*process.Process, error) {
	program, err := programs.Find(ctx, name)
	if err != nil {
		return nil, err
	}
	child, err := process.Start(c.Path(name+".log"), program, args...)
	if err != nil {
		return nil, err
	}
	c.children = append(c.children, child)
	return child, nil
}

// Stop kills every program. The data is thrown away, so none needs to end gracefully.
func (c *ControlPlane) Stop() {
	for _, child := range slices.Backward(c.children) {
		child.Kill()
	}
	c.children = nil
}

// Path names a file in the control plane's folder.
func (c *ControlPlane) Path(name string) string { return filepath.Join(c.Dir, name) }

func (c *ControlPlane) writeCredentials(address string, port int) error {
	var err error
	if c.Authority, err = pki.NewAuthority(); err != nil {
		return err
	}
	hosts := []string{"127.0.0.1", "localhost", "10.96.0.1", "kubernetes.default.svc"}
	if address != "" {
		hosts = append(hosts, address)
	}
	pairs := map[string]pki.Pair{"ca": c.Authority.Pair}
	if pairs["apiserver"], err = c.Authority.Server(hosts...); err != nil {
		return err
	}
	for name, groups := range map[string][]string{"admin": {"system:masters"}, "front-proxy": nil, "tokens": nil} {
		if pairs[name], err = c.Authority.Client(name, groups...); err != nil {
			return err
		}
	}
	for name, pair := range pairs {
		if err := pair.Write(c.Path(name)); err != nil {
			return err
		}
	}
	c.Config = &rest.Config{
		Host:            fmt.Sprintf("https://127.0.0.1:%d", port),
		TLSClientConfig: rest.TLSClientConfig{CAData: c.Authority.Cert, CertData: pairs["admin"].Cert, KeyData: pairs["admin"].Key},
		QPS:             -1,
	}
	if c.Clientset, err = kubernetes.NewForConfig(c.Config); err != nil {
		return err
	}
	return WriteKubeconfig(c.Kubeconfig, c.Config)
}

// WriteKubeconfig saves a configuration with inline certificates or a token as a file that stands alone.
func WriteKubeconfig(path string, config *rest.Config) error {
	const name = "trimtab-test"
	data, err := clientcmd.Write(clientcmdapi.Config{
		CurrentContext: name,
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: config.Host, CertificateAuthorityData: config.CAData}},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{name: {
			ClientCertificateData: config.CertData, ClientKeyData: config.KeyData, Token: config.BearerToken,
		}},
	})
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}
