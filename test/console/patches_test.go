package console

import (
	"net/http"
	"testing"

	"trimtab.dev/trimtab/test/kit"
)

func TestANamespacesSizesForGitCanBeDownloaded(t *testing.T) {
	t.Parallel()
	namespace := bed.Namespace(t)
	bed.Policy(t, namespace)
	bed.Create(t, kit.App(namespace, "api").Requests("100m", "64Mi").Limits("", "128Mi").Uses("20m", "200Mi").Deployment())
	bed.AwaitEntry(t, namespace, "OOMKilled")
	tab, _ := asAdmin(t, "/workloads?namespace="+namespace)
	route := "/api/v1/namespaces/" + namespace + "/patches"
	tab.See("a[href='"+route+"']", "Sizes for Git")
	adminCaller(t).expect("GET "+route, "", http.StatusOK, "limits:")
}
