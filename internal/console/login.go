package console

import (
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"

	"trimtab.dev/trimtab/internal/console/ui"
	"trimtab.dev/trimtab/internal/console/viewer"
)

// LoginPath returns a path that signs one browser in, once. It is for AuthKubeconfig.
func (s *Server) LoginPath() string { return "/login?code=" + s.links.issue("", time.Now()) }

func sessionCookie(r *http.Request) string { return cookieName("session", r.Host) }

// forwardedToken is the token that a script or an OIDC proxy sent with the request.
func forwardedToken(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return r.Header.Get("X-Forwarded-Access-Token")
}

// signedIn finds the user behind a request.
func (s *Server) signedIn(r *http.Request) (*viewer.Viewer, error) {
	token, inSession := s.sessions.look(cookie(r, sessionCookie(r)), time.Now())
	switch {
	case s.options.Auth == AuthKubeconfig && inSession:
		return s.viewers.Own(r.Context())
	case s.options.Auth == AuthKubeconfig:
		return nil, unauthorized("open the one-time link that `trimtab console` printed")
	case forwardedToken(r) != "":
		return s.viewers.ForToken(r.Context(), forwardedToken(r))
	case inSession:
		return s.viewers.ForToken(r.Context(), token)
	default:
		return nil, unauthorized("sign in, or send a Kubernetes token as `Authorization: Bearer TOKEN`")
	}
}

func (s *Server) loginPage(w http.ResponseWriter, r *http.Request) {
	code := r.URL.Query().Get("code")
	if s.options.Auth == AuthKubeconfig && r.Method == http.MethodGet && s.links.redeem(code, time.Now()) {
		s.startSession(w, r, "", "/")
		return
	}
	if _, err := s.signedIn(r); err == nil {
		http.Redirect(w, r, "/", http.StatusSeeOther)
		return
	}
	message := ""
	if code != "" {
		message = "This link has been used, or has expired."
	}
	s.askToSignIn(w, r, "/", message)
}

func (s *Server) askToSignIn(w http.ResponseWriter, r *http.Request, next, message string) {
	render(w, r, http.StatusUnauthorized, ui.Login(s.frame(r), s.options.Auth == AuthToken, next, message))
}

func (s *Server) login(w http.ResponseWriter, r *http.Request) {
	token, next := strings.TrimSpace(r.PostFormValue("token")), localPath(r.PostFormValue("next"))
	token = strings.TrimPrefix(token, "Bearer ")
	if s.options.Auth != AuthToken {
		s.askToSignIn(w, r, next, "")
		return
	}
	if token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > unicode.MaxASCII-1 }) {
		s.askToSignIn(w, r, next, "That is not a token. Paste it whole, as one word.")
		return
	}
	if _, err := s.viewers.ForToken(r.Context(), token); err != nil {
		s.askToSignIn(w, r, next, ui.Sentence(asProblem(err).Message))
		return
	}
	s.startSession(w, r, token, next)
}

func (s *Server) startSession(w http.ResponseWriter, r *http.Request, token, next string) {
	setCookie(w, r, sessionCookie(r), s.sessions.issue(token, time.Now()), sessionLife)
	http.Redirect(w, r, next, http.StatusSeeOther)
}

func (s *Server) logout(w http.ResponseWriter, r *http.Request) {
	s.sessions.redeem(cookie(r, sessionCookie(r)), time.Now())
	setCookie(w, r, sessionCookie(r), "", -time.Second)
	http.Redirect(w, r, "/login", http.StatusSeeOther)
}

// localPath keeps the redirect after signing in on this site.
func localPath(text string) string {
	target, err := url.Parse(text)
	if err != nil {
		return "/"
	}
	local := url.URL{Path: "/" + strings.TrimLeft(target.Path, `/\`), RawQuery: target.RawQuery}
	return local.String()
}
