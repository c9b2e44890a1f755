// Package charts embeds the Helm chart, from which the install command takes its objects.
// It is outside internal/ only because a package can embed nothing above its own folder.
package charts

import "embed"

// FS holds the chart, in the folder trimtab.
//
//go:embed all:trimtab
var FS embed.FS
