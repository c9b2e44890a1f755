package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/wait"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
)

// +kubebuilder:rbac:groups=trimtab.dev,resources=journals;settings,verbs=get;list;watch
// +kubebuilder:rbac:groups=trimtab.dev,resources=settings/status,verbs=patch

// Options configures delivery.
type Options struct {
	// Namespace is the operator's namespace, which holds the Secret and the cursors.
	Namespace string
	// Interval is how long alerts gather into one message. The default is 3 s.
	Interval time.Duration
	// Timeout is how long a receiver may take to answer. The default is 15 s.
	Timeout time.Duration
}

// Setup delivers alerts while mgr is the leader.
func Setup(mgr ctrl.Manager, options Options) error {
	if options.Namespace == "" {
		return errors.New("alert delivery needs the operator's namespace")
	}
	return mgr.Add(newDispatcher(mgr.GetClient(), mgr.GetAPIReader(), options))
}

const (
	// newReceiverLookBack is how long before the operator's first look at Settings a receiver may have been added.
	newReceiverLookBack = time.Minute
	// removedGrace is how long an unlisted receiver keeps its place. A Settings that is deleted
	// and applied again is empty in between, because the operator makes a default one.
	removedGrace = time.Hour
)

// dispatcher keeps a courier for each receiver in Settings, and starts their rounds.
type dispatcher struct {
	store    store
	interval time.Duration
	timeout  time.Duration

	// saved holds the cursors that no courier has, and unlisted since when Settings has lacked their receivers.
	saved    map[string]cursor
	unlisted map[string]time.Time
	slots    map[string]*slot
	rounds   sync.WaitGroup
	lastTick time.Time
}

// slot is a courier, and its status as of its last finished round.
type slot struct {
	busy    sync.Mutex
	courier *courier
	status  v1alpha1.ReceiverStatus
}

func newDispatcher(cached client.Client, live client.Reader, options Options) *dispatcher {
	return &dispatcher{
		store:    store{cached, live, options.Namespace},
		interval: cmp.Or(options.Interval, 3*time.Second),
		timeout:  cmp.Or(options.Timeout, 15*time.Second),
		unlisted: map[string]time.Time{},
		slots:    map[string]*slot{},
	}
}

// NeedLeaderElection keeps two replicas from sending the same alerts.
func (*dispatcher) NeedLeaderElection() bool { return true }

// Start runs until ctx ends.
func (d *dispatcher) Start(ctx context.Context) error {
	log := ctrl.LoggerFrom(ctx).WithName("notify")
	wait.UntilWithContext(ctrl.LoggerInto(ctx, log), func(ctx context.Context) {
		if err := d.tick(ctx, time.Now()); err != nil && ctx.Err() == nil {
			log.Error(err, "Cannot dispatch alerts")
		}
	}, d.interval)
	d.rounds.Wait()
	return nil
}

func (d *dispatcher) tick(ctx context.Context, now time.Time) (err error) {
	var settings v1alpha1.Settings
	if err := d.store.cached.Get(ctx, client.ObjectKey{Name: v1alpha1.SettingsName}, &settings); err != nil {
		return client.IgnoreNotFound(err)
	}
	if d.saved == nil {
		if d.saved, err = d.store.cursors(ctx); err != nil {
			return err
		}
	}
	spec := cmp.Or(settings.Spec.Notifications, &v1alpha1.Notifications{})
	status := &v1alpha1.NotificationsStatus{SecretNamespace: d.store.namespace}
	for _, receiver := range spec.Receivers {
		s := d.slotFor(ctx, &settings, receiver.Name, now)
		d.startRound(ctx, s, routeOf(spec, receiver), requestedTest(&settings, receiver.Name), now)
		status.Receivers = append(status.Receivers, s.status)
	}
	d.lastTick = now
	err = d.retire(ctx, spec.Receivers, now)
	if !equality.Semantic.DeepEqual(status, settings.Status.Notifications) {
		err = errors.Join(err, d.store.saveStatus(ctx, &settings, status))
	}
	return err
}

func (d *dispatcher) slotFor(ctx context.Context, settings *v1alpha1.Settings, name string, now time.Time) *slot {
	if s, ok := d.slots[name]; ok {
		return s
	}
	c := &courier{store: d.store, timeout: d.timeout, status: StatusOf(settings, name)}
	var known bool
	if c.cursor, known = d.saved[name]; !known {
		c.cursor, c.unsaved = cursor{Since: d.store.changedAt(ctx, d.lastTick, now)}, true
	}
	delete(d.saved, name)
	delete(d.unlisted, name)
	startMetrics(name)
	d.slots[name] = &slot{courier: c, status: c.status}
	return d.slots[name]
}

// startRound does nothing while the receiver's last round is still running.
func (d *dispatcher) startRound(ctx context.Context, s *slot, r route, testID string, now time.Time) {
	if !s.busy.TryLock() {
		return
	}
	s.status = s.courier.status
	d.rounds.Go(func() {
		defer s.busy.Unlock()
		if err := s.courier.round(ctx, r, testID, now); err != nil && ctx.Err() == nil {
			ctrl.LoggerFrom(ctx).Error(err, "Cannot deliver alerts; will retry", "receiver", r.Name)
		}
		pendingAlerts.WithLabelValues(r.Name).Set(float64(s.courier.pending))
	})
}

// retire stops the receivers that Settings no longer lists, and later forgets them.
func (d *dispatcher) retire(ctx context.Context, receivers []v1alpha1.Receiver, now time.Time) error {
	for name, s := range d.slots {
		listed := slices.ContainsFunc(receivers, func(r v1alpha1.Receiver) bool { return r.Name == name })
		if !listed && s.busy.TryLock() {
			delete(d.slots, name)
			dropMetrics(name)
			d.saved[name] = s.courier.cursor
		}
	}
	for name := range d.saved {
		if d.unlisted[name].IsZero() {
			d.unlisted[name] = now
		}
		// One whose address is gone too was removed on purpose, and another of its name would be new.
		if now.Sub(d.unlisted[name]) < removedGrace && !d.store.lacksAddress(ctx, name) {
			continue
		}
		if err := d.store.saveCursor(ctx, name, nil); err != nil {
			return fmt.Errorf("forget a removed receiver: %w", err)
		}
		delete(d.saved, name)
		delete(d.unlisted, name)
	}
	return nil
}

// StatusOf returns a receiver's status, which is empty until the operator has seen the receiver.
func StatusOf(settings *v1alpha1.Settings, receiver string) v1alpha1.ReceiverStatus {
	if settings.Status.Notifications != nil {
		for _, status := range settings.Status.Notifications.Receivers {
			if status.Name == receiver {
				return status
			}
		}
	}
	return v1alpha1.ReceiverStatus{Name: receiver}
}
