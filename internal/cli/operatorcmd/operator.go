// Package operatorcmd is the command that the operator's pod runs.
package operatorcmd

import (
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"

	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/install/version"
	"trimtab.dev/trimtab/internal/operator"
)

// gcPercent trades a little CPU for memory: the heap is mostly caches, which live long.
const gcPercent = 15

// NewOperator returns the operator command.
func NewOperator(env *kit.Env) *cobra.Command {
	var (
		options operator.Options
		level   string
	)
	cmd := &cobra.Command{
		Use:   "operator",
		Short: "Run the operator",
		Long: `Run the controllers and the webhooks. The installed pod runs this command.
Give the namespace that Trimtab is installed in with -n. The log goes to stderr as JSON lines.`,
		Example: `  # As the chart runs it
  trimtab operator -n trimtab-system`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var least slog.Level
			if err := least.UnmarshalText([]byte(level)); err != nil {
				return kit.UsageError(cmd, fmt.Errorf("--log-level %q is none of debug, info, warn and error", level))
			}
			config, err := env.RESTConfig()
			if err != nil {
				return err
			}
			config.WarningHandler = nil
			options.Namespace = env.Namespace()
			if os.Getenv("GOGC") == "" {
				debug.SetGCPercent(gcPercent)
			}
			if options.ProfilerAddress == "0" {
				runtime.MemProfileRate = 0 // Its samples would take 2 MiB for nobody.
			}
			handler := slog.NewJSONHandler(env.Err, &slog.HandlerOptions{Level: least})
			slog.SetDefault(slog.New(handler)) // net/http reports through the standard log.
			log := logr.FromSlogHandler(handler)
			ctrl.SetLogger(log)
			klog.SetLogger(log)
			log.Info("Starting Trimtab", "version", version.Version, "namespace", options.Namespace)
			return operator.Run(cmd.Context(), config, options, log)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.WebhookAddress, "webhook-address", ":9443", "Where the webhooks listen; 0 turns them off, and the operator then only recommends")
	flags.StringVar(&options.MetricsAddress, "metrics-address", ":8080", "Where /metrics listens; 0 turns it off")
	flags.StringVar(&options.HealthAddress, "health-address", ":8081", "Where /healthz and /readyz listen; 0 turns them off")
	flags.StringVar(&options.ProfilerAddress, "pprof-address", "0", "Where Go's profiler listens; 0 turns it off")
	flags.StringVar(&options.CertDir, "cert-dir", "/var/run/trimtab/certs", "Folder of the webhook's certificate")
	flags.BoolVar(&options.ManageCertificates, "manage-certificates", true, "Make and renew the webhook's certificate; if false, read tls.crt and tls.key from --cert-dir")
	flags.BoolVar(&options.LeaderElect, "leader-elect", true, "Let only one replica size pods; every replica answers the webhooks")
	options.Prometheus.AddFlags(flags)
	options.Signals.AddFlags(flags)
	flags.StringVar(&level, "log-level", "info", "Lowest level to log: debug, info, warn or error")
	return cmd
}
