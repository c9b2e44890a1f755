// Command trimtab is the operator, its installer and its command line.
package main

import (
	"os"

	"trimtab.dev/trimtab/internal/cli"
)

func main() { os.Exit(cli.Main()) }
