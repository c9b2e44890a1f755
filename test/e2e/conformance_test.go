//go:build e2e

package e2e

import (
	"fmt"
	"testing"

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
