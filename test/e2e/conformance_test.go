//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/test/cluster"
	"trimtab.dev/trimtab/test/conformance"
	"trimtab.dev/trimtab/test/kit"
)

func TestRealKubelet(t *testing.T) {
	t.Parallel()
	conformance.Run(t, bed.Cluster, realKubelet{bed})
}

type realKubelet struct{ *cluster.Cluster }

func (k realKubelet) App(namespace, name string, millicores, mebibytes int) *kit.Workload {
	return k.Cluster.App(namespace, name, fmt.Sprintf("-cpu=%d", millicores), fmt.Sprintf("-mem=%d", mebibytes))
}

func (k realKubelet) AddInit(workload *kit.Workload, name string, mebibytes int) *kit.Workload {
	return workload.Init(name).Image(k.LoadImage, "-listen=:8080", fmt.Sprintf("-mem=%d", mebibytes))
}

func (realKubelet) AddFileCache(workload *kit.Workload, mebibytes int) *kit.Workload {
	return workload.Edit(func(c *corev1.Container) { c.Args = append(c.Args, fmt.Sprintf("-cache=%d", mebibytes)) })
}
