package main

import (
	"bufio"
	"context"
	"fmt"
	"net/http/httptest"
	"os"

	"trimtab.dev/trimtab/internal/console"
	"trimtab.dev/trimtab/test/sandbox"
	"trimtab.dev/trimtab/test/showcase"
)

// demoConsole is the product's console, on a free port of loopback.
type demoConsole struct {
	handler *console.Server
	server  *httptest.Server
}

// serveConsole also seeds the showcase, unless the demo plays a trace.
func serveConsole(ctx context.Context, box *sandbox.Sandbox, withShowcase bool) (*demoConsole, error) {
	banner := "Demo: the nodes are simulated, and play back a usage trace."
	if withShowcase {
		banner = showcase.Banner
		if err := showcase.Seed(ctx, box); err != nil {
			return nil, fmt.Errorf("seeding the console's history: %w", err)
		}
		if err := showcase.SeedNodes(ctx, box, true); err != nil {
			return nil, fmt.Errorf("seeding the small node pools: %w", err)
		}
	}
	handler := console.New(ctx, console.Options{Config: box.Config, Auth: console.AuthKubeconfig, Cluster: "demo sandbox", Banner: banner})
	return &demoConsole{handler, httptest.NewServer(handler)}, nil
}

func (c *demoConsole) printLink() {
	fmt.Printf("The console, by a link that works once:\n\n  %s%s\n\n", c.server.URL, c.handler.LoginPath())
}

// offerLinks prints a link, and another for each press of Enter.
func (c *demoConsole) offerLinks() {
	c.printLink()
	fmt.Println("Press Enter for a new link.")
	go func() {
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			c.printLink()
		}
	}()
}
