package nodecmd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"trimtab.dev/trimtab/internal/cli/kit/kittest"
)

// cluster has a pool of four nodes whose pods are oversized, and a pool with one node for each thing that holds one.
func cluster(t *testing.T) client.WithWatch {
	var objects []string
	add := func(version, kind, meta, rest string, args ...any) {
		objects = append(objects, fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {%s}\n", version, kind, meta)+fmt.Sprintf(rest, args...))
	}
	node := func(name, pool, meta, cpu string) {
		add("v1", "Node", fmt.Sprintf("name: %[1]s, labels: {host: %[1]s, eks.amazonaws.com/nodegroup: %s}, %s", name, pool, meta),
			"spec: {taints: [{key: %s, effect: NoSchedule}]}\nstatus: {allocatable: {cpu: 16, memory: 64Gi}}", pool)
		add("metrics.k8s.io/v1beta1", "NodeMetrics", "name: "+name, "usage: {cpu: %s, memory: 8Gi}", cpu)
	}
	pod := func(app, node, pool, owner, meta, spec string) {
		if owner != "" {
			meta = fmt.Sprintf("ownerReferences: [{apiVersion: apps/v1, kind: %s, name: %s, uid: u, controller: true}], %s", owner, app, meta)
		}
		add("v1", "Pod", fmt.Sprintf("namespace: shop, name: %[1]s-%[2]s, uid: %[1]s-%[2]s, labels: {app: %[1]s}, %[3]s", app, node, meta),
			"spec: {nodeName: %s, tolerations: [{key: %s}], containers: [{name: app, volumeMounts: [{name: v, mountPath: /data}], resources: {requests: {cpu: 7, memory: 4Gi}}}], %s}\n"+
				"status: {conditions: [{type: Ready, status: 'True'}]}", node, pool, spec)
	}
	for i, cpu := range []string{"1", "1", "2", "15500m"} {
		name := fmt.Sprint("general-", i)
		node(name, "general", "", cpu)
		pod("web", name, "general", "ReplicaSet", "", "")
	}
	// The request would be 1 core, but the peak is 4, so all four pods fill one node exactly.
	add("trimtab.dev/v1alpha1", "Sizing", "namespace: shop, name: replicaset-web",
		"spec: {workload: {apiVersion: apps/v1, kind: ReplicaSet, name: web}}\nstatus: {podRequests: {recommended: {cpu: 1}, peak: {cpu: 4, memory: 1Gi}}}")
	for _, held := range [][4]string{
		{"bare"},
		{"db", "StatefulSet"},
		{"marked", "ReplicaSet", "annotations: {karpenter.sh/do-not-disrupt: 'true'}"},
		{"scratch", "ReplicaSet", "", "volumes: [{name: v, emptyDir: {}}]"},
		{"host", "ReplicaSet", "", "volumes: [{name: v, hostPath: {path: /var}}]"},
		{"disk", "StatefulSet", "", "volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]"},
		{"agent", "DaemonSet", "", "volumes: [{name: v, hostPath: {path: /var}}]"},
	} {
		node("with-"+held[0], "special", "", "1")
		pod(held[0], "with-"+held[0], "special", held[1], held[2], held[3])
	}
	node("with-mark", "special", "annotations: {cluster-autoscaler.kubernetes.io/scale-down-disabled: 'true'}", "1")
	add("v1", "Node", "name: virtual, labels: {type: virtual-kubelet}", "status: {allocatable: {cpu: 10000, memory: 4Ti}}")
	add("policy/v1", "PodDisruptionBudget", "namespace: shop, name: db", "spec: {selector: {matchLabels: {app: db}}}")
	add("policy/v1", "PodDisruptionBudget", "namespace: shop, name: web", "spec: {selector: {matchLabels: {app: web}}}\nstatus: {disruptionsAllowed: 1}")
	add("v1", "PersistentVolume", "name: local",
		"spec: {claimRef: {namespace: shop, name: data}, nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: host, operator: In, values: [with-disk]}]}]}}}")
	add("trimtab.dev/v1alpha1", "Settings", "name: default", "spec: {prices: {coreMonth: '20', gibMonth: '4', currency: EUR}}")
	return kittest.Cluster(t, objects...)
}

func TestNodes(t *testing.T) {
	command := kittest.Command{New: NewNodes, Client: cluster(t)}
	kittest.Golden(t, "nodes", command.Transcript(t, "nodes", "nodes -o wide", "nodes general-3 -o json", "nodes nothing"))
}

func TestWhatMayNotBeListedIsNamedAndPromisesNothing(t *testing.T) {
	var text string
	for _, hidden := range [][]string{{"Node"}, {"Pod"}, {"NodeMetrics", "Sizing"}, {"PodDisruptionBudget"}, {"PersistentVolume"}} {
		limited := interceptor.NewClient(cluster(t), interceptor.Funcs{
			List: func(ctx context.Context, c client.WithWatch, list client.ObjectList, options ...client.ListOption) error {
				kind, err := c.GroupVersionKindFor(list)
				if slices.ContainsFunc(hidden, func(name string) bool { return name+"List" == kind.Kind }) {
					return apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("no"))
				}
				return errors.Join(err, c.List(ctx, list, options...))
			},
		})
		text += fmt.Sprintf("# Without %s\n%s\n", hidden, kittest.Command{New: NewNodes, Client: limited}.Transcript(t, "nodes general-0 with-disk"))
	}
	kittest.Golden(t, "hidden", text)
}
