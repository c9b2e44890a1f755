// Package variant names the sets of a workload's pods that have sizes of their own. The operator and the webhook both ask it.
package variant

import (
	"fmt"
	"hash/crc32"
	"math"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/internal/engine/size"
)

const (
	// Most is how many variants a workload can have.
	Most = 16
	// mostEntries bounds the containers of all variants together, each of which has a history and an entry in the status.
	mostEntries = 128

	nodePrefix, templatePrefix = "node-", "template-"
	// OtherNodes holds a DaemonSet's pods on the sizes of node for which there is no room.
	OtherNodes = nodePrefix + "other"
)

// Room is how many variants a workload with so many containers can have.
func Room(containers int) int { return min(max(mostEntries/max(containers, 1), 2), Most) }

// Origin is what sets a pod apart from the others of its workload.
type Origin struct {
	// Daemon is true for a DaemonSet's pod, and Node is then its node's allocatable size.
	Daemon bool
	Node   size.Amounts
	// Template is what any other pod was made from.
	Template *corev1.PodSpec
}

// Of names a pod's variant. It returns "" where the node or the template is unknown.
func Of(pod Origin) string {
	switch {
	case pod.Daemon && min(pod.Node[size.CPU], pod.Node[size.Memory]) > 0:
		cores, memory := nominal(pod.Node)
		return nodePrefix + strconv.FormatInt(cores, 10) + "cpu-" + strconv.FormatInt(memory, 10) + "gi"
	case pod.Daemon || pod.Template == nil:
		return ""
	default:
		return templatePrefix + strconv.FormatUint(uint64(checksum(pod.Template)), 36)
	}
}

// ByNode reports whether a variant is a size of node, and not a template.
func ByNode(name string) bool { return strings.HasPrefix(name, nodePrefix) }

// Nominal is the round size of the nodes of a variant, each of which can allocate more than half of it. It is zero for any other variant.
func Nominal(name string) size.Amounts {
	var cores, memory int64
	if _, err := fmt.Sscanf(name, nodePrefix+"%dcpu-%dgi", &cores, &memory); err != nil {
		return size.Amounts{}
	}
	return size.Amounts{cores * size.Core, memory * size.Gi}
}

// DescribeNode words the variant of a node.
func DescribeNode(node size.Amounts) string {
	cores, memory := nominal(node)
	return fmt.Sprintf("nodes of about %d CPU and %dGi", cores, memory)
}

// slack keeps a node that has a little more than a round size with those that have a little less.
const slack = 1.1

// nominal rounds a node up to powers of two, in cores and Gi. Nodes of one instance type differ a little in what they can allocate.
func nominal(node size.Amounts) (cores, memory int64) {
	round := func(amount, unit int64) int64 {
		return 1 << int(max(math.Ceil(math.Log2(float64(amount)/float64(unit)/slack)), 0))
	}
	return round(node[size.CPU], size.Core), round(node[size.Memory], size.Gi)
}

// checksum covers the containers' names and sizes. Templates that differ in nothing else are one variant.
func checksum(spec *corev1.PodSpec) uint32 {
	text := make([]byte, 0, 128)
	for _, list := range [][]corev1.Container{spec.Containers, spec.InitContainers} {
		for i := range list {
			text = append(text, list[i].Name...)
			for _, pair := range size.FromRequirements(list[i].Resources).Defaulted() {
				text = strconv.AppendInt(append(text, ' '), pair.Request, 10)
				text = strconv.AppendInt(append(text, ' '), pair.Limit, 10)
			}
			text = append(text, '\n')
		}
	}
	return crc32.ChecksumIEEE(text)
}
