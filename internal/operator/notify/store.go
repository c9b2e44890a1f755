package notify

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
)

// CursorConfigMapName is the ConfigMap, in the operator's namespace, that records what each receiver has got.
const CursorConfigMapName = "trimtab-delivery"

// store is what delivery reads from the cluster and writes to it.
type store struct {
	cached client.Client
	// live reads the Secret and the ConfigMap, so that neither kind needs an informer or the right to list.
	live      client.Reader
	namespace string
}

// journals returns the cache's own objects, which must not be changed.
func (s store) journals(ctx context.Context) ([]v1alpha1.Journal, error) {
	var list v1alpha1.JournalList
	if err := s.cached.List(ctx, &list, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("list journals: %w", err)
	}
	return list.Items, nil
}

func (s store) secret(ctx context.Context) (*corev1.Secret, error) {
	secret := &corev1.Secret{}
	key := client.ObjectKey{Namespace: s.namespace, Name: v1alpha1.NotificationSecretName}
	if err := s.live.Get(ctx, key, secret); err != nil {
		return nil, fmt.Errorf("read the Secret %s: %w", key, err)
	}
	return secret, nil
}

func (s store) address(ctx context.Context, r route) (Address, error) {
	secret, err := s.secret(ctx)
	if err != nil {
		return Address{}, err
	}
	address := AddressOf(secret.Data, r.Name)
	if err := address.Validate(r.Type); err != nil {
		return Address{}, fmt.Errorf("the Secret %s, key %s.%w", client.ObjectKeyFromObject(secret), r.Name, err)
	}
	return address, nil
}

// lacksAddress is false where the Secret cannot be read.
func (s store) lacksAddress(ctx context.Context, receiver string) bool {
	secret, err := s.secret(ctx)
	return err == nil && AddressOf(secret.Data, receiver) == Address{}
}

// changedAt is when a change to Settings was made that was not there at the last look, which may be zero.
// It is to the second, as the times of entries are. Where the API server's record does not tell, it errs on the early side.
func (s store) changedAt(ctx context.Context, lastLook, now time.Time) time.Time {
	at := lastLook
	if lastLook.IsZero() || lastLook.After(now) {
		at = now.Add(-newReceiverLookBack)
	}
	var settings v1alpha1.Settings
	if s.live.Get(ctx, client.ObjectKey{Name: v1alpha1.SettingsName}, &settings) == nil {
		for _, write := range settings.ManagedFields {
			if write.Subresource == "" && write.Time != nil && write.Time.After(at) && !write.Time.After(now) {
				at = write.Time.Time
			}
		}
	}
	return at.Truncate(time.Second)
}

// cursors returns the saved cursors by receiver. One that cannot be read is left out.
func (s store) cursors(ctx context.Context) (map[string]cursor, error) {
	var saved corev1.ConfigMap
	err := s.live.Get(ctx, client.ObjectKey{Namespace: s.namespace, Name: CursorConfigMapName}, &saved)
	if client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("read the delivery cursors: %w", err)
	}
	cursors := map[string]cursor{}
	for receiver, text := range saved.Data {
		var c cursor
		if json.Unmarshal([]byte(text), &c) == nil && !c.Since.IsZero() {
			cursors[receiver] = c
		}
	}
	return cursors, nil
}

// saveCursor writes one receiver's cursor and leaves the others alone. Nil removes it.
func (s store) saveCursor(ctx context.Context, receiver string, c *cursor) error {
	var value any
	if c != nil {
		text, err := json.Marshal(c)
		if err != nil {
			return err
		}
		value = string(text)
	}
	data, err := json.Marshal(map[string]any{"data": map[string]any{receiver: value}})
	if err != nil {
		return err
	}
	patch := client.RawPatch(types.MergePatchType, data)
	configMap := func() *corev1.ConfigMap {
		return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: CursorConfigMapName}}
	}
	err = s.cached.Patch(ctx, configMap(), patch)
	if apierrors.IsNotFound(err) {
		if err = client.IgnoreAlreadyExists(s.cached.Create(ctx, configMap())); err == nil {
			err = s.cached.Patch(ctx, configMap(), patch)
		}
	}
	if err != nil {
		return fmt.Errorf("save the delivery cursor of %s: %w", receiver, err)
	}
	return nil
}

func (s store) saveStatus(ctx context.Context, settings *v1alpha1.Settings, status *v1alpha1.NotificationsStatus) error {
	changed := settings.DeepCopy()
	changed.Status.Notifications = status
	if err := s.cached.Status().Patch(ctx, changed, client.MergeFrom(settings)); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("save the receivers' status: %w", err)
	}
	return nil
}
