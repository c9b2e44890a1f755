// Image builds a container image from files, with no Docker and no base image.
//
//	image -tag REF [-o FILE.tar] [-push] SOURCE:PATH...
//
// The first file is the entrypoint. Folders are copied whole, and links are followed.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "image:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	flags := flag.NewFlagSet("image", flag.ExitOnError)
	reference := flags.String("tag", "", "the image's name, such as registry.example/trimtab:1")
	output := flags.String("o", "", "write an archive for docker load, kind load image-archive or ctr images import")
	push := flags.Bool("push", false, "push the image, with the credentials of docker login")
	arch := flags.String("arch", runtime.GOARCH, "the processor that the files are built for")
	if err := flags.Parse(args); err != nil {
		return err
	}
	tag, err := name.NewTag(*reference)
	if err != nil {
		return fmt.Errorf("-tag: %w", err)
	}
	if *output == "" && !*push {
		return errors.New("give -o FILE, -push or both")
	}
	image, err := build(*arch, flags.Args())
	if err != nil {
		return err
	}
	if *output != "" {
		if err := tarball.WriteToFile(*output, tag, image); err != nil {
			return err
		}
	}
	if *push {
		return remote.Write(tag, image, remote.WithAuthFromKeychain(authn.DefaultKeychain))
	}
	return nil
}
