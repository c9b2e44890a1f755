package simnode

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"maps"
	"net/http"
	"runtime"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordination "k8s.io/client-go/applyconfigurations/coordination/v1"
)

const leaseRenewal = 10 * time.Second

// Node describes a simulated node.
type Node struct {
	Name   string
	Size   Usage
	Labels map[string]string
	Taints []corev1.Taint
	// MaxPods is 5000 if it is not set.
	MaxPods int64
	// Certificate and Kubelet, if set, replace those that its kubelet serves with.
	Certificate *tls.Certificate
	Kubelet     http.Handler
}

// AddNode registers a ready node.
func (s *Simulator) AddNode(ctx context.Context, node Node) error {
	version, err := s.client.Discovery().ServerVersion()
	if err != nil {
		return err
	}
	labels := map[string]string{corev1.LabelHostname: node.Name, corev1.LabelOSStable: "linux", corev1.LabelArchStable: runtime.GOARCH}
	maps.Copy(labels, node.Labels)
	size := node.Size.List()
	size[corev1.ResourcePods] = *resource.NewQuantity(cmp.Or(node.MaxPods, 5000), resource.DecimalSI)
	size[corev1.ResourceEphemeralStorage] = resource.MustParse("10Ti")
	now := metav1.Now()
	port, err := s.listen(node)
	if err != nil {
		return err
	}

	s.mu.Lock()
	s.nodes[node.Name] = node.Size
	s.mu.Unlock()
	if _, err := s.client.CoreV1().Nodes().Create(ctx, &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: node.Name, Labels: labels},
		Spec:       corev1.NodeSpec{Taints: node.Taints},
		Status: corev1.NodeStatus{
			Capacity: size, Allocatable: size,
			Addresses:       []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: "127.0.0.1"}},
			DaemonEndpoints: corev1.NodeDaemonEndpoints{KubeletEndpoint: corev1.DaemonEndpoint{Port: port}},
			Conditions: []corev1.NodeCondition{{
				Type: corev1.NodeReady, Status: corev1.ConditionTrue, Reason: "KubeletReady", LastHeartbeatTime: now, LastTransitionTime: now,
			}},
			NodeInfo: corev1.NodeSystemInfo{
				KubeletVersion: version.GitVersion, OperatingSystem: "linux", Architecture: runtime.GOARCH, ContainerRuntimeVersion: "simulated://1",
			},
		},
	}, metav1.CreateOptions{}); err != nil {
		return fmt.Errorf("registering node %s: %w", node.Name, err)
	}
	return s.renewLease(ctx, node.Name)
}

// RemoveNode deletes a node. The controller-manager then collects its pods.
func (s *Simulator) RemoveNode(ctx context.Context, name string) error {
	s.mu.Lock()
	delete(s.nodes, name)
	if server := s.kubelets[name]; server != nil {
		server.Close()
		delete(s.kubelets, name)
	}
	s.mu.Unlock()
	return s.client.CoreV1().Nodes().Delete(ctx, name, metav1.DeleteOptions{})
}

func (s *Simulator) renewLeases(ctx context.Context) {
	s.mu.Lock()
	names := slices.Collect(maps.Keys(s.nodes))
	s.mu.Unlock()
	for _, name := range names {
		if err := s.renewLease(ctx, name); err != nil && ctx.Err() == nil {
			s.log.Error("renewing a lease", "node", name, "error", err)
		}
	}
}

func (s *Simulator) renewLease(ctx context.Context, node string) error {
	lease := coordination.Lease(node, corev1.NamespaceNodeLease).WithSpec(
		coordination.LeaseSpec().WithHolderIdentity(node).WithLeaseDurationSeconds(40).WithRenewTime(metav1.NowMicro()))
	_, err := s.client.CoordinationV1().Leases(corev1.NamespaceNodeLease).Apply(ctx, lease, metav1.ApplyOptions{FieldManager: "kubelet"})
	return err
}

// List returns the amounts as Kubernetes writes them.
func (u Usage) List() corev1.ResourceList {
	return corev1.ResourceList{
		corev1.ResourceCPU:    *resource.NewMilliQuantity(u.MilliCPU, resource.DecimalSI),
		corev1.ResourceMemory: *resource.NewQuantity(u.Memory, resource.BinarySI),
	}
}
