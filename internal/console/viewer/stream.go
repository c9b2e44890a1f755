package viewer

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
)

// A user's first page waits for every Sizing and Journal: 26 MB of JSON with 2,000 workloads. The usual client
// takes that whole and scans it six times. This decodes each object as it arrives, and skips what no page shows.

// kind is one of Trimtab's kinds that is read in bulk.
type kind[T any] struct {
	name   string
	decode func([]byte) (T, error)
}

// These types have the kinds' fields, without their careful and slow UnmarshalJSON.
type (
	plainSizing  v1alpha1.Sizing
	plainJournal v1alpha1.Journal
	plainHistory v1alpha1.UsageHistory
)

var (
	sizingKind  = kindOf("Sizing", func(o *v1alpha1.Sizing) any { return (*plainSizing)(o) })
	journalKind = kindOf("Journal", func(o *v1alpha1.Journal) any { return (*plainJournal)(o) })
	historyKind = kindOf("UsageHistory", func(o *v1alpha1.UsageHistory) any { return (*plainHistory)(o) })
)

// kindOf leaves anything unusual to the kind's own decoder, which keeps what it can of a damaged object.
func kindOf[T any](name string, plain func(*T) any) kind[*T] {
	return kind[*T]{name, func(data []byte) (*T, error) {
		if object := new(T); jsonv2.Unmarshal(data, plain(object), lean) == nil {
			return object, nil
		}
		object := new(T)
		return object, json.Unmarshal(data, object)
	}}
}

var errUnusual = errors.New("an amount that may take minutes to parse")

// lenient spares two checks that the API server has made.
var lenient = jsonv2.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

var lean = jsonv2.JoinOptions(lenient, jsonv2.WithUnmarshalers(jsonv2.JoinUnmarshalers(
	jsonv2.UnmarshalFromFunc(func(d *jsontext.Decoder, _ *[]metav1.ManagedFieldsEntry) error { return d.SkipValue() }),
	jsonv2.UnmarshalFunc(func(data []byte, q *resource.Quantity) error {
		const longest = 32
		if len(data) > longest || bytes.ContainsAny(data, "eE") {
			return errUnusual
		}
		return q.UnmarshalJSON(data)
	}),
)))

// each visits the objects of a namespace, or for "" of all, and returns the version from which to watch them.
func (k kind[T]) each(ctx context.Context, v *Viewer, namespace string, visit func(T)) (version string, _ error) {
	mapping, err := v.Client.RESTMapper().RESTMapping(v1alpha1.GroupVersion.WithKind(k.name).GroupKind(), v1alpha1.GroupVersion.Version)
	if err != nil {
		return "", err
	}
	// Version 0 is served from the API server's cache, many times faster than from etcd. It may be a moment old.
	body, err := v.raw.Get().NamespaceIfScoped(namespace, namespace != "").Resource(mapping.Resource.Resource).Param("resourceVersion", "0").Stream(ctx)
	if err != nil {
		return "", err
	}
	defer body.Close()
	if version, err = k.read(body, visit); err != nil {
		return "", fmt.Errorf("reading the list of %s: %w", mapping.Resource.Resource, err)
	}
	return version, nil
}

func (k kind[T]) read(body io.Reader, visit func(T)) (version string, _ error) {
	type items struct{}
	var list struct {
		Metadata metav1.ListMeta `json:"metadata"`
		Items    items           `json:"items"`
	}
	err := jsonv2.UnmarshalRead(body, &list, lenient, jsonv2.WithUnmarshalers(jsonv2.UnmarshalFromFunc(func(d *jsontext.Decoder, _ *items) error {
		if d.PeekKind() != '[' {
			return d.SkipValue()
		}
		_, err := d.ReadToken()
		for err == nil && d.PeekKind() != ']' {
			var data jsontext.Value
			var object T
			if data, err = d.ReadValue(); err == nil {
				if object, err = k.decode(data); err == nil {
					visit(object)
				}
			}
		}
		if err == nil {
			_, err = d.ReadToken()
		}
		return err
	})))
	return list.Metadata.ResourceVersion, err
}
