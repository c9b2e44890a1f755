package backtestcmd

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/manifest"
)

// sizingFlags choose how to size.
type sizingFlags struct {
	strategy v1alpha1.StrategyType
	pace     v1alpha1.Pace
	policy   string
}

func (f *sizingFlags) add(cmd *cobra.Command) {
	kit.ChoiceFlag(cmd, &f.strategy, "strategy", "", "The strategy", v1alpha1.StrategyAdaptive, v1alpha1.StrategyStep, v1alpha1.StrategyHeadroom)
	kit.ChoiceFlag(cmd, &f.pace, "pace", "", "The pace of Adaptive", v1alpha1.PaceCalm, v1alpha1.PaceBalanced, v1alpha1.PaceResponsive)
	cmd.Flags().StringVar(&f.policy, "policy", "", "A `file` with the SizingPolicy whose strategy, bounds and timing to use")
}

// rules returns what the flags choose. With no flag that is every strategy, the default one first.
func (f *sizingFlags) rules(env *kit.Env) ([]*policy.Rules, error) {
	base := policy.NewRules("default", &v1alpha1.SizingPolicySpec{})
	if f.policy != "" {
		var err error
		if base, err = readPolicy(env, f.policy); err != nil {
			return nil, err
		}
	}
	with := func(strategy v1alpha1.StrategyType, pace v1alpha1.Pace) *policy.Rules {
		rules := *base
		rules.Strategy.Type, rules.Strategy.Pace = cmp.Or(strategy, base.Strategy.Type), cmp.Or(pace, base.Strategy.Pace)
		return &rules
	}
	chosen := with(f.strategy, f.pace)
	switch {
	case f.pace != "" && chosen.Strategy.Type != v1alpha1.StrategyAdaptive:
		return nil, fmt.Errorf("--pace belongs to Adaptive, and the strategy is %s", chosen.Strategy.Type)
	case *f != sizingFlags{}:
		return []*policy.Rules{chosen}, nil
	}
	return []*policy.Rules{chosen, with("", v1alpha1.PaceResponsive), with(v1alpha1.StrategyStep, ""), with(v1alpha1.StrategyHeadroom, "")}, nil
}

func readPolicy(env *kit.Env, path string) (*policy.Rules, error) {
	set, err := manifest.ReadPaths([]string{path}, env.In)
	if err != nil {
		return nil, err
	}
	var found []*manifest.Object
	for _, object := range set.Objects {
		if object.Group == v1alpha1.GroupVersion.Group && object.Kind == "SizingPolicy" {
			found = append(found, object)
		}
	}
	if len(found) != 1 {
		return nil, fmt.Errorf("--policy needs exactly one SizingPolicy, and %s holds %d", path, len(found))
	}
	var object v1alpha1.SizingPolicy
	unknown, err := found[0].Decode(&object)
	if len(unknown) > 0 {
		return nil, unknown[0]
	} else if err != nil {
		return nil, err
	}
	// The selectors play no part here, so they may be missing.
	if err := found[0].CheckSpec("namespaces"); err != nil {
		return nil, err
	}
	object.Spec.Namespaces.Include, object.Spec.Namespaces.Exclude, object.Spec.Namespaces.Match = []string{"*"}, nil, v1alpha1.MatchGlob
	compiled, err := policy.Compile(&object)
	if err == nil {
		err = compiled.Strategy.Check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", found[0].Position, err)
	}
	return compiled.Rules, nil
}
