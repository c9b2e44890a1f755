package kit

import (
	"context"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var notInNames = regexp.MustCompile(`[^a-z0-9]+`)

// Name makes a unique DNS label of at most 40 characters from the test's name.
func Name(t testing.TB) string {
	name := notInNames.ReplaceAllString(strings.ToLower(strings.TrimPrefix(t.Name(), "Test")), "-")
	return strings.Trim(name[:min(len(name), 34)], "-") + "-" + rand.String(5)
}

// Namespace creates a namespace that is ready for pods and is deleted after the test.
// If the test fails, what the namespace held is logged.
func (c *Cluster) Namespace(t testing.TB) string {
	t.Helper()
	name := Name(t)
	c.Create(t, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})
	earlier, _ := undescribed.Load(t)
	names, _ := earlier.([]string)
	undescribed.Store(t, append(names, name))
	Eventually(t, "the namespace has its service account", func() error {
		return c.Client.Get(t.Context(), client.ObjectKey{Namespace: name, Name: "default"}, &corev1.ServiceAccount{})
	})
	return name
}

// undescribed holds the namespaces of each test.
var undescribed sync.Map

// describeIfFailed must run before the test's policies are deleted, which changes every status.
func (c *Cluster) describeIfFailed(t testing.TB) {
	stored, _ := undescribed.LoadAndDelete(t)
	if names, ok := stored.([]string); ok && t.Failed() {
		for _, name := range names {
			t.Log(c.Describe(context.WithoutCancel(t.Context()), name))
		}
	}
}

// Create creates objects. Those that belong to no namespace are deleted after the test.
func (c *Cluster) Create(t testing.TB, objects ...client.Object) {
	t.Helper()
	for _, object := range objects {
		if err := c.Client.Create(t.Context(), object); err != nil {
			t.Fatalf("creating %T %s: %v", object, object.GetName(), err)
		}
		if object.GetNamespace() == "" {
			c.deleteAfter(t, object)
		}
	}
}

// Apply applies YAML documents. Objects that need a namespace and name none go to the one given.
// Those that belong to no namespace are deleted after the test.
func (c *Cluster) Apply(t testing.TB, namespace, manifests string) {
	t.Helper()
	objects, err := Decode([]byte(manifests))
	Must(t, err)
	for _, object := range objects {
		var namespaced bool
		Eventually(t, "the kind "+object.GetKind()+" is served", func() (err error) {
			namespaced, err = c.Client.IsObjectNamespaced(object)
			return err
		})
		if namespaced && object.GetNamespace() == "" {
			object.SetNamespace(namespace)
		}
		Must(t, c.ApplyObjects(t.Context(), object))
		if !namespaced {
			c.deleteAfter(t, object)
		}
	}
}

// Keep is true if TRIMTAB_KEEP asks to leave the cluster and the tests' objects for a look.
func Keep() bool { return os.Getenv("TRIMTAB_KEEP") != "" }

func (c *Cluster) deleteAfter(t testing.TB, object client.Object) {
	t.Cleanup(func() {
		if c.describeIfFailed(t); Keep() {
			return
		}
		if err := c.Client.Delete(context.WithoutCancel(t.Context()), object); client.IgnoreNotFound(err) != nil {
			t.Errorf("deleting %T %s: %v", object, object.GetName(), err)
		}
	})
}

// Update reads an object afresh, calls change and writes the object back, again on a conflict.
func (c *Cluster) Update(t testing.TB, object client.Object, change func()) {
	t.Helper()
	backoff := retry.DefaultRetry
	backoff.Steps = 100
	Must(t, retry.RetryOnConflict(backoff, func() error {
		if err := c.Client.Get(t.Context(), client.ObjectKeyFromObject(object), object); err != nil {
			return err
		}
		change()
		return c.Client.Update(t.Context(), object)
	}))
}
