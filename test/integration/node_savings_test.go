package integration

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/user/nodecount"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/simnode"
)

func TestNodesAreCountedAtThePeakThatHasPassed(t *testing.T) {
	t.Parallel()
	namespace, node := bed.Namespace(t), privateNode(t, "3", "7Gi")
	bed.Policy(t, namespace, func(spec *v1alpha1.SizingPolicySpec) { spec.Mode = v1alpha1.ModeRecommend })
	bed.Create(t, kit.App(namespace, "api").Requests("100m", "64Mi").Uses("900m", "40Mi").OnNode(node).Deployment())
	bed.AwaitSizing(t, namespace, "deployment-api", func(s *v1alpha1.Sizing) error {
		peak := s.Status.PodRequests.Peak.CPU
		return kit.Expect(peak != nil && peak.MilliValue() >= 900, "the peak is %v", peak)
	})
	bed.Nodes.SetUsage(simnode.Target{Namespace: namespace}, simnode.Use("10m", "40Mi"))
	kit.Eventually(t, "the node is idle, and counted at the peak", func() error {
		var report nodecount.Report
		kit.Must(t, json.Unmarshal([]byte(bed.CLI(t, "nodes", node, "-o", "json")), &report))
		n := report.Nodes[0]
		return kit.Expect(n.Used != nil && n.Used.CPU < 100 && n.Requested.CPU == 100 && n.AtPeak.CPU >= 900 && n.State == nodecount.Held, "it uses %v, with %+v", n.Used, n.Load)
	})

	table := regexp.MustCompile(`(?s)\nPOOL +NODES +NEEDED +BOUND BY +HELD BY +A MONTH\n.*3cpu-7Gi +1 +1 `)
	if out := bed.CLI(t, "scan", "-A", "--sample-for", "0", "--core-price", "20", "--gib-price", "4"); !table.MatchString(out) {
		t.Errorf("the scan lacks its pools:\n%s", out)
	}

	role := &rbacv1.ClusterRole{
		ObjectMeta: metav1.ObjectMeta{Name: namespace},
		Rules:      []rbacv1.PolicyRule{{Verbs: []string{"list"}, APIGroups: []string{"", "apps", "metrics.k8s.io"}, Resources: []string{"pods", "deployments", "replicasets"}}},
	}
	bed.Create(t, role, &rbacv1.ClusterRoleBinding{
		ObjectMeta: role.ObjectMeta, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: role.Name}, Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: namespace}},
	})
	limited := bed.As(t, namespace)
	kit.Eventually(t, "a user who may not list nodes gets the rest, and one line", func() error {
		result := limited.Run(t, "scan", "-A", "--sample-for", "0")
		lines := slices.DeleteFunc(strings.Split(result.Stderr, "\n"), func(line string) bool { return !strings.Contains(strings.ToLower(line), "node") })
		return kit.Expect(result.Code == 0 && strings.Contains(result.Stdout, namespace) && !strings.Contains(result.Stdout, "BOUND BY") && len(lines) == 1, "got %+v", result)
	})
}
