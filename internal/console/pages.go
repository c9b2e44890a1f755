package console

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/a-h/templ"

	"trimtab.dev/trimtab/internal/console/model"
	"trimtab.dev/trimtab/internal/console/ui"
	"trimtab.dev/trimtab/internal/engine/expect"
)

// pageFunc gathers what a page shows, and returns the page.
type pageFunc func(context.Context, *request, ui.Frame) (templ.Component, error)

func (s *Server) page(draw pageFunc) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, raw *http.Request) {
		ctx, frame := raw.Context(), s.frame(raw)
		r, err := s.newRequest(w, raw)
		if err == nil {
			r.read.Refreshes = true
			frame.Session, err = r.read.Session(ctx, cookie(raw, r.readCookie))
			frame.Cluster = cmp.Or(frame.Session.Cluster, frame.Cluster)
		}
		var page templ.Component
		if err == nil {
			page, err = draw(ctx, r, frame)
		}
		if err == nil {
			render(w, raw, http.StatusOK, page)
			return
		}
		_, inSession := s.sessions.look(cookie(raw, sessionCookie(raw)), frame.Now)
		switch p := asProblem(err); {
		case p.status != http.StatusUnauthorized:
			render(w, raw, p.status, ui.Problem(frame, p.Code, p.Message))
		case inSession || (s.options.Auth == AuthToken && forwardedToken(raw) != ""):
			s.askToSignIn(w, raw, raw.URL.RequestURI(), ui.Sentence(p.Message))
		default:
			s.askToSignIn(w, raw, raw.URL.RequestURI(), "")
		}
	})
}

func (s *Server) frame(r *http.Request) ui.Frame {
	frame := ui.Frame{
		URL: r.URL, Now: time.Now(), Zone: time.UTC, Theme: cookie(r, "trimtab_theme"), Cluster: s.options.Cluster, Banner: s.options.Banner,
		CanSignOut: s.options.Auth == AuthToken && forwardedToken(r) == "",
	}
	if zone, err := expect.Zone(cookie(r, "trimtab_zone")); err == nil {
		frame.Zone = zone
	}
	return frame
}

func render(w http.ResponseWriter, r *http.Request, status int, page templ.Component) {
	// A page that reports a timeout must still be drawn.
	templ.Handler(page, templ.WithStatus(status)).ServeHTTP(w, r.WithContext(context.WithoutCancel(r.Context())))
}

func overviewPage(ctx context.Context, r *request, frame ui.Frame) (templ.Component, error) {
	o, err := r.overview(ctx)
	return ui.Overview(frame, o), err
}

func workloadsPage(ctx context.Context, r *request, frame ui.Frame) (templ.Component, error) {
	list, err := r.workloads(ctx)
	return ui.Workloads(frame, list), err
}

func resourcesPage(ctx context.Context, r *request, frame ui.Frame) (templ.Component, error) {
	w, err := r.workload(ctx)
	if err != nil {
		return nil, err
	}
	history, err := r.read.History(ctx, w)
	if err != nil {
		return nil, err
	}
	log, err := r.read.Log(ctx, model.LogQuery{Namespace: w.Namespace, Workload: w.Name, Paging: model.Paging{Size: 5}})
	return ui.Resources(frame, w, history, log.Entries), err
}

func scalePage(ctx context.Context, r *request, frame ui.Frame) (templ.Component, error) {
	w, err := r.workload(ctx)
	if err != nil {
		return nil, err
	}
	history, err := r.read.History(ctx, w)
	if err != nil {
		return nil, err
	}
	scale, err := r.read.Scale(ctx, w)
	return ui.Scale(frame, w, scale, history), err
}

func nodesPage(ctx context.Context, r *request, frame ui.Frame) (templ.Component, error) {
	list, err := r.nodes(ctx)
	return ui.Nodes(frame, list), err
}

func projectsPage(ctx context.Context, r *request, frame ui.Frame) (templ.Component, error) {
	list, err := r.projects(ctx)
	return ui.Projects(frame, list), err
}

func logPage(ctx context.Context, r *request, frame ui.Frame) (templ.Component, error) {
	log, err := r.log(ctx)
	return ui.Log(frame, log), err
}

func settingsPage(ctx context.Context, r *request, frame ui.Frame) (templ.Component, error) {
	settings, err := r.read.Settings(ctx)
	return ui.Settings(frame, settings), err
}

func missingPage(_ context.Context, r *request, _ ui.Frame) (templ.Component, error) {
	return nil, notFound("there is no page at %s", r.URL.Path)
}
