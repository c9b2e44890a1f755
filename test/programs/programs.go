// Package programs finds the programs that the test beds run: on PATH, else from conda-forge,
// else from their makers' downloads. What it fetches goes to a cache outside the checkout.
package programs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
)

// CacheDir is $TRIMTAB_CACHE, or trimtab in the user's cache folder.
func CacheDir() (string, error) {
	dir := os.Getenv("TRIMTAB_CACHE")
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("no cache folder; set TRIMTAB_CACHE: %w", err)
		}
		dir = filepath.Join(base, "trimtab")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return dir, os.MkdirAll(dir, 0o755)
}

// Find returns the path of a program, and fetches it first if need be.
func Find(ctx context.Context, name string) (string, error) {
	if path, err := exec.LookPath(name); err == nil {
		return path, nil
	}
	from, ok := catalog(runtime.GOOS, runtime.GOARCH)[name]
	if !ok {
		return "", fmt.Errorf("%s is not on PATH, and is not a program that can be fetched", name)
	}
	cache, err := CacheDir()
	if err != nil {
		return "", err
	}
	return fetch(ctx, cache, name, from, os.Stderr)
}

func fetch(ctx context.Context, cache, name string, from source, progress io.Writer) (string, error) {
	release := strings.ReplaceAll(from.conda, "=", "-")
	prefix := filepath.Join(cache, "conda", release)
	inConda := filepath.Join(prefix, "bin", name)
	downloaded := filepath.Join(cache, "downloads", release, name)

	unlock, err := Lock(filepath.Join(cache, "fetch.lock"))
	if err != nil {
		return "", err
	}
	defer unlock()
	if exists(filepath.Join(prefix, completeMark)) && exists(inConda) {
		return inConda, nil
	}
	if exists(downloaded) {
		return downloaded, nil
	}

	var failures []error
	if installer := condaInstaller(); installer != "" {
		fmt.Fprintf(progress, "Fetching %s from conda-forge into %s\n", from.conda, cache)
		err := installConda(ctx, installer, prefix, from.conda)
		if err == nil && exists(inConda) {
			return inConda, nil
		}
		if err == nil {
			err = fmt.Errorf("the package %s has no bin/%s", from.conda, name)
		}
		failures = append(failures, err)
	}
	if from.url == "" {
		failures = append(failures, fmt.Errorf("its makers publish no build for %s; put one on PATH", runtime.GOOS))
	} else {
		fmt.Fprintf(progress, "Fetching %s into %s\n", from.url, cache)
		err := download(ctx, from, downloaded)
		if err == nil {
			return downloaded, nil
		}
		failures = append(failures, err)
	}
	return "", fmt.Errorf("%s is not on PATH and could not be fetched: %w", name, errors.Join(failures...))
}

// completeMark tells a finished conda environment from an interrupted one.
const completeMark = ".complete"

func condaInstaller() string {
	for _, name := range []string{"micromamba", "mamba", "conda"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

func installConda(ctx context.Context, installer, prefix, pkg string) error {
	if err := os.RemoveAll(prefix); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, installer, "create", "--yes", "--quiet", "--prefix", prefix,
		"--override-channels", "--channel", "conda-forge", pkg)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", filepath.Base(installer), err, out)
	}
	return os.WriteFile(filepath.Join(prefix, completeMark), nil, 0o600)
}

// Lock waits for an exclusive lock on a file, so that parallel runs do a job once.
func Lock(path string) (unlock func(), err error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err != nil {
		file.Close()
		return nil, fmt.Errorf("locking %s: %w", path, err)
	}
	return func() { file.Close() }, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
