package programs

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const content = "the program"

// serve publishes files on loopback, and empties PATH so that no conda is found.
func serve(t *testing.T, files map[string]string) *httptest.Server {
	t.Helper()
	t.Setenv("PATH", t.TempDir())
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, ok := files[r.URL.Path]; ok {
			_, _ = io.WriteString(w, body)
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server
}

func sum(data string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(data))) }

func archiveOf(name string) string {
	var data bytes.Buffer
	zipped := gzip.NewWriter(&data)
	files := tar.NewWriter(zipped)
	_ = files.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))})
	_, _ = io.WriteString(files, content)
	files.Close()
	zipped.Close()
	return data.String()
}

func expectProgram(t *testing.T, path string, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(path)
	if info, err := os.Stat(path); err != nil || info.Mode()&0o100 == 0 || string(data) != content {
		t.Errorf("%s holds %q and has %v, %v", path, data, info, err)
	}
}

func TestDownloads(t *testing.T) {
	packed := archiveOf("./v1/tool")
	for name, test := range map[string]struct{ body, sums, member, wantErr string }{
		"a bare checksum":            {body: content, sums: sum(content)},
		"an archive in a list":       {body: packed, sums: sum("x") + "  other\r\n" + sum(packed) + " *file\r\n", member: "v1/tool"},
		"a changed file":             {body: "tampered", sums: sum(content), wantErr: "but " + sum(content) + " was published"},
		"a list without the file":    {body: content, sums: sum(content) + "  other", wantErr: "no SHA-256 checksum for file"},
		"a page for a checksum":      {body: content, sums: "<html>", wantErr: "no SHA-256 checksum"},
		"an archive without program": {body: packed, sums: sum(packed), member: "v2/tool", wantErr: "holds no v2/tool"},
	} {
		t.Run(name, func(t *testing.T) {
			server, cache := serve(t, map[string]string{"/file": test.body, "/sums": test.sums}), t.TempDir()
			from := source{conda: "tool=1", url: server.URL + "/file", checksum: server.URL + "/sums", member: test.member}
			path, err := fetch(t.Context(), cache, "tool", from, io.Discard)
			if test.wantErr != "" {
				if err == nil || !strings.Contains(err.Error(), test.wantErr) || exists(filepath.Join(cache, "downloads")) {
					t.Fatalf("got %v, want %q and nothing kept", err, test.wantErr)
				}
				return
			}
			expectProgram(t, path, err)
			server.Close()
			path, err = fetch(t.Context(), cache, "tool", from, io.Discard)
			expectProgram(t, path, err)
		})
	}
}

func TestAFailedCondaFallsBackToTheDownloadAndBothCausesAreTold(t *testing.T) {
	server := serve(t, map[string]string{"/file": content, "/sums": sum(content)})
	if err := os.WriteFile(filepath.Join(os.Getenv("PATH"), "conda"), []byte("#!/bin/sh\necho no such package; exit 1"), 0o700); err != nil {
		t.Fatal(err)
	}
	from := source{conda: "tool=1", url: server.URL + "/gone", checksum: server.URL + "/sums"}
	_, err := fetch(t.Context(), t.TempDir(), "tool", from, io.Discard)
	if err == nil || !strings.Contains(err.Error(), "no such package") || !strings.Contains(err.Error(), "404") {
		t.Errorf("got %v", err)
	}
	from.url = server.URL + "/file"
	path, err := fetch(t.Context(), t.TempDir(), "tool", from, io.Discard)
	expectProgram(t, path, err)
}

func TestPATHComesFirst(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	want := filepath.Join(os.Getenv("PATH"), "tool")
	if _, err := Find(t.Context(), "tool"); err == nil {
		t.Error("an unknown program was found")
	}
	if err := os.WriteFile(want, nil, 0o700); err != nil {
		t.Fatal(err)
	}
	if got, err := Find(t.Context(), "tool"); got != want {
		t.Errorf("got %q, %v", got, err)
	}
}
