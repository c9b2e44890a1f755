// Image builds a container image from files, with no Docker and no base image.
//
//	image -tag REF [-o FILE.tar] [-push] SOURCE:PATH...
//	image -tag REF -push -index FILE.tar...
//
// The first file is the entrypoint. Folders are copied whole, and links are followed.
package main

import (
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"runtime"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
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
	asIndex := flags.Bool("index", false, "push image archives, one for each processor, under the one name")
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
	if *asIndex {
		if *output != "" {
			return errors.New("an index can only be pushed; leave out -o")
		}
		index, err := combine(flags.Args())
		if err != nil {
			return err
		}
		return upload(tag, index)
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
		return upload(tag, image)
	}
	return nil
}

// artifact is an image or an index.
type artifact interface {
	remote.Taggable
	Digest() (v1.Hash, error)
}

// upload pushes, and prints a reference that names exactly what was pushed.
func upload(tag name.Tag, content artifact) error {
	digest, err := content.Digest()
	if err != nil {
		return err
	}
	err = remote.Push(tag, content, remote.WithAuthFromKeychain(authn.DefaultKeychain))
	if refusal, ok := errors.AsType[*transport.Error](err); ok && (refusal.StatusCode == http.StatusUnauthorized || refusal.StatusCode == http.StatusForbidden) {
		return fmt.Errorf("the registry refuses the push of %s: %w\nRun 'docker login %s' as a user who may push there", tag, err, tag.RegistryStr())
	}
	if err != nil {
		return fmt.Errorf("pushing %s: %w", tag, err)
	}
	fmt.Printf("Pushed %s@%s\n", tag, digest)
	return nil
}
