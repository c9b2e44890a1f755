package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

// recommendOnly is the showcase's namespace in which no pod is changed.
const recommendOnly = "analytics"

const gitStory = `
The team behind the namespace %s wants its sizes by pull request. This is the diff for its manifest, from a week of history.
`

const reportsManifest = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: reports
spec:
  template:
    spec:
      containers:
        - name: reports
          resources:
            requests:
              cpu: 500m # copied from the wiki
              memory: 1Gi
            limits: {cpu: 1, memory: 2Gi}
`

// showTheDiff runs `scan -f` on a manifest in the sandbox's folder, which is there to try --write on.
func (w *watcher) showTheDiff(ctx context.Context) error {
	fmt.Printf(gitStory, recommendOnly)
	file := filepath.Join(w.box.Dir, "reports.yaml")
	if err := os.WriteFile(file, []byte(reportsManifest), 0o600); err != nil {
		return err
	}
	return w.trimtab(ctx, "scan", "-n", recommendOnly, "-f", file, "-l", "app=reports")
}
