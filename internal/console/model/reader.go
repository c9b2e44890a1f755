package model

import (
	"context"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/console/viewer"
	"trimtab.dev/trimtab/internal/user/summary"
)

// manyWorkloads is the size of cluster from which a page does not wait for what only a part of it shows.
const manyWorkloads = 200

// Reader reads for one request.
type Reader struct {
	Viewer *viewer.Viewer
	Now    time.Time
	// Refreshes is true for a page, which fetches itself again. In a large cluster it is first drawn without the journals.
	Refreshes bool

	journalsLater bool
	settings      *v1alpha1.Settings
	settingsRead  bool
}

// clusterSettings returns nil for a user who may not read them.
func (r *Reader) clusterSettings(ctx context.Context) (*v1alpha1.Settings, error) {
	if !r.settingsRead {
		settings, err := summary.Settings(ctx, r.Viewer.Client)
		if err != nil {
			return nil, err
		}
		r.settings, r.settingsRead = settings, true
	}
	return r.settings, nil
}

// SettingsSpec is empty for a user who may not read Settings.
func (r *Reader) SettingsSpec(ctx context.Context) (v1alpha1.SettingsSpec, error) {
	settings, err := r.clusterSettings(ctx)
	if settings == nil {
		return v1alpha1.SettingsSpec{}, err
	}
	return settings.Spec, nil
}

// Session is who is signed in, and what every page shows around its content.
type Session struct {
	User string `json:"user"`
	// Cluster is the name that Settings gives the cluster, if any.
	Cluster string `json:"cluster,omitempty"`
	// Mode is auto or expert. It is empty for a user who may not read Settings.
	Mode string `json:"mode,omitempty"`
	// Restored is true while the whole cluster is held at its declared sizes.
	Restored bool   `json:"restored,omitempty"`
	Alerts   Alerts `json:"alerts"`
	// Confined is set for a user who may not list namespaces. They must name one to see it.
	Confined *Confinement `json:"confined,omitempty"`
}

// Confinement lists the namespaces that a confined user sees so far.
type Confinement struct {
	Namespaces []string `json:"namespaces"`
}

// Session counts as unread the alerts that came after the LatestID that was last read.
func (r *Reader) Session(ctx context.Context, lastRead string) (session Session, err error) {
	if session.User, err = r.Viewer.Name(ctx); err != nil {
		return session, err
	}
	spec, err := r.SettingsSpec(ctx)
	if err != nil {
		return session, err
	}
	session.Mode, session.Cluster = ModeOf(&spec).Mode, NotificationsOf(&spec).ClusterName
	session.Restored = spec.Restored
	namespaces, confined, err := r.Viewer.Confinement(ctx)
	if err != nil {
		return session, err
	}
	if confined {
		session.Confined = &Confinement{append([]string{}, namespaces...)}
	}
	session.Alerts, err = r.Alerts(ctx, lastRead)
	return session, err
}
