package integration

import (
	"fmt"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/sandbox"
)

// wantRefusal checks that a request was refused with the given words or, for none, that it was allowed.
func wantRefusal(t *testing.T, what string, err error, words string) {
	t.Helper()
	if (err == nil) != (words == "") || (err != nil && !strings.Contains(err.Error(), words)) {
		t.Errorf("%s: got %v, want the refusal %q", what, err, words)
	}
}

func TestWritingASizingNeedsPermissionToPatchItsWorkload(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Create(t, kit.App(ns, "mine").Deployment(), kit.App(ns, "theirs").Deployment())
	bed.Apply(t, ns, `
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: owner}
rules:
- {apiGroups: [trimtab.dev], resources: [sizings], verbs: ["*"]}
- {apiGroups: [apps], resources: [deployments], verbs: [get]}
- {apiGroups: [apps], resources: [deployments], resourceNames: [mine], verbs: [patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: owner}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: owner}
subjects: [{kind: User, name: ada}]`)
	ada := bed.As(t, "ada")
	kit.Eventually(t, "the owner can set her workload", func() error {
		result := ada.Run(t, "set", "-n", ns, "deploy/mine", "--memory", "256Mi", "--timeout", "0")
		return kit.Expect(result.Code == 0, "%s", result.Stderr)
	})
	const refusal = "needs permission to patch deployments/theirs"
	for _, args := range [][]string{{"set", "--memory", "256Mi"}, {"pause"}} {
		if result := ada.Run(t, append(args, "-n", ns, "deploy/theirs")...); result.Code == 0 || !strings.Contains(result.Stderr, refusal) {
			t.Errorf("%s of another's workload: %+v", args[0], result)
		}
	}
	bed.CLI(t, "set", "-n", ns, "deploy/theirs", "--memory", "128Mi", "--timeout", "0")
	theirs := bed.AwaitSizing(t, ns, "deployment-theirs")
	wantRefusal(t, "deleting another's values", ada.Client.Delete(t.Context(), theirs), refusal)

	for _, c := range []struct{ name, spec, refusal string }{
		{"deployment-other", `workload: {apiVersion: apps/v1, kind: Deployment, name: mine}`, "call this one deployment-mine"},
		{"rollout.argoproj.io-web", `workload: {apiVersion: argoproj.io/v1alpha1, kind: Rollout, name: web}`, "patch rollouts/web"},
		{"group-runners", `workload: {apiVersion: trimtab.dev/v1alpha1, kind: Group, name: runners}`, "patch pods in namespace"},
		{"deployment-mine", `workload: {apiVersion: apps/v1, kind: Deployment, name: mine}, containers: [{name: app, cpu: {request: 2, limit: 500m}}]`, "above the limit"},
		{"deployment-mine", `workload: {apiVersion: apps/v1, kind: Deployment, name: mine}, containers: [{name: app, memory: {limit: "0"}}]`, "above zero"},
	} {
		objects, err := kit.Decode(fmt.Appendf(nil, "apiVersion: trimtab.dev/v1alpha1\nkind: Sizing\nmetadata: {name: %s, namespace: %s}\nspec: {%s}", c.name, ns, c.spec))
		kit.Must(t, err)
		wantRefusal(t, c.spec, ada.Client.Create(t.Context(), objects[0], client.DryRunAll), c.refusal)
	}
}

func operatorAccount(t *testing.T) client.Client {
	t.Helper()
	return bed.As(t, "system:serviceaccount:"+sandbox.OperatorNamespace+":trimtab").Client
}

func TestTheOperatorsAccountWritesOnlyTheFieldsThatItNeeds(t *testing.T) {
	t.Parallel()
	ns, account := bed.Namespace(t), operatorAccount(t)
	deployment := kit.App(ns, "web").Annotate("team", "shop").Requests("100m", "64Mi").Deployment()
	bed.Create(t, deployment)
	pod := &bed.AwaitPods(t, ns, "web", 1, kit.Ready)[0]
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: ns}}
	system := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: metav1.NamespaceSystem}}
	webhooks := &admissionv1.MutatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: "trimtab"}}

	wantRefusal(t, "a dry run of a pod", account.Create(t.Context(), kit.App(ns, "new").Pod(), client.DryRunAll), "")
	wantRefusal(t, "a pod", account.Create(t.Context(), kit.App(ns, "new").Pod()), "only as a dry run")
	wantRefusal(t, "a pod in kube-system", account.Create(t.Context(), kit.App(system.Name, "new").Pod(), client.DryRunAll), "kube-system")

	const ofPod, ofWorkload, ofNamespace, ofWebhooks = "nothing of a pod", "nothing of a workload", "nothing of a namespace", "nothing of its webhooks"
	for _, c := range []struct {
		object         client.Object
		patch, refusal string
	}{
		{pod, `{"metadata":{"annotations":{"trimtab.dev/resized-at":"now"}}}`, ""},
		{pod, `{"metadata":{"annotations":{"team":"other"}}}`, ofPod},
		{pod, `{"metadata":{"annotations":{"team":null}}}`, ofPod},
		{pod, `{"metadata":{"labels":{"app":"other"}}}`, ofPod},
		{pod, `{"metadata":{"ownerReferences":null}}`, ofPod},
		{pod, `{"spec":{"containers":[{"name":"app","image":"example.test/app:2"}]}}`, ofPod},
		{deployment, `{"spec":{"template":{"metadata":{"annotations":{"kubectl.kubernetes.io/restartedAt":"now"}}}}}`, ""},
		{deployment, `{"spec":{"template":{"metadata":{"annotations":{"team":null}}}}}`, ofWorkload},
		{deployment, `{"spec":{"template":{"metadata":{"labels":{"tier":"web"}}}}}`, ofWorkload},
		{deployment, `{"spec":{"template":{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"1"}}}]}}}}`, ofWorkload},
		{deployment, `{"spec":{"paused":true}}`, ofWorkload},
		{deployment, `{"metadata":{"labels":{"tier":"web"}}}`, ofWorkload},
		{namespace, `{"metadata":{"labels":{"trimtab.dev/mode":"auto"}}}`, ""},
		{namespace, `{"metadata":{"labels":{"team":"shop"}}}`, ofNamespace},
		{namespace, `{"metadata":{"annotations":{"team":"shop"}}}`, ofNamespace},
		{system, `{"metadata":{"labels":{"trimtab.dev/mode":"auto"}}}`, "leaves kube-system and trimtab-system alone"},
		{webhooks, `{"webhooks":[{"name":"pods.trimtab.dev","clientConfig":{"caBundle":"bmV3"}}]}`, ""},
		{webhooks, `{"webhooks":[{"name":"pods.trimtab.dev","failurePolicy":"Fail"}]}`, ofWebhooks},
		{webhooks, `{"webhooks":[{"name":"pods.trimtab.dev","clientConfig":{"service":{"name":"other"}}}]}`, ofWebhooks},
	} {
		object := c.object.DeepCopyObject().(client.Object)
		err := account.Patch(t.Context(), object, client.RawPatch(types.StrategicMergePatchType, []byte(c.patch)), client.DryRunAll)
		wantRefusal(t, fmt.Sprintf("%T %s", object, c.patch), err, c.refusal)
	}

	scale := func(namespace, name string) error {
		target := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
		return account.SubResource("scale").Patch(t.Context(), target, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"replicas":2}}`)),
			client.DryRunAll, client.WithSubResourceBody(&autoscalingv1.Scale{}))
	}
	dns := kit.App(system.Name, ns).Replicas(0).Deployment()
	bed.Create(t, dns)
	wantRefusal(t, "scaling a workload", scale(ns, "web"), "")
	wantRefusal(t, "scaling in kube-system", scale(system.Name, dns.Name), "leaves kube-system")
	kit.Must(t, bed.Client.Delete(t.Context(), dns))
}

func TestTheOperatorsAccountGrantsAccessOnlyForProjects(t *testing.T) {
	t.Parallel()
	ns, account := bed.Namespace(t), operatorAccount(t)
	named := func(namespace, name string) metav1.ObjectMeta {
		return metav1.ObjectMeta{Namespace: namespace, Name: name}
	}
	view := rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: "view"}
	reads := func(group, resource string) []rbacv1.PolicyRule {
		return []rbacv1.PolicyRule{{APIGroups: []string{group}, Resources: []string{resource}, ResourceNames: []string{"shop"}, Verbs: []string{"get"}}}
	}
	const role = "trimtab:project:shop:members"
	for _, c := range []struct {
		object  client.Object
		refusal string
	}{
		{&rbacv1.ClusterRole{ObjectMeta: named("", role), Rules: reads(v1alpha1.GroupVersion.Group, "projects")}, ""},
		{&rbacv1.ClusterRole{ObjectMeta: named("", role), Rules: reads("", "pods")}, "that project alone"},
		{&rbacv1.ClusterRoleBinding{ObjectMeta: named("", role), RoleRef: view}, "only the roles of projects"},
		{&rbacv1.RoleBinding{ObjectMeta: named(ns, "trimtab-project-members"), RoleRef: view}, "only in the namespaces of projects"},
		{&corev1.ResourceQuota{ObjectMeta: named(ns, "mine")}, "only the quotas, roles and bindings of projects"},
	} {
		wantRefusal(t, fmt.Sprintf("%T", c.object), account.Create(t.Context(), c.object, client.DryRunAll), c.refusal)
	}
	others := &rbacv1.RoleBinding{ObjectMeta: named(ns, "team"), RoleRef: view}
	bed.Create(t, others)
	wantRefusal(t, "deleting another's binding", account.Delete(t.Context(), others, client.DryRunAll), "only the quotas, roles and bindings of projects")
}

func TestTheAPIServerFindsNoFaultInTheAdmissionPolicies(t *testing.T) {
	t.Parallel()
	var policies admissionv1.ValidatingAdmissionPolicyList
	kit.Eventually(t, "each policy is checked", func() error {
		kit.Must(t, bed.Client.List(t.Context(), &policies, client.MatchingLabels{"app.kubernetes.io/name": "trimtab"}))
		for _, policy := range policies.Items {
			if policy.Status.ObservedGeneration == 0 {
				return fmt.Errorf("%s is not", policy.Name)
			}
		}
		return kit.Expect(len(policies.Items) > 0, "there is none")
	})
	for _, policy := range policies.Items {
		if checked := policy.Status.TypeChecking; checked != nil && len(checked.ExpressionWarnings) > 0 {
			t.Errorf("%s: %v", policy.Name, checked.ExpressionWarnings)
		}
	}
}
