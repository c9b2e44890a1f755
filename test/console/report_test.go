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

func TestAReportHasOnlyTheNamespacesThatItsReaderMayList(t *testing.T) {
	t.Parallel()
	own, other := bed.Namespace(t), bed.Namespace(t)
	for _, namespace := range []string{own, other} {
		bed.Policy(t, namespace)
		bed.Create(t, kit.App(namespace, "api").Requests("1", "1Gi").Uses("100m", "100Mi").Deployment())
	}
	kit.Eventually(t, "both have totals", func() error {
		all := bed.CLI(t, "report", "-o", "csv")
		return kit.Expect(strings.Contains(all, own+",since") && strings.Contains(all, other+",since"), "the days are %s", all)
	})
	token, subject := account(t)
	user := caller{t, serve(t, console.Options{Auth: console.AuthToken, Recheck: time.Millisecond}).url, token}
	binding := &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Namespace: own, Name: "viewer"}, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: "trimtab-view"},
		Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: subject.Namespace, Name: subject.Name}},
	}
	bed.Create(t, binding)
	sees := func(route, namespace string, want bool) {
		t.Helper()
		kit.Eventually(t, route+" shows what it may", func() error {
			got := user.call(route, "")
			shown := strings.Contains(got.body, `"name":"`+namespace) || strings.Contains(got.body, `"name": "`+namespace) ||
				strings.Contains(got.body, namespace+",since") || strings.Contains(got.body, "The namespace "+namespace)
			return kit.Expect(got.status == http.StatusOK && shown == want, "it gives %d: %s", got.status, got.body)
		})
	}
	for _, route := range []string{"GET /api/v1/report?namespace=", "GET /api/v1/report?format=csv&namespace=", "GET /report?namespace="} {
		sees(route+own, own, true)
		sees(route+other, other, false)
		sees(route, other, false)
	}
	user.expect("GET /report?namespace=absent", "", http.StatusOK, `<option value="absent" selected`)
	kit.Must(t, bed.Client.Delete(t.Context(), binding))
	sees("GET /api/v1/report?namespace="+own, own, false)
	user.expect("GET /api/v1/report?since=ever", "", http.StatusUnprocessableEntity, "write it like 30d")
}
