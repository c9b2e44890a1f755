// Package operator puts the controllers and the webhooks together in one process.
package operator

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/discovery"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/record"
	ctrl "sigs.k8s.io/controller-runtime"
	ctrlcache "sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrlconfig "sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/leaderelection"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/cache"
	"trimtab.dev/trimtab/internal/cluster/observe"
	"trimtab.dev/trimtab/internal/cluster/prometheus"
	"trimtab.dev/trimtab/internal/cluster/scheme"
	"trimtab.dev/trimtab/internal/operator/controller/autoscale"
	"trimtab.dev/trimtab/internal/operator/controller/policy"
	"trimtab.dev/trimtab/internal/operator/controller/project"
	"trimtab.dev/trimtab/internal/operator/controller/settings"
	"trimtab.dev/trimtab/internal/operator/controller/sizeclass"
	"trimtab.dev/trimtab/internal/operator/controller/sizing"
	"trimtab.dev/trimtab/internal/operator/journal"
	"trimtab.dev/trimtab/internal/operator/notify"
	"trimtab.dev/trimtab/internal/operator/signals"
	"trimtab.dev/trimtab/internal/operator/webhook"
	"trimtab.dev/trimtab/internal/operator/webhook/classes"
	"trimtab.dev/trimtab/internal/operator/webhook/projects"
)

// name is that of the Lease, the webhook configurations, the field manager and the source of events.
const name = "trimtab"

// Options configures the operator.
type Options struct {
	// Namespace is the operator's own.
	Namespace string
	// The addresses are HOST:PORT. "0" turns one off. With no webhook, the operator only recommends.
	WebhookAddress, MetricsAddress, HealthAddress, ProfilerAddress string
	// CertDir holds tls.crt and tls.key. With ManageCertificates, the operator makes and renews them.
	CertDir            string
	ManageCertificates bool
	LeaderElect        bool
	// Prometheus, if it has a URL, spares new workloads the warm-up, and is read for throttling in place of the kubelets.
	Prometheus prometheus.Config
	Signals    signals.Config
}

func (o *Options) noWebhook() bool { return o.WebhookAddress == "0" }

// Run runs the operator until ctx ends.
func Run(ctx context.Context, config *rest.Config, options Options, log logr.Logger) error {
	options.ManageCertificates = options.ManageCertificates && !options.noWebhook()
	certificates := &certificates{options: options}
	webhookServer, err := certificates.webhookServer()
	if err != nil {
		return err
	}
	caching := cache.Options()
	caching.ByObject = map[client.Object]ctrlcache.ByObject{
		&corev1.Secret{}: {Namespaces: map[string]ctrlcache.Config{options.Namespace: {}}, Field: fields.OneTermEqualSelector("metadata.name", certificateSecret)},
	}
	mgr, err := ctrl.NewManager(config, ctrl.Options{
		Scheme: scheme.New(), Logger: log, WebhookServer: webhookServer,
		Metrics:                server.Options{BindAddress: options.MetricsAddress},
		HealthProbeBindAddress: options.HealthAddress, PprofBindAddress: options.ProfilerAddress,
		GracefulShutdownTimeout: new(lastSave + 5*time.Second),
		// Each term of leadership makes its controllers again, under the same names.
		Controller: ctrlconfig.Controller{SkipNameValidation: new(true)},
		Client:     client.Options{FieldOwner: name}, Cache: caching,
	})
	if err != nil {
		return fmt.Errorf("connecting to the cluster: %w", err)
	}
	if err := errors.Join(certificates.setup(ctx, mgr), setup(ctx, mgr, options), addProbes(mgr, certificates)); meta.IsNoMatchError(err) {
		return fmt.Errorf("the cluster lacks one of Trimtab's kinds; run `trimtab install`: %w", err)
	} else if err != nil {
		return err
	}
	return mgr.Start(ctx)
}

func setup(ctx context.Context, mgr ctrl.Manager, options Options) error {
	config, httpClient := mgr.GetConfig(), mgr.GetHTTPClient()
	live, errLive := client.New(config, client.Options{HTTPClient: httpClient, Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper(), FieldOwner: name})
	core, errCore := corev1client.NewForConfigAndClient(config, httpClient)
	kinds, errKinds := discovery.NewDiscoveryClientForConfig(config)
	meter, errMeter := observe.NewMeter(config)
	if err := errors.Join(errLive, errCore, errKinds, errMeter); err != nil {
		return err
	}
	var past *prometheus.Client
	if options.Prometheus.URL != "" {
		var err error
		if past, err = prometheus.New(options.Prometheus); err != nil {
			return err
		}
		past.TieTo(live)
	}
	observer, err := observe.New(ctx, observe.Options{Cache: mgr.GetCache(), Live: live, Meter: meter, OwnNamespace: options.Namespace, NoWebhook: options.noWebhook()})
	if err != nil {
		return err
	}
	// A standby runs no controller, and its webhook reads these all the same.
	for _, kind := range []client.Object{&v1alpha1.Sizing{}, &v1alpha1.SizingPolicy{}, &v1alpha1.Settings{}} {
		if _, err := mgr.GetCache().GetInformer(ctx, kind); err != nil {
			return err
		}
	}
	refusals := webhook.NewRefusals(live, mgr.GetCache())
	// The manager starts its webhook server only once something has asked for it.
	if !options.noWebhook() {
		webhook.Register(mgr.GetWebhookServer(), observer, refusals)
		projects.Setup(mgr)
		if err := classes.Setup(ctx, mgr, observer); err != nil {
			return err
		}
	}

	broadcaster := record.NewBroadcaster(record.WithContext(ctx), record.WithCorrelatorOptions(record.CorrelatorOptions{LRUCacheSize: 256}))
	broadcaster.StartRecordingToSink(&corev1client.EventSinkImpl{Interface: core.Events("")})
	events := broadcaster.NewRecorder(mgr.GetScheme(), corev1.EventSource{Component: name})
	entries := journal.NewWriter(live, mgr.GetCache(), events, mgr.GetLogger().WithName("journal"))
	// The first decisions must know what the cluster can do.
	inPlace, err := settings.Probe(kinds)
	if err != nil {
		return err
	}
	observer.SetInPlace(inPlace)

	lock, err := leaderelection.NewResourceLock(rest.CopyConfig(config), mgr, leaderelection.Options{
		LeaderElection: options.LeaderElect, LeaderElectionID: name, LeaderElectionNamespace: options.Namespace, RenewDeadline: renewDeadline,
	})
	if err != nil {
		return fmt.Errorf("setting up the leader election: %w", err)
	}
	leader := &leadership{lock: lock, log: mgr.GetLogger().WithName("leaderelection"), lead: func(acting, saving context.Context) error {
		term := newTermManager(mgr)
		strain := signals.New(signals.Options{
			Config: options.Signals, Prometheus: past, Cluster: config, Accounts: core.ServiceAccounts(options.Namespace),
			Ledger: observer.Capacity(), Log: mgr.GetLogger().WithName("signals"),
		})
		if err := errors.Join(
			term.Add(strain),
			settings.Setup(term, settings.Options{Observer: observer, Meter: meter, Signals: strain, Discovery: kinds, Namespace: options.Namespace}),
			policy.Setup(term),
			sizeclass.Setup(term),
			sizing.Setup(term, sizing.Options{Observer: observer, Meter: meter, Signals: strain, Journal: entries, Events: events, Live: live, Prometheus: past, Saving: saving}),
			autoscale.Setup(term, observer, entries),
			project.Setup(term, observer.Reader(), options.Namespace),
			notify.Setup(term, notify.Options{Namespace: options.Namespace}),
		); err != nil {
			return err
		}
		return term.Start(acting)
	}}
	// The journal's writer outlasts a term, so that the entries of its last moments are still stored.
	return errors.Join(mgr.Add(onEveryReplica(entries.Start)), mgr.Add(onEveryReplica(refusals.Start)), mgr.Add(onEveryReplica(leader.run)))
}

// onEveryReplica runs once the caches are filled, whether or not the replica leads.
type onEveryReplica func(context.Context) error

func (f onEveryReplica) Start(ctx context.Context) error { return f(ctx) }

func (onEveryReplica) NeedLeaderElection() bool { return false }

// addProbes makes a replica ready when its webhook can answer.
func addProbes(mgr ctrl.Manager, certificates *certificates) error {
	var filled atomic.Bool
	return errors.Join(
		mgr.Add(onEveryReplica(func(context.Context) error {
			filled.Store(true)
			return nil
		})),
		mgr.AddHealthzCheck("ping", healthz.Ping),
		mgr.AddReadyzCheck("cache", func(*http.Request) error {
			if !filled.Load() {
				return errors.New("the cache is still filling")
			}
			return nil
		}),
		mgr.AddReadyzCheck("webhook", func(request *http.Request) error {
			if err := certificates.check(); err != nil || certificates.options.noWebhook() {
				return err
			}
			return mgr.GetWebhookServer().StartedChecker()(request)
		}),
	)
}
