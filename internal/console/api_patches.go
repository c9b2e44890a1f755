package console

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"trimtab.dev/trimtab/internal/user/proposal"
)

// patchFile is what `trimtab export --recommendations` prints, with its warnings as comments.
type patchFile struct {
	namespace string
	*proposal.Patches
}

func getPatches(ctx context.Context, r *request) (any, error) {
	namespace := r.PathValue("namespace")
	if len(validation.IsDNS1123Label(namespace)) > 0 {
		return nil, invalid("namespace", "this cannot be the name of a namespace")
	}
	patches, err := proposal.Export{Namespace: namespace}.Patches(ctx, r.read.Viewer.Client, time.Now)
	return patchFile{namespace, patches}, err
}

func (f patchFile) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/yaml")
	w.Header().Set("Content-Disposition", `attachment; filename="trimtab-sizes-`+f.namespace+`.yaml"`)
	text := "# Sizes for the templates of " + f.namespace + ", as patches for Kustomize. 'trimtab scan -f' edits your files instead.\n"
	if len(f.Workloads) == 0 {
		text += "# No template needs another size.\n"
	}
	for _, note := range f.Notes {
		text += "# " + strings.Join(strings.Fields(note), " ") + "\n"
	}
	for _, patch := range f.Documents {
		data, _ := yaml.Marshal(patch) // It holds only maps, lists and strings.
		text += "---\n" + string(data)
	}
	_, _ = fmt.Fprint(w, text) // The only failure left is a caller that has gone away.
}
