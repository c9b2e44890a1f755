package install

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/install/version"
)

const (
	recordName   = "trimtab-install"
	recordKey    = "record.json"
	versionLabel = "app.kubernetes.io/version"
)

// Existing describes the installation in a cluster.
type Existing struct {
	Namespace string `json:"namespace"`
	// Version is that of the chart or the command that installed it, and empty if no operator is there.
	Version string `json:"version,omitempty"`
	Image   string `json:"image,omitempty"`
	Ready   bool   `json:"ready"`
	// HelmRelease is set if Helm manages it.
	HelmRelease string `json:"helmRelease,omitempty"`
	// NoWebhook is true for an operator that only recommends.
	NoWebhook bool `json:"noWebhook,omitempty"`

	record record
}

// record is what an install leaves for the next one, and for uninstall.
type record struct {
	Version string      `json:"version"`
	Values  Values      `json:"values"`
	Objects []reference `json:"objects"`
}

type reference struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
}

// Find looks for an installation. The namespace may be empty; if it is given, Trimtab must not be in another.
func Find(ctx context.Context, c client.Reader, namespace string) (Existing, error) {
	// Every installation binds this role, and not every one has a webhook.
	var binding rbacv1.ClusterRoleBinding
	if err := c.Get(ctx, client.ObjectKey{Name: name + "-operator"}, &binding); client.IgnoreNotFound(err) != nil && !apierrors.IsForbidden(err) {
		return Existing{}, fmt.Errorf("looking for an installation: %w", err)
	}
	var webhooks admissionv1.MutatingWebhookConfiguration
	if err := c.Get(ctx, client.ObjectKey{Name: name}, &webhooks); client.IgnoreNotFound(err) != nil {
		return Existing{}, fmt.Errorf("looking for an installation: %w", err)
	}
	const helmRelease = "meta.helm.sh/release-name"
	existing := Existing{Namespace: namespace, HelmRelease: cmp.Or(webhooks.Annotations[helmRelease], binding.Annotations[helmRelease])}
	if len(webhooks.Webhooks) > 0 && webhooks.Webhooks[0].ClientConfig.Service != nil {
		existing.Namespace = webhooks.Webhooks[0].ClientConfig.Service.Namespace
	} else if len(binding.Subjects) > 0 {
		existing.Namespace = binding.Subjects[0].Namespace
	}
	if namespace != "" && namespace != existing.Namespace {
		return Existing{}, fmt.Errorf("this cluster's Trimtab is in namespace %s, and a cluster has only one; leave out -n", existing.Namespace)
	}
	if existing.Namespace == "" {
		existing.Namespace = DefaultNamespace
	}

	var operator appsv1.Deployment
	if err := c.Get(ctx, client.ObjectKey{Namespace: existing.Namespace, Name: name}, &operator); client.IgnoreNotFound(err) != nil {
		return Existing{}, fmt.Errorf("looking for the operator: %w", err)
	}
	if containers := operator.Spec.Template.Spec.Containers; len(containers) > 0 {
		existing.Version, existing.Image, existing.Ready = operator.Labels[versionLabel], containers[0].Image, operator.Status.AvailableReplicas > 0
		existing.NoWebhook = slices.Contains(containers[0].Args, "--webhook-address=0")
	}

	var stored corev1.ConfigMap
	if err := c.Get(ctx, client.ObjectKey{Namespace: existing.Namespace, Name: recordName}, &stored); err != nil {
		return existing, client.IgnoreNotFound(err)
	}
	if err := json.Unmarshal([]byte(stored.Data[recordKey]), &existing.record); err != nil {
		return Existing{}, fmt.Errorf("the ConfigMap %s/%s is damaged; delete it and give the values again: %w", existing.Namespace, recordName, err)
	}
	return existing, nil
}

// Values returns the values of the last install. An image's tag belongs to its version, so an upgrade drops it.
func (e Existing) Values() Values {
	values := Values{}.With(e.record.Values)
	if e.record.Version != version.Version {
		unstructured.RemoveNestedField(values, "image", "tag")
		unstructured.RemoveNestedField(values, "image", "digest")
	}
	return values
}

func (r record) object(namespace string) (*unstructured.Unstructured, error) {
	text, err := json.Marshal(r)
	object := newObject("v1", "ConfigMap", namespace, recordName)
	object.SetLabels(map[string]string{"app.kubernetes.io/name": name, managedByLabel: manager})
	object.Object["data"] = map[string]any{recordKey: string(text)}
	return object, err
}

func referenceTo(object *unstructured.Unstructured) reference {
	return reference{object.GetAPIVersion(), object.GetKind(), object.GetNamespace(), object.GetName()}
}

func (r reference) object() *unstructured.Unstructured {
	return newObject(r.APIVersion, r.Kind, r.Namespace, r.Name)
}

// sameAs ignores the API version, which can change between releases while the object stays.
func (r reference) sameAs(other reference) bool {
	return r.object().GroupVersionKind().GroupKind() == other.object().GroupVersionKind().GroupKind() &&
		r.Namespace == other.Namespace && r.Name == other.Name
}

func (r reference) String() string { return strings.ToLower(r.Kind) + "/" + r.Name }

func newObject(apiVersion, kind, namespace, name string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetAPIVersion(apiVersion)
	object.SetKind(kind)
	object.SetNamespace(namespace)
	object.SetName(name)
	return object
}

func isOwnKind(object *unstructured.Unstructured) bool {
	return object.GroupVersionKind().Group == v1alpha1.GroupVersion.Group
}
