package model

import (
	"cmp"
	"context"
	"errors"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/console/viewer"
	"trimtab.dev/trimtab/internal/engine/ratio"
	"trimtab.dev/trimtab/internal/operator/notify"
)

// Settings is the cluster's settings. Each part is also what a PUT of that part takes.
type Settings struct {
	// Editable is true if the user may change them.
	Editable      bool          `json:"editable"`
	Mode          Mode          `json:"mode"`
	Prices        Prices        `json:"prices"`
	Ratios        Ratios        `json:"ratios"`
	Notifications Notifications `json:"notifications"`
	Receivers     []Receiver    `json:"receivers"`
	// ReceiversEditable is true if the user may also change the Secret with their addresses.
	ReceiversEditable bool               `json:"receiversEditable"`
	Conditions        []metav1.Condition `json:"conditions,omitempty"`
}

// Mode is the tuning switch: auto or expert.
type Mode struct {
	Mode string `json:"mode"`
}

// ModeOf reads the switch.
func ModeOf(spec *v1alpha1.SettingsSpec) Mode { return Mode{strings.ToLower(string(spec.Tuning))} }

// Prices are empty where none are set.
type Prices struct {
	v1alpha1.Prices
	Version string `json:"version"`
}

// PricesOf reads the prices.
func PricesOf(spec *v1alpha1.SettingsSpec) Prices {
	return Prices{*cmp.Or(spec.Prices, &v1alpha1.Prices{Currency: "USD"}), Version(spec.Prices)}
}

// Ratios are the allocation ratios in force.
type Ratios struct {
	CPU              string `json:"cpu"`
	Memory           string `json:"memory"`
	EphemeralStorage string `json:"ephemeralStorage"`
	Version          string `json:"version"`
}

// RatiosOf reads the ratios.
func RatiosOf(spec *v1alpha1.SettingsSpec) Ratios {
	r := ratio.FromSettings(&v1alpha1.Settings{Spec: *spec})
	return Ratios{r.CPU.String(), r.Memory.String(), r.EphemeralStorage.String(), Version(r)}
}

// Notifications is what applies to every receiver.
type Notifications struct {
	MinSeverity v1alpha1.Severity `json:"minSeverity"`
	ClusterName string            `json:"clusterName"`
	// TroubleshootingURL is what each alert's link starts with.
	TroubleshootingURL string `json:"troubleshootingURL"`
	Version            string `json:"version"`
}

// NotificationsOf reads what applies to every receiver.
func NotificationsOf(spec *v1alpha1.SettingsSpec) Notifications {
	n := cmp.Or(spec.Notifications, &v1alpha1.Notifications{})
	severity := cmp.Or(n.MinSeverity, v1alpha1.SeverityWarning)
	return Notifications{severity, n.ClusterName, n.TroubleshootingURL, Version(severity, n.ClusterName, n.TroubleshootingURL)}
}

// Receiver is one destination of alerts.
type Receiver struct {
	v1alpha1.Receiver
	// Address is masked, and empty for a user who may not read the Secret.
	Address notify.Address          `json:"address"`
	Status  v1alpha1.ReceiverStatus `json:"status"`
	// TestWaiting is true until the latest test has its result in Status.
	TestWaiting bool   `json:"testWaiting,omitempty"`
	Version     string `json:"version"`
}

// Settings reads the settings, or fails as Forbidden.
func (r *Reader) Settings(ctx context.Context) (Settings, error) {
	object, err := r.clusterSettings(ctx)
	if err != nil {
		return Settings{}, err
	}
	if object == nil {
		return Settings{}, apierrors.NewForbidden(v1alpha1.GroupVersion.WithResource("settings").GroupResource(),
			v1alpha1.SettingsName, errors.New("you may not read the cluster's settings"))
	}
	spec := &object.Spec
	s := Settings{
		Mode: ModeOf(spec), Prices: PricesOf(spec), Ratios: RatiosOf(spec), Notifications: NotificationsOf(spec),
		Conditions: object.Status.Conditions,
	}
	patch, key := viewer.RightTo("patch", "settings", "", v1alpha1.SettingsName), notify.SecretKey(object)
	if s.Editable, err = r.Viewer.Can(ctx, patch); err != nil {
		return s, err
	}
	update := viewer.Right{Verb: "update", Resource: "secrets", Namespace: key.Namespace, Name: key.Name}
	if s.ReceiversEditable, err = r.Viewer.Can(ctx, patch, update); err != nil {
		return s, err
	}
	s.Receivers, err = r.receivers(ctx, object)
	return s, err
}

func (r *Reader) receivers(ctx context.Context, settings *v1alpha1.Settings) ([]Receiver, error) {
	receivers := []Receiver{}
	if settings.Spec.Notifications == nil || len(settings.Spec.Notifications.Receivers) == 0 {
		return receivers, nil
	}
	// Asking first keeps an open page from filling the audit log with refused reads of a Secret.
	key := notify.SecretKey(settings)
	readable, err := r.Viewer.Can(ctx, viewer.Right{Verb: "get", Resource: "secrets", Namespace: key.Namespace, Name: key.Name})
	var secret corev1.Secret
	if readable {
		err = r.Viewer.Client.Get(ctx, key, &secret)
	}
	if err != nil && !apierrors.IsNotFound(err) {
		return nil, err
	}
	for _, receiver := range settings.Spec.Notifications.Receivers {
		receivers = append(receivers, Receiver{
			receiver, notify.AddressOf(secret.Data, receiver.Name).Masked(), notify.StatusOf(settings, receiver.Name),
			notify.TestIsWaiting(settings, receiver.Name), Version(receiver),
		})
	}
	return receivers, nil
}
