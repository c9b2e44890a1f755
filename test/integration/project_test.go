package integration

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/project"
	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/test/kit"
)

// projectFor creates a project that the user NAME-owner owns and NAME-member reads, and waits until they have access.
func projectFor(t *testing.T, flags ...string) (name string, owner *kit.Cluster) {
	t.Helper()
	name = kit.Name(t)
	bed.CLI(t, append([]string{"project", "create", name, "--timeout=2m", "--owner=user:" + name + "-owner", "--member=user:" + name + "-member"}, flags...)...)
	t.Cleanup(func() {
		kit.Must(t, client.IgnoreNotFound(bed.Client.Delete(context.WithoutCancel(t.Context()), &v1alpha1.Project{ObjectMeta: metav1.ObjectMeta{Name: name}})))
	})
	owner = bed.As(t, name+"-owner")
	kit.Eventually(t, "the owner may read the project", func() error {
		return owner.Client.Get(t.Context(), client.ObjectKey{Name: name}, &v1alpha1.Project{})
	})
	return name, owner
}

func awaitProject(t *testing.T, name string, check func(*v1alpha1.Project) error) *v1alpha1.Project {
	t.Helper()
	var p *v1alpha1.Project
	kit.Eventually(t, "the project is as expected", func() error {
		p = &v1alpha1.Project{}
		kit.Must(t, bed.Client.Get(t.Context(), client.ObjectKey{Name: name}, p))
		if p.Status.ObservedGeneration != p.Generation {
			return errors.New("its status is behind")
		}
		return check(p)
	})
	return p
}

func projectEnvironment(name string, holds func(v1alpha1.EnvironmentStatus) bool) func(*v1alpha1.Project) error {
	return func(p *v1alpha1.Project) error {
		status, _ := project.StatusOf(p, name)
		return kit.Expect(holds(status), "the status of %s is %+v", name, status)
	}
}

func awaitProjectQuota(t *testing.T, namespace, want string) {
	t.Helper()
	kit.Eventually(t, "the quota of "+namespace+" is enforced", func() error {
		var object corev1.ResourceQuota
		if err := bed.Client.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: project.ObjectName}, &object); err != nil {
			return err
		}
		wanted, _ := quota.FromList(object.Spec.Hard)
		enforced, _ := quota.FromList(object.Status.Hard)
		return kit.Expect(wanted == enforced && enforced.String() == want && len(object.Spec.Hard) == 4, "got %v, want %s", object.Spec.Hard, want)
	})
}

func projectRefuses(t *testing.T, as *kit.Cluster, cause string, args ...string) {
	t.Helper()
	result := as.Run(t, append([]string{"project"}, args...)...)
	if result.Code == 0 || !strings.Contains(result.Stderr, cause) {
		t.Errorf("project %s: want a refusal with %q, got %+v", strings.Join(args, " "), cause, result)
	}
}

func projectNamespace(t *testing.T, name string) *corev1.Namespace {
	t.Helper()
	var namespace corev1.Namespace
	kit.Must(t, bed.Client.Get(t.Context(), client.ObjectKey{Name: name}, &namespace))
	if namespace.DeletionTimestamp != nil {
		t.Fatalf("the namespace %s is being deleted", name)
	}
	return &namespace
}

const smallTier = "CPU 2 (limit 6), memory 6Gi (limit 12Gi)"

func TestProjectOwnerAddsEnvironmentsUpToTheCap(t *testing.T) {
	t.Parallel()
	name, owner := projectFor(t, "--tier=small", "--env=a,b")
	other, _ := projectFor(t)
	bed.Create(t, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name + "-taken"}})

	projectRefuses(t, owner, "already exists, and only an admin may adopt it", "add-env", name, "taken", "--timeout=2m")
	projectRefuses(t, owner, "only an admin may adopt", "add-env", name, "taken", "--adopt")
	if labels := projectNamespace(t, name+"-taken").Labels; len(labels) != 1 {
		t.Errorf("the other namespace was changed: %v", labels)
	}
	owner.CLI(t, "project", "add-env", name, "c", "--timeout=2m")
	owner.CLI(t, "project", "add-env", name, "d", "--timeout=2m")
	awaitProjectQuota(t, name+"-d", smallTier)
	projectRefuses(t, owner, "may have 4 environments", "add-env", name, "e")
	projectRefuses(t, owner, "only an admin may change a quota", "override", name, "a", "--cpu-limit=60")

	kit.Eventually(t, "the owner may deploy", func() error { return owner.Client.Create(t.Context(), kit.App(name+"-d", "web").Deployment()) })
	bed.AwaitPods(t, name+"-d", "web", 1, kit.Ready, kit.HasLimits("100m", "128Mi"))
	if mode := projectNamespace(t, name+"-d").Labels[v1alpha1.LabelMode]; mode != "auto" {
		t.Errorf("the mode is %q", mode)
	}

	member := bed.As(t, name+"-member")
	for _, user := range []*kit.Cluster{owner, member} {
		if list := user.CLI(t, "project", "list"); !strings.Contains(list, name) || strings.Count(list, "\n") != 2 {
			t.Errorf("want this project alone, got:\n%s", list)
		}
		projectRefuses(t, user, "cannot get", "show", other)
	}
	projectRefuses(t, member, "cannot patch", "remove-env", name, "a")
	kit.Must(t, member.Client.List(t.Context(), &corev1.PodList{}, client.InNamespace(name+"-a")))
	if err := member.Client.Create(t.Context(), kit.App(name+"-a", "web").Deployment()); !apierrors.IsForbidden(err) {
		t.Errorf("a member deployed: %v", err)
	}

	owner.CLI(t, "project", "remove-env", name, "d", "--timeout=2m")
	projectRefuses(t, owner, "left behind by d", "add-env", name, "e")
	projectRefuses(t, owner, "only an admin may release", "release", name, "d", "--yes")
	projectRefuses(t, owner, "--yes", "remove-env", name, "c", "--delete-namespace")
	awaitProjectQuota(t, name+"-d", smallTier)
	projectNamespace(t, name+"-c")
	owner.CLI(t, "project", "remove-env", name, "c", "--delete-namespace", "--yes", "--timeout=2m")
	owner.CLI(t, "project", "add-env", name, "e", "--timeout=2m")

	bed.CLI(t, "project", "release", name, "d", "--yes", "--timeout=2m")
	owner.CLI(t, "project", "add-env", name, "f", "--timeout=2m")
	kit.Eventually(t, "the released namespace has no quota, and the owner no access", func() error {
		err := bed.Client.Get(t.Context(), client.ObjectKey{Namespace: name + "-d", Name: project.ObjectName}, &corev1.ResourceQuota{})
		denial := owner.Client.List(t.Context(), &corev1.PodList{}, client.InNamespace(name+"-d"))
		return kit.Expect(apierrors.IsNotFound(err) && apierrors.IsForbidden(denial), "got %v and %v", err, denial)
	})
	bed.AwaitPods(t, name+"-d", "web", 1, kit.Ready)
}

func TestProjectOverItsTierKeepsItsPodsAndRollsOut(t *testing.T) {
	t.Parallel()
	name, owner := projectFor(t, "--tier=small")
	ns := name + "-live"
	bed.Create(t, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: ns}})
	// Neither has a limit. The first asks for more than the default limit, and the second uses more.
	web := kit.App(ns, "web").Replicas(3).Requests("1", "1Gi").Uses("200m", "300Mi").Deployment()
	web.Spec.Strategy.RollingUpdate = &appsv1.RollingUpdateDeployment{MaxSurge: new(intstr.FromInt32(2)), MaxUnavailable: new(intstr.FromInt32(0))}
	cache := kit.App(ns, "cache").Uses("50m", "900Mi").Deployment()
	bed.Nodes.SetMetricsDown(ns, true)
	bed.Create(t, web, cache)
	before := append(bed.AwaitPods(t, ns, "web", 3, kit.Ready), bed.AwaitPods(t, ns, "cache", 1, kit.Ready)...)

	projectRefuses(t, bed.Cluster, "only an admin may adopt it", "add-env", name, "live")
	manifest := fmt.Sprintf(`{apiVersion: trimtab.dev/v1alpha1, kind: Project, metadata: {name: %s}, spec: {environments: [{name: live, adopt: true}]}}`, name)
	bed.Apply(t, "", manifest)
	awaitProject(t, name, projectEnvironment("live", func(e v1alpha1.EnvironmentStatus) bool {
		return e.State == v1alpha1.EnvironmentMeasuring && e.Quota == nil
	}))
	bed.Nodes.SetMetricsDown(ns, false)

	// Requests: 3025m and a surge of 2. Limits: 4 pods at the defaults of 1 and 1800Mi, and the same surge.
	const recorded = "CPU 5025m (limit 6), memory 6Gi (limit 12Gi)"
	awaitProjectQuota(t, ns, recorded)
	bed.Apply(t, "", manifest)
	awaitProject(t, name, projectEnvironment("live", func(e v1alpha1.EnvironmentStatus) bool {
		return e.Adopted && e.Overridden && e.OverQuota != nil && !*e.OverQuota
	}))
	if mode := projectNamespace(t, ns).Labels[v1alpha1.LabelMode]; mode != "auto" {
		t.Errorf("the mode is %q", mode)
	}
	for _, pod := range before {
		uid := pod.UID
		kit.Must(t, bed.Client.Get(t.Context(), client.ObjectKeyFromObject(&pod), &pod))
		kit.Must(t, errors.Join(kit.NeverRestarted(&pod), kit.Expect(pod.UID == uid && pod.DeletionTimestamp == nil, "%s was replaced", pod.Name)))
	}

	for _, deployment := range []*appsv1.Deployment{web, cache} {
		bed.Update(t, deployment, func() { deployment.Spec.Template.Labels["version"] = "next" })
		bed.AwaitPods(t, ns, deployment.Name, int(*deployment.Spec.Replicas), kit.Ready, kit.NeverRestarted, kit.HasLimits("1", "1800Mi"),
			func(pod *corev1.Pod) error { return kit.Expect(pod.Labels["version"] == "next", "%s is old", pod.Name) })
	}
	awaitProjectQuota(t, ns, recorded)

	projectRefuses(t, owner, "was adopted, so only an admin may delete it", "remove-env", name, "live", "--delete-namespace", "--yes")
	projectRefuses(t, bed.Cluster, "above the new cap of 2", "override", name, "live", "--reset")
	bed.CLI(t, "project", "override", name, "live", "--reset", "--yes")
	awaitProjectQuota(t, ns, smallTier)
	awaitProject(t, name, projectEnvironment("live", func(e v1alpha1.EnvironmentStatus) bool { return !e.Overridden && e.OverQuota != nil && *e.OverQuota }))

	bed.CLI(t, "project", "delete", name, "--yes")
	kit.Eventually(t, "the owner loses access", func() error {
		err := owner.Client.List(t.Context(), &corev1.PodList{}, client.InNamespace(ns))
		return kit.Expect(apierrors.IsForbidden(err), "got %v", err)
	})
	projectNamespace(t, ns)
	awaitProjectQuota(t, ns, smallTier)
	bed.AwaitPods(t, ns, "web", 3, kit.Ready)
}

func TestProjectQuotasFollowTheSpecAndAreRepaired(t *testing.T) {
	t.Parallel()
	name, owner := projectFor(t, "--env=a,b")
	key := client.ObjectKey{Namespace: name + "-a", Name: project.ObjectName}
	awaitNoQuota := func() {
		kit.Eventually(t, "there is neither a quota nor a LimitRange", func() error {
			first, second := bed.Client.Get(t.Context(), key, &corev1.ResourceQuota{}), bed.Client.Get(t.Context(), key, &corev1.LimitRange{})
			return kit.Expect(apierrors.IsNotFound(first) && apierrors.IsNotFound(second), "got %v and %v", first, second)
		})
	}
	awaitNoQuota()
	bed.CLI(t, "project", "set", name, "--tier=medium")
	bed.CLI(t, "project", "override", name, "b", "--cpu=10", "--memory=8Gi", "--dedicated-cpu=2")
	const medium = "CPU 4 (limit 12), memory 12Gi (limit 24Gi)"
	awaitProjectQuota(t, name+"-a", medium)
	awaitProjectQuota(t, name+"-b", "CPU 3 (limit 12), memory 8Gi (limit 8Gi)")

	object := &corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
	bed.Update(t, object, func() { object.Labels, object.Spec.Hard = nil, kit.Resources("99", "") })
	awaitProjectQuota(t, name+"-a", medium)
	limitRange := &corev1.LimitRange{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
	kit.Must(t, bed.Client.Delete(t.Context(), limitRange))
	kit.Eventually(t, "the LimitRange is back", func() error { return bed.Client.Get(t.Context(), key, limitRange) })
	if item := limitRange.Spec.Limits[0]; item.DefaultRequest.Cpu().String() != "25m" || item.DefaultRequest.Memory().String() != "32Mi" {
		t.Errorf("the default requests are %v", item.DefaultRequest)
	}

	exceeded := func(want bool) func(*v1alpha1.Project) error {
		return func(p *v1alpha1.Project) error {
			return kit.Expect(meta.IsStatusConditionTrue(p.Status.Conditions, v1alpha1.ConditionEnvironmentLimitExceeded) == want, "%+v", p.Status.Conditions)
		}
	}
	projectRefuses(t, bed.Cluster, "2 environments, above the new cap of 1", "set", name, "--max-environments=1")
	bed.CLI(t, "project", "set", name, "--max-environments=1", "--yes")
	awaitProject(t, name, exceeded(true))
	awaitProjectQuota(t, name+"-a", medium)
	projectRefuses(t, bed.Cluster, "this would make 3", "add-env", name, "c")

	owner.CLI(t, "project", "remove-env", name, "b", "--timeout=2m")
	projectRefuses(t, owner, "has a quota of its own", "add-env", name, "b")
	awaitProject(t, name, exceeded(true))
	bed.CLI(t, "project", "set", name, "--tier=none")
	awaitNoQuota()
	awaitProjectQuota(t, name+"-b", "CPU 3 (limit 12), memory 8Gi (limit 8Gi)")
	owner.CLI(t, "project", "remove-env", name, "b", "--delete-namespace", "--yes")
	awaitProject(t, name, exceeded(false))
}

func TestProjectLeavesReservedAndOthersNamespacesAlone(t *testing.T) {
	t.Parallel()
	first, _ := projectFor(t, "--env=x-y")
	bed.Apply(t, "", fmt.Sprintf(`{apiVersion: trimtab.dev/v1alpha1, kind: Project, metadata: {name: %s-x}, spec: {tier: small,
  environments: [{name: "y", adopt: true}, {name: system}, {name: fine}]}}`, first))
	p := awaitProject(t, first+"-x", projectEnvironment("fine", func(e v1alpha1.EnvironmentStatus) bool { return e.State == v1alpha1.EnvironmentActive }))
	if got := p.Status.Environments[0].Reason + " " + p.Status.Environments[1].Reason; got != "NamespaceTaken NamespaceReserved" ||
		meta.FindStatusCondition(p.Status.Conditions, v1alpha1.ConditionReady).Reason != "NamespaceTaken" {
		t.Errorf("the status is %+v", p.Status)
	}
	if owner := projectNamespace(t, first+"-x-y").Labels[v1alpha1.LabelProject]; owner != first {
		t.Errorf("the namespace went to %s", owner)
	}
	bed.CLI(t, "project", "delete", first+"-x", "--delete-namespaces", "--yes")
	projectNamespace(t, first+"-x-y")
}
