package notify

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
)

// ErrUnknownReceiver is returned for a receiver that Settings does not list.
var ErrUnknownReceiver = errors.New("no such receiver")

// TestError is a test message that did not arrive.
type TestError struct{ Receiver, Cause string }

func (e *TestError) Error() string {
	return "the test message to " + e.Receiver + " was not delivered: " + e.Cause
}

// ErrTestWaiting means that a test has no result yet. It stays requested, and its result goes to the receiver's status.
var ErrTestWaiting = errors.New("the test has no result yet; if none comes, check with `trimtab doctor` that the operator runs")

// requestedTest is the ID of the latest test that was asked of a receiver, if any.
func requestedTest(settings *v1alpha1.Settings, receiver string) string {
	for request := range strings.SplitSeq(settings.Annotations[v1alpha1.AnnotationTestReceiver], ",") {
		if name, id, _ := strings.Cut(request, "/"); name == receiver {
			return id
		}
	}
	return ""
}

// TestIsWaiting reports whether the operator has yet to answer a receiver's latest test.
func TestIsWaiting(settings *v1alpha1.Settings, receiver string) bool {
	id := requestedTest(settings, receiver)
	return id != "" && id != StatusOf(settings, receiver).TestID
}

// requestTest adds a request to those that wait, and returns its ID. One that waits for the same receiver serves for both.
func requestTest(ctx context.Context, c client.Client, receiver string) (id string, _ error) {
	backOff := wait.Backoff{Steps: 10, Duration: 10 * time.Millisecond, Factor: 1.5, Jitter: 1}
	err := retry.OnError(backOff, apierrors.IsConflict, func() error {
		var settings v1alpha1.Settings
		if err := c.Get(ctx, client.ObjectKey{Name: v1alpha1.SettingsName}, &settings); client.IgnoreNotFound(err) != nil {
			return err
		}
		spec := settings.Spec.Notifications
		if spec == nil || !slices.ContainsFunc(spec.Receivers, func(r v1alpha1.Receiver) bool { return r.Name == receiver }) {
			return fmt.Errorf("%w: Settings lists none named %q", ErrUnknownReceiver, receiver)
		}
		if id = requestedTest(&settings, receiver); TestIsWaiting(&settings, receiver) {
			return nil
		}
		id = rand.Text()
		requests := []string{receiver + "/" + id}
		for _, other := range spec.Receivers {
			if TestIsWaiting(&settings, other.Name) {
				requests = append(requests, other.Name+"/"+requestedTest(&settings, other.Name))
			}
		}
		before := settings.DeepCopy()
		metav1.SetMetaDataAnnotation(&settings.ObjectMeta, v1alpha1.AnnotationTestReceiver, strings.Join(requests, ","))
		return c.Patch(ctx, &settings, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
	})
	return id, err
}

// Test has the operator send a test message, so that the test takes the path
// that alerts take, and waits for the outcome until ctx ends.
func Test(ctx context.Context, c client.Client, receiver string) error {
	id, err := requestTest(ctx, c, receiver)
	if err != nil {
		return err
	}
	var status v1alpha1.ReceiverStatus
	err = wait.PollUntilContextCancel(ctx, 250*time.Millisecond, false, func(ctx context.Context) (bool, error) {
		var latest v1alpha1.Settings
		err := c.Get(ctx, client.ObjectKey{Name: v1alpha1.SettingsName}, &latest)
		status = StatusOf(&latest, receiver)
		return status.TestID == id, err
	})
	switch {
	case err != nil && ctx.Err() != nil:
		return ErrTestWaiting
	case err != nil:
		return err
	case status.TestError != "":
		return &TestError{receiver, status.TestError}
	}
	return nil
}
