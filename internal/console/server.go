package console

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"time"

	"k8s.io/client-go/rest"

	"trimtab.dev/trimtab/internal/console/model"
	"trimtab.dev/trimtab/internal/console/ui"
	"trimtab.dev/trimtab/internal/console/viewer"
)

// Auth is how users prove who they are.
type Auth string

// The ways to sign in.
const (
	// AuthKubeconfig gives whoever opens a one-time link the rights of Options.Config.
	AuthKubeconfig Auth = "kubeconfig"
	// AuthToken takes each user's own Kubernetes token, and none of the credentials of Options.Config.
	AuthToken Auth = "token"
)

// Options configures a Server.
type Options struct {
	Config *rest.Config
	Auth   Auth
	// Hosts are the names that the console answers to, besides those of loopback.
	Hosts []string
	// Namespace is shown to a user who may list neither namespaces nor all workloads.
	Namespace string
	// Cluster names the cluster on every page.
	Cluster string
	// Banner is a line of text at the top of every page.
	Banner string
	// Recheck is how long an answer about a user's identity and rights is relied on. The default is 15 s.
	Recheck time.Duration
}

// requestTimeout is long enough for a test message to a slow receiver.
const requestTimeout = 30 * time.Second

// Server is the console. Its watches end with the context given to New.
type Server struct {
	http.Handler

	options  Options
	viewers  *viewer.Pool
	links    *tickets
	sessions *tickets
}

// New returns a console. It reaches the cluster only once someone signs in.
func New(ctx context.Context, options Options) *Server {
	config := rest.CopyConfig(options.Config)
	config.QPS, config.WarningHandler, config.WarningHandlerWithContext = -1, nil, warningRouter{}
	s := &Server{
		options: options, links: newTickets(linkLife), sessions: newTickets(sessionLife),
		viewers: viewer.NewPool(ctx, viewer.Options{Config: config, Namespace: options.Namespace, Recheck: cmp.Or(options.Recheck, 15*time.Second)}),
	}
	mux := http.NewServeMux()
	s.routePages(mux)
	s.routeAPI(mux)
	guarded := guard(options.Hosts, mux)
	s.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The kubelet probes by the pod's address, which is no name that the console answers to.
		if r.URL.Path == "/healthz" {
			_, _ = fmt.Fprintln(w, "ok")
			return
		}
		ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
		defer cancel()
		guarded.ServeHTTP(w, r.WithContext(ctx))
	})
	return s
}

func (s *Server) routePages(mux *http.ServeMux) {
	mux.Handle("GET /static/", ui.Static())
	mux.HandleFunc("GET /login", s.loginPage)
	mux.HandleFunc("POST /login", s.login)
	mux.HandleFunc("POST /logout", s.logout)
	for pattern, draw := range map[string]pageFunc{
		"GET /{$}":                                overviewPage,
		"GET /workloads":                          workloadsPage,
		"GET /workloads/{namespace}/{name}":       resourcesPage,
		"GET /workloads/{namespace}/{name}/scale": scalePage,
		"GET /explain":                            explainPage,
		"GET /troubleshooting":                    troubleshootingPage,
		"GET /nodes":                              nodesPage,
		"GET /report":                             reportPage,
		"GET /projects":                           projectsPage,
		"GET /log":                                logPage,
		"GET /settings":                           settingsPage,
		"/":                                       missingPage,
	} {
		mux.Handle(pattern, s.page(draw))
	}
}

const workloadRoute = "/api/v1/workloads/{namespace}/{name}"

var apiRoutes = map[string]apiFunc{
	"GET /api/v1/session":     getSession,
	"GET /api/v1/overview":    getOverview,
	"GET /api/v1/nodes":       getNodes,
	"GET /api/v1/report":      getReport,
	"GET /api/v1/workloads":   getWorkloads,
	"GET /api/v1/explanation": getExplanation,

	"GET " + workloadRoute:                                             getWorkload,
	"GET " + workloadRoute + "/history":                                getHistory,
	"PATCH " + workloadRoute + "/containers/{container}":               patchContainer,
	"PATCH " + workloadRoute + "/options":                              patchOptions,
	"PUT " + workloadRoute + "/pause":                                  putPause,
	"POST " + workloadRoute + "/expectations":                          postExpectation,
	"DELETE /api/v1/namespaces/{namespace}/expectations/{expectation}": deleteExpectation,
	"DELETE " + workloadRoute + "/pause":                               deletePause,
	"POST " + workloadRoute + "/restore":                               postRestore,
	"POST " + workloadRoute + "/resume":                                postResume,
	"POST " + workloadRoute + "/restart":                               postRestart,
	"GET " + workloadRoute + "/scale":                                  getScale,
	"PUT " + workloadRoute + "/scale":                                  putScale,
	"PATCH " + workloadRoute + "/scale":                                patching(presentScale, putScale),

	"POST /api/v1/namespaces/{namespace}/restore": postRestore,
	"POST /api/v1/namespaces/{namespace}/resume":  postResume,
	"GET /api/v1/namespaces/{namespace}/patches":  getPatches,
	"POST /api/v1/cluster/restore":                postRestore,
	"POST /api/v1/cluster/resume":                 postResume,

	"GET /api/v1/projects":                                               getProjects,
	"POST /api/v1/projects":                                              postProject,
	"GET /api/v1/projects/{project}":                                     getProject,
	"PATCH /api/v1/projects/{project}":                                   patching(projectPart(model.DetailsOf), putDetails),
	"DELETE /api/v1/projects/{project}":                                  deleteProject,
	"PATCH /api/v1/projects/{project}/tier":                              patching(projectPart(tierOf), putTier),
	"PUT /api/v1/projects/{project}/tier":                                putTier,
	"POST /api/v1/projects/{project}/environments":                       postEnvironment,
	"DELETE /api/v1/projects/{project}/environments/{environment}":       deleteEnvironment,
	"PUT /api/v1/projects/{project}/environments/{environment}/quota":    setQuota,
	"PATCH /api/v1/projects/{project}/environments/{environment}/quota":  setQuota,
	"DELETE /api/v1/projects/{project}/environments/{environment}/quota": deleteQuota,

	"GET /api/v1/log":         getLog,
	"GET /api/v1/alerts":      getAlerts,
	"PUT /api/v1/alerts/read": putAlertsRead,

	"GET /api/v1/settings":                            getSettings,
	"GET /api/v1/settings/mode":                       getMode,
	"PUT /api/v1/settings/mode":                       putMode,
	"PUT /api/v1/settings/prices":                     putPrices,
	"PUT /api/v1/settings/ratios":                     putRatios,
	"PUT /api/v1/settings/notifications":              putNotifications,
	"PATCH /api/v1/settings/prices":                   patching(settingsPart(model.PricesOf), putPrices),
	"PATCH /api/v1/settings/ratios":                   patching(settingsPart(storedRatios), putRatios),
	"PATCH /api/v1/settings/notifications":            patching(settingsPart(model.NotificationsOf), putNotifications),
	"PATCH /api/v1/settings/receivers/{receiver}":     patching(presentReceiver, putReceiver),
	"POST /api/v1/settings/receivers":                 postReceiver,
	"PUT /api/v1/settings/receivers/{receiver}":       putReceiver,
	"DELETE /api/v1/settings/receivers/{receiver}":    deleteReceiver,
	"POST /api/v1/settings/receivers/{receiver}/test": postReceiverTest,
}

func (s *Server) routeAPI(mux *http.ServeMux) {
	for pattern, handle := range apiRoutes {
		mux.Handle(pattern, s.api(handle))
	}
	mux.Handle("/api/", s.api(func(_ context.Context, r *request) (any, error) {
		return nil, notFound("the API has no %s %s", r.Method, r.URL.Path)
	}))
}

// cookieLife is for what a browser remembers of its user's choices.
const cookieLife = 365 * 24 * time.Hour

// cookieName keeps apart the cookies of two consoles on one machine, since browsers ignore the port.
func cookieName(kind, owner string) string {
	sum := sha256.Sum256([]byte(owner))
	return fmt.Sprintf("trimtab_%s_%x", kind, sum[:4])
}

func setCookie(w http.ResponseWriter, r *http.Request, name, value string, life time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: int(life.Seconds()), HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https",
	})
}

func cookie(r *http.Request, name string) string {
	if c, err := r.Cookie(name); err == nil {
		return c.Value
	}
	return ""
}
