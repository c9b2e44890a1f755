package console

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"

	"trimtab.dev/trimtab/internal/operator/notify"
	"trimtab.dev/trimtab/internal/user/change"
	"trimtab.dev/trimtab/internal/user/projectadmin"
)

// problem is an error as the API returns it.
type problem struct {
	status int

	Code    string `json:"code"`
	Message string `json:"message"`
	// Field is the path, in the request, of the value at fault.
	Field string `json:"field,omitempty"`
	// Details lists what a ConfirmationRequired asks about.
	Details []string `json:"details,omitempty"`
}

func (p *problem) Error() string { return p.Message }

func invalid(field, format string, args ...any) *problem {
	return &problem{status: http.StatusUnprocessableEntity, Code: "Invalid", Field: field, Message: fmt.Sprintf(format, args...)}
}

func notFound(format string, args ...any) *problem {
	return &problem{status: http.StatusNotFound, Code: "NotFound", Message: fmt.Sprintf(format, args...)}
}

func unauthorized(message string) *problem {
	return &problem{status: http.StatusUnauthorized, Code: "Unauthorized", Message: message}
}

func needsConfirmation(consequences ...string) *problem {
	return &problem{status: http.StatusPreconditionRequired, Code: "ConfirmationRequired", Message: "this change has consequences", Details: consequences}
}

// checkVersion refuses a write that was based on another value than the present one. Without a version, any write goes.
func checkVersion(based, present, format string, args ...any) error {
	if based == "" || based == present {
		return nil
	}
	return &problem{status: http.StatusConflict, Code: "Conflict", Message: "someone else changed this meanwhile: " + fmt.Sprintf(format, args...)}
}

func asProblem(err error) *problem {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	if fields, ok := errors.AsType[change.Invalid](change.Refusal(err)); ok && len(fields) > 0 {
		return invalid(fields[0].Field, "%s", fields[0].Message)
	}
	if field, ok := errors.AsType[*notify.FieldError](err); ok {
		return invalid(field.Field, "%s", field.Problem)
	}
	p := &problem{status: http.StatusBadGateway, Code: "ClusterError", Message: err.Error()}
	_, refused := errors.AsType[*projectadmin.RefusedError](err)
	_, undelivered := errors.AsType[*notify.TestError](err)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		p.Message = "the cluster did not answer in time; if this was a change, check whether it was saved"
	case undelivered:
		p.Code = "NotDelivered"
	case refused || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err):
		p.status, p.Code = http.StatusUnprocessableEntity, "Invalid"
	case meta.IsNoMatchError(err):
		p.status, p.Code = http.StatusServiceUnavailable, "NotInstalled"
	case apierrors.IsUnauthorized(err):
		return unauthorized("the API server does not accept these credentials; they may have expired")
	case apierrors.IsForbidden(err):
		p.status, p.Code = http.StatusForbidden, "Forbidden"
	case apierrors.IsNotFound(err) || errors.Is(err, notify.ErrUnknownReceiver):
		p.status, p.Code = http.StatusNotFound, "NotFound"
	case apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err):
		p.status, p.Code = http.StatusConflict, "Conflict"
	}
	return p
}

// blaming attaches a refusal that names no field to the given one.
func blaming(field string, err error) error {
	if err == nil {
		return nil
	}
	p := asProblem(err)
	if p.Code == "Invalid" && p.Field == "" {
		p.Field = field
	}
	return p
}

func writeProblem(w http.ResponseWriter, p *problem) {
	if p.status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", `Bearer realm="trimtab"`)
	}
	writeJSON(w, p.status, map[string]*problem{"error": p})
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	// The only failure left is a caller that has gone away.
	_ = json.NewEncoder(w).Encode(value)
}
