// Package projects refuses an unknown tier where the admission policies cannot: they read the tiers
// from Settings, and the API server skips them while there is no such object.
package projects

import (
	"context"
	"encoding/json"
	"net/http"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/project"
)

// Setup adds the webhook to a manager's server. The chart calls it only for a tier that is new to the project.
func Setup(mgr ctrl.Manager) {
	// A cache could lack a tier that was applied a moment before its project.
	mgr.GetWebhookServer().Register("/validate-projects", &admission.Webhook{Handler: checkTier(mgr.GetAPIReader())})
}

func checkTier(live client.Reader) admission.HandlerFunc {
	return func(ctx context.Context, request admission.Request) admission.Response {
		var p v1alpha1.Project
		if err := json.Unmarshal(request.Object.Raw, &p); err != nil {
			return admission.Errored(http.StatusBadRequest, err)
		}
		var settings v1alpha1.Settings
		if err := live.Get(ctx, client.ObjectKey{Name: v1alpha1.SettingsName}, &settings); client.IgnoreNotFound(err) != nil {
			return admission.Allowed("").WithWarnings("the tier was not checked: " + err.Error())
		}
		if _, err := project.RulesFrom(&settings).Tier(&p.Spec); err != nil {
			return admission.Denied(err.Error())
		}
		return admission.Allowed("")
	}
}
