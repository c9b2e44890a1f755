// Package kit holds what every command shares: streams, the clock, the cluster, output and flags.
package kit

import (
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"
)

// Env is the outside world as a command sees it.
type Env struct {
	// In is standard input.
	In io.Reader
	// Out takes results.
	Out io.Writer
	// Err takes progress, warnings and questions.
	Err io.Writer
	// Now is the clock.
	Now func() time.Time
	// Interactive is true when a person can be asked a question.
	Interactive bool
	// Color is true when Out is a terminal that wants colour.
	Color bool

	*Cluster
}

// NewEnv returns an Env on the given streams, with the real clock and the user's kubeconfig.
func NewEnv(in io.Reader, out, errOut io.Writer) *Env {
	return &Env{
		In: in, Out: out, Err: errOut,
		Now:         time.Now,
		Interactive: IsTerminal(in) && IsTerminal(errOut),
		Color:       IsTerminal(out) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb",
		Cluster:     newCluster(errOut),
	}
}

// IsTerminal reports whether a stream is a terminal.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Resultf prints a line of the result. Control characters in it are neutralised.
func (e *Env) Resultf(format string, args ...any) {
	_, _ = fmt.Fprintln(e.Out, PlainLines(fmt.Sprintf(format, args...)))
}

// Progressf prints a line that is not part of the result.
func (e *Env) Progressf(format string, args ...any) {
	_, _ = fmt.Fprintln(e.Err, PlainLines(fmt.Sprintf(format, args...)))
}

// Warnf prints a warning.
func (e *Env) Warnf(format string, args ...any) { e.Progressf("Warning: "+format, args...) }
