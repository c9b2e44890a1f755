package main

import (
	"archive/tar"
	"io"
	"log"
	"maps"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func program(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "program")
	if err := os.WriteFile(path, []byte("code"), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestImageRunsItsFirstFileAsANonRootUser(t *testing.T) {
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	tag, archive := strings.TrimPrefix(server.URL, "http://")+"/app:1", filepath.Join(t.TempDir(), "app.tar")
	if err := run([]string{"-tag", tag, "-o", archive, "-push", "-arch", "arm64", program(t) + ":/bin/app"}); err != nil {
		t.Fatal(err)
	}

	pushed := must(remote.Image(must(name.NewTag(tag))))
	if saved := must(tarball.ImageFromPath(archive, nil)); must(saved.ConfigName()) != must(pushed.ConfigName()) {
		t.Error("the archive and the registry hold different images")
	}
	config := must(pushed.ConfigFile())
	if config.Config.User != "65532:65532" || config.Architecture != "arm64" || !slices.Equal(config.Config.Entrypoint, []string{"/bin/app"}) {
		t.Errorf("config: %+v", config)
	}
	modes := map[string]int64{}
	files := tar.NewReader(mutate.Extract(pushed))
	for header, err := files.Next(); err == nil; header, err = files.Next() {
		modes[strings.TrimSuffix(header.Name, "/")] = header.Mode
	}
	if want := map[string]int64{"tmp": 0o1777, "bin": 0o755, "bin/app": 0o555}; !maps.Equal(modes, want) {
		t.Errorf("modes: got %v, want %v", modes, want)
	}
}

func TestImageDoesNotDependOnFileTimes(t *testing.T) {
	old := program(t)
	if err := os.Chtimes(old, time.Unix(1, 0), time.Unix(1, 0)); err != nil {
		t.Fatal(err)
	}
	a, b := must(build("amd64", []string{old + ":/app"})), must(build("amd64", []string{program(t) + ":/app"}))
	if must(a.Digest()) != must(b.Digest()) {
		t.Error("the digests differ")
	}
}

func TestBadArgumentsAreNamed(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out.tar")
	for want, args := range map[string][]string{
		"-tag":              {"-tag", "Not A Name", "-o", out},
		"-o FILE":           {"-tag", "app:1"},
		"at least one file": {"-tag", "app:1", "-o", out},
		"absolute path":     {"-tag", "app:1", "-o", out, "program"},
		"no such file":      {"-tag", "app:1", "-o", out, "missing:/app"},
	} {
		if err := run(args); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", args, err, want)
		}
	}
}

func TestAnIndexServesEachProcessorItsImage(t *testing.T) {
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	tag, arches := strings.TrimPrefix(server.URL, "http://")+"/app:1", []string{"amd64", "arm64"}
	args := []string{"-tag", tag, "-push", "-index"}
	for _, arch := range arches {
		archive := filepath.Join(t.TempDir(), arch+".tar")
		if err := run([]string{"-tag", tag, "-o", archive, "-arch", arch, program(t) + ":/app"}); err != nil {
			t.Fatal(err)
		}
		args = append(args, archive)
	}
	if err := run(args); err != nil {
		t.Fatal(err)
	}
	for _, arch := range arches {
		pulled := must(remote.Image(must(name.NewTag(tag)), remote.WithPlatform(v1.Platform{OS: "linux", Architecture: arch})))
		if got := must(pulled.ConfigFile()).Architecture; got != arch {
			t.Errorf("a node of %s gets the image for %s", arch, got)
		}
	}
}
