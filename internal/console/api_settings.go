package console

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/api/resource"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/console/model"
	"trimtab.dev/trimtab/internal/engine/ratio"
	"trimtab.dev/trimtab/internal/user/change"
)

func getSettings(ctx context.Context, r *request) (any, error) { return r.read.Settings(ctx) }

// settingsPart reads the part of the settings that a PATCH starts from.
func settingsPart[T any](of func(*v1alpha1.SettingsSpec) T) apiFunc {
	return func(ctx context.Context, r *request) (any, error) {
		spec, err := r.read.SettingsSpec(ctx)
		return of(&spec), err
	}
}

// storedRatios leaves a default empty, so that editing one ratio does not fix the others.
func storedRatios(spec *v1alpha1.SettingsSpec) model.Ratios {
	ratios, stored := model.RatiosOf(spec), &spec.AllocationRatios
	for text, value := range map[*string]*resource.Quantity{&ratios.CPU: stored.CPU, &ratios.Memory: stored.Memory, &ratios.EphemeralStorage: stored.EphemeralStorage} {
		if value == nil {
			*text = ""
		}
	}
	return ratios
}

func getMode(ctx context.Context, r *request) (any, error) {
	settings, err := r.read.Settings(ctx)
	return settings.Mode, err
}

func putMode(ctx context.Context, r *request) (any, error) {
	var body model.Mode
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	tuning, known := map[string]v1alpha1.Tuning{"auto": v1alpha1.TuningAuto, "expert": v1alpha1.TuningExpert}[body.Mode]
	if !known {
		return nil, invalid("mode", "the mode is auto or expert")
	}
	_, _, err := change.SetTuning(ctx, r.client, tuning, change.Options{})
	return body, err
}

func (r *request) editSettings(ctx context.Context, edit func(*v1alpha1.SettingsSpec) error) (any, error) {
	_, _, err := change.EditSettings(ctx, r.client, change.Options{}, edit)
	return r.saved(), err
}

var price = regexp.MustCompile(`^[0-9]{1,9}(\.[0-9]{1,6})?$`)

func putPrices(ctx context.Context, r *request) (any, error) {
	var body struct {
		Currency  string `json:"currency"`
		CoreMonth string `json:"coreMonth"`
		GiBMonth  string `json:"gibMonth"`
		Version   string `json:"version"`
	}
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	prices := &v1alpha1.Prices{Currency: cmp.Or(body.Currency, "USD"), CoreMonth: body.CoreMonth, GiBMonth: body.GiBMonth}
	switch {
	case body.CoreMonth == "" && body.GiBMonth == "":
		prices = nil
	case !price.MatchString(body.CoreMonth):
		return nil, invalid("coreMonth", "give a number such as 23.5, with a point and no currency sign")
	case !price.MatchString(body.GiBMonth):
		return nil, invalid("gibMonth", "give a number such as 3.1, with a point and no currency sign")
	case utf8.RuneCountInString(body.Currency) > 8:
		return nil, invalid("currency", "give a short code or sign, such as EUR")
	}
	return r.editSettings(ctx, func(spec *v1alpha1.SettingsSpec) error {
		present := model.PricesOf(spec)
		if prices == nil && spec.Prices == nil && r.isPatch() && body.Currency != present.Currency {
			return invalid("coreMonth", "give the prices too: a currency is stored only with them")
		}
		spec.Prices = prices
		return checkVersion(body.Version, present.Version, "a core now costs %s, and a GiB %s", cmp.Or(present.CoreMonth, "nothing"), cmp.Or(present.GiBMonth, "nothing"))
	})
}

func putRatios(ctx context.Context, r *request) (any, error) {
	var body model.Ratios
	err := r.decode(&body)
	parse := func(field, text string) *resource.Quantity {
		if err != nil || text == "" {
			return nil
		}
		parsed, cause := ratio.Parse(text)
		if cause != nil {
			err = invalid(field, "%v", cause)
		}
		return resource.NewMilliQuantity(int64(parsed), resource.DecimalSI)
	}
	ratios := v1alpha1.AllocationRatios{
		CPU: parse("cpu", body.CPU), Memory: parse("memory", body.Memory), EphemeralStorage: parse("ephemeralStorage", body.EphemeralStorage),
	}
	if err != nil {
		return nil, err
	}
	return r.editSettings(ctx, func(spec *v1alpha1.SettingsSpec) error {
		present := model.RatiosOf(spec)
		spec.AllocationRatios = ratios
		return checkVersion(body.Version, present.Version, "the ratios are now %s, %s and %s", present.CPU, present.Memory, present.EphemeralStorage)
	})
}

var pageAddress = regexp.MustCompile(`^(https?://[^\s<>|#]{1,490})?$`)

func putNotifications(ctx context.Context, r *request) (any, error) {
	var body struct {
		model.Notifications
		// A script that does not know of this field leaves it as it is.
		TroubleshootingURL *string `json:"troubleshootingURL"`
	}
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	if !slices.Contains([]v1alpha1.Severity{v1alpha1.SeverityInfo, v1alpha1.SeverityWarning, v1alpha1.SeverityCritical}, body.MinSeverity) {
		return nil, invalid("minSeverity", "choose info, warning or critical")
	}
	if address := body.TroubleshootingURL; address != nil && !pageAddress.MatchString(*address) {
		return nil, invalid("troubleshootingURL", "give a whole address that starts with https:// or http://, with no # in it")
	}
	if utf8.RuneCountInString(body.ClusterName) > 63 {
		return nil, invalid("clusterName", "use at most 63 characters")
	}
	return r.editSettings(ctx, func(spec *v1alpha1.SettingsSpec) error {
		present := model.NotificationsOf(spec)
		n := notifications(spec)
		n.MinSeverity, n.ClusterName = body.MinSeverity, strings.TrimSpace(body.ClusterName)
		n.TroubleshootingURL = *cmp.Or(body.TroubleshootingURL, &n.TroubleshootingURL)
		return checkVersion(body.Version, present.Version, "alerts now start at %s, and the cluster's name is %q", present.MinSeverity, present.ClusterName)
	})
}

func notifications(spec *v1alpha1.SettingsSpec) *v1alpha1.Notifications {
	if spec.Notifications == nil {
		spec.Notifications = &v1alpha1.Notifications{}
	}
	return spec.Notifications
}
