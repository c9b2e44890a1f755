// Package paging reads long lists from the API server without holding them whole.
package paging

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

const defaultSize = 500

// Each lists into one copy of the empty list after another, and visits each before it asks for the next.
// A client.Limit among the options sets the size of a page. The reader must not be a cache.
func Each[List client.ObjectList](ctx context.Context, c client.Reader, empty List, visit func(List) error, options ...client.ListOption) error {
	wanted := (&client.ListOptions{Limit: defaultSize}).ApplyOptions(options)
	for {
		page := empty.DeepCopyObject().(List) //nolint:forcetypeassert // A copy has the type of its original.
		if err := c.List(ctx, page, wanted); err != nil {
			return err
		}
		if err := visit(page); err != nil {
			return err
		}
		if wanted.Continue = page.GetContinue(); wanted.Continue == "" {
			return nil
		}
	}
}
