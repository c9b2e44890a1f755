package drain

import (
	"fmt"
	"math/rand/v2"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/simnode"
)

const poolLabel = "karpenter.sh/nodepool"

// cluster is what a seed draws.
type cluster struct {
	random    *rand.Rand
	namespace string
	nodes     []simnode.Node
	// waves are created in turn: the DaemonSets, then most workloads, then those that follow another.
	waves [3][]client.Object
}

func pick[T any](c *cluster, choices ...T) T { return choices[c.random.IntN(len(choices))] }

func draw(seed int) *cluster {
	c := &cluster{random: rand.New(rand.NewPCG(uint64(seed), 0)), namespace: fmt.Sprint("seed-", seed)}
	zones := 1 + c.random.IntN(3)
	var cores int64
	for _, pool := range []struct {
		name  string
		nodes int
	}{{"general", 4 + c.random.IntN(5)}, {"large", c.random.IntN(4)}, {"batch", c.random.IntN(4)}} {
		size, maxPods := pick(c, simnode.Use("4", "8Gi"), simnode.Use("4", "16Gi")), pick(c, int64(12), 110, 110)
		var taints []corev1.Taint
		switch pool.name {
		case "large":
			size = simnode.Use("8", "32Gi")
		case "batch":
			taints = []corev1.Taint{{Key: "batch", Effect: corev1.TaintEffectNoSchedule}}
		}
		for i := range pool.nodes {
			c.nodes = append(c.nodes, simnode.Node{
				Name: fmt.Sprintf("%s-%s-%d", c.namespace, pool.name, i), Size: size, MaxPods: maxPods, Taints: taints,
				Labels: map[string]string{poolLabel: pool.name, corev1.LabelTopologyZone: fmt.Sprint("zone-", i%zones)},
			})
			cores += size.MilliCPU
		}
	}
	for i := range 1 + c.random.IntN(2) {
		set := c.app(fmt.Sprint("agent-", i), 50+c.random.Int64N(250)).DaemonSet()
		set.Spec.Template.Spec.TerminationGracePeriodSeconds = new(int64(0))
		if i == 0 {
			set.Spec.Template.Spec.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
		}
		c.waves[0] = append(c.waves[0], set)
	}
	for i, left := 0, cores*(25+c.random.Int64N(35))/100; left > 0; i++ {
		cpu, replicas := pick(c, int64(100), 150, 250, 250, 300, 400, 500, 700, 1000, 1500), 1+c.random.Int32N(4)
		c.addWorkload(i, c.app(fmt.Sprint("app-", i), cpu).Replicas(replicas).Deployment())
		left -= cpu * int64(replicas)
	}
	return c
}

// app is Guaranteed, so Trimtab would keep its size, and it uses next to nothing. The scheduler thus
// sees exactly the sizes that the count does, with no margin between them.
func (c *cluster) app(name string, milliCPU int64) *kit.Workload {
	cpu, memory := fmt.Sprint(milliCPU, "m"), fmt.Sprint(milliCPU*(1+c.random.Int64N(5)), "Mi")
	return kit.App(c.namespace, name).Requests(cpu, memory).Limits(cpu, memory).Uses("1m", "8Mi")
}

func (c *cluster) addWorkload(i int, d *appsv1.Deployment) {
	spec, wave := &d.Spec.Template.Spec, 1
	spec.TerminationGracePeriodSeconds = new(int64(0))
	topology, zone := pick(c, corev1.LabelHostname, corev1.LabelHostname, corev1.LabelTopologyZone), pick(c, c.nodes...).Labels[corev1.LabelTopologyZone]
	term := func(app int) []corev1.PodAffinityTerm {
		return []corev1.PodAffinityTerm{{TopologyKey: topology, LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": fmt.Sprint("app-", app)}}}}
	}
	inZone := &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
		MatchExpressions: []corev1.NodeSelectorRequirement{{Key: corev1.LabelTopologyZone, Operator: corev1.NodeSelectorOpIn, Values: []string{zone}}},
	}}}
	switch c.random.IntN(20) {
	case 0, 1, 2:
		spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: term(i)}}
	case 3:
		spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: term(c.random.IntN(i + 1))}}
	case 4:
		spec.Affinity, wave = &corev1.Affinity{PodAffinity: &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: term(c.random.IntN(i + 1))}}, 2
	case 5, 6:
		spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{
			MaxSkew: pick(c, int32(1), 2), TopologyKey: pick(c, topology, corev1.LabelTopologyZone), WhenUnsatisfiable: corev1.DoNotSchedule, LabelSelector: d.Spec.Selector,
		}}
	case 7:
		spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: inZone}}
	case 8, 9:
		spec.Tolerations, spec.NodeSelector = []corev1.Toleration{{Key: "batch", Operator: corev1.TolerationOpExists}}, map[string]string{poolLabel: pick(c, c.nodes...).Labels[poolLabel]}
	case 10:
		spec.Tolerations = []corev1.Toleration{{Key: "batch", Operator: corev1.TolerationOpExists}}
	case 11:
		spec.Containers[0].Ports = []corev1.ContainerPort{{ContainerPort: 80, HostPort: pick(c, int32(80), 443)}}
	case 12:
		d.Spec.Replicas = new(int32(1))
		c.addVolume(d, inZone)
	case 13:
		d.Spec.Replicas = new(int32(1))
		c.waves[0] = append(c.waves[0], &policyv1.PodDisruptionBudget{
			ObjectMeta: metav1.ObjectMeta{Namespace: c.namespace, Name: d.Name},
			Spec:       policyv1.PodDisruptionBudgetSpec{Selector: d.Spec.Selector, MaxUnavailable: new(intstr.FromInt32(0))},
		})
	}
	c.waves[wave] = append(c.waves[wave], d)
}

func (c *cluster) addVolume(d *appsv1.Deployment, where *corev1.NodeSelector) {
	name, room := c.namespace+"-"+d.Name, corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}
	modes := []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
	c.waves[0] = append(c.waves[0],
		&corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: corev1.PersistentVolumeSpec{
			Capacity: room, AccessModes: modes, NodeAffinity: &corev1.VolumeNodeAffinity{Required: where},
			PersistentVolumeSource: corev1.PersistentVolumeSource{Local: &corev1.LocalVolumeSource{Path: "/simulated"}},
		}},
		&corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Namespace: c.namespace, Name: name}, Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: modes, VolumeName: name, Resources: corev1.VolumeResourceRequirements{Requests: room},
		}})
	d.Spec.Template.Spec.Volumes = []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name}}}}
}
