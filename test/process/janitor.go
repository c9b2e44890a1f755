package process

import (
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"syscall"
)

// Janitor runs a shell script when the returned function is called or, failing that, as soon as this
// process has ended in any way: by a panic, a test's timeout or SIGKILL.
func Janitor(script string, args ...string) (func() error, error) {
	// The shell waits for the end of its input, which only this process holds open.
	cmd := exec.Command("sh", append([]string{"-c", "trap '' PIPE; read -r _\n" + script, "janitor"}, args...)...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	var output strings.Builder
	cmd.Stdout, cmd.Stderr = &output, &output
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return sync.OnceValue(func() error {
		input.Close()
		if err := cmd.Wait(); err != nil {
			return fmt.Errorf("cleaning up: %w\n%s", err, &output)
		}
		return nil
	}), nil
}
