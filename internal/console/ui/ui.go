// Package ui draws the console's pages. The templates escape all text, and the
// pages carry no inline script or style, so the content security policy can forbid both.
package ui

import (
	"crypto/sha256"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"trimtab.dev/trimtab/internal/console/model"
)

//go:embed static
var files embed.FS

// Static serves the style sheets, scripts and images below /static/.
func Static() http.Handler {
	server := http.FileServerFS(files)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		content, err := fs.ReadFile(files, strings.TrimPrefix(r.URL.Path, "/"))
		if err != nil {
			http.NotFound(w, r)
			return
		}
		// Some systems map .js to text/plain, which a browser refuses to run.
		if path.Ext(r.URL.Path) == ".js" {
			w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
		}
		w.Header().Set("Cache-Control", "no-cache")
		w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(content)))
		server.ServeHTTP(w, r)
	})
}

// Frame is what surrounds a page.
type Frame struct {
	URL  *url.URL
	Now  time.Time
	Zone *time.Location
	// Theme is light or dark. Anything else follows the system.
	Theme      string
	Cluster    string
	Banner     string
	CanSignOut bool
	Session    model.Session
}

func (f Frame) param(name string) string { return f.URL.Query().Get(name) }

// with is the page's own address with some parameters replaced, and back on its first page. An empty value removes one.
func (f Frame) with(pairs ...string) string { return f.at(f.URL.Path, pairs...) }

func (f Frame) at(path string, pairs ...string) string {
	query := f.URL.Query()
	query.Del("page")
	for pair := range slices.Chunk(pairs, 2) {
		if query.Set(pair[0], pair[1]); pair[1] == "" {
			query.Del(pair[0])
		}
	}
	return (&url.URL{Path: path, RawQuery: query.Encode()}).String()
}

// link is a path with parameters. Empty ones are left out.
func link(path string, pairs ...string) string { return Frame{URL: &url.URL{}}.at(path, pairs...) }

func (f Frame) inSection(path string) bool {
	return f.URL.Path == path || strings.HasPrefix(f.URL.Path, path+"/")
}

// Ranges are the values of the parameter "range".
var Ranges = []string{"24h", "3d", "7d"}

const defaultRange = "7d"

// Window is how far back a range reaches. An unknown one is the default.
func Window(name string) time.Duration {
	const day = 24 * time.Hour
	switch name {
	case "24h":
		return day
	case "3d":
		return 3 * day
	default:
		return 7 * day
	}
}

// route is the value of a form's data-api.
func route(method string, parts ...string) string {
	return method + " /api/v1" + strings.Join(parts, "/")
}

type object = map[string]any

// asJSON is for attributes that scripts read.
func asJSON(value any) string {
	text, _ := json.Marshal(value) //nolint:errchkjson // Only plain values come here.
	return string(text)
}
