package console

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/console/model"
	"trimtab.dev/trimtab/internal/operator/notify"
	"trimtab.dev/trimtab/internal/user/change"
)

type receiverBody struct {
	v1alpha1.Receiver
	notify.Address
	Version string `json:"version"`
	Confirm bool   `json:"confirm"`
}

func indexOfReceiver(spec *v1alpha1.SettingsSpec, name string) int {
	return slices.IndexFunc(notifications(spec).Receivers, func(r v1alpha1.Receiver) bool { return r.Name == name })
}

func postReceiver(ctx context.Context, r *request) (any, error) {
	var body receiverBody
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	return r.saveReceiver(ctx, &body, func(spec *v1alpha1.SettingsSpec) error {
		if indexOfReceiver(spec, body.Name) >= 0 {
			return invalid("name", "there is a receiver %s already", body.Name)
		}
		spec.Notifications.Receivers = append(spec.Notifications.Receivers, body.Receiver)
		return nil
	})
}

// presentReceiver leaves out the address, of which an empty field keeps the stored value anyway.
func presentReceiver(ctx context.Context, r *request) (any, error) {
	spec, err := r.read.SettingsSpec(ctx)
	var body receiverBody
	if i := indexOfReceiver(&spec, r.PathValue("receiver")); i >= 0 {
		body.Receiver = spec.Notifications.Receivers[i]
		body.Version = model.Version(body.Receiver)
	} else if err == nil {
		err = notFound("there is no receiver %q", r.PathValue("receiver"))
	}
	return body, err
}

func putReceiver(ctx context.Context, r *request) (any, error) {
	var body receiverBody
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	body.Name = r.PathValue("receiver")
	if r.isPatch() && !body.Confirm && body.URL != "" && body.Token == "" && body.Password == "" {
		if err := r.askBeforeDroppingLogin(ctx, body.Name); err != nil {
			return nil, err
		}
	}
	return r.saveReceiver(ctx, &body, func(spec *v1alpha1.SettingsSpec) error {
		i := indexOfReceiver(spec, body.Name)
		if i < 0 {
			return notFound("there is no receiver %q", body.Name)
		}
		present := spec.Notifications.Receivers[i]
		spec.Notifications.Receivers[i] = body.Receiver
		return checkVersion(body.Version, model.Version(present), "the receiver %s is no longer as shown", body.Name)
	})
}

// askBeforeDroppingLogin is for a new address, which never gets the old one's secret.
func (r *request) askBeforeDroppingLogin(ctx context.Context, name string) error {
	settings, err := r.read.Settings(ctx)
	if slices.ContainsFunc(settings.Receivers, func(present model.Receiver) bool {
		return present.Name == name && (present.Address.Token != "" || present.Address.Password != "")
	}) {
		return needsConfirmation("The stored token or password is dropped with the old address. If the new one needs it, cancel and type it again.")
	}
	return err
}

// saveReceiver writes two objects. The dry run comes first, so that a change which Settings would refuse leaves the Secret alone.
func (r *request) saveReceiver(ctx context.Context, body *receiverBody, edit func(*v1alpha1.SettingsSpec) error) (any, error) {
	body.Namespaces = slices.Compact(slices.Sorted(slices.Values(body.Namespaces)))
	if err := notify.ValidateReceiver(body.Receiver); err != nil {
		return nil, err
	}
	settings, _, err := change.EditSettings(ctx, r.client, change.Options{DryRun: true}, edit)
	if err != nil {
		return nil, err
	}
	if err := notify.SaveAddress(ctx, r.client, notify.SecretKey(settings), body.Receiver, body.Address); err != nil {
		return nil, err
	}
	return r.editSettings(ctx, edit)
}

func deleteReceiver(ctx context.Context, r *request) (any, error) {
	name := r.PathValue("receiver")
	settings, _, err := change.EditSettings(ctx, r.client, change.Options{}, func(spec *v1alpha1.SettingsSpec) error {
		i := indexOfReceiver(spec, name)
		if i < 0 {
			return notFound("there is no receiver %q", name)
		}
		spec.Notifications.Receivers = slices.Delete(spec.Notifications.Receivers, i, i+1)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if err := notify.RemoveAddress(ctx, r.client, notify.SecretKey(settings), name); err != nil {
		r.warn("the receiver is gone, but its address is still in the Secret: " + err.Error())
	}
	return r.saved(), nil
}

func postReceiverTest(ctx context.Context, r *request) (any, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout-2*time.Second)
	defer cancel()
	err := notify.Test(ctx, r.client, r.PathValue("receiver"))
	if errors.Is(err, notify.ErrTestWaiting) {
		return nil, &problem{status: http.StatusBadGateway, Code: "NotDelivered", Message: r.PathValue("receiver") + ": " + err.Error()}
	}
	return r.saved(), err
}
