package kit

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"

	"trimtab.dev/trimtab/api/v1alpha1"
)

var errNoKubeconfig = errors.New("no kubeconfig names a cluster")

// exitInterrupted is the shell's code for a process that Ctrl-C ended.
const exitInterrupted = 130

type hinted struct {
	error
	hint string
}

func (h hinted) Unwrap() error { return h.error }
func (h hinted) Hint() string  { return h.hint }

// Hint adds to an error a sentence that says what to do. Any error with a method Hint() string is printed alike.
func Hint(err error, format string, args ...any) error {
	if err == nil {
		return nil
	}
	return hinted{err, fmt.Sprintf(format, args...)}
}

// ExitError ends the program with a code and no message, for a command that has already said what is wrong.
type ExitError int

func (e ExitError) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// Report prints an error with its hint, and returns the exit code.
func (e *Env) Report(err error) int {
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[ExitError](err); ok {
		return int(code)
	}
	if errors.Is(err, context.Canceled) {
		return exitInterrupted
	}
	message, hint := describe(err)
	e.Progressf("Error: %s", message)
	if hint != "" {
		e.Progressf("%s", hint)
	}
	return 1
}

func describe(err error) (message, hint string) {
	var advised interface{ Hint() string }
	if errors.As(err, &advised) && advised.Hint() != "" {
		return err.Error(), advised.Hint()
	}
	_, unreachable := errors.AsType[*url.Error](err)
	switch {
	case IsNotInstalled(err):
		return "Trimtab is not installed in this cluster", "Install it with 'trimtab install', or look first with 'trimtab scan'."
	case apierrors.IsUnauthorized(err):
		return err.Error(), "The cluster refused your credentials. Log in again, or pick another --context."
	case apierrors.IsConflict(err):
		return err.Error(), "Someone else changed it meanwhile. Look at it again, then repeat the command."
	case apierrors.IsForbidden(err) && strings.Contains(err.Error(), "cannot "):
		return err.Error(), "Ask a cluster administrator for this permission, or pick another namespace with -n."
	case unreachable:
		return err.Error(), "Check the address and that the server is up. --context and --kubeconfig pick another cluster."
	}
	return err.Error(), ""
}

// IsNotInstalled reports whether an error comes from a cluster that does not serve Trimtab's kinds.
func IsNotInstalled(err error) bool {
	if missing, ok := errors.AsType[*meta.NoKindMatchError](err); ok {
		return missing.GroupKind.Group == v1alpha1.GroupVersion.Group
	}
	return false
}
