package process

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestAKilledParentLeavesNoChildAndNoFolder(t *testing.T) {
	if dir := os.Getenv("PARENT_OF"); dir != "" {
		child, startErr := Start(filepath.Join(dir, "log"), "sleep", "120")
		clean, janitorErr := Janitor(`rm -r "$1"`, dir)
		if err := errors.Join(startErr, janitorErr); err != nil {
			t.Fatal(err)
		}
		fmt.Println(child.PID())
		<-child.Done()
		t.Fatal("the parent was not killed", clean())
	}
	dir := t.TempDir()
	parent := exec.Command(os.Args[0], "-test.run="+t.Name())
	parent.Env = append(os.Environ(), "PARENT_OF="+dir)
	out, err := parent.StdoutPipe()
	if err := errors.Join(err, parent.Start()); err != nil {
		t.Fatal(err)
	}
	var pid int
	if _, err := fmt.Fscan(bufio.NewReader(out), &pid); err != nil {
		t.Fatal(err)
	}
	_ = parent.Process.Kill()
	_ = parent.Wait()

	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)) // empty once it is dead
		_, err := os.Stat(dir)
		if len(command) == 0 && err != nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("the child is %q, and looking for the folder gives %v", command, err)
		}
	}
}

func TestAwaitTellsWhyAChildEnded(t *testing.T) {
	child, err := Start(filepath.Join(t.TempDir(), "log"), "sh", "-c", "echo port in use; exit 3")
	if err != nil {
		t.Fatal(err)
	}
	err = child.Await(t.Context(), func(context.Context) error { return errors.New("not ready") })
	if err == nil || !strings.Contains(err.Error(), "exit status 3") || !strings.Contains(err.Error(), "port in use") {
		t.Errorf("got %v", err)
	}
}
