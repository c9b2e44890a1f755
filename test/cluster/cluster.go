// Package cluster provides a cluster with a real kubelet. It starts one node on the host's kernel, or
// cgroup v2 nodes in QEMU guests, with containerd, kube-proxy and metrics-server, in private namespaces
// that have no route out. Or it uses a cluster that is given explicitly.
package cluster

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"trimtab.dev/trimtab/test/cluster/tunnel"
	"trimtab.dev/trimtab/test/controlplane"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/process"
	"trimtab.dev/trimtab/test/programs"
)

// The variables that select an existing cluster. The usual KUBECONFIG is never read.
const (
	// KubeconfigVariable names the cluster's kubeconfig file.
	KubeconfigVariable = "E2E_KUBECONFIG"
	// RegistryVariable names a registry and path to push images to.
	RegistryVariable = "E2E_REGISTRY"
	// LoadVariable is a command that loads the image archive given as its last argument.
	LoadVariable = "E2E_LOAD"
)

const (
	// NodeIP exists only inside the cluster's network namespace.
	NodeIP       = "10.200.0.1"
	startTimeout = 10 * time.Minute
)

var (
	//go:embed isolate.sh
	isolateScript []byte
	//go:embed metrics-server/manifests.yaml
	metricsServerManifests []byte
	//go:embed metrics-server/native.yaml
	nativeMetricsManifests []byte
)

// Cluster is a running cluster, with an administrator's access.
type Cluster struct {
	*kit.Cluster
	// Dir holds each program's log.
	Dir string
	// LoadImage is the image of the test workload.
	LoadImage string

	guests    int
	imageTool string
	registry  string
	load      []string
	node      *process.Process
	stops     []func()
	clean     func() error
}

// Start returns a cluster that runs pods and reports their usage. Stop must follow, but a cluster that
// Start made is also removed if the process dies.
func Start(ctx context.Context) (*Cluster, error) {
	c := &Cluster{}
	start := c.create
	if os.Getenv(KubeconfigVariable) != "" {
		start = c.connect
	}
	if err := start(ctx); err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	return c, nil
}

// Prepare fetches and builds all that Start needs for a cluster of its own.
func Prepare(ctx context.Context) error {
	guests, err := guestCount(os.Getenv(GuestsVariable))
	if err != nil {
		return err
	}
	if err := checkHost(ctx); err != nil {
		return err
	}
	_, toolsErr := findTools(ctx, guests)
	_, metricsErr := metricsServer(ctx)
	return errors.Join(toolsErr, metricsErr)
}

func (c *Cluster) connect(ctx context.Context) (err error) {
	c.registry, c.load = os.Getenv(RegistryVariable), strings.Fields(os.Getenv(LoadVariable))
	if c.registry == "" && len(c.load) == 0 {
		return fmt.Errorf("%s also needs a way to deliver images: set %s or %s", KubeconfigVariable, RegistryVariable, LoadVariable)
	}
	if c.Cluster, err = kit.Connect(os.Getenv(KubeconfigVariable)); err != nil {
		return err
	}
	if err := c.metricsServed(ctx); err != nil {
		return err
	}
	if err := c.makeDir(nil); err != nil {
		return err
	}
	return c.addLoadImage(ctx)
}

func (c *Cluster) create(ctx context.Context) (err error) {
	if c.guests, err = guestCount(os.Getenv(GuestsVariable)); err != nil {
		return err
	}
	if err := checkHost(ctx); err != nil {
		return err
	}
	cgroups, err := newCgroups()
	// Guests bring their own cgroups, and use the host's only to get their share of a busy machine.
	if err != nil && c.guests == 0 {
		return err
	}
	if err := c.makeDir(cgroups); err != nil {
		return err
	}
	for _, cgroup := range cgroups {
		if err := makeCgroup(cgroup); errors.Is(err, ErrUnsupported) && c.guests > 0 {
			cgroups = nil
			break
		} else if err != nil {
			return err
		}
	}
	metrics, err := metricsServer(ctx)
	if err != nil {
		return err
	}
	if err := c.startNode(ctx, cgroups); err != nil {
		return err
	}
	if err := c.addLoadImage(ctx); err != nil {
		return err
	}
	return c.addMetrics(ctx, metrics)
}

// addMetrics runs metrics-server as a pod, unless it runs natively beside guests, and waits until it serves.
func (c *Cluster) addMetrics(ctx context.Context, program string) error {
	manifests, kubeletLog := nativeMetricsManifests, "node1-kubelet.log"
	if c.guests == 0 {
		manifests, kubeletLog = metricsServerManifests, "kubelet.log"
		if _, err := c.addImage(ctx, "localhost/metrics-server:1", program+":/metrics-server"); err != nil {
			return err
		}
	}
	objects, err := kit.Decode(manifests)
	if err != nil {
		return err
	}
	if err := c.ApplyObjects(ctx, objects...); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if err := c.node.Await(ctx, c.metricsServed); err != nil {
		return fmt.Errorf("%w\n%skubelet:\n%s", err, c.Describe(context.WithoutCancel(ctx), "kube-system"), process.Tail(c.path(kubeletLog), 20))
	}
	return nil
}

func (c *Cluster) makeDir(cgroups []string) (err error) {
	if c.Dir, err = os.MkdirTemp("", "trimtab-cluster-"); err != nil {
		return err
	}
	c.clean, err = process.Janitor(cleanUp, append([]string{c.Dir}, cgroups...)...)
	return err
}

func (c *Cluster) startNode(ctx context.Context, cgroups []string) error {
	found, err := findTools(ctx, c.guests)
	if err != nil {
		return err
	}
	node, err := programs.Build(ctx, ".", "./test/cluster/node", "cluster-node")
	if err != nil {
		return err
	}
	if err := os.WriteFile(c.path("isolate.sh"), isolateScript, 0o600); err != nil {
		return err
	}
	path := "PATH=" + strings.Join(append(found.path, os.Getenv("PATH")), string(os.PathListSeparator))
	guests := strconv.Itoa(c.guests)
	cmd := exec.Command("unshare", slices.Concat(namespaces, []string{
		"bash", c.path("isolate.sh"), node, "-state", c.Dir, "-address", NodeIP, "-cni", found.cni, "-guests", guests, "-kernel", found.kernel,
	})...)
	cmd.Env = append(os.Environ(), path, "STATE="+c.Dir, "NODE_IP="+NodeIP, "GUESTS="+guests, "CGROUPS="+strings.Join(cgroups, "\n"))
	if c.node, err = process.StartCommand(c.path("node.log"), cmd); err != nil {
		return err
	}
	c.stops = append(c.stops, c.node.Kill)
	c.load = []string{"env", path, "ctr", "--address", c.path(tunnel.RuntimeSocket), "--namespace", "k8s.io", "images", "import", "--no-unpack"}

	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if err := c.node.Await(ctx, func(context.Context) error {
		_, err := os.Stat(c.path(tunnel.APISocket))
		return err
	}); err != nil {
		return err
	}
	return c.connectToNode()
}

// connectToNode reaches the API server from outside its network namespace, through a loopback port.
func (c *Cluster) connectToNode() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	c.stops = append(c.stops, func() { listener.Close() })
	go tunnel.Forward(listener, "unix", c.path(tunnel.APISocket))
	inside, err := kit.Connect(c.path("kubeconfig"))
	if err != nil {
		return err
	}
	inside.Config.Host = "https://" + listener.Addr().String()
	if err := controlplane.WriteKubeconfig(c.path("host.kubeconfig"), inside.Config); err != nil {
		return err
	}
	c.Cluster, err = kit.Connect(c.path("host.kubeconfig"))
	return err
}

func (c *Cluster) metricsServed(ctx context.Context) error {
	if err := c.Clientset.Discovery().RESTClient().Get().AbsPath("/apis/metrics.k8s.io/v1beta1/nodes").Do(ctx).Error(); err != nil {
		return fmt.Errorf("the cluster serves no metrics.k8s.io: %w", err)
	}
	return nil
}

func (c *Cluster) addLoadImage(ctx context.Context) error {
	load, err := programs.Build(ctx, ".", "./test/cluster/load", "cluster-load", "-ldflags=-s -w")
	if err != nil {
		return err
	}
	if c.node != nil { // the node's pause image is the same one, under a name fixed beforehand
		c.LoadImage, err = c.addImage(ctx, tunnel.PauseImage, load+":/load")
	} else {
		c.LoadImage, err = c.AddImage(ctx, "load", load+":/load")
	}
	if err != nil {
		return err
	}
	return c.addInspector(ctx)
}

// AddImage builds an image from files, each given as SOURCE:PATH, delivers it to the cluster, and
// returns its reference. The first file is the entrypoint.
func (c *Cluster) AddImage(ctx context.Context, name string, files ...string) (string, error) {
	// A new tag for each run keeps a cluster from using an image that it pulled before.
	return c.addImage(ctx, fmt.Sprintf("%s:e2e-%d", c.Repository(name), time.Now().Unix()), files...)
}

// AddImageAs is AddImage under a reference of the caller's choice, which is in a Repository.
func (c *Cluster) AddImageAs(ctx context.Context, reference string, files ...string) error {
	_, err := c.addImage(ctx, reference, files...)
	return err
}

// Repository is the name, without a tag, under which the cluster can get an image.
func (c *Cluster) Repository(name string) string { return cmp.Or(c.registry, "localhost") + "/" + name }

// DeliverImage gives the cluster the archive of an image, whose reference is in a Repository.
func (c *Cluster) DeliverImage(ctx context.Context, reference, archive string) error {
	if c.registry != "" {
		return run(ctx, "", c.imageTool, "-tag", reference, "-push", "-index", archive)
	}
	if c.guests > 0 {
		return c.sendToGuests(ctx, archive)
	}
	return run(ctx, "", c.load[0], slices.Concat(c.load[1:], []string{archive})...)
}

func (c *Cluster) addImage(ctx context.Context, reference string, files ...string) (_ string, err error) {
	if c.imageTool == "" {
		if c.imageTool, err = programs.Build(ctx, "tools", "./image", "image"); err != nil {
			return "", err
		}
	}
	archive := c.path(strings.NewReplacer("/", "-", ":", "-").Replace(reference) + ".tar")
	defer os.Remove(archive)
	if err := run(ctx, "", c.imageTool, append([]string{"-tag", reference, "-o", archive}, files...)...); err != nil {
		return "", err
	}
	return reference, c.DeliverImage(ctx, reference, archive)
}

func (c *Cluster) path(name string) string { return filepath.Join(c.Dir, name) }

// Stop removes a cluster that Start made, with its cgroups and its folder.
func (c *Cluster) Stop() error {
	for _, stop := range slices.Backward(c.stops) {
		stop()
	}
	c.stops = nil
	if c.clean == nil {
		return nil
	}
	return c.clean()
}
