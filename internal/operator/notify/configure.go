package notify

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
)

// DefaultNamespace is where the Secret is kept until the operator has reported its own namespace.
const DefaultNamespace = "trimtab-system"

// SecretKey names the Secret that holds the receivers' addresses.
func SecretKey(settings *v1alpha1.Settings) client.ObjectKey {
	key := client.ObjectKey{Namespace: DefaultNamespace, Name: v1alpha1.NotificationSecretName}
	if status := settings.Status.Notifications; status != nil && status.SecretNamespace != "" {
		key.Namespace = status.SecretNamespace
	}
	return key
}

var (
	receiverName     = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]{0,38}[a-z0-9])?$`)
	namespacePattern = regexp.MustCompile(`^[-a-z0-9*?^\[\]]+$`)
)

// ValidateReceiver reports, as a *FieldError, what the API server would refuse or delivery would never match.
func ValidateReceiver(receiver v1alpha1.Receiver) error {
	types := []v1alpha1.ReceiverType{v1alpha1.ReceiverSlack, v1alpha1.ReceiverWebhook, v1alpha1.ReceiverMail}
	switch {
	case !receiverName.MatchString(receiver.Name):
		return &FieldError{"name", "use up to 40 lower-case letters, digits and hyphens, such as platform-team"}
	case !slices.Contains(types, receiver.Type):
		return &FieldError{"type", "choose Slack, Webhook or Mail"}
	case receiver.MinSeverity != "" && !slices.Contains(severities, receiver.MinSeverity):
		return &FieldError{"minSeverity", "choose info, warning or critical"}
	}
	for _, pattern := range receiver.Namespaces {
		if _, err := path.Match(pattern, ""); err != nil || !namespacePattern.MatchString(pattern) {
			return &FieldError{"namespaces", fmt.Sprintf("%q can match no namespace: give a lower-case name, or a pattern such as shop-*", pattern)}
		}
	}
	return nil
}

// SaveAddress stores a receiver's address. Empty fields keep their stored values, but a new
// URL drops the stored token and password, so that they never go to a server they were not meant for.
func SaveAddress(ctx context.Context, c client.Client, key client.ObjectKey, receiver v1alpha1.Receiver, given Address) error {
	given.URL = strings.TrimSpace(given.URL)
	return editSecret(ctx, c, key, func(data map[string][]byte) error {
		address := AddressOf(data, receiver.Name)
		if given.URL != "" && given.URL != address.URL {
			address.Token, address.Username, address.Password = "", "", ""
		}
		stored := address.fields()
		for field, value := range given.fields() {
			if *value != "" {
				*stored[field] = *value
			}
		}
		if err := cmp.Or(address.Validate(receiver.Type), address.checkEveryRecipient()); err != nil {
			return err
		}
		removeKeys(data, receiver.Name)
		for field, value := range stored {
			if *value != "" {
				data[receiver.Name+"."+field] = []byte(*value)
			}
		}
		return nil
	})
}

// RemoveAddress deletes a receiver's keys from the Secret.
func RemoveAddress(ctx context.Context, c client.Client, key client.ObjectKey, receiver string) error {
	return editSecret(ctx, c, key, func(data map[string][]byte) error {
		removeKeys(data, receiver)
		return nil
	})
}

func removeKeys(data map[string][]byte, receiver string) {
	maps.DeleteFunc(data, func(key string, _ []byte) bool { return strings.HasPrefix(key, receiver+".") })
}

func editSecret(ctx context.Context, c client.Client, key client.ObjectKey, edit func(map[string][]byte) error) error {
	raced := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	return retry.OnError(retry.DefaultRetry, raced, func() error {
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
		if err := c.Get(ctx, key, secret); client.IgnoreNotFound(err) != nil {
			return err
		}
		if secret.Data == nil {
			secret.Data = map[string][]byte{}
		}
		if err := edit(secret.Data); err != nil {
			return err
		}
		if secret.ResourceVersion == "" {
			return c.Create(ctx, secret)
		}
		return c.Update(ctx, secret)
	})
}
