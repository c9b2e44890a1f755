package cluster

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"

	"trimtab.dev/trimtab/test/cluster/tunnel"
)

const (
	// GuestsVariable asks for that many cgroup v2 nodes, each a QEMU guest, in place of one node on the host's kernel.
	GuestsVariable = "E2E_V2_NODES"
	// KernelVariable names a folder that holds Debian's cloud kernel, unpacked, for a host without apt.
	KernelVariable = "E2E_V2_KERNEL"

	mostGuests = 9
)

//go:embed unpack.sh
var unpackScript string

// Emulated is true if the nodes will be guests, on which a program takes far more processor time.
func Emulated() bool { return os.Getenv(GuestsVariable) != "" && os.Getenv(KubeconfigVariable) == "" }

// guestCount is 0 for a node on the host's kernel.
func guestCount(setting string) (int, error) {
	if setting == "" {
		return 0, nil
	}
	n, err := strconv.Atoi(setting)
	if err != nil || n < 1 || n > mostGuests {
		return 0, fmt.Errorf("%s is %q, but must be a number from 1 to %d", GuestsVariable, setting, mostGuests)
	}
	return n, nil
}

// addGuestTools finds QEMU, BusyBox and a kernel. What the host lacks is unpacked from Debian's packages into the cache.
func (t *tools) addGuestTools(ctx context.Context) error {
	if runtime.GOARCH != "amd64" {
		return unsupported("the guests run the host's programs, and are written for amd64 only")
	}
	if _, err := os.Stat("/dev/net/tun"); err != nil {
		return unsupported("the guests' network needs /dev/net/tun")
	}
	if !onPath("mke2fs") {
		return unsupported("mke2fs is not on PATH; install the package e2fsprogs")
	}
	unpack := func(part, otherwise string) (string, error) {
		return cached("guest-"+part, func(dir string) error {
			if !onPath("apt-get", "dpkg") {
				return unsupported("%s", otherwise)
			}
			fmt.Fprintf(os.Stderr, "Fetching the guests' %s\n", part)
			if err := run(ctx, dir, "bash", "-c", unpackScript, "unpack.sh", part); err != nil {
				return fmt.Errorf("apt could not supply the guests' %s; %s: %w", part, otherwise, err)
			}
			return nil
		})
	}
	for part, program := range map[string]string{"qemu": "qemu-system-x86_64", "busybox": "busybox"} {
		// The guests rely on the applets of Debian's BusyBox, so the host's own is the second choice.
		if onPath(program) && (part == "qemu" || !onPath("apt-get")) {
			continue
		}
		dir, err := unpack(part, "install "+program)
		if err != nil {
			return err
		}
		t.path = append(t.path, filepath.Join(dir, "path"))
	}
	metrics, err := metricsServer(ctx)
	if err != nil {
		return err
	}
	t.path = append(t.path, filepath.Dir(metrics))
	if given := os.Getenv(KernelVariable); given != "" {
		t.kernel, err = filepath.Abs(given)
		return err
	}
	t.kernel, err = unpack("kernel", "unpack the kernel that Debian's linux-image-cloud-amd64 names, and set "+KernelVariable+" to its folder")
	return err
}

// sendToGuests has every guest import an image's archive.
func (c *Cluster) sendToGuests(ctx context.Context, archive string) error {
	content, err := os.ReadFile(archive)
	if err != nil {
		return err
	}
	problems := make([]error, c.guests)
	var sending sync.WaitGroup
	for i := range c.guests {
		sending.Go(func() {
			if err := sendImage(ctx, c.path(tunnel.ImageSocket(i+1)), content); err != nil {
				problems[i] = fmt.Errorf("giving node%d the image %s: %w", i+1, filepath.Base(archive), err)
			}
		})
	}
	sending.Wait()
	return errors.Join(problems...)
}

// sendImage speaks to import-image in node/guest-init.sh.
func sendImage(ctx context.Context, socket string, archive []byte) error {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	_, sendErr := (&net.Buffers{fmt.Appendln(nil, len(archive)), archive}).WriteTo(conn)
	answer, readErr := io.ReadAll(conn)
	if !bytes.HasSuffix(answer, []byte("imported\n")) {
		return errors.Join(fmt.Errorf("it answered %q", answer), sendErr, readErr)
	}
	return nil
}
