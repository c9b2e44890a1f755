package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/version"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
)

// The groups of the three metrics APIs.
const (
	resourceMetrics = "metrics.k8s.io"
	customMetrics   = "custom.metrics.k8s.io"
	externalMetrics = "external.metrics.k8s.io"
)

const (
	installMetricsServer = "Install metrics-server (https://github.com/kubernetes-sigs/metrics-server), or switch on your provider's add-on."
	healMetricsServer    = "Look at its pod and its log: kubectl -n kube-system logs deploy/metrics-server. It must reach every kubelet, and the API server must reach it."
)

// api is the state of one aggregated API.
type api struct {
	registered bool
	// failure is why a registered API does not answer.
	failure error
}

// apis is what the cluster serves.
type apis struct {
	trimtab, vpa bool
	metrics      map[string]api
}

func (e *exam) discover(ctx context.Context) (apis, error) {
	// The plain list keeps a group whose server is down, where aggregated discovery drops its versions.
	var groups metav1.APIGroupList
	if err := e.Discovery.RESTClient().Get().AbsPath("/apis").Do(ctx).Into(&groups); err != nil {
		return apis{}, fmt.Errorf("listing the cluster's APIs: %w", err)
	}
	served := apis{metrics: map[string]api{}}
	for _, group := range groups.Groups {
		switch group.Name {
		case v1alpha1.GroupVersion.Group:
			served.trimtab = true
		case "autoscaling.k8s.io":
			served.vpa = true
		case resourceMetrics, customMetrics, externalMetrics:
			served.metrics[group.Name] = api{registered: true, failure: e.probe(ctx, group.Name, group.PreferredVersion.Version)}
		}
	}
	return served, nil
}

// probe asks an aggregated API for its resources. On a failure, its APIService says more than a bare 503.
func (e *exam) probe(ctx context.Context, group, version string) error {
	err := e.Discovery.RESTClient().Get().AbsPath("/apis", group, version).Timeout(checkTimeout).MaxRetries(0).Do(ctx).Error()
	if err == nil {
		return nil
	}
	service := &unstructured.Unstructured{}
	service.SetAPIVersion("apiregistration.k8s.io/v1")
	service.SetKind("APIService")
	if e.Client.Get(ctx, client.ObjectKey{Name: version + "." + group}, service) != nil {
		return err
	}
	conditions, _, _ := unstructured.NestedSlice(service.Object, "status", "conditions")
	for _, item := range conditions {
		if condition, _ := item.(map[string]any); condition["type"] == "Available" && condition["status"] == "False" {
			return errors.New(fmt.Sprint(condition["message"]))
		}
	}
	return err
}

func (e *exam) checkMetrics(ctx context.Context, c *Check) {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	state := e.apis.metrics[resourceMetrics]
	if !state.registered {
		c.add(found(Problem, MetricsServerMissing, "metrics-server is missing: nothing serves metrics.k8s.io, so no usage can be read.").fix(installMetricsServer))
		return
	}
	var nodes metricsv1beta1.NodeMetricsList
	err := state.failure
	if err == nil {
		err = e.Client.List(ctx, &nodes)
	}
	switch {
	case apierrors.IsForbidden(err):
		c.passed("metrics.k8s.io answers")
	case err != nil:
		c.add(found(Problem, MetricsServerUnhealthy, "metrics-server is unhealthy: %v.", err).fix(healMetricsServer))
	case len(nodes.Items) == 0:
		c.add(found(Problem, MetricsServerUnhealthy, "metrics-server is unhealthy: it answers, but has no reading from any node.").fix(healMetricsServer))
	default:
		c.passed("metrics.k8s.io has readings from %s", count(len(nodes.Items), "node"))
	}
}

// firstInPlace is the first release in which running pods can be resized by default.
var firstInPlace = version.MajorMinor(1, 33)

func (e *exam) checkResize(ctx context.Context, c *Check) {
	core, err := e.Discovery.ServerResourcesForGroupVersion("v1")
	if err != nil {
		c.add(unchecked("for pods/resize", err))
		return
	}
	if !slices.ContainsFunc(core.APIResources, func(r metav1.APIResource) bool { return r.Name == "pods/resize" }) {
		c.add(found(Warning, NoInPlaceResize, "Kubernetes %s does not serve pods/resize here, so pods are sized only when they are created.", e.server.GitVersion).
			fix("Upgrade to %s or later, and leave the feature gate InPlacePodVerticalScaling on.", firstInPlace))
		return
	}
	var nodes corev1.NodeList
	if err := e.Client.List(ctx, &nodes); err != nil {
		c.add(unchecked("the kubelets' versions", err))
		return
	}
	c.add(oldKubelets(nodes.Items)...)
	c.passed("Kubernetes %s resizes running pods", e.server.GitVersion)
}

func oldKubelets(nodes []corev1.Node) []Finding {
	var old []string
	for i := range nodes {
		if kubelet, err := version.ParseGeneric(nodes[i].Status.NodeInfo.KubeletVersion); err == nil && kubelet.LessThan(firstInPlace) {
			old = append(old, nodes[i].Name)
		}
	}
	if len(old) == 0 {
		return nil
	}
	return []Finding{found(Warning, NoInPlaceResize, "The kubelet is older than %s on %s, where pods are sized only when they are created.", firstInPlace, few(old)).
		fix("Upgrade those nodes.")}
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// few lists the first names, and counts the rest.
func few(names []string) string {
	const most = 5
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
