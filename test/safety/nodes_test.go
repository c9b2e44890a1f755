package safety

import (
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/simnode"
)

// boxIn shrinks two pods from 4 CPUs on a node of 8, and lets another pod take the room. It returns the node and the pods.
func boxIn(t *testing.T, nodes *pool, ballastUses string) (string, []corev1.Pod) {
	t.Helper()
	full := nodes.add("full", "8", "32Gi")
	nodes.deploy(kit.App(nodes.ns, "api").Replicas(2).Requests("4", "64Mi").Uses("100m", "10Mi"))
	pods := bed.AwaitPods(t, nodes.ns, "api", 2, kit.Ready, requestIn(cpu, "100m", "150m"))
	nodes.fill(full, "7500m", ballastUses)
	return full, pods
}

func loadAPI(ns string) { bed.Nodes.SetUsage(target(ns, "api"), simnode.Use("3", "10Mi")) }

// awaitRelief fails if the app is ever without a ready pod, until one has its full size on the node.
func awaitRelief(t *testing.T, ns, node string) {
	t.Helper()
	kit.Eventually(t, "a pod has moved", func() error {
		pods := bed.Pods(t, ns, "api")
		if !slices.ContainsFunc(pods, func(p corev1.Pod) bool { return kit.Ready(&p) == nil }) {
			t.Fatal("api has lost its last ready pod")
		}
		return kit.Expect(slices.ContainsFunc(pods, func(p corev1.Pod) bool {
			return kit.CheckPods([]corev1.Pod{p}, 1, kit.Ready, runsOn(node), requestIn(cpu, "3", "4")) == nil
		}), "none is on %s at its size", node)
	})
}

func TestAPodThatStarvesOnAHotNodeIsMoved(t *testing.T) {
	ns, nodes := startPool(t)
	boxIn(t, nodes, "2")
	empty := nodes.add("empty", "8", "32Gi")
	loadAPI(ns)
	awaitRelief(t, ns, empty)
	kit.Must(t, says(bed.AwaitEntry(t, ns, "PodMoved").Message, "is full and uses 8"))
	// The node is no longer hot, so the other pod makes do with the part that fits.
	bed.AwaitSizing(t, ns, "deployment-api", condition(v1alpha1.ConditionApplied, "NodeFull"))
	kit.Consistently(t, 2*severalChecks, "only one pod moves", func() error {
		return kit.Expect(len(bed.Entries(t, ns, "PodMoved")) == 1, "another has")
	})
}

func TestNobodyMovesOffANodeThatIsFullAndIdle(t *testing.T) {
	ns, nodes := startPool(t)
	_, before := boxIn(t, nodes, "100m")
	nodes.add("empty", "8", "32Gi")
	loadAPI(ns)
	bed.AwaitSizing(t, ns, "deployment-api", condition(v1alpha1.ConditionApplied, "NodeFull"))
	stays(t, 2*severalChecks, ns, "api", 2, among(before))
}

func TestAHotNodeWithNowhereToGoRaisesAnAlertUntilANodeComes(t *testing.T) {
	ns, nodes := startPool(t)
	_, before := boxIn(t, nodes, "2")
	nodes.add("small", "2", "32Gi")
	loadAPI(ns)
	bed.AwaitSizing(t, ns, "deployment-api", condition(v1alpha1.ConditionHealthy, "NodeHot", "no other node has room", "Add a node"))
	stays(t, severalChecks, ns, "api", 2, among(before))
	awaitRelief(t, ns, nodes.add("large", "8", "32Gi"))
	bed.AwaitSizing(t, ns, "deployment-api", condition(v1alpha1.ConditionHealthy, "NoAlerts"))
}

func TestADisruptionBudgetKeepsAStarvingPod(t *testing.T) {
	ns, nodes := startPool(t)
	_, before := boxIn(t, nodes, "2")
	nodes.add("empty", "8", "32Gi")
	bed.Create(t, &policyv1.PodDisruptionBudget{ObjectMeta: metav1.ObjectMeta{Namespace: ns, Name: "api"}, Spec: policyv1.PodDisruptionBudgetSpec{
		MaxUnavailable: new(intstr.FromInt32(0)), Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": "api"}},
	}})
	loadAPI(ns)
	bed.AwaitSizing(t, ns, "deployment-api", condition(v1alpha1.ConditionHealthy, "NodeHot", "the disruption budget api never allows an eviction"))
	stays(t, severalChecks, ns, "api", 2, among(before))
}

func TestARunningPodIsNotMovedIntoWhateverLatestMeansByNow(t *testing.T) {
	ns, nodes := startPool(t)
	full := nodes.add("full", "8", "32Gi")
	nodes.deploy(kit.App(ns, "api").Image("example.test/api:latest").Replicas(2).Requests("4", "64Mi").Uses("100m", "10Mi"))
	before := bed.AwaitPods(t, ns, "api", 2, kit.Ready, requestIn(cpu, "100m", "150m"))
	nodes.fill(full, "7500m", "2")
	nodes.add("empty", "8", "32Gi")
	loadAPI(ns)
	bed.AwaitSizing(t, ns, "deployment-api", condition(v1alpha1.ConditionHealthy, "NodeHot", "another build of example.test/api:latest"))
	stays(t, severalChecks, ns, "api", 2, among(before))
}

func TestANeighbourMovesForAPodThatCannot(t *testing.T) {
	ns, nodes := startPool(t)
	full := nodes.add("full", "8", "32Gi")
	nodes.deploy(kit.App(ns, "lone").Requests("4", "64Mi").Uses("100m", "10Mi"))
	lone := bed.AwaitPods(t, ns, "lone", 1, kit.Ready, requestIn(cpu, "100m", "150m"))
	nodes.deploy(kit.App(ns, "api").Replicas(2).Requests("3500m", "64Mi").Uses("3", "10Mi"))
	bed.AwaitPods(t, ns, "api", 2, kit.Ready, runsOn(full))
	empty := nodes.add("empty", "8", "32Gi")
	bed.Nodes.SetUsage(target(ns, "lone"), simnode.Use("3", "10Mi"))
	awaitRelief(t, ns, empty)
	bed.AwaitPods(t, ns, "lone", 1, among(lone), requestIn(cpu, "3", "4"))
	kit.Must(t, says(bed.AwaitEntry(t, ns, "PodMoved").Message, "to make room for "+ns+"/lone-"))
}

// kubernetes-sigs/karpenter#3037
func TestAStartUpSizeNeverMakesAPodWaitForANode(t *testing.T) {
	ns, nodes := startPool(t)
	roomy := nodes.add("roomy", "8", "32Gi")
	bed.Nodes.SetLoad(target(ns, "api"), func(m simnode.Moment) simnode.Usage {
		if m.Age.Seconds() < 3 {
			return simnode.Use("2", "10Mi")
		}
		return simnode.Use("200m", "10Mi")
	})
	nodes.deploy(kit.App(ns, "api").Requests("250m", "64Mi"))
	// On a busy machine no reading may fall into a start, so the pod starts until one does.
	kit.Eventually(t, "a start-up size is published", func() error {
		drain(t, ns, "api", requestIn(cpu, "100m", "300m"))
		published := bed.AwaitSizing(t, ns, "deployment-api", kit.HasCondition(v1alpha1.ConditionUsageAvailable, "FreshReadings")).Status.Containers[0].CPU
		return kit.Expect(published.AtCreation.Request != nil, "it is not")
	})
	// The webhook lags behind the status, and a pod keeps its start-up size for only seconds.
	sizes := recordSizes(t, ns, "api", cpu)
	kit.Eventually(t, "a new pod gets it", func() error {
		drain(t, ns, "api")
		return kit.Expect(slices.Contains(sizes(), "2/0"), "pods have had %v", sizes())
	})

	tight := nodes.add("tight", "4", "32Gi")
	nodes.fill(tight, "3", "10m")
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: roomy}}
	bed.Update(t, node, func() { node.Labels[poolLabel] = "gone" })
	// Pods are tried until the webhook has seen the node go. Until then each gets its node by a resize.
	kit.Eventually(t, "a new pod is placed at once", func() error { return neverResized(&drain(t, ns, "api", runsOn(tight))[0]) })
}

func TestARescueIsNotCutToFitTodaysNodes(t *testing.T) {
	ns, nodes := startPool(t, onlyGrows)
	large := nodes.add("large", "4", "32Gi")
	nodes.deploy(kit.App(ns, "api").Requests("1", "4Gi").Limits("1", "4Gi").Uses("10m", "5Gi"))
	bed.AwaitPods(t, ns, "api", 1, kit.Ready, kit.HasLimits("1", "8Gi"))
	nodes.add("small", "4", "4Gi")
	kit.Must(t, bed.Nodes.RemoveNode(t.Context(), large))
	kit.Must(t, bed.Client.DeleteAllOf(t.Context(), &corev1.Pod{}, client.InNamespace(ns), client.GracePeriodSeconds(0)))
	bed.AwaitSizing(t, ns, "deployment-api", condition(v1alpha1.ConditionHealthy, "NoNodeRoom", "8Gi"))
	back := nodes.add("back", "4", "32Gi")
	bed.AwaitPods(t, ns, "api", 1, kit.Ready, kit.NeverRestarted, runsOn(back), kit.HasLimits("1", "8Gi"))
}

func TestARaiseGivesWayToAnotherWorkloadsPod(t *testing.T) {
	for name, create := range map[string]func(*pool, *kit.Workload){
		"Deployment": func(nodes *pool, w *kit.Workload) { nodes.deploy(w) },
		"DaemonSet": func(nodes *pool, w *kit.Workload) {
			set := w.DaemonSet()
			nodes.admit(&set.Spec.Template.Spec)
			bed.Create(nodes.t, set)
		},
	} {
		t.Run(name, func(t *testing.T) {
			ns, nodes := startPool(t, onlyGrows)
			nodes.add("only", "4", "32Gi")
			nodes.deploy(kit.App(ns, "api").Requests("500m", "64Mi").Uses("2500m", "10Mi"))
			before := bed.AwaitPods(t, ns, "api", 1, kit.Ready, requestIn(cpu, "2500m", "3200m"))
			create(nodes, kit.App(ns, "agent").Requests("2", "64Mi"))
			bed.AwaitPods(t, ns, "agent", 1, kit.Ready)
			kit.Must(t, says(bed.AwaitEntry(t, ns, "YieldsNode").Message, ns+"/agent-"))
			bed.AwaitPods(t, ns, "api", 1, among(before), hasCPU("2"))
		})
	}
}

func TestADeferredResizeGivesWayToANewPod(t *testing.T) {
	ns, nodes := startPool(t, onlyGrows, func(spec *v1alpha1.SizingPolicySpec) { spec.Timing.ResizeTimeout = seconds(3600) })
	nodes.fill(nodes.add("only", "4", "32Gi"), "2", "10m")
	// The operator sends such a resize only when it loses a race for the room, so this sends one in its name, for a container that it leaves alone.
	nodes.deploy(kit.App(ns, "api").Edit(func(c *corev1.Container) { c.Name = "ballast" }).Requests("500m", "64Mi"))
	pod := &bed.AwaitPods(t, ns, "api", 1, kit.Ready)[0]
	bed.Update(t, pod, func() {
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, v1alpha1.AnnotationResizedAt, time.Now().UTC().Format(time.RFC3339))
	})
	raised := pod.DeepCopy()
	raised.Spec.Containers[0].Resources.Requests = kit.Resources("3", "64Mi")
	kit.Must(t, bed.Client.SubResource("resize").Patch(t.Context(), raised, client.StrategicMergeFrom(pod)))
	bed.AwaitSizing(t, ns, "deployment-api", condition(v1alpha1.ConditionApplied, "ResizeDeferred"))

	nodes.deploy(kit.App(ns, "new").Requests("1", "64Mi"))
	bed.AwaitPods(t, ns, "new", 1, kit.Ready)
	after := bed.AwaitPods(t, ns, "api", 1, among([]corev1.Pod{*pod}), kit.NeverRestarted)
	kit.Must(t, between("request in the spec", after[0].Spec.Containers[0].Resources.Requests[cpu], "500m", "500m"))
}

func TestAMoveLeavesEachDeploymentOfAGroupItsPod(t *testing.T) {
	ns, nodes := startPool(t)
	full := nodes.add("full", "8", "32Gi")
	for _, name := range []string{"blue", "green"} {
		nodes.deploy(kit.App(ns, name).Label(v1alpha1.LabelWorkload, "shop").Requests("4", "64Mi").Uses("100m", "10Mi"))
	}
	blue := bed.AwaitPods(t, ns, "blue", 1, kit.Ready, requestIn(cpu, "100m", "150m"))
	bed.AwaitPods(t, ns, "green", 1, kit.Ready, requestIn(cpu, "100m", "150m"))
	nodes.fill(full, "7500m", "5")
	nodes.add("empty", "8", "32Gi")
	bed.Nodes.SetUsage(target(ns, "blue"), simnode.Use("3", "10Mi"))
	kit.Must(t, says(bed.AwaitEntry(t, ns, "NodeHot").Message, "no second replica"))
	bed.AwaitPods(t, ns, "blue", 1, among(blue))
}

func TestARaiseNeverPreemptsAPod(t *testing.T) {
	ns, nodes := startPool(t, onlyGrows)
	bed.Create(t, &schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: ns}, Value: 1000})
	only := nodes.add("only", "8", "32Gi")
	nodes.fill(only, "4", "10m")
	ballast := bed.Pods(t, ns, "ballast")
	api := kit.App(ns, "api").Requests("100m", "64Mi").Uses("2500m", "10Mi").Deployment()
	nodes.admit(&api.Spec.Template.Spec)
	api.Spec.Template.Spec.PriorityClassName = ns
	bed.Create(t, api)
	bed.AwaitPods(t, ns, "api", 1, kit.Ready, requestIn(cpu, "2500m", "3500m"))
	scale(t, api, 2)
	bed.AwaitPods(t, ns, "api", 2, kit.Ready)
	kit.Must(t, kit.CheckPods(bed.Pods(t, ns, "ballast"), 1, among(ballast)))
}

// A successor with no node stops all moves, so this runs alone.
func TestAMovedPodComesBackIfNoNodeIsAdded(t *testing.T) {
	ns := bed.Namespace(t)
	policy(t, ns, func(spec *v1alpha1.SizingPolicySpec) {
		spec.ExcludeContainers, spec.Timing.StuckAfter = []string{"ballast"}, seconds(4)
	})
	nodes := &pool{t, ns, map[string]string{poolLabel: ns, "karpenter.sh/nodepool": ns}}
	full, _ := boxIn(t, nodes, "2")
	loadAPI(ns)
	bed.AwaitEntry(t, ns, "PodMoved")
	kit.Must(t, says(bed.AwaitEntry(t, ns, "NoNodeRoom").Message, "waits for a new node"))
	bed.AwaitPods(t, ns, "api", 2, kit.Ready, runsOn(full))
	kit.Must(t, bed.Client.DeleteAllOf(t.Context(), &appsv1.Deployment{}, client.InNamespace(ns)))
}
