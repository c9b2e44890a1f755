package proposal

import (
	"fmt"
	"strings"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/backtest/scan"
	"trimtab.dev/trimtab/internal/rewrite"
	"trimtab.dev/trimtab/internal/user/group"
)

// Matches pairs the workloads of some files with those that run.
type Matches struct {
	tree *rewrite.Tree
	// filed and Running are parallel.
	filed   []*rewrite.Workload
	Running []*scan.Running

	notRunning, notInFiles []string
}

// Match finds each of the files' workloads in a namespace, or in any for "". A workload that the files have twice keeps both as they are.
func Match(tree *rewrite.Tree, running []*scan.Running, namespace string, selector *group.Selector) *Matches {
	m, named := &Matches{tree: tree}, map[string][]*scan.Running{}
	for _, r := range running {
		key := r.Ref.Group() + "/" + r.Ref.Kind + "/" + r.Ref.Name
		named[key] = append(named[key], r)
	}
	type member struct {
		*scan.Running
		reference string
	}
	first, found := map[member]*rewrite.Workload{}, map[*scan.Running]bool{}
	for _, w := range tree.Workloads {
		if namespace != "" && w.Namespace != "" && w.Namespace != namespace {
			m.notRunning = append(m.notRunning, w.Namespace+"/"+w.Reference())
			continue
		}
		key := w.Group + "/" + w.Kind + "/" + w.Name
		if name := w.Pod.Labels[v1alpha1.LabelWorkload]; name != "" {
			key = v1alpha1.GroupVersion.Group + "/" + v1alpha1.KindGroup + "/" + name
		}
		var candidates []*scan.Running
		var namespaces []string
		runs := false
		for _, r := range named[key] {
			if w.Namespace == "" || w.Namespace == r.Namespace {
				if runs = true; selector.Matches(r.Labels) {
					candidates, namespaces, found[r] = append(candidates, r), append(namespaces, r.Namespace), true
				}
			}
		}
		switch {
		case !runs:
			m.notRunning = append(m.notRunning, strings.TrimPrefix(w.Namespace+"/"+w.Reference(), "/"))
		case len(candidates) == 0:
		case len(candidates) > 1:
			tree.Refuse(w, "%s names no namespace, and runs in %s; choose one with -n", w.Reference(), strings.Join(namespaces, " and "))
		case first[member{candidates[0], w.Reference()}] != nil:
			other := first[member{candidates[0], w.Reference()}]
			const twice = "%s of namespace %s is also at %s; keep one, or pass only one to -f"
			tree.Refuse(other, twice, w.Reference(), namespaces[0], w.Place)
			tree.Refuse(w, twice, w.Reference(), namespaces[0], other.Place)
		default:
			first[member{candidates[0], w.Reference()}] = w
			m.filed, m.Running = append(m.filed, w), append(m.Running, candidates[0])
		}
	}
	for _, r := range running {
		if !found[r] && r.Pods > 0 && selector.Matches(r.Labels) {
			m.notInFiles = append(m.notInFiles, fmt.Sprintf("%s/%s", r.Namespace, r.Ref))
		}
	}
	return m
}
