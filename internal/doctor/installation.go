package doctor

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/install"
	"trimtab.dev/trimtab/internal/install/version"
)

// name is that of the operator's Deployment, its Lease, its ServiceAccount and its webhook configurations.
const name = "trimtab"

const reinstall = "Run `trimtab install` again, or upgrade the Helm release."

// leaseSilence is how long a Lease may go unrenewed; a leader renews it every few seconds.
const leaseSilence = 2 * time.Minute

// installation is what the checks of Trimtab itself start from.
type installation struct {
	namespace string
	noWebhook bool
	// shipped is what this version installs.
	shipped    []*unstructured.Unstructured
	shippedErr error

	mutating      admissionv1.MutatingWebhookConfiguration
	validating    admissionv1.ValidatingWebhookConfiguration
	mutatingErr   error
	validatingErr error
	operator      appsv1.Deployment
	operatorErr   error
	// answer is how the webhook took a dry run.
	answer answer
}

func (e *exam) findInstallation(ctx context.Context) installation {
	in := installation{namespace: install.DefaultNamespace}
	if !e.apis.trimtab {
		return in
	}
	in.mutatingErr = e.Client.Get(ctx, client.ObjectKey{Name: name}, &in.mutating)
	in.validatingErr = e.Client.Get(ctx, client.ObjectKey{Name: name}, &in.validating)
	// What keeps it from being found is reported by the check that needs it.
	if existing, _ := install.Find(ctx, e.Client, ""); existing.NoWebhook {
		in.namespace, in.noWebhook = existing.Namespace, true
	}
	for _, hook := range in.hooks() {
		if hook.Service != nil {
			in.namespace = hook.Service.Namespace
		}
	}
	in.operatorErr = e.Client.Get(ctx, client.ObjectKey{Namespace: in.namespace, Name: name}, &in.operator)
	in.shipped, in.shippedErr = install.Release{Namespace: in.namespace, Values: install.Values{"webhook": map[string]any{"enabled": !in.noWebhook}}}.Render()
	in.answer = e.askWebhook(ctx, in.namespace)
	return in
}

// skewed reports whether the operator is of another version, whose objects this one cannot judge.
func (in *installation) skewed() (operator string, skewed bool) {
	operator = in.operator.Labels["app.kubernetes.io/version"]
	return operator, operator != "" && operator != version.Version
}

func (e *exam) checkKinds(ctx context.Context, c *Check) {
	if !e.apis.trimtab {
		c.add(found(Problem, NotInstalled, "Trimtab is not installed: the cluster serves none of its kinds.").fix("Run `trimtab install`."))
		return
	}
	served, err := e.Discovery.ServerResourcesForGroupVersion(v1alpha1.GroupVersion.String())
	if err = cmp.Or(err, e.shippedErr); err != nil {
		c.add(unchecked("Trimtab's kinds", err))
		return
	}
	const applyKinds = "Helm does not upgrade CustomResourceDefinitions: apply the chart's crds folder with `kubectl apply --server-side`, or run `trimtab install` again."
	kinds := 0
	for _, shipped := range e.shipped {
		if shipped.GetKind() != "CustomResourceDefinition" {
			continue
		}
		kinds++
		kind, _, _ := unstructured.NestedString(shipped.Object, "spec", "names", "kind")
		if !slices.ContainsFunc(served.APIResources, func(r metav1.APIResource) bool { return r.Kind == kind }) {
			c.add(found(Problem, KindMissing, "The kind %s is not served.", kind).fix(applyKinds))
			continue
		}
		live := &unstructured.Unstructured{}
		live.SetGroupVersionKind(shipped.GroupVersionKind())
		if _, skewed := e.skewed(); skewed || e.Client.Get(ctx, client.ObjectKeyFromObject(shipped), live) != nil {
			continue
		}
		if field := missingField(schemaOf(shipped), schemaOf(live)); field != "" {
			c.add(found(Problem, KindOutdated, "The kind %s is from an older version: it lacks %s.", kind, field[1:]).fix(applyKinds))
		}
	}
	c.passed("all %d are served", kinds)
}

func schemaOf(definition *unstructured.Unstructured) map[string]any {
	versions, _, _ := unstructured.NestedSlice(definition.Object, "spec", "versions")
	for _, item := range versions {
		if version, _ := item.(map[string]any); version["name"] == v1alpha1.GroupVersion.Version {
			schema, _, _ := unstructured.NestedMap(version, "schema", "openAPIV3Schema")
			return schema
		}
	}
	return nil
}

// missingField gives the path of the first field of one schema that another lacks, as in .spec.autoscale.
func missingField(wanted, live map[string]any) string {
	child := func(schema map[string]any, key string) map[string]any {
		found, _ := schema[key].(map[string]any)
		return found
	}
	if items := child(wanted, "items"); items != nil {
		return missingField(items, child(live, "items"))
	}
	fields, liveFields := child(wanted, "properties"), child(live, "properties")
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		if child(liveFields, field) == nil {
			return "." + field
		}
		if path := missingField(child(fields, field), child(liveFields, field)); path != "" {
			return "." + field + path
		}
	}
	return ""
}

func (e *exam) checkOperator(ctx context.Context, c *Check) {
	logs := "Look at it with `kubectl -n " + e.namespace + " describe deploy/trimtab` and `kubectl -n " + e.namespace + " logs deploy/trimtab`."
	switch {
	case apierrors.IsNotFound(e.operatorErr) && e.answer.refused:
		c.passed("it answers, from outside the cluster")
		return
	case apierrors.IsNotFound(e.operatorErr):
		c.add(found(Problem, OperatorDown, "There is no operator in namespace %s, so nothing is sized.", e.namespace).fix(reinstall))
		return
	case e.operatorErr != nil:
		c.add(unchecked("the operator", e.operatorErr))
		return
	}
	wanted, available := ptr.Deref(e.operator.Spec.Replicas, 1), e.operator.Status.AvailableReplicas
	switch {
	case wanted == 0:
		c.add(found(Problem, OperatorDown, "The operator is scaled to 0, so nothing is sized.").fix("Run `kubectl -n %s scale deploy/trimtab --replicas 1`.", e.namespace))
	case available < wanted:
		severity := Warning
		if available == 0 {
			severity = Problem
		}
		obstacle := cmp.Or(install.Obstacle(ctx, e.Client, e.namespace), "a pod has not passed its readiness probe")
		c.add(found(severity, OperatorDown, "%d of the operator's %d replicas are ready: %s.", available, wanted, obstacle).fix("%s", logs))
	default:
		var lease coordinationv1.Lease
		// An operator that runs without leader election has no Lease.
		if e.Client.Get(ctx, client.ObjectKey{Namespace: e.namespace, Name: name}, &lease) == nil &&
			lease.Spec.RenewTime != nil && e.Now.Sub(lease.Spec.RenewTime.Time) > leaseSilence {
			c.add(found(Problem, OperatorDown, "No replica of the operator has been the leader for %s, so running pods are not sized.", reason.Span(e.Now.Sub(lease.Spec.RenewTime.Time))).fix("%s", logs))
		}
	}
	operator, skewed := e.skewed()
	if skewed {
		c.add(found(Warning, VersionSkew, "The operator is version %s, and this command %s.", operator, version.Version).fix("Use the command of the operator's version, or upgrade the operator."))
	}
	c.passed("version %s, %d of %d ready in %s", operator, available, wanted, e.namespace)
}

func (e *exam) checkPolicies(ctx context.Context, c *Check) {
	var policies v1alpha1.SizingPolicyList
	if err := e.Client.List(ctx, &policies); err != nil {
		c.add(unchecked("the policies", err))
		return
	}
	if len(policies.Items) == 0 {
		c.add(found(Warning, NoUsablePolicy, "There is no SizingPolicy, so no workload is looked at.").fix("Write one, or run `trimtab install` again for the shipped ones."))
	}
	for _, policy := range policies.Items {
		if ready := meta.FindStatusCondition(policy.Status.Conditions, v1alpha1.ConditionReady); ready != nil && ready.Status == metav1.ConditionFalse {
			c.add(found(Problem, NoUsablePolicy, "The policy %s is not in effect: %s", policy.Name, ready.Message).fix("Correct it with `kubectl edit sizingpolicy %s`.", policy.Name))
		}
	}
	c.passed("%d in effect", len(policies.Items))
}
