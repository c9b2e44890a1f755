//go:build !linux

package process

import "syscall"

// Only Linux can tie a child's life to its parent's. Elsewhere, Stop has to run.
func dieWithParent(*syscall.SysProcAttr) {}
