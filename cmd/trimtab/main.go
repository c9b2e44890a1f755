// Command trimtab is the operator, its installer and its command line.
package main

import (
	"os"
	// The image may hold nothing but this binary: no time zones, and no root certificates.
	_ "time/tzdata"

	_ "golang.org/x/crypto/x509roots/fallback"

	"trimtab.dev/trimtab/internal/cli"
)

func main() { os.Exit(cli.Main()) }
