package observe

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/cache"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/profile"
)

// Config is what admins have set for the whole cluster.
type Config struct {
	Policies *policy.Set
	Settings *v1alpha1.SettingsSpec
	Profiles profile.Catalog
	// faults is what could not be read of the Settings.
	faults v1alpha1.Faults
}

// NewConfig compiles policies and settings.
func NewConfig(policies []v1alpha1.SizingPolicy, settings *v1alpha1.SettingsSpec, ownNamespace string) *Config {
	return &Config{Policies: policy.NewSet(policies, ownNamespace), Settings: settings, Profiles: profile.NewCatalog(settings.Profiles)}
}

// configMemo keeps the compiled Config until a spec changes.
type configMemo struct {
	mutex    sync.Mutex
	versions []specVersion
	config   *Config
}

type specVersion struct {
	uid        types.UID
	generation int64
}

// Config reads the policies and Settings from the cache.
func (o *Observer) Config(ctx context.Context) (*Config, error) {
	policies, err := cache.List(ctx, o.reader, policyKind, "")
	if err != nil {
		return nil, fmt.Errorf("listing policies: %w", err)
	}
	settings, err := o.settings(ctx)
	if err != nil {
		return nil, err
	}
	versions := append(make([]specVersion, 0, 8), specVersion{settings.UID, settings.Generation})
	for _, each := range policies {
		versions = append(versions, specVersion{each.UID, each.Generation})
	}
	o.config.mutex.Lock()
	defer o.config.mutex.Unlock()
	if !slices.Equal(o.config.versions, versions) {
		o.config.versions, o.config.config = slices.Clone(versions), NewConfig(values(policies), &settings.Spec, o.ownNamespace)
		o.config.config.faults = settings.Faults
	}
	return o.config.config, nil
}

// settings returns empty ones if there are none.
func (o *Observer) settings(ctx context.Context) (*v1alpha1.Settings, error) {
	settings, err := cache.Get(ctx, o.reader, settingsKind, "", v1alpha1.SettingsName)
	if err != nil {
		return nil, fmt.Errorf("reading the settings: %w", err)
	}
	return cmp.Or(settings, settingsKind), nil
}

// Namespace returns a namespace, or nil if it is missing or being deleted.
func (o *Observer) Namespace(ctx context.Context, name string) (*corev1.Namespace, error) {
	namespace, err := cache.Get(ctx, o.reader, namespaceKind, "", name)
	if namespace == nil || namespace.DeletionTimestamp != nil {
		return nil, err
	}
	return namespace, nil
}

// Sizing returns the cache's own copy of a Sizing, or nil.
func (o *Observer) Sizing(ctx context.Context, namespace, name string) (*v1alpha1.Sizing, error) {
	return cache.Get(ctx, o.reader, sizingKind, namespace, name)
}

// Constraints returns what the cluster demands of a pod, or of the pods of a template. It makes no API call.
func (o *Observer) Constraints(ctx context.Context, namespace string, pod *corev1.PodTemplateSpec) (fit.Constraints, error) {
	ranges, err := o.limitRanges(ctx, namespace)
	if err != nil {
		return fit.Constraints{}, err
	}
	class, err := o.classRules(ctx, namespace, pod)
	return fit.Constraints{LimitRanges: fit.MergeLimitRanges(ranges), Class: class, Node: o.LargestNode(&pod.Spec)}, err
}

func (o *Observer) limitRanges(ctx context.Context, namespace string) ([]corev1.LimitRange, error) {
	ranges, err := cache.List(ctx, o.reader, limitRangeKind, namespace)
	if err != nil {
		return nil, fmt.Errorf("listing LimitRanges: %w", err)
	}
	return values(ranges), nil
}
