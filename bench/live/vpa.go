package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	vpav1 "k8s.io/autoscaler/vertical-pod-autoscaler/pkg/apis/autoscaling.k8s.io/v1"
	vpaclient "k8s.io/autoscaler/vertical-pod-autoscaler/pkg/client/clientset/versioned/typed/autoscaling.k8s.io/v1"
	"k8s.io/autoscaler/vertical-pod-autoscaler/pkg/recommender/logic"
	"k8s.io/autoscaler/vertical-pod-autoscaler/pkg/recommender/model"

	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/test/pki"
	"trimtab.dev/trimtab/test/process"
	"trimtab.dev/trimtab/test/programs"
	"trimtab.dev/trimtab/test/sandbox"
)

const vpaModule = "k8s.io/autoscaler/vertical-pod-autoscaler"

var vpaPrograms = []string{"recommender", "updater", "admission-controller"}

// vpaDefaults are the recommender's default flags.
var vpaDefaults = logic.RecommendationConfig{
	SafetyMarginFraction: 0.15, PodMinCPUMillicores: 25, PodMinMemoryMb: 250,
	TargetCPUPercentile: 0.9, LowerBoundCPUPercentile: 0.5, UpperBoundCPUPercentile: 0.95,
	TargetMemoryPercentile: 0.9, LowerBoundMemoryPercentile: 0.5, UpperBoundMemoryPercentile: 0.95,
	ConfidenceIntervalCPU: 24 * time.Hour, ConfidenceIntervalMemory: 24 * time.Hour,
}

type vpa struct {
	binaries []string
	// manifests is the folder of VPA's own CRDs and roles.
	manifests string
	interval  time.Duration
	box       *sandbox.Sandbox
	api       vpaclient.AutoscalingV1Interface
}

// buildVPA compiles the release that this module names, with the dependencies that the release itself names.
func buildVPA(ctx context.Context, interval time.Duration) (*vpa, error) {
	root, err := programs.Root()
	if err != nil {
		return nil, err
	}
	found, err := exec.CommandContext(ctx, "go", "-C", filepath.Join(root, "bench"), "list", "-m", "-f", "{{.Dir}}", vpaModule).Output()
	if err != nil {
		return nil, fmt.Errorf("finding the source of %s: %w", vpaModule, err)
	}
	source := strings.TrimSpace(string(found))
	v := &vpa{interval: interval, manifests: filepath.Join(source, "deploy")}
	for _, name := range vpaPrograms {
		binary, err := programs.Build(ctx, source, "./pkg/"+name, "vpa-"+name)
		if err != nil {
			return nil, err
		}
		v.binaries = append(v.binaries, binary)
	}
	model.GetAggregationsConfig() // fills a global on first use, which must not happen in parallel
	return v, nil
}

func (*vpa) name() string { return "VPA" }

func (v *vpa) install(ctx context.Context, box *sandbox.Sandbox) (err error) {
	for _, file := range []string{"vpa-v1-crd-gen.yaml", "vpa-rbac.yaml"} {
		if err := box.ApplyFile(ctx, filepath.Join(v.manifests, file)); err != nil {
			return err
		}
	}
	v.box = box
	v.api, err = vpaclient.NewForConfig(box.Config)
	return err
}

func (v *vpa) adopt(ctx context.Context, w *workload, replicas int) ([]size.Amounts, error) {
	aggregates := model.ContainerNameToAggregateStateMap{}
	for _, c := range w.containers {
		aggregate := model.NewAggregateContainerState()
		pod := model.NewContainerState(nil, aggregate)
		for at, usage := range c.lastWeek(time.Now()) {
			pod.AddSample(&model.ContainerUsageSample{MeasureStart: at, Resource: model.ResourceCPU, Usage: model.ResourceAmount(usage[size.CPU])})
			pod.AddSample(&model.ContainerUsageSample{MeasureStart: at, Resource: model.ResourceMemory, Usage: model.ResourceAmount(usage[size.Memory])})
		}
		// Its confidence counts on a sample a minute from each pod.
		aggregate.TotalSamplesCount *= replicas * int(historyStep/time.Minute)
		aggregates[c.name] = aggregate
		saved, err := aggregate.SaveToCheckpoint()
		if err != nil {
			return nil, err
		}
		if _, err := v.api.VerticalPodAutoscalerCheckpoints(w.namespace).Create(ctx, &vpav1.VerticalPodAutoscalerCheckpoint{
			ObjectMeta: metav1.ObjectMeta{Name: w.name + "-" + c.name},
			Spec:       vpav1.VerticalPodAutoscalerCheckpointSpec{VPAObjectName: w.name, ContainerName: c.name}, Status: *saved,
		}, metav1.CreateOptions{}); err != nil {
			return nil, err
		}
	}
	recommended := logic.CreatePodResourceRecommender(vpaDefaults).GetRecommendedPodResources(aggregates)
	var requests []size.Amounts
	for _, c := range w.containers {
		target := recommended[c.name].Target
		requests = append(requests, size.Amounts{int64(target[model.ResourceCPU]), int64(target[model.ResourceMemory])})
	}
	mode := vpav1.UpdateModeInPlaceOrRecreate
	if w.starved {
		mode = vpav1.UpdateModeOff
	}
	_, err := v.api.VerticalPodAutoscalers(w.namespace).Create(ctx, &vpav1.VerticalPodAutoscaler{
		ObjectMeta: metav1.ObjectMeta{Name: w.name},
		Spec: vpav1.VerticalPodAutoscalerSpec{
			TargetRef:    &autoscalingv1.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Name: w.name},
			UpdatePolicy: &vpav1.PodUpdatePolicy{UpdateMode: &mode},
		},
	}, metav1.CreateOptions{})
	return requests, err
}

func (v *vpa) enable(ctx context.Context, w *workload) error {
	patch := fmt.Appendf(nil, `{"spec": {"updatePolicy": {"updateMode": %q}}}`, vpav1.UpdateModeInPlaceOrRecreate)
	_, err := v.api.VerticalPodAutoscalers(w.namespace).Patch(ctx, w.name, types.MergePatchType, patch, metav1.PatchOptions{})
	return err
}

func (v *vpa) start(ctx context.Context) (*running, error) {
	ports, err := process.FreePorts(len(vpaPrograms) + 1)
	if err != nil {
		return nil, err
	}
	webhookPort, cert := ports[len(vpaPrograms)], filepath.Join(v.box.Dir, "vpa-webhook")
	authority, err := pki.NewAuthority()
	if err != nil {
		return nil, err
	}
	pair, err := authority.Server("127.0.0.1")
	if err := errors.Join(err, pair.Write(cert)); err != nil {
		return nil, err
	}
	flags := map[string][]string{
		"recommender": {"--recommender-interval=" + v.interval.String()},
		"updater":     {"--updater-interval=" + v.interval.String()},
		// No pod is created in its turn, so the API server need not know of the webhook.
		"admission-controller": {"--register-webhook=false", fmt.Sprint("--port=", webhookPort), "--tls-cert-file=" + cert + ".crt", "--tls-private-key=" + cert + ".key"},
	}
	var children []*process.Process
	r := &running{
		metricsURL: fmt.Sprintf("http://127.0.0.1:%d/metrics", ports[0]), loopMetric: "vpa_recommender_execution_latency_seconds",
		webhook: webhook{url: fmt.Sprintf("https://127.0.0.1:%d/", webhookPort), authority: authority.Cert},
		err: func() (err error) {
			for _, child := range children {
				err = errors.Join(err, child.Err())
			}
			return err
		},
		stop: func() {
			for _, child := range children {
				child.Kill()
			}
		},
	}
	for i, name := range vpaPrograms {
		child, err := v.run(ctx, i, append(flags[name], fmt.Sprint("--address=127.0.0.1:", ports[i])))
		if err != nil {
			r.stop()
			return nil, err
		}
		children, r.pids = append(children, child), append(r.pids, child.PID())
	}
	return r, nil
}

// run starts a program with the rights of its own ServiceAccount.
func (v *vpa) run(ctx context.Context, program int, flags []string) (*process.Process, error) {
	name := "vpa-" + vpaPrograms[program]
	kubeconfig, err := v.box.KubeconfigFor(ctx, metav1.NamespaceSystem, name)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(v.binaries[program], append(flags, "--kubeconfig="+kubeconfig)...)
	cmd.Env = append(os.Environ(), "NAMESPACE="+metav1.NamespaceSystem)
	return process.StartCommand(filepath.Join(v.box.Dir, name+".log"), cmd)
}

func (v *vpa) advised(ctx context.Context) (int, error) {
	list, err := v.api.VerticalPodAutoscalers(metav1.NamespaceAll).List(ctx, metav1.ListOptions{})
	if err != nil {
		return 0, err
	}
	return len(slices.DeleteFunc(list.Items, func(v vpav1.VerticalPodAutoscaler) bool { return v.Status.Recommendation == nil })), nil
}
