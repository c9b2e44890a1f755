// Fetch prints the path of each program it is given, and fetches those that are missing.
package main

import (
	"context"
	"fmt"
	"os"

	"trimtab.dev/trimtab/test/programs"
)

func main() {
	if len(os.Args) < 2 {
		fmt.Fprintln(os.Stderr, "usage: fetch PROGRAM...")
		os.Exit(2)
	}
	for _, name := range os.Args[1:] {
		path, err := programs.Find(context.Background(), name)
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		fmt.Println(path)
	}
}
