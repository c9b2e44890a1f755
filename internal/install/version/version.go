// Package version says which build is running.
package version

import "runtime/debug"

// Version and Image are set at link time for a release.
var (
	// Version is the release, without a leading v.
	Version = "0.2.0"
	// Image is the repository of the operator's image. Empty means the chart's default.
	Image = ""
)

// Commit is the revision that the binary was built from, if the build recorded one.
func Commit() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return ""
	}
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			return setting.Value[:min(len(setting.Value), 12)]
		}
	}
	return ""
}
