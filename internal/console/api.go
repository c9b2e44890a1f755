package console

import (
	"context"
	"net/http"
)

// apiFunc answers one route with a value to be sent as JSON, or with a file that writes itself.
type apiFunc func(context.Context, *request) (any, error)

func (s *Server) api(handle apiFunc) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, raw *http.Request) {
		r, err := s.newRequest(w, raw)
		if err == nil && raw.ContentLength != 0 && !sendsJSON(raw) {
			err = &problem{status: http.StatusUnsupportedMediaType, Code: "BadRequest", Message: "send the body with Content-Type: application/json"}
		}
		var result any
		if err == nil {
			result, err = handle(context.WithValue(raw.Context(), warningRouter{}, r), r)
		}
		if file, isFile := result.(interface{ write(http.ResponseWriter) }); err != nil {
			writeProblem(w, asProblem(err))
		} else if isFile {
			file.write(w)
		} else {
			writeJSON(w, http.StatusOK, result)
		}
	})
}

// warningRouter hands the API server's warnings to the write that caused them. It is also the context's key for that request.
type warningRouter struct{}

func (key warningRouter) HandleWarningHeaderWithContext(ctx context.Context, _ int, _, text string) {
	if r, ok := ctx.Value(key).(*request); ok && r.Method != http.MethodGet {
		r.warn(text)
	}
}

func getSession(ctx context.Context, r *request) (any, error) {
	return r.read.Session(ctx, cookie(r.Request, r.readCookie))
}

func getOverview(ctx context.Context, r *request) (any, error) { return r.overview(ctx) }

func getNodes(ctx context.Context, r *request) (any, error) { return r.nodes(ctx) }

func getWorkloads(ctx context.Context, r *request) (any, error) {
	list, err := r.workloads(ctx)
	if r.URL.Query().Get("format") == "csv" {
		return workloadTable(list.Workloads), err
	}
	return list, err
}

func getLog(ctx context.Context, r *request) (any, error) {
	log, err := r.log(ctx)
	if r.URL.Query().Get("format") == "csv" {
		return logTable(log.Entries), err
	}
	return log, err
}

func getAlerts(ctx context.Context, r *request) (any, error) {
	return r.read.Alerts(ctx, cookie(r.Request, r.readCookie))
}

// putAlertsRead keeps the mark in the browser, since a user who may only read has nowhere in the cluster to put it.
func putAlertsRead(_ context.Context, r *request) (any, error) {
	var body struct {
		LatestID string `json:"latestID"`
	}
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	if body.LatestID == "" {
		return nil, invalid("latestID", "give the latestID of GET /api/v1/alerts")
	}
	setCookie(r.response, r.Request, r.readCookie, body.LatestID, cookieLife)
	return r.saved(), nil
}
