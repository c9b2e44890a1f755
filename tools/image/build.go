package main

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// user is numeric, so that the kubelet can verify runAsNonRoot.
const user = "65532:65532"

// build gives the same image for the same files, whenever and by whomever they were made.
func build(arch string, files []string) (v1.Image, error) {
	if len(files) == 0 {
		return nil, errors.New("give at least one file, as SOURCE:PATH")
	}
	var content bytes.Buffer
	archive := layer{Writer: tar.NewWriter(&content), folders: map[string]bool{"/": true}}
	if err := archive.addFolder("/tmp", 0o1777); err != nil {
		return nil, err
	}
	var entrypoint string
	for i, file := range files {
		source, target, _ := strings.Cut(file, ":")
		if !path.IsAbs(target) {
			return nil, fmt.Errorf("%q is not SOURCE:PATH with an absolute path", file)
		}
		if i == 0 {
			entrypoint = target
		}
		if err := archive.add(source, path.Clean(target)); err != nil {
			return nil, err
		}
	}
	if err := archive.Close(); err != nil {
		return nil, err
	}
	only, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(content.Bytes())), nil
	}, tarball.WithCompressedCaching)
	if err != nil {
		return nil, err
	}
	base, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: "linux", Architecture: arch, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{User: user, Entrypoint: []string{entrypoint}, Env: []string{"PATH=" + path.Dir(entrypoint)}},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(base, only)
}

type layer struct {
	*tar.Writer
	folders map[string]bool
}

func (l layer) add(source, target string) error {
	info, err := os.Stat(source)
	if err != nil {
		return err
	}
	if info.IsDir() {
		return l.addTree(source, target)
	}
	data, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	header := &tar.Header{Name: target[1:], Size: int64(len(data)), Mode: 0o444}
	if info.Mode()&0o100 != 0 {
		header.Mode = 0o555
	}
	if err := errors.Join(l.addFolder(path.Dir(target), 0o755), l.WriteHeader(header)); err != nil {
		return err
	}
	_, err = l.Write(data)
	return err
}

func (l layer) addTree(source, target string) error {
	entries, err := os.ReadDir(source)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		err := l.add(filepath.Join(source, entry.Name()), path.Join(target, entry.Name()))
		dangling := entry.Type()&fs.ModeSymlink != 0 && errors.Is(err, fs.ErrNotExist)
		if err != nil && !dangling {
			return err
		}
	}
	return nil
}

func (l layer) addFolder(name string, mode int64) error {
	if l.folders[name] {
		return nil
	}
	l.folders[name] = true
	if err := l.addFolder(path.Dir(name), 0o755); err != nil {
		return err
	}
	return l.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: name[1:] + "/", Mode: mode})
}
