// Package installcmd holds the commands that install and remove Trimtab, and say which version runs.
package installcmd

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"
	utilversion "k8s.io/apimachinery/pkg/util/version"

	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/install"
	"trimtab.dev/trimtab/internal/install/version"
	"trimtab.dev/trimtab/internal/text"
)

const (
	// defaultTimeout outlasts a deferred resize, which can keep the new operator off its node for 5 minutes.
	defaultTimeout = 10 * time.Minute
	maxValuesBytes = 1 << 20
)

type installOptions struct {
	image                     string
	files, assignments        []string
	auto, autoGiven           bool
	export, reset, wait, back bool
	dryRun                    *bool
	timeout                   *time.Duration
}

// NewInstall returns the install command.
func NewInstall(env *kit.Env) *cobra.Command {
	var o installOptions
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Install or upgrade Trimtab in the cluster",
		Long: `Install Trimtab, or upgrade it to this version, and wait until it is healthy.

A fresh install changes no pod: it recommends sizes for every workload, and applies them
once you run 'trimtab enable NAMESPACE'. It goes into the namespace trimtab-system, unless
-n names another.

The objects are those of the Helm chart, and take the same values. Values given once are
remembered. Settings, and shipped policies that were edited in the cluster, stay as they are.`,
		Example: `  # Install, with an image from your own registry
  trimtab install --image registry.example.com/trimtab:` + version.Version + `

  # Size every namespace but the system's
  trimtab install --auto

  # Run two replicas, and learn from Prometheus
  trimtab install --set replicas=2 --set prometheus.url=http://prometheus.monitoring:9090

  # Write the manifests for Git
  trimtab install --export > trimtab.yaml`,
		Args: kit.Args(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			o.autoGiven = cmd.Flags().Changed("auto")
			return o.run(cmd.Context(), env)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.image, "image", "", "The operator's image: any whose entrypoint is the trimtab binary")
	flags.BoolVar(&o.auto, "auto", false, "Size every namespace but the system's; --auto=false goes back")
	flags.BoolVar(&o.export, "export", false, "Print the manifests, and touch no cluster")
	flags.StringArrayVarP(&o.files, "values", "f", nil, "A `file` of chart values, or - for stdin; can be repeated")
	flags.StringArrayVar(&o.assignments, "set", nil, "A chart value, as `PATH=VALUE` in Helm's syntax; can be repeated")
	flags.BoolVar(&o.reset, "reset-values", false, "Forget the values of earlier installs")
	flags.BoolVar(&o.back, "allow-downgrade", false, "Install over a newer version")
	flags.BoolVar(&o.wait, "wait", true, "Wait until the operator is ready")
	o.timeout = kit.DurationFlag(cmd, "timeout", defaultTimeout, "How long to wait for the operator to be ready")
	o.dryRun = kit.DryRunFlag(cmd)
	return cmd
}

func (o installOptions) run(ctx context.Context, env *kit.Env) error {
	values, err := o.values(env)
	if err != nil {
		return err
	}
	namespace := cmp.Or(env.NamespaceFlag(), install.DefaultNamespace)
	if faults := validation.IsDNS1123Label(namespace); len(faults) > 0 {
		return fmt.Errorf("%q cannot be a namespace: %s", namespace, strings.Join(faults, "; "))
	}
	if o.export {
		objects, err := install.Release{Namespace: namespace, Values: values}.Render()
		if err != nil {
			return err
		}
		return install.Export(env.Out, objects)
	}

	c, err := env.Client()
	if err != nil {
		return err
	}
	existing, err := install.Find(ctx, c, env.NamespaceFlag())
	if err != nil {
		return err
	}
	if err := o.checkUpgrade(existing); err != nil {
		return err
	}
	if !o.reset {
		values = existing.Values().With(values)
	}
	installer := install.Installer{Client: c, DryRun: *o.dryRun, Progress: env.Progressf}
	if err := installer.Install(ctx, install.Release{Namespace: existing.Namespace, Values: values}, existing); err != nil {
		return err
	}
	if o.wait && *o.timeout > 0 && !*o.dryRun {
		env.Progressf("Waiting for the operator...")
		if err := installer.AwaitHealthy(ctx, existing.Namespace, *o.timeout); err != nil {
			return kit.Hint(err, "See 'kubectl -n %s describe pods' and its logs. Installing again is safe.", existing.Namespace)
		}
	}
	env.Resultf("Trimtab %s is installed in namespace %s%s.", version.Version, existing.Namespace, kit.DryRunNote(*o.dryRun))
	switch {
	case values.NoWebhook():
		env.Progressf("It has no webhook, so it only recommends. See that with 'trimtab status -A', and put it into your files with 'trimtab scan -f'.")
	case values.SizesAllNamespaces():
		env.Progressf("It sizes every namespace but the system's. Watch with 'trimtab status -A'; leave one out with 'trimtab disable NAMESPACE'.")
	default:
		env.Progressf("See its recommendations with 'trimtab status -A', and have them applied with 'trimtab enable NAMESPACE'.")
	}
	return nil
}

func (o installOptions) checkUpgrade(existing install.Existing) error {
	if existing.HelmRelease != "" {
		return kit.Hint(managedByHelm(existing), "Upgrade it with 'helm upgrade'.")
	}
	theirs, theirErr := utilversion.ParseSemantic(existing.Version)
	ours, ourErr := utilversion.ParseSemantic(version.Version)
	if theirErr == nil && ourErr == nil && ours.LessThan(theirs) && !o.back {
		return kit.Hint(fmt.Errorf("the cluster runs Trimtab %s, which is newer than this program, %s", theirs, ours),
			"Older definitions can drop newer fields. Use the newer program, or pass --allow-downgrade.")
	}
	return nil
}

func managedByHelm(existing install.Existing) error {
	return fmt.Errorf("the Helm release %s in namespace %s manages this cluster's Trimtab", existing.HelmRelease, existing.Namespace)
}

// values merges the flags, of which the more specific win: files, then --set, then --image and --auto.
func (o installOptions) values(env *kit.Env) (install.Values, error) {
	values := install.Values{}
	for _, file := range o.files {
		more, err := readValues(env.In, file)
		if err != nil {
			return nil, fmt.Errorf("--values %s: %w", file, err)
		}
		values = values.With(more)
	}
	for _, assignment := range o.assignments {
		var err error
		if values, err = values.Set(assignment); err != nil {
			return nil, fmt.Errorf("--set: %w", err)
		}
	}
	if o.image != "" {
		more, err := install.ImageValues(o.image)
		if err != nil {
			return nil, fmt.Errorf("--image: %w", err)
		}
		values = values.With(more)
	}
	if o.autoGiven {
		values = values.With(install.AutoValues(o.auto))
	}
	return values, nil
}

func readValues(stdin io.Reader, path string) (install.Values, error) {
	source := stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		source = file
	}
	data, err := io.ReadAll(io.LimitReader(source, maxValuesBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxValuesBytes {
		return nil, fmt.Errorf("a values file has at most %d bytes", maxValuesBytes)
	}
	return install.ParseValues(text.Decode(data))
}
