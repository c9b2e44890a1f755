package settings

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/discovery"

	"trimtab.dev/trimtab/internal/engine/decide"
)

// lowersMemoryLimits is the first release that lowers a memory limit without a restart.
var lowersMemoryLimits = version.MajorMinor(1, 34)

// Probe asks the API server what it can do to running pods.
func Probe(server discovery.DiscoveryInterface) (decide.InPlace, error) {
	core, err := server.ServerResourcesForGroupVersion("v1")
	if err != nil {
		return decide.InPlace{}, fmt.Errorf("asking the API server for pods/resize: %w", err)
	}
	info, err := server.ServerVersion()
	if err != nil {
		return decide.InPlace{}, fmt.Errorf("asking the API server for its version: %w", err)
	}
	release, err := version.ParseGeneric(info.GitVersion)
	return decide.InPlace{
		Unsupported:        !slices.ContainsFunc(core.APIResources, func(r metav1.APIResource) bool { return r.Name == "pods/resize" }),
		NoLowerMemoryLimit: err == nil && release.LessThan(lowersMemoryLimits),
	}, nil
}
