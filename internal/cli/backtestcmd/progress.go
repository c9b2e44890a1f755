package backtestcmd

import (
	"time"

	"github.com/schollz/progressbar/v3"

	"trimtab.dev/trimtab/internal/cli/kit"
)

// progress is a bar on a terminal, and nothing elsewhere. It is safe for concurrent use.
type progress struct{ bar *progressbar.ProgressBar }

func newProgress(env *kit.Env, what string, total int) progress {
	return progress{progressbar.NewOptions(max(total, 1),
		progressbar.OptionSetWriter(env.Err), progressbar.OptionSetVisibility(kit.IsTerminal(env.Err)),
		progressbar.OptionSetDescription(what), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish(),
	)}
}

// A bar that cannot be drawn is no reason to stop.
func (p progress) add(done int) { _ = p.bar.Add(done) }
func (p progress) end()         { _ = p.bar.Finish() }
