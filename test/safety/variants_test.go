package safety

import (
	"regexp"
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/simnode"
)

func (p *pool) daemons(w *kit.Workload) {
	p.t.Helper()
	set := w.DaemonSet()
	p.admit(&set.Spec.Template.Spec)
	bed.Create(p.t, set)
}

// onlyOn applies a check to the pods of one node.
func onlyOn(node string, check podCheck) podCheck {
	return func(pod *corev1.Pod) error {
		if pod.Spec.NodeName != node {
			return nil
		}
		return check(pod)
	}
}

func podOn(t *testing.T, ns, app, node string) corev1.Pod {
	t.Helper()
	pods := bed.Pods(t, ns, app)
	return pods[slices.IndexFunc(pods, func(pod corev1.Pod) bool { return pod.Spec.NodeName == node })]
}

// publishes waits until new pods of so many variants get a memory limit above the declared one.
func publishes(n int) func(*v1alpha1.Sizing) error {
	return func(sizing *v1alpha1.Sizing) error {
		raised := 0
		for _, c := range sizing.Status.Containers {
			if m := c.Memory; m.InForce.Limit != nil && m.InForce.Limit.Cmp(*m.Declared.Limit) > 0 && m.AtCreation.Limit == nil {
				raised++
			}
		}
		return kit.Expect(raised == n, "%d variants have a raised limit for new pods, not %d", raised, n)
	}
}

func expectRescues(t *testing.T, ns string, n int) {
	t.Helper()
	kit.Eventually(t, "the rescues are in the journal", func() error {
		rescues := bed.Entries(t, ns, "OOMKilled")
		return kit.Expect(len(rescues) == n, "there were %d rescues, not %d", len(rescues), n)
	})
}

var scannedByNode = regexp.MustCompile(`app \(node-32cpu-64gi\) +1 .*200Mi -> 3.*\n.*app \(node-2cpu-2gi\) +1 .*200Mi -> 1\d\dMi`)

func TestADaemonSetRunsOnASmallNodeThatJoins(t *testing.T) {
	ns, nodes := startPool(t, onlyGrows)
	large := nodes.add("large", "32", "64Gi")
	nodes.daemons(kit.App(ns, "agent").Requests("10m", "200Mi").Uses("5m", "100Mi"))
	first := bed.AwaitPods(t, ns, "agent", 1, kit.Ready)[0]
	bed.Nodes.SetUsage(simnode.Target{Namespace: ns, Pod: first.Name}, simnode.Use("5m", "3Gi"))
	grown := onlyOn(large, requestIn(memory, "3Gi", "5Gi"))
	bed.AwaitPods(t, ns, "agent", 1, grown)

	small := nodes.add("small", "2", "2Gi")
	asDeclared := onlyOn(small, kit.HasRequests("10m", "200Mi"))
	bed.AwaitPods(t, ns, "agent", 2, kit.Ready, grown, asDeclared, onlyOn(small, neverResized))
	stays(t, severalChecks, ns, "agent", 2, grown, asDeclared)
	kit.Eventually(t, "a scan lists each size of node", func() error {
		table := bed.CLI(t, "scan", "-n", ns, "--sample-for", "0")
		return kit.Expect(scannedByNode.MatchString(table), "it prints:\n%s", table)
	})

	// Nodes of one instance type differ a little, and share a size.
	alike := nodes.add("alike", "31850m", "62Gi")
	bed.AwaitPods(t, ns, "agent", 3, kit.Ready, grown, asDeclared, onlyOn(alike, requestIn(memory, "3Gi", "5Gi")))
}

func TestADaemonSetIsRescuedOnlyOnTheSizeOfNodeThatNeedsIt(t *testing.T) {
	ns, nodes := startPool(t, onlyGrows)
	large, small := nodes.add("large", "32", "64Gi"), nodes.add("small", "2", "2Gi")
	nodes.daemons(kit.App(ns, "agent").Requests("10m", "128Mi").Limits("", "128Mi").Uses("5m", "20Mi"))
	bed.AwaitPods(t, ns, "agent", 2, kit.Ready)
	bed.Nodes.SetUsage(simnode.Target{Namespace: ns, Pod: podOn(t, ns, "agent", small).Name}, simnode.Use("5m", "150Mi"))
	rescued, asDeclared := onlyOn(small, limitIn(memory, "256Mi", "264Mi")), onlyOn(large, kit.HasLimits("", "128Mi"))
	bed.AwaitPods(t, ns, "agent", 2, kit.Ready, rescued, asDeclared)
	bed.AwaitSizing(t, ns, "daemonset-agent", publishes(1))
	drain(t, ns, "agent", rescued, asDeclared, neverResized)
	expectRescues(t, ns, 1)
}

func TestADaemonSetsPodThatCannotBeResizedIsReplacedAtTheSizeForItsNode(t *testing.T) {
	ns, nodes := startPool(t, onlyGrows, func(spec *v1alpha1.SizingPolicySpec) { spec.Mode = v1alpha1.ModeOnCreate })
	nodes.add("large", "32", "64Gi")
	nodes.add("small", "2", "2Gi")
	nodes.daemons(starved(ns, "agent"))
	bed.AwaitPods(t, ns, "agent", 2, kit.Ready, neverResized, kit.HasLimits("", "256Mi"))
	expectRescues(t, ns, 2)
}

func colour(ns, name, bytes string) *kit.Workload {
	return kit.App(ns, name).Label(v1alpha1.LabelWorkload, "shop").Requests("10m", bytes).Limits("", bytes).Uses("5m", "100Mi")
}

func TestBlueAndGreenEachKeepTheirOwnRescue(t *testing.T) {
	ns, _ := start(t, onlyGrows)
	bed.Create(t, colour(ns, "blue", "64Mi").Deployment(), colour(ns, "green", "80Mi").Deployment())
	limits := map[string]podCheck{"blue": limitIn(memory, "128Mi", "136Mi"), "green": limitIn(memory, "160Mi", "168Mi")}
	for app, limit := range limits {
		bed.AwaitPods(t, ns, app, 1, kit.Ready, limit)
	}
	bed.AwaitSizing(t, ns, v1alpha1.WorkloadReference{APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.KindGroup, Name: "shop"}.SizingName(), publishes(2))
	for _, app := range []string{"blue", "green", "blue", "green"} {
		drain(t, ns, app, limits[app], kit.NeverRestarted)
	}
	expectRescues(t, ns, 2)
}

func TestAPodOfAPausedRolloutsOlderTemplateComesBackRescued(t *testing.T) {
	ns, _ := start(t, onlyGrows)
	api := starved(ns, "api").Deployment()
	bed.Create(t, api)
	rescued := limitIn(memory, "256Mi", "264Mi")
	bed.AwaitPods(t, ns, "api", 1, kit.Ready, rescued)
	bed.Update(t, api, func() {
		api.Spec.Paused, api.Spec.Template = true, starved(ns, "api").Requests("10m", "1Gi").Limits("", "1Gi").Template()
	})
	bed.AwaitSizing(t, ns, "deployment-api", publishes(1), func(s *v1alpha1.Sizing) error {
		return kit.Expect(s.Status.Containers[0].Memory.Declared.Limit.String() == "1Gi", "the default entry is not the new template's")
	})
	drain(t, ns, "api", rescued, kit.NeverRestarted)
	expectRescues(t, ns, 1)

	bed.Update(t, api, func() { api.Spec.Paused = false })
	bed.AwaitPods(t, ns, "api", 1, kit.Ready, kit.HasLimits("", "1Gi"))
	bed.AwaitSizing(t, ns, "deployment-api", func(s *v1alpha1.Sizing) error {
		return kit.Expect(len(s.Status.Containers) == 1, "the status has %d entries", len(s.Status.Containers))
	})
}

func TestAPodBehindAPartitionComesBackRescued(t *testing.T) {
	ns, _ := start(t, onlyGrows)
	db := starved(ns, "db").Replicas(2).StatefulSet()
	bed.Create(t, db)
	rescued := limitIn(memory, "256Mi", "264Mi")
	bed.AwaitPods(t, ns, "db", 2, kit.Ready, rescued)
	bed.Update(t, db, func() {
		db.Spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateStatefulSetStrategy{Partition: new(int32(1))}
		db.Spec.Template = starved(ns, "db").Requests("10m", "1Gi").Limits("", "1Gi").Template()
	})
	ownSize := func(pod *corev1.Pod) error {
		if pod.Name == "db-0" {
			return rescued(pod)
		}
		return kit.HasLimits("", "1Gi")(pod)
	}
	bed.AwaitPods(t, ns, "db", 2, kit.Ready, ownSize)
	bed.AwaitSizing(t, ns, "statefulset-db", publishes(1))
	drain(t, ns, "db", ownSize, kit.NeverRestarted)
	expectRescues(t, ns, 1)
}

func TestARollbackKeepsItsRescue(t *testing.T) {
	ns, _ := start(t, onlyGrows)
	api := starved(ns, "api").Deployment()
	bed.Create(t, api)
	rescued := limitIn(memory, "256Mi", "264Mi")
	bed.AwaitPods(t, ns, "api", 1, kit.Ready, rescued)
	bed.Update(t, api, func() { api.Spec.Template = starved(ns, "api").Requests("10m", "1Gi").Limits("", "1Gi").Template() })
	bed.AwaitPods(t, ns, "api", 1, kit.Ready, kit.HasLimits("", "1Gi"))

	// The pods now need little, so only the memory of the rescue can give them more than the template.
	bed.Nodes.SetUsage(target(ns, "api"), simnode.Use("5m", "20Mi"))
	bed.Update(t, api, func() { api.Spec.Template = starved(ns, "api").Template() })
	bed.AwaitPods(t, ns, "api", 1, kit.Ready, rescued)
	expectRescues(t, ns, 1)
}
