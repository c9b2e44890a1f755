package main

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"

	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/sandbox"
	"trimtab.dev/trimtab/test/simnode"
)

// each visits workloads several at a time, and stops at the first error.
func each(ctx context.Context, workloads []*workload, visit func(context.Context, *workload) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for _, w := range workloads {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := visit(ctx, w); err != nil {
				return fmt.Errorf("%s/%s: %w", w.namespace, w.name, err)
			}
			return nil
		})
	}
	return group.Wait()
}

func (f *fleet) createNamespaces(ctx context.Context, box *sandbox.Sandbox) error {
	return each(ctx, f.workloads, func(ctx context.Context, w *workload) error {
		if !w.opensNamespace() {
			return nil
		}
		if err := box.Client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: w.namespace}}); err != nil {
			return err
		}
		return box.Client.Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: w.namespace, Name: "default"}})
	})
}

// create writes what the controller-manager and the scheduler would, in a fraction of their time.
func (f *fleet) create(ctx context.Context, box *sandbox.Sandbox) error {
	return each(ctx, f.workloads, func(ctx context.Context, w *workload) error {
		for i := range w.containers {
			c := &w.containers[i]
			box.Nodes.SetLoad(simnode.Target{Namespace: w.namespace, Workload: w.name, Container: c.name}, func(at simnode.Moment) simnode.Usage {
				usage := c.usage(at.Now)
				return simnode.Usage{MilliCPU: int64(usage[size.CPU]), Memory: int64(usage[size.Memory])}
			})
		}
		deployment, err := w.deployment(int32(f.replicas))
		if err != nil {
			return err
		}
		if err := box.Client.Create(ctx, deployment); err != nil {
			return err
		}
		rs := w.replicaSet(deployment)
		if err := box.Client.Create(ctx, rs); err != nil {
			return err
		}
		for replica := range f.replicas {
			pod := podOf(rs)
			pod.Name, pod.Spec.NodeName = w.podName(replica), f.nodes[(w.index*f.replicas+replica)%len(f.nodes)].Name
			if err := box.Client.Create(ctx, pod); err != nil {
				return err
			}
		}
		n := *rs.Spec.Replicas
		rs.Status.ObservedGeneration, rs.Status.Replicas, rs.Status.ReadyReplicas, rs.Status.AvailableReplicas = rs.Generation, n, n, n
		if err := box.Client.Status().Update(ctx, rs); err != nil {
			return err
		}
		deployment.Status = rolledOut(deployment)
		return box.Client.Status().Update(ctx, deployment)
	})
}

// resize gives the running pods their workload's requests.
func (f *fleet) resize(ctx context.Context, box *sandbox.Sandbox) error {
	return each(ctx, f.workloads, func(ctx context.Context, w *workload) error {
		pods := box.Clientset.CoreV1().Pods(w.namespace)
		for replica := range f.replicas {
			if err := retry.RetryOnConflict(retry.DefaultBackoff, func() error {
				pod, err := pods.Get(ctx, w.podName(replica), metav1.GetOptions{})
				if err != nil {
					return err
				}
				w.size(&pod.Spec)
				_, err = pods.UpdateResize(ctx, pod.Name, pod, metav1.UpdateOptions{})
				return err
			}); err != nil {
				return err
			}
		}
		return nil
	})
}

// awaitRunning returns once every pod is ready at its workload's requests.
func (f *fleet) awaitRunning(ctx context.Context, box *sandbox.Sandbox) error {
	total := 0
	for _, w := range f.workloads {
		var pods *corev1.PodList
		if err := kit.Poll(ctx, 10*time.Minute, func() (err error) {
			if pods, err = box.Clientset.CoreV1().Pods(w.namespace).List(ctx, metav1.ListOptions{LabelSelector: "app=" + w.name}); err != nil {
				return err
			}
			return kit.CheckPods(pods.Items, f.replicas, kit.Ready, func(pod *corev1.Pod) error {
				has, want := size.FromList(kit.Actual(pod, "app").Requests), w.containers[0].request
				return kit.Expect(has == want, "its requests are %v, not %v", has, want)
			})
		}); err != nil {
			return err
		}
		encoded, err := json.Marshal(pods.Items[0])
		if err != nil {
			return err
		}
		total += len(encoded)
	}
	f.podBytes = total / len(f.workloads)
	return nil
}
