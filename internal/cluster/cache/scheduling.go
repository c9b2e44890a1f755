package cache

import (
	corev1 "k8s.io/api/core/v1"
)

// NodeMarks are the annotations by which users tell a node autoscaler to keep a node.
var NodeMarks = []string{"cluster-autoscaler.kubernetes.io/scale-down-disabled", "karpenter.sh/do-not-disrupt"}

func nodeMarks(annotations map[string]string) (kept map[string]string) {
	for _, key := range NodeMarks {
		if value, marked := annotations[key]; marked {
			if kept == nil {
				kept = map[string]string{}
			}
			kept[key] = value
		}
	}
	return kept
}

// hardSpreads leaves out the constraints that are only preferences.
func hardSpreads(constraints []corev1.TopologySpreadConstraint) (kept []corev1.TopologySpreadConstraint) {
	for _, c := range constraints {
		if c.WhenUnsatisfiable == corev1.DoNotSchedule {
			kept = append(kept, c)
		}
	}
	return kept
}

func hostPorts(ports []corev1.ContainerPort) (kept []corev1.ContainerPort) {
	for _, port := range ports {
		if port.HostPort > 0 {
			kept = append(kept, corev1.ContainerPort{HostPort: port.HostPort, HostIP: port.HostIP, Protocol: port.Protocol})
		}
	}
	return kept
}
