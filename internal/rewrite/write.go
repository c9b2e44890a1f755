package rewrite

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sync/errgroup"
)

// Write stores edited files. Each is written in full beside its original and then renamed over it, so whatever
// happens, every file is the old one or the new one. None is renamed until all have been written.
func Write(ctx context.Context, files []Edited) error {
	staged := make([]string, len(files))
	defer func() {
		for _, name := range staged {
			_ = os.Remove(name) // Those that were renamed are gone already.
		}
	}()
	var staging errgroup.Group
	staging.SetLimit(16) // Most of the time goes to waiting for the disk.
	for i, f := range files {
		staging.Go(func() (err error) {
			if ctx.Err() == nil {
				staged[i], err = stage(f.path, f.After)
			}
			return unwritten(f, err)
		})
	}
	if err := errors.Join(staging.Wait(), ctx.Err()); err != nil {
		return err
	}
	for _, f := range files {
		if present, err := os.ReadFile(f.path); err != nil {
			return unwritten(f, err)
		} else if !bytes.Equal(present, f.Before) {
			return unwritten(f, errors.New("it has changed since it was read"))
		}
	}
	for i, f := range files {
		if err := os.Rename(staged[i], f.path); err != nil {
			if undone := undo(files[:i]); undone != nil {
				return fmt.Errorf("%s cannot be written: %w; and %w", f.Name, err, undone)
			}
			return unwritten(f, err)
		}
	}
	return nil
}

func unwritten(f Edited, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("no file was changed, because %s cannot be written: %w", f.Name, err)
}

func undo(files []Edited) (failures error) {
	for _, f := range files {
		name, err := stage(f.path, f.Before)
		if err == nil {
			err = os.Rename(name, f.path)
		}
		if err != nil {
			_ = os.Remove(name)
			failures = errors.Join(failures, fmt.Errorf("%s keeps its new sizes: %w", f.Name, err))
		}
	}
	return failures
}

// stage writes a hidden file that can take another's place. It returns that file's name even with an error.
func stage(path string, data []byte) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	// A rename would pass over the file's own permissions.
	if !info.Mode().IsRegular() || info.Mode().Perm()&0o222 == 0 {
		return "", errors.New("it is read-only, or not a regular file")
	}
	out, err := os.CreateTemp(filepath.Dir(path), ".trimtab-*")
	if err != nil {
		return "", err
	}
	if owner, known := info.Sys().(*syscall.Stat_t); known {
		_ = out.Chown(int(owner.Uid), int(owner.Gid)) // Only root may, and only root needs to.
	}
	_, err = out.Write(data)
	return out.Name(), errors.Join(err, out.Chmod(info.Mode().Perm()), out.Sync(), out.Close())
}
