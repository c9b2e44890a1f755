package classcmd

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/internal/cli/autoscalecmd"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/engine/ratio"
)

// NewCalc returns the calc command.
func NewCalc(env *kit.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "calc",
		Short: "Work out requests, quotas, heap sizes and replica counts",
		Long: `Work out values from a flat size, which states the limit alone: request = limit / ratio.

The ratios come from flags, else from the cluster's Settings where a cluster is at hand, else
from the defaults: CPU 10, memory 1, ephemeral storage 40.`,
		Example: `  # The requests and limits of a container
  trimtab calc resources cpu=2 memory=4Gi

  # The JVM flags for a preset
  trimtab calc heap --preset s1.small`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newResources(env), newQuota(env), newHeap(env), newVPABounds(env), autoscalecmd.NewCalcReplicas(env))
	return cmd
}

// calculator holds the flags that the helpers share.
type calculator struct {
	env     *kit.Env
	given   ratio.Ratios
	offline bool
	format  *kit.Format
}

func newCalculator(env *kit.Env, cmd *cobra.Command) *calculator {
	c := &calculator{env: env, format: kit.OutputFlag(cmd)}
	addRatioFlags(cmd, &c.given)
	cmd.Flags().BoolVar(&c.offline, "offline", false, "Do not read the ratios from the cluster")
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	return c
}

func (c *calculator) ratios(cmd *cobra.Command) ratio.Ratios {
	if c.offline || (c.given.CPU != 0 && c.given.Memory != 0 && c.given.EphemeralStorage != 0) {
		return overlay(ratio.Defaults(), c.given)
	}
	return overlay(clusterRatios(cmd.Context(), c.env), c.given)
}

func presetFlag(cmd *cobra.Command, name, what string) *string {
	preset := cmd.Flags().String(name, "", "Preset, such as s1.small, that fills in what "+what+" lacks")
	kit.CompleteFlag(cmd, name, cobra.FixedCompletions(ratio.PresetNames(), cobra.ShellCompDirectiveNoFileComp))
	return preset
}

// withFlatSize makes a command of a helper that takes one flat size.
func withFlatSize(env *kit.Env, cmd *cobra.Command, run func(*calculator, ratio.Ratios, corev1.ResourceList) error) *cobra.Command {
	c, preset := newCalculator(env, cmd), presetFlag(cmd, "preset", "the size")
	cmd.Args = kit.Args("[KEY=VALUE...]")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		flat, err := parseFlat(env, args, *preset)
		if err != nil {
			return err
		}
		if len(flat) == 0 {
			return kit.UsageError(cmd, errors.New("give a size, such as cpu=2 memory=4Gi, or --preset"))
		}
		return run(c, c.ratios(cmd), flat)
	}
	return cmd
}

func cell(list corev1.ResourceList, name corev1.ResourceName) string {
	if q, found := list[name]; found {
		return q.String()
	}
	return ""
}

func newResources(env *kit.Env) *cobra.Command {
	return withFlatSize(env, &cobra.Command{
		Use:   "resources [KEY=VALUE...]",
		Short: "Expand a flat size into a container's requests and limits",
		Long: `Expand a flat size into a container's requests and limits. CPU rounds up to a millicore, memory and
ephemeral storage round down to a byte, and any other resource has request = limit.`,
		Example: `  # 2 cores at the default ratio of 10 request 200m
  trimtab calc resources cpu=2 memory=4Gi

  # A preset with more CPU, ready to paste into a manifest
  trimtab calc resources --preset t1.nano cpu=1 -o yaml`,
	}, func(c *calculator, ratios ratio.Ratios, flat corev1.ResourceList) error {
		resources, err := ratios.Resources(flat)
		if err != nil {
			return err
		}
		if c.format.IsData() {
			return env.PrintData(*c.format, resources)
		}
		table := env.Table("RESOURCE", "REQUEST", "LIMIT", "RATIO")
		for _, name := range slices.Sorted(maps.Keys(flat)) {
			table.Row(name, cell(resources.Requests, name), cell(resources.Limits, name), ratios.Of(name))
		}
		return table.Print()
	})
}

func newQuota(env *kit.Env) *cobra.Command {
	return withFlatSize(env, &cobra.Command{
		Use:   "quota [KEY=VALUE...]",
		Short: "Expand a flat size into the hard limits of a ResourceQuota",
		Long: `Expand a flat size into the hard limits of a ResourceQuota: requests.X and limits.X. storage gives only
requests.storage, object counts such as pods stay as they are, and dedicatedCPU is added undivided to both CPU keys.`,
		Example: `  # 10 shared cores and 2 pinned ones: limits.cpu 12, requests.cpu 3
  trimtab calc quota cpu=10 dedicatedCPU=2 memory=32Gi storage=100Gi pods=50 -o yaml`,
	}, func(c *calculator, ratios ratio.Ratios, flat corev1.ResourceList) error {
		hard, err := ratios.Quota(flat)
		if err != nil {
			return err
		}
		if c.format.IsData() {
			return env.PrintData(*c.format, hard)
		}
		table := env.Table("RESOURCE", "HARD")
		for _, name := range slices.Sorted(maps.Keys(hard)) {
			table.Row(name, cell(hard, name))
		}
		return table.Print()
	})
}

func newHeap(env *kit.Env) *cobra.Command {
	return withFlatSize(env, &cobra.Command{
		Use:   "heap [KEY=VALUE...]",
		Short: "Print the JVM heap flags for a flat size",
		Long:  `Print the JVM heap flags for a flat size. -Xmx is 75% of the memory limit, and -Xms the lesser of the request and 25% of the limit.`,
		Example: `  # Prints -Xms256m -Xmx768m
  trimtab calc heap memory=1Gi`,
	}, func(c *calculator, ratios ratio.Ratios, flat corev1.ResourceList) error {
		heap, err := ratios.Heap(flat)
		if err != nil {
			return err
		}
		if c.format.IsData() {
			return env.PrintData(*c.format, struct {
				ratio.Heap
				Flags string `json:"flags"`
			}{heap, heap.String()})
		}
		env.Resultf("%s", heap)
		return nil
	})
}

func newVPABounds(env *kit.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "vpa-bounds [min.KEY=VALUE...] [max.KEY=VALUE...]",
		Short: "Turn two flat sizes into a VerticalPodAutoscaler's minAllowed and maxAllowed",
		Long:  `Turn two flat sizes into a VerticalPodAutoscaler's minAllowed and maxAllowed, which are their CPU and memory requests.`,
		Example: `  # From 25m and 256Mi to 500m and 8Gi
  trimtab calc vpa-bounds min.cpu=250m min.memory=256Mi max.cpu=5000m max.memory=8Gi -o yaml

  # Between two presets
  trimtab calc vpa-bounds --min-preset t1.nano --max-preset s1.large`,
		Args: kit.Args("[KEY=VALUE...]"),
	}
	c, minPreset, maxPreset := newCalculator(env, cmd), presetFlag(cmd, "min-preset", "min"), presetFlag(cmd, "max-preset", "max")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		sides := map[string][]string{}
		for _, arg := range args {
			side, rest, _ := strings.Cut(arg, ".")
			if side = strings.TrimSuffix(side, "Allowed"); side != "min" && side != "max" {
				return kit.UsageError(cmd, fmt.Errorf("%q names no bound; write it like min.cpu=250m or max.memory=8Gi", arg))
			}
			sides[side] = append(sides[side], rest)
		}
		smallest, err := parseFlat(env, sides["min"], *minPreset)
		if err != nil {
			return fmt.Errorf("min: %w", err)
		}
		greatest, err := parseFlat(env, sides["max"], *maxPreset)
		if err != nil {
			return fmt.Errorf("max: %w", err)
		}
		if len(smallest)+len(greatest) == 0 {
			return kit.UsageError(cmd, errors.New("give a bound, such as min.cpu=250m or --max-preset s1.large"))
		}
		bounds, err := c.ratios(cmd).VPABounds(smallest, greatest)
		if err != nil {
			return err
		}
		if c.format.IsData() {
			return env.PrintData(*c.format, bounds)
		}
		table := env.Table("RESOURCE", "MIN ALLOWED", "MAX ALLOWED")
		for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
			table.Row(name, cell(bounds.MinAllowed, name), cell(bounds.MaxAllowed, name))
		}
		return table.Print()
	}
	return cmd
}
