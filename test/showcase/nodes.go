package showcase

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/sandbox"
	"trimtab.dev/trimtab/test/simnode"
)

// The names in the story of the nodes.
const (
	// Media is the namespace of its workloads.
	Media = "media"
	// WebPool has three nodes, each filled by one oversized pod. Once those have shrunk, one node holds them all.
	WebPool = "web"
	// SpareNode is where an Encoder pod can go when its node is hot.
	SpareNode = "video-2"
	Encoder   = "encoder"

	videoPool = "video"
	// poolLabel is not Karpenter's, which would tell Trimtab that an autoscaler adds nodes.
	poolLabel = "eks.amazonaws.com/nodegroup"
)

// SeedNodes adds two small pools that only its own workloads use: the WebPool, and one with a node that is full and
// becomes hot. Without a spare node it stays hot. It needs the operator to be running.
func SeedNodes(ctx context.Context, box *sandbox.Sandbox, spare bool) error {
	addNode := func(pool, name string) error {
		return box.Nodes.AddNode(ctx, simnode.Node{
			Name: name, Size: simnode.Use("2", "4Gi"), Labels: map[string]string{poolLabel: pool},
			Taints: []corev1.Taint{{Key: poolLabel, Value: pool, Effect: corev1.TaintEffectNoSchedule}},
		})
	}
	for _, node := range [][2]string{{WebPool, "web-1"}, {WebPool, "web-2"}, {WebPool, "web-3"}, {videoPool, "video-1"}} {
		if err := addNode(node[0], node[1]); err != nil {
			return err
		}
	}
	encoders := simnode.Target{Namespace: Media, Workload: Encoder}
	box.Nodes.SetUsage(encoders, simnode.Use("80m", "200Mi"))
	if err := create(ctx, box.Client, &corev1.Namespace{ObjectMeta: labelled("", Media)}, kit.ShortPolicy(Media),
		inPool(WebPool, kit.App(Media, "gallery").Replicas(3).Requests("1500m", "1Gi").Uses("200m", "300Mi")),
		inPool(videoPool, kit.App(Media, Encoder).Replicas(2).Requests("100m", "256Mi")),
		inPool(videoPool, kit.App(Media, "archive").Requests("1300m", "1Gi").Limits("1300m", "1Gi").Uses("900m", "700Mi").Annotate("karpenter.sh/do-not-disrupt", "true")),
	); err != nil {
		return err
	}
	// The spare node comes only once the pods share the first, and the load only once there is a spare node.
	if err := kit.Poll(ctx, kit.Patience, func() error {
		var pods corev1.PodList
		if err := box.Client.List(ctx, &pods, client.InNamespace(Media)); err != nil {
			return err
		}
		return kit.CheckPods(pods.Items, 6, kit.Ready)
	}); err != nil {
		return fmt.Errorf("starting the pods in %s: %w", Media, err)
	}
	if spare {
		if err := addNode(videoPool, SpareNode); err != nil {
			return err
		}
	}
	box.Nodes.SetUsage(encoders, simnode.Use("550m", "200Mi"))
	return nil
}

func inPool(pool string, app *kit.Workload) *appsv1.Deployment {
	deployment := app.Deployment()
	spec := &deployment.Spec.Template.Spec
	spec.NodeSelector, spec.Tolerations = map[string]string{poolLabel: pool}, []corev1.Toleration{{Key: poolLabel, Value: pool}}
	return deployment
}
