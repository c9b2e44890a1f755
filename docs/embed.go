// Package docs holds the page that the binary carries, so that it is at hand wherever an alert is read.
package docs

import _ "embed"

// Troubleshooting is troubleshooting.md. Package troubleshoot says which parts of Markdown it may use.
//
//go:embed troubleshooting.md
var Troubleshooting string
