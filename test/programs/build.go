package programs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Root is the top folder of the checkout that holds the working directory.
func Root() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for !exists(filepath.Join(dir, "go.mod")) || !exists(filepath.Join(dir, "test", "programs")) {
		if dir == filepath.Dir(dir) {
			return "", errors.New("the working directory is not inside a checkout of Trimtab")
		}
		dir = filepath.Dir(dir)
	}
	return dir, nil
}

// Trimtab builds the product as make build does, and returns the binary's path.
func Trimtab(ctx context.Context) (string, error) {
	return Build(ctx, ".", "./cmd/trimtab", "trimtab")
}

// Build compiles a package of the module in a folder, absolute or within the checkout, to the static
// binary bin/NAME. It is quick when the binary is up to date.
func Build(ctx context.Context, module, pkg, name string, flags ...string) (string, error) {
	root, err := Root()
	if err != nil {
		return "", err
	}
	binary := filepath.Join(root, "bin", name)
	if err := os.MkdirAll(filepath.Dir(binary), 0o755); err != nil {
		return "", err
	}
	unlock, err := Lock(filepath.Join(root, "bin", "."+name+".lock"))
	if err != nil {
		return "", err
	}
	defer unlock()
	args := append(append([]string{"build", "-o", binary}, flags...), pkg)
	cmd := exec.CommandContext(ctx, "go", args...)
	if cmd.Dir = module; !filepath.IsAbs(module) {
		cmd.Dir = filepath.Join(root, module)
	}
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", pkg, err, out)
	}
	return binary, nil
}
