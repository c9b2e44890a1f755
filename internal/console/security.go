package console

import (
	"mime"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " +
	"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// maxBody is far above the largest real request, a receiver with a long token.
const maxBody = 256 << 10

var loopbackNames = []string{"localhost", "127.0.0.1", "::1"}

// guard refuses requests that did not come from the console's own pages or from a script.
func guard(hosts []string, next http.Handler) http.Handler {
	allowed := slices.Clone(loopbackNames)
	for _, host := range hosts {
		allowed = append(allowed, hostName(host))
	}
	crossOrigin := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentSecurityPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("X-Frame-Options", "DENY")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		r.Body = http.MaxBytesReader(w, r.Body, maxBody)
		switch {
		case !slices.Contains(allowed, hostName(r.Host)):
			// Without this, any site could reach a console on loopback by pointing its own name there.
			writeProblem(w, &problem{status: http.StatusForbidden, Code: "ForeignHost",
				Message: "the console does not answer to this host name; add the name with --host, or the chart value console.hosts"})
		case foreignOrigin(r) || crossOrigin.Check(r) != nil:
			writeProblem(w, &problem{status: http.StatusForbidden, Code: "ForeignOrigin",
				Message: "the console takes no requests from other sites"})
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func hostName(hostPort string) string {
	if host, _, err := net.SplitHostPort(hostPort); err == nil {
		hostPort = host
	}
	return strings.ToLower(strings.Trim(hostPort, "[]"))
}

// foreignOrigin also covers reads, which http.CrossOriginProtection lets pass.
func foreignOrigin(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	if origin == "" {
		return false
	}
	parsed, err := url.Parse(origin)
	return err != nil || !strings.EqualFold(parsed.Host, r.Host)
}

// sendsJSON is a second defence against forged requests: another site's form cannot set this type.
func sendsJSON(r *http.Request) bool {
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	return mediaType == "application/json"
}
