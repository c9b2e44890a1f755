package ownercmd

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/resource"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/engine/profile"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/user/change"
	"trimtab.dev/trimtab/internal/user/summary"
)

const (
	automatic    = "auto"
	none         = "none"
	followPolicy = "policy"
)

// editFlags are the flags of set that say what to change.
type editFlags struct {
	resources       [len(size.Resources)]struct{ fixed, request, limit, least, most string }
	container       *string
	profile, tuning string
	mode            v1alpha1.Mode
	guaranteed      v1alpha1.GuaranteedMode
	keep, exclude   bool
}

func addEditFlags(env *kit.Env, cmd *cobra.Command) *editFlags {
	f, flags := &editFlags{}, cmd.Flags()
	flags.SortFlags = false
	for _, r := range size.Resources {
		name, texts := string(r.Name()), &f.resources[r]
		flags.StringVar(&texts.fixed, name, "", fmt.Sprintf("Fix the %s request and limit at this `amount`; auto hands them back", r))
		flags.StringVar(&texts.request, name+"-request", "", fmt.Sprintf("The %s request; with a limit, the lowest `amount` that the request may have", r))
		flags.StringVar(&texts.limit, name+"-limit", "", fmt.Sprintf("The %s limit, an `amount`", r))
		flags.StringVar(&texts.least, name+"-min", "", fmt.Sprintf("The lowest %s request that automatic sizing may give: an `amount`, or none", r))
		flags.StringVar(&texts.most, name+"-max", "", fmt.Sprintf("The highest %s request that automatic sizing may give: an `amount`, or none", r))
	}
	f.container = env.ContainerFlag(cmd, "The container, where there are several")
	kit.ChoiceFlag(cmd, &f.tuning, "tuning", "", "Hand CPU and memory back, of every container unless -c names one", automatic)
	flags.BoolVar(&f.keep, "keep", false, "Keep held template values, as the owner's own")
	flags.BoolVar(&f.exclude, "exclude", false, "Leave the container as declared; --exclude=false has it sized again")
	flags.StringVar(&f.profile, "profile", "", "The workload's profile, such as jvm; none removes it")
	kit.ChoiceFlag(cmd, &f.mode, "mode", "", "Override the policy's mode, or follow it again", v1alpha1.ModeRecommend, v1alpha1.ModeOnCreate, v1alpha1.ModeAuto, followPolicy)
	kit.ChoiceFlag(cmd, &f.guaranteed, "guaranteed", "", "How Guaranteed pods may be made smaller",
		v1alpha1.GuaranteedKeep, v1alpha1.GuaranteedRelax, v1alpha1.GuaranteedShrink, followPolicy)
	kit.CompleteFlag(cmd, "profile", kit.Complete(func(ctx context.Context, _ []string) ([]string, error) {
		var custom []v1alpha1.Profile
		if c, err := env.Client(); err == nil {
			if settings, _ := summary.Settings(ctx, c); settings != nil {
				custom = settings.Spec.Profiles
			}
		}
		return append(profile.NewCatalog(custom).Names(), none), nil
	}))
	return f
}

func (f *editFlags) edit(cmd *cobra.Command) (change.Edit, error) {
	if err := emptyFlag(cmd); err != nil {
		return change.Edit{}, err
	}
	if f.keep && f.tuning != "" {
		return change.Edit{}, kit.UsageError(cmd, errors.New("--keep and --tuning auto contradict each other"))
	}
	container := change.ContainerEdit{Name: *f.container}
	for _, r := range size.Resources {
		edit, err := f.resourceEdit(r)
		if err != nil {
			return change.Edit{}, err
		}
		*container.Of(r) = edit
	}
	if cmd.Flags().Changed("exclude") {
		container.Exclude = &f.exclude
	}
	var edit change.Edit
	if container != (change.ContainerEdit{Name: container.Name}) {
		edit.Containers = []change.ContainerEdit{container}
	}
	if f.profile != "" {
		edit.Profile = new(unless(f.profile, none))
	}
	if f.mode != "" {
		edit.Mode = new(unless(f.mode, followPolicy))
	}
	if f.guaranteed != "" {
		edit.Guaranteed = new(unless(f.guaranteed, followPolicy))
	}
	return edit, nil
}

// unless returns a value, or nothing if it is the word that stands for nothing.
func unless[T ~string](value, nothing T) T {
	if value == nothing {
		return ""
	}
	return value
}

func (f *editFlags) resourceEdit(r size.Resource) (edit change.ResourceEdit, err error) {
	name, texts := string(r.Name()), f.resources[r]
	ranged, bounded := texts.request != "" || texts.limit != "", texts.least != "" || texts.most != ""
	switch {
	case bounded && (texts.fixed != "" || ranged || f.tuning != ""):
		return edit, fmt.Errorf("--%[1]s-min and --%[1]s-max bound automatic sizing, so they cannot be used with another %[2]s value or with --tuning", name, r)
	case bounded:
		if edit.Min, err = boundOf(name+"-min", r, texts.least); err == nil {
			edit.Max, err = boundOf(name+"-max", r, texts.most)
		}
	case texts.fixed != "" && ranged:
		return edit, fmt.Errorf("--%[1]s sets both the request and the limit; leave it out to use --%[1]s-request and --%[1]s-limit", name)
	case f.tuning != "" && (texts.fixed != "" || ranged):
		return edit, fmt.Errorf("--tuning auto hands back both resources, so it takes no %s value; --cpu auto and --memory auto hand back one", r)
	case f.tuning != "" || strings.EqualFold(texts.fixed, automatic):
		edit.Automatic = true
	case texts.fixed != "":
		edit.Request, err = kit.Quantity(name, size.Parse, r, texts.fixed)
		edit.Limit = edit.Request
	case ranged:
		if edit.Request, err = kit.Quantity(name+"-request", size.Parse, r, texts.request); err == nil {
			edit.Limit, err = kit.Quantity(name+"-limit", size.Parse, r, texts.limit)
		}
	default:
		edit.Keep = f.keep
	}
	return edit, err
}

func boundOf(flag string, r size.Resource, text string) (*resource.Quantity, error) {
	if strings.EqualFold(text, none) {
		return &resource.Quantity{}, nil
	}
	return kit.Quantity(flag, size.Parse, r, text)
}
