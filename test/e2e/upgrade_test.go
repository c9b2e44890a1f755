//go:build e2e

package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
	"trimtab.dev/trimtab/internal/install/version"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/programs"
)

const earlierRelease, earlierVersion = "f6eaffa", "0.1.0"

func TestInstallOverAnEarlierReleaseThatIsSizing(t *testing.T) {
	changesTheInstallation(t)
	root, err := programs.Root()
	kit.Must(t, err)
	source := earlierSource(t, root)
	earlier := *bed.Cluster
	earlier.Binary, err = programs.Build(t.Context(), source, "./cmd/trimtab", "trimtab-"+earlierRelease)
	kit.Must(t, err)
	// As in a user's registry, each release has its version as the tag, so the upgrade names no image.
	repository := bed.Repository(fmt.Sprintf("trimtab-upgrade-%d", time.Now().Unix()))
	earlierImage, image := repository+":"+earlierVersion, repository+":"+version.Version
	kit.Must(t, kit.Expect(image != earlierImage, "this build has the version of %s, so an upgrade would keep that release's image", earlierRelease))
	kit.Must(t, errors.Join(bed.AddImageAs(t.Context(), earlierImage, earlier.Binary+":/trimtab"), bed.AddImageAs(t.Context(), image, bed.Binary+":/trimtab")))
	removeTrimtab(t)

	t.Run("with the command", func(t *testing.T) {
		t.Cleanup(func() { removeTrimtab(t) })
		earlier.CLI(t, "install", "--image", earlierImage)
		upgradeHarmsNothing(t, &earlier, image, func() { bed.CLI(t, "install") })
		if back := earlier.Run(t, "install"); back.Code == 0 || !strings.Contains(back.Stderr, "--allow-downgrade") {
			t.Errorf("the earlier command must refuse to install over this release, but gave %+v", back)
		}
	})
	t.Run("with Helm", func(t *testing.T) {
		helm := func(verb, checkout string, flags ...string) {
			bed.Helm(t, append([]string{verb, "trimtab", filepath.Join(checkout, "charts", "trimtab"), "-n", operatorNamespace, "--wait"}, flags...)...)
		}
		t.Cleanup(func() {
			bed.Helm(t, "uninstall", "trimtab", "-n", operatorNamespace, "--wait", "--ignore-not-found")
			removeTrimtab(t)
		})
		helm("install", source, "--create-namespace", "--set", "image.repository="+repository)
		upgradeHarmsNothing(t, &earlier, image, func() {
			kubectl, err := programs.Find(t.Context(), "kubectl")
			kit.Must(t, err)
			dir := t.TempDir()
			kit.Must(t, os.WriteFile(filepath.Join(dir, "crds.yaml"), []byte(bed.Helm(t, "show", "crds", filepath.Join(root, "charts", "trimtab"))), 0o600))
			command(t, dir, kubectl, "--kubeconfig", bed.Kubeconfig, "--cache-dir", dir, "apply", "--server-side", "--force-conflicts", "-f", "crds.yaml")
			helm("upgrade", root, "--reset-then-reuse-values")
		})
	})
}

// earlierSource unpacks the release from git's history. The folder is always the same, so that Go compiles it once.
func earlierSource(t *testing.T, root string) string {
	t.Helper()
	if err := exec.CommandContext(t.Context(), "git", "-C", root, "cat-file", "-e", earlierRelease+"^{commit}").Run(); err != nil {
		t.Skipf("this copy of the source lacks the commit %s (%v); in a shallow clone, run git fetch --unshallow", earlierRelease, err)
	}
	cache, err := programs.CacheDir()
	kit.Must(t, err)
	dir, archive := filepath.Join(cache, "source-"+earlierRelease), filepath.Join(t.TempDir(), "source.tar")
	kit.Must(t, errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o755)))
	command(t, root, "git", "archive", "-o", archive, earlierRelease)
	command(t, dir, "tar", "-xf", archive)
	return dir
}

// removeTrimtab leaves the cluster as it was before the first install.
func removeTrimtab(t *testing.T) {
	t.Helper()
	ctx, home := context.WithoutCancel(t.Context()), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: operatorNamespace}}
	kit.Must(t, trimtab(ctx, "uninstall", "--purge", "--yes"))
	kit.Must(t, kit.Poll(ctx, kit.Patience, func() error {
		if err := bed.Client.Delete(ctx, home); err != nil {
			return client.IgnoreNotFound(err)
		}
		return errors.New("the namespace " + operatorNamespace + " is still there")
	}))
}

// steady is a workload whose pods must run on through an upgrade, within a size.
type steady struct {
	namespace, name string
	replicas        int
	sized           func(*corev1.Pod) error
	pods            []corev1.Pod
}

func (s *steady) undisturbed(pod *corev1.Pod) error {
	i := slices.IndexFunc(s.pods, func(p corev1.Pod) bool { return p.UID == pod.UID })
	if i < 0 {
		return errors.New("it is a new pod")
	}
	restarts := kit.Status(pod, "app").RestartCount - kit.Status(&s.pods[i], "app").RestartCount
	return errors.Join(kit.Expect(restarts == 0, "it restarted %d times", restarts), sameRunAs(&s.pods[i])(pod), kit.Ready(pod), s.sized(pod))
}

func upgradeHarmsNothing(t *testing.T, earlier *kit.Cluster, image string, upgrade func()) {
	// One namespace has short waits. The other has the shipped policy, under which only rescues come this soon.
	quick, shipped := bed.Namespace(t), bed.Namespace(t)
	bed.Policy(t, quick, shortWaits, func(spec *v1alpha1.SizingPolicySpec) { spec.ExcludeContainers = []string{"ballast"} })
	earlier.CLI(t, "enable", shipped)
	// A limit comes down after seven warm-ups, so the Guaranteed pod gets a shorter one.
	quickest := bed.Namespace(t)
	bed.Policy(t, quickest, shortWaits, func(spec *v1alpha1.SizingPolicySpec) {
		spec.Resources, spec.Strategy.Adaptive.WarmUp = []v1alpha1.ResourceName{"cpu"}, v1alpha1.NewDuration(5*time.Second)
	})
	// A deferred resize keeps the new operator off the node until the earlier one withdraws it, by default after 5 minutes.
	full := bed.Namespace(t)
	bed.Policy(t, full, shortWaits, func(spec *v1alpha1.SizingPolicySpec) {
		spec.Timing.ResizeTimeout, spec.Timing.RetryAfter = v1alpha1.NewDuration(30*time.Second), v1alpha1.NewDuration(time.Minute)
	})
	idle := bed.App(quick, "idle").Replicas(2).Requests("200m", "256Mi").Deployment()
	bed.Create(t, idle,
		bed.App(quick, "starved", "-cpu=100").Requests("20m", "32Mi").Deployment(),
		bed.App(quick, "peaky").Requests("10m", "32Mi").Deployment(),
		bed.App(quickest, "guaranteed").Requests("200m", "128Mi").Limits("200m", "128Mi").Deployment(),
		bed.App(shipped, "hungry", "-mem=80").Requests("20m", "64Mi").Limits("", "64Mi").Deployment(),
		bed.App(full, "crowded").Requests("10m", "32Mi").Deployment())
	small := requestsBetween(kit.Resources("10m", "32Mi"), kit.Resources("50m", "64Mi"))
	coversPeak := requestsBetween(kit.Resources("", "200Mi"), kit.Resources("", "400Mi"))
	workloads := []*steady{
		{namespace: quick, name: "peaky", replicas: 1, sized: coversPeak},
		{namespace: quick, name: "idle", replicas: 2, sized: small},
		{namespace: quick, name: "starved", replicas: 1, sized: requestsBetween(kit.Resources("90m", ""), kit.Resources("300m", ""))},
		{namespace: shipped, name: "hungry", replicas: 1, sized: hasLimitNear(128 << 20)},
		{namespace: quickest, name: "guaranteed", replicas: 1, sized: kit.HasLimits("", "128Mi")},
		{namespace: full, name: "crowded", replicas: 1, sized: kit.NeverRestarted},
	}
	peaky := &bed.AwaitPods(t, quick, "peaky", 1, kit.Ready)[0]
	bed.Use(t, peaky, 0, 200)
	for _, w := range workloads {
		w.pods = bed.AwaitPods(t, w.namespace, w.name, w.replicas, kit.Ready, w.sized, bed.InContainerCgroup(t))
	}
	bed.Use(t, peaky, 0, 0) // From now on, only history says that it needs this much.
	bed.AwaitPods(t, quickest, "guaranteed", 1, requestsBetween(kit.Resources("10m", ""), kit.Resources("150m", "")), bed.InCgroup(t))
	raised, makeRoom := startAResizeThatWaits(t, earlier, full, quick)
	journal := bed.Journal(t, shipped)

	// A rescue of three doublings begins as the upgrade does.
	start := time.Now()
	bed.Create(t, bed.App(shipped, "late", "-mem=400").Requests("20m", "64Mi").Limits("", "64Mi").Deployment())
	stopWatching := watchUpgrade(t, workloads)
	upgrade()
	operator := awaitComponent(t, "operator", kit.Ready, func(pod *corev1.Pod) error {
		return kit.Expect(pod.Spec.Containers[0].Image == image, "it runs %s", pod.Spec.Containers[0].Image)
	})
	t.Logf("the earlier operator was gone %s after the upgrade began", time.Since(start).Round(time.Second))

	// As the changelog says, a Guaranteed pod gets its declared limit back in place.
	bed.AwaitPods(t, quickest, "guaranteed", 1, kit.HasLimits("200m", "128Mi"), bed.InCgroup(t))
	bed.AwaitPods(t, shipped, "late", 1, kit.Ready, hasLimitNear(512<<20), bed.InContainerCgroup(t))
	makeRoom()
	bed.AwaitPods(t, full, "crowded", 1, kit.HasRequests("", raised), bed.InCgroup(t))
	kit.Consistently(t, 40*time.Second, "idle readings for twice the warm-up shrink nothing", func() error {
		return kit.CheckPods(bed.Pods(t, quick, "peaky"), 1, coversPeak)
	})
	for _, w := range workloads {
		bed.AwaitPods(t, w.namespace, w.name, w.replicas, w.undisturbed, bed.InContainerCgroup(t))
	}
	histories := stopWatching()

	// Only a resize raises a pod's generation, so at generation 1 the size is the one it was admitted with.
	admitted := func(pod *corev1.Pod) error { return kit.Expect(pod.Generation == 1, "it was resized") }
	for _, w := range workloads[:4] {
		kit.Must(t, bed.Client.DeleteAllOf(t.Context(), &corev1.Pod{}, client.InNamespace(w.namespace), client.MatchingLabels{"app": w.name}))
		bed.AwaitPods(t, w.namespace, w.name, w.replicas, kit.Ready, kit.NeverRestarted, admitted, w.sized, bed.InCgroup(t))
	}
	expectTemplateUntouched(t, idle)
	now := bed.Journal(t, shipped)
	for _, entry := range journal {
		if !slices.ContainsFunc(now, func(e v1alpha1.JournalEntry) bool { return e.Workload == entry.Workload && e.Reason == entry.Reason }) {
			t.Errorf("the journal lost %+v", entry)
		}
	}
	t.Log(bed.CLI(t, "doctor"))
	log, err := bed.Clientset.CoreV1().Pods(operator.Namespace).GetLogs(operator.Name, &corev1.PodLogOptions{}).DoRaw(t.Context())
	kit.Must(t, errors.Join(err, kit.CheckOperatorLog(log)))
	awaitComponent(t, "operator", samePodAs([]corev1.Pod{*operator}), kit.NeverRestarted)

	scaleOperator(t, 0) // It saves every history on its way out.
	for _, w := range workloads {
		key := client.ObjectKey{Namespace: w.namespace, Name: "deployment-" + w.name}
		expectHistoryCarriedOver(t, key, histories[key], start)
	}
	for _, ns := range []string{quick, quickest, shipped, full} {
		kit.Must(t, bed.Client.DeleteAllOf(t.Context(), &appsv1.Deployment{}, client.InNamespace(ns)))
	}
}

// startAResizeThatWaits has the operator send the pod of "crowded" a memory request for which a neighbour leaves no room.
func startAResizeThatWaits(t *testing.T, user *kit.Cluster, namespace, neighbours string) (request string, makeRoom func()) {
	t.Helper()
	var node corev1.Node
	kit.Must(t, bed.Client.Get(t.Context(), client.ObjectKey{Name: bed.Pods(t, namespace, "crowded")[0].Spec.NodeName}, &node))
	request = resource.NewQuantity(node.Status.Allocatable.Memory().Value()>>20*55/100<<20, resource.BinarySI).String()
	neighbour := bed.App(neighbours, "neighbour").Edit(func(c *corev1.Container) { c.Name = "ballast" }).Requests("10m", request).OnNode(node.Name).Pod()
	bed.Create(t, neighbour)
	bed.AwaitPods(t, neighbours, "neighbour", 1, kit.Ready)
	bed.AwaitSizing(t, namespace, "deployment-crowded")
	user.CLI(t, "set", "deploy/crowded", "-n", namespace, "--memory-request", request, "--timeout", "0")
	bed.AwaitPods(t, namespace, "crowded", 1, func(pod *corev1.Pod) error {
		pending := kit.Condition(pod, corev1.PodResizePending)
		return kit.Expect(pending.Reason == corev1.PodReasonDeferred, "the kubelet has not deferred a resize: %+v", pending)
	})
	return request, func() { kit.Must(t, bed.Client.Delete(t.Context(), neighbour)) }
}

// watchUpgrade checks the workloads all the time, until stop is called. That returns the last histories that the earlier release saved.
func watchUpgrade(t *testing.T, workloads []*steady) (stop func() map[client.ObjectKey]*v1alpha1.UsageHistory) {
	histories := map[client.ObjectKey]*v1alpha1.UsageHistory{}
	ctx, cancel := context.WithCancel(t.Context())
	look := func() (err error) {
		var stored v1alpha1.UsageHistoryList
		if bed.Client.List(ctx, &stored) == nil { // The kind is being replaced, so a list may fail.
			for _, history := range stored.Items {
				if history.Format < state.Format {
					histories[client.ObjectKeyFromObject(&history)] = &history
				}
			}
		}
		for _, w := range workloads {
			var pods corev1.PodList
			listErr := bed.Client.List(ctx, &pods, client.InNamespace(w.namespace), client.MatchingLabels{"app": w.name})
			if harm := errors.Join(listErr, kit.CheckPods(pods.Items, w.replicas, w.undisturbed)); harm != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", w.name, harm))
			}
		}
		return err
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		for tick := time.Tick(kit.PollInterval); ctx.Err() == nil; <-tick {
			placeWaitingPods(ctx, workloads[0].pods[0].Spec.NodeName)
			if err := look(); err != nil && ctx.Err() == nil {
				t.Errorf("during the upgrade: %v", err)
				return
			}
		}
	}()
	t.Cleanup(func() { <-done })
	return func() map[client.ObjectKey]*v1alpha1.UsageHistory {
		cancel()
		<-done
		return histories
	}
}

// placeWaitingPods stands in for a second node. The scheduler counts a deferred resize as granted, so it puts
// nothing more on that node, not even the new operator. The kubelet still has the room.
func placeWaitingPods(ctx context.Context, node string) {
	var pods corev1.PodList
	_ = bed.Client.List(ctx, &pods, client.MatchingFields{"spec.nodeName": ""}) // The next look tries again, as it does after a lost race below.
	for _, pod := range pods.Items {
		if kit.Condition(&pod, corev1.PodScheduled).Reason == corev1.PodReasonUnschedulable {
			binding := &corev1.Binding{ObjectMeta: metav1.ObjectMeta{Name: pod.Name}, Target: corev1.ObjectReference{Kind: "Node", Name: node}}
			_ = bed.Clientset.CoreV1().Pods(pod.Namespace).Bind(ctx, binding, metav1.CreateOptions{})
		}
	}
}

func expectHistoryCarriedOver(t *testing.T, key client.ObjectKey, before *v1alpha1.UsageHistory, upgrade time.Time) {
	t.Helper()
	if before == nil || before.SavedAt.Time.Before(upgrade.Truncate(time.Second)) {
		t.Errorf("the earlier operator did not save %s on its way out", key)
		return
	}
	var after v1alpha1.UsageHistory
	kit.Must(t, bed.Client.Get(t.Context(), key, &after))
	if after.UID != before.UID || after.Format != state.Format {
		t.Errorf("%s was not converted in place: it has format %d and the UID %s, after %s", key, after.Format, after.UID, before.UID)
	}
	open := func(history *v1alpha1.UsageHistory) *state.Container {
		workload, err := state.Decode(history.Format, history.Data)
		kit.Must(t, err)
		container := workload.Find("app")
		kit.Must(t, kit.Expect(container != nil, "format %d of %s lacks the container", history.Format, key))
		return container
	}
	was, is := open(before), open(&after)
	if diff := cmp.Diff([]any{was.Kills, was.Decisions.RescuedLimit}, []any{is.Kills, is.Decisions.RescuedLimit}); diff != "" {
		t.Errorf("the kills or the rescue of %s changed:\n%s", key, diff)
	}
	if is.Usage.Covered() < was.Usage.Covered() {
		t.Errorf("%s covered %s, and now covers %s", key, was.Usage.Covered(), is.Usage.Covered())
	}
	for _, r := range size.Resources {
		// A peak is rounded when its five minutes end.
		if then, now := was.Usage.Peak(r, time.Hour), is.Usage.Peak(r, time.Hour); now < 0.99*then {
			t.Errorf("the peak of %s in %s fell from %.0f to %.0f", r.Name(), key, then, now)
		}
	}
	t.Logf("%s: %s of history became %s, with %d kills", key.Name, was.Usage.Covered(), is.Usage.Covered(), len(is.Kills))
}
