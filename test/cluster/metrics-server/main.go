//go:build ignore

// This starts the real metrics-server on newer Kubernetes libraries than its own. They name OpenAPI
// models differently, so it publishes no OpenAPI. Package cluster builds it outside this module.
package main

import (
	"log"

	"github.com/spf13/pflag"
	apiserver "k8s.io/apiserver/pkg/server"
	"sigs.k8s.io/metrics-server/cmd/metrics-server/app/options"
)

func main() {
	settings := options.NewOptions()
	for _, flags := range settings.Flags().FlagSets {
		pflag.CommandLine.AddFlagSet(flags)
	}
	pflag.Parse()
	if problems := settings.Validate(); len(problems) > 0 {
		log.Fatal(problems)
	}
	config, err := settings.ServerConfig()
	if err != nil {
		log.Fatal(err)
	}
	config.Apiserver.SkipOpenAPIInstallation = true
	config.Apiserver.OpenAPIV3Config.IgnorePrefixes = []string{"/apis"}
	server, err := config.Complete()
	if err != nil {
		log.Fatal(err)
	}
	if err := server.RunUntil(apiserver.SetupSignalHandler()); err != nil {
		log.Fatal(err)
	}
}
