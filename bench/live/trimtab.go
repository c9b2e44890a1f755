package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/history"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
	"trimtab.dev/trimtab/internal/engine/strategy"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/programs"
	"trimtab.dev/trimtab/test/sandbox"
)

const sizingWebhook = "pods.trimtab.dev"

// calmResize is how often a calm workload's size changes, and so how dense the timeline of a week is.
const calmResize = 6 * time.Hour

type trimtab struct {
	binary   string
	interval time.Duration
	box      *sandbox.Sandbox
	operator *sandbox.Operator
}

func buildTrimtab(ctx context.Context, interval time.Duration) (*trimtab, error) {
	binary, err := programs.Trimtab(ctx)
	return &trimtab{binary: binary, interval: interval}, err
}

func (*trimtab) name() string { return "Trimtab" }

func (t *trimtab) install(ctx context.Context, box *sandbox.Sandbox) (err error) {
	var args []string
	for _, policy := range []string{"observe", "auto"} {
		timing := "--set=policies." + policy + ".spec.timing."
		// The pods stand for ones that have run for a week, so their readings count at once.
		args = append(args, timing+"startupGrace=1s", timing+"interval="+t.interval.String())
	}
	t.box, box.Binary = box, t.binary
	t.operator, err = box.Install(ctx, args...)
	return err
}

func (t *trimtab) adopt(ctx context.Context, w *workload, replicas int) ([]size.Amounts, error) {
	now := time.Now()
	var memory state.Workload
	requests := make([]size.Amounts, len(w.containers))
	for i, c := range w.containers {
		remembered := memory.Ensure(c.name)
		remembered.SeenAt = now
		for at, usage := range c.lastWeek(now) {
			remembered.Usage.Add(history.Sample{Time: at, Peak: usage, Mean: usage})
		}
		for _, r := range size.Resources {
			input := strategy.Input{Now: now, Resource: r, Usage: &remembered.Usage, Replicas: replicas}
			requests[i][r] = strategy.Propose(strategy.NewConfig(v1alpha1.Strategy{}), input).Target
		}
		for at := now.Add(-week); at.Before(now); at = at.Add(calmResize) {
			earlier := size.Size{{Request: size.CPU.Ceil(c.usage(at)[size.CPU])}, {Request: requests[i][size.Memory]}}
			remembered.Chart(state.Point{At: at, Declared: earlier, InForce: earlier, Pods: replicas})
		}
	}
	data, err := state.Encode(&memory)
	if err != nil {
		return nil, err
	}
	reference := v1alpha1.WorkloadReference{APIVersion: "apps/v1", Kind: "Deployment", Name: w.name}
	if err := t.box.Client.Create(ctx, &v1alpha1.UsageHistory{
		ObjectMeta: metav1.ObjectMeta{Namespace: w.namespace, Name: reference.SizingName()},
		Workload:   reference, Format: state.Format, SavedAt: metav1.NewTime(now), Data: data,
	}); err != nil || w.starved {
		return requests, err
	}
	return requests, t.enable(ctx, w)
}

func (t *trimtab) enable(ctx context.Context, w *workload) error {
	if !w.opensNamespace() {
		return nil
	}
	patch := fmt.Appendf(nil, `{"metadata": {"labels": {%q: "auto"}}}`, v1alpha1.LabelMode)
	return t.box.Client.Patch(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: w.namespace}}, client.RawPatch(types.MergePatchType, patch))
}

func (t *trimtab) start(ctx context.Context) (*running, error) {
	// As installed, it holds a lease, whose renewals count as writes.
	if err := t.operator.Start(ctx, "--leader-elect=true"); err != nil {
		return nil, err
	}
	hooks, err := t.box.Clientset.AdmissionregistrationV1().MutatingWebhookConfigurations().Get(ctx, "trimtab", metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(hooks.Webhooks, func(w admissionregistrationv1.MutatingWebhook) bool { return w.Name == sizingWebhook })
	if i < 0 {
		return nil, fmt.Errorf("the chart has no webhook %s", sizingWebhook)
	}
	pods := hooks.Webhooks[i].ClientConfig
	return &running{
		pids: []int{t.operator.PID()}, metricsURL: t.operator.MetricsURL + "/metrics", loopMetric: "trimtab_loop_duration_seconds",
		webhook: webhook{
			url: "https://" + t.operator.WebhookAddress + *pods.Service.Path, authority: pods.CABundle,
			serverName: pods.Service.Name + "." + pods.Service.Namespace + ".svc",
		},
		err: func() error {
			log, err := os.ReadFile(t.operator.Log)
			return errors.Join(t.operator.Err(), err, kit.CheckOperatorLog(log))
		},
		stop: t.operator.Kill, readsKubelets: true,
	}, nil
}

func (t *trimtab) advised(ctx context.Context) (int, error) {
	var list v1alpha1.SizingList
	err := t.box.Client.List(ctx, &list)
	return len(slices.DeleteFunc(list.Items, func(s v1alpha1.Sizing) bool { return len(s.Status.Containers) == 0 })), err
}
