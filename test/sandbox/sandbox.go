// Package sandbox runs a cluster that needs no root and no Docker: a real etcd, API server,
// controller-manager and scheduler on loopback, with simulated nodes and usage.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"trimtab.dev/trimtab/test/controlplane"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/process"
	"trimtab.dev/trimtab/test/programs"
	"trimtab.dev/trimtab/test/simnode"
)

const startTimeout = 5 * time.Minute

// Options configure a sandbox.
type Options struct {
	Nodes []simnode.Node
	simnode.Timing
	// NoControllers leaves out the controller-manager and the scheduler.
	NoControllers bool
	// HPASync is the time between the HPA's checks, and HPADownscale its default window for scaling down.
	HPASync, HPADownscale time.Duration
	// APIServerFlags and ControllerFlags are added to those programs' flags.
	APIServerFlags, ControllerFlags []string
	// Prepare, if set, runs before the controllers start. They know the kinds that it adds from the
	// start, and would otherwise take 30 s to find them.
	Prepare func(context.Context, *Sandbox) error
}

// Defaults returns three nodes, each of 64 CPUs and 256Gi, and short waits.
func Defaults() Options {
	options := Options{
		Timing:  simnode.Timing{Tick: 500 * time.Millisecond, BackOff: 2 * time.Second},
		HPASync: 2 * time.Second, HPADownscale: 6 * time.Second,
	}
	for i := range 3 {
		options.Nodes = append(options.Nodes, simnode.Node{Name: fmt.Sprintf("sim-%d", i+1), Size: simnode.Use("64", "256Gi")})
	}
	return options
}

// Sandbox is a running cluster, with an administrator's access.
type Sandbox struct {
	*kit.Cluster
	// Nodes scripts the simulated nodes.
	Nodes *simnode.Simulator
	// Dir holds each program's log.
	Dir string

	plane *controlplane.ControlPlane
	log   *slog.Logger
	stops []func()
	clean func() error
}

// Start returns a sandbox that can run pods. The context bounds only the start.
func Start(ctx context.Context, options Options) (*Sandbox, error) {
	for _, name := range controlplane.Programs {
		if _, err := programs.Find(ctx, name); err != nil {
			return nil, err
		}
	}
	dir, err := os.MkdirTemp("", "trimtab-sandbox-")
	if err != nil {
		return nil, err
	}
	s := &Sandbox{Dir: dir}
	if s.clean, err = process.Janitor(`rm -rf "$1" || { sleep 1; rm -rf "$1"; }`, dir); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if err := s.start(ctx, options); err != nil {
		return nil, errors.Join(fmt.Errorf("starting the sandbox: %w", err), s.Stop())
	}
	return s, nil
}

func (s *Sandbox) start(ctx context.Context, options Options) (err error) {
	if s.plane, err = controlplane.Start(ctx, controlplane.Options{Dir: s.Dir, APIServerFlags: options.APIServerFlags}); err != nil {
		return err
	}
	s.stops = append(s.stops, s.plane.Stop)
	if s.Cluster, err = kit.Connect(s.plane.Kubeconfig); err != nil {
		return err
	}
	if err := s.startNodes(ctx, options); err != nil {
		return err
	}
	if options.Prepare != nil {
		if err := options.Prepare(ctx, s); err != nil {
			return err
		}
	}
	if options.NoControllers {
		return nil
	}
	return s.plane.StartControllers(ctx, append([]string{
		"--horizontal-pod-autoscaler-sync-period=" + options.HPASync.String(),
		"--horizontal-pod-autoscaler-downscale-stabilization=" + options.HPADownscale.String(),
	}, options.ControllerFlags...)...)
}

func (s *Sandbox) startNodes(ctx context.Context, options Options) error {
	logFile, err := os.Create(s.plane.Path("nodes.log"))
	if err != nil {
		return err
	}
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	s.stops = append(s.stops, func() { logFile.Close() }, end)
	s.log = slog.New(slog.NewTextHandler(logFile, nil))
	certificate, err := s.loopbackCertificate()
	if err != nil {
		return err
	}
	if s.Nodes, err = simnode.Start(life, s.Clientset, options.Timing, certificate, s.log); err != nil {
		return err
	}
	for _, node := range options.Nodes {
		if err := s.Nodes.AddNode(ctx, node); err != nil {
			return err
		}
	}
	return s.ServeAPI(ctx, metricsv1beta1.SchemeGroupVersion, s.Nodes.Metrics())
}

// RestartAPIServer kills the API server, and returns once a new one is ready.
func (s *Sandbox) RestartAPIServer(ctx context.Context) error { return s.plane.RestartAPIServer(ctx) }

// Token returns a bearer token of an existing ServiceAccount.
func (s *Sandbox) Token(ctx context.Context, namespace, account string) (string, error) {
	const month = 30 * 24 * 60 * 60
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(month))}}
	issued, err := s.Clientset.CoreV1().ServiceAccounts(namespace).CreateToken(ctx, account, request, metav1.CreateOptions{})
	if err != nil {
		return "", fmt.Errorf("getting a token for %s/%s: %w", namespace, account, err)
	}
	return issued.Status.Token, nil
}

// KubeconfigFor writes a kubeconfig with the rights of an existing ServiceAccount, and returns its path.
func (s *Sandbox) KubeconfigFor(ctx context.Context, namespace, account string) (path string, err error) {
	config := rest.AnonymousClientConfig(s.Config)
	if config.BearerToken, err = s.Token(ctx, namespace, account); err != nil {
		return "", err
	}
	path = s.plane.Path(namespace + "." + account + ".kubeconfig")
	return path, controlplane.WriteKubeconfig(path, config)
}

// Stop ends every program and removes the sandbox's folder.
func (s *Sandbox) Stop() error {
	for i := len(s.stops) - 1; i >= 0; i-- {
		s.stops[i]()
	}
	s.stops = nil
	return s.clean()
}
