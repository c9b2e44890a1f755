package console

import (
	"net/http"
	"strings"
	"testing"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/internal/console"
	"trimtab.dev/trimtab/test/kit"
)

func TestNodesShowOnlyWhatTheViewerMayList(t *testing.T) {
	t.Parallel()
	other := bed.Namespace(t)
	bed.Create(t, kit.App(other, "loner").Requests("10m", "16Mi").Pod())
	bed.AwaitPods(t, other, "loner", 1)

	token, subject := account(t)
	user := caller{t, serve(t, console.Options{Auth: console.AuthToken, Recheck: time.Millisecond}).url, token}
	role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: kit.Name(t)}}
	bed.Create(t, role, &rbacv1.ClusterRoleBinding{
		ObjectMeta: role.ObjectMeta, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: role.Name},
		Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: subject.Namespace, Name: subject.Name}},
	})
	for _, step := range []struct {
		resources []string
		want      string
		seesPods  bool
	}{
		{[]string{"services"}, "You may not list nodes", false},
		{[]string{"nodes", "pods", "poddisruptionbudgets"}, "What the nodes use is unknown", true},
		// The count that the console holds from the step before must not outlive the right.
		{[]string{"nodes"}, "You may not list the pods of every namespace", false},
	} {
		bed.Update(t, role, func() {
			role.Rules = []rbacv1.PolicyRule{{Verbs: []string{"list"}, APIGroups: []string{"", "policy"}, Resources: step.resources}}
		})
		for _, route := range []string{"GET /api/v1/nodes", "GET /nodes", "GET /api/v1/overview"} {
			kit.Eventually(t, route+" says what is missing", func() error {
				got := user.call(route, "")
				seesPods := strings.Contains(got.body, "has no controller")
				return kit.Expect(got.status == http.StatusOK && strings.Contains(got.body, step.want) && seesPods == step.seesPods &&
					(seesPods || !strings.Contains(got.body, other)), "with the right to list %s, it gives %d: %s", step.resources, got.status, got.body)
			})
		}
	}
	user.expect("GET /api/v1/nodes?state=warm", "", http.StatusUnprocessableEntity, "hot, removable, held")
}
