package console

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/console/model"
	"trimtab.dev/trimtab/internal/console/ui"
	"trimtab.dev/trimtab/internal/console/viewer"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/text"
)

// request is a signed-in user's request.
type request struct {
	*http.Request
	response http.ResponseWriter
	read     *model.Reader
	client   client.Client
	// readCookie names the cookie that holds the ID of the last alert that this user has read in this cluster.
	readCookie string
	// present is the JSON that a PATCH is laid over.
	present []byte
	// needsSizing is true for a write that does nothing while sizing is stopped.
	needsSizing bool
	answer      saved
}

func (s *Server) newRequest(w http.ResponseWriter, r *http.Request) (*request, error) {
	v, err := s.signedIn(r)
	if err != nil {
		return nil, err
	}
	user, err := v.Name(r.Context())
	if err != nil {
		return nil, err
	}
	owner := s.options.Cluster + "\n" + user
	signedIn := &request{Request: r, response: w, read: &model.Reader{Viewer: v, Now: time.Now()}, client: v.Client, readCookie: cookieName("read", owner)}
	return signedIn, signedIn.rememberNamespaces(cookieName("namespaces", owner))
}

// rememberNamespaces keeps those that the user has opened in a cookie, so that they are still in view at the next visit.
func (r *request) rememberNamespaces(name string) error {
	before := cookie(r.Request, name)
	namespaces := slices.DeleteFunc(append(strings.SplitN(before, ".", viewer.MaxNamed), r.PathValue("namespace"), r.URL.Query().Get("namespace")),
		func(namespace string) bool { return len(validation.IsDNS1123Label(namespace)) > 0 })
	kept, err := r.read.Viewer.Remember(r.Context(), namespaces...)
	if after := strings.Join(kept, "."); after != before && after != "" {
		setCookie(r.response, r.Request, name, after, cookieLife)
	}
	return err
}

// decode reads the body. An empty one is an empty object. What a PATCH leaves out has its present value.
func (r *request) decode(body any) error {
	if r.present != nil {
		if err := json.Unmarshal(r.present, body); err != nil {
			return err
		}
	}
	data, err := io.ReadAll(r.Body)
	if err != nil {
		return &problem{status: http.StatusRequestEntityTooLarge, Code: "TooLarge", Message: "the body could not be read, or is over 256 KiB"}
	}
	decoder := json.NewDecoder(bytes.NewReader(text.Decode(data)))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(body)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return invalid(mismatch.Field, "give %s", describeType(mismatch.Type))
	}
	if err == nil && decoder.More() {
		err = errors.New("it goes on after the object")
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return &problem{status: http.StatusBadRequest, Code: "BadRequest", Message: "the body is not what this route takes: " + strings.TrimPrefix(err.Error(), "json: ")}
	}
	return nil
}

func describeType(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Int32:
		return "a whole number"
	case reflect.Bool:
		return "true or false"
	case reflect.String:
		return "a string"
	case reflect.Slice:
		return "a list"
	default:
		return "an object"
	}
}

// quantity reads an amount as typed. Empty text is nil.
func quantity(field string, parse size.Parser, of size.Resource, text string) (*resource.Quantity, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	q, err := parse(of, text)
	if err != nil {
		return nil, invalid(field, "%v", err)
	}
	return &q, nil
}

// sizingKey refuses what could not be a name, so that nothing odd reaches the API server's paths.
func (r *request) sizingKey() (client.ObjectKey, error) {
	key := client.ObjectKey{Namespace: r.PathValue("namespace"), Name: r.PathValue("name")}
	if len(validation.IsDNS1123Label(key.Namespace))+len(validation.IsDNS1123Subdomain(key.Name)) > 0 {
		return key, notFound("there is no workload %s", key)
	}
	return key, nil
}

// query reads the parameters of a URL, and keeps the first error.
type query struct {
	*request
	err error
}

func (q *query) text(name string) string { return q.URL.Query().Get(name) }

func (q *query) choice(name string, choices ...string) string {
	value := q.text(name)
	if value != "" && !slices.Contains(choices, value) {
		q.err = cmp.Or[error](q.err, invalid(name, "%s must be one of %s", name, strings.Join(choices, ", ")))
		return ""
	}
	return value
}

func (q *query) namespace() string {
	value := q.text("namespace")
	if value != "" && len(validation.IsDNS1123Label(value)) > 0 {
		q.err = cmp.Or[error](q.err, invalid("namespace", "%q cannot be the name of a namespace", value))
	}
	return value
}

func (q *query) number(name string, fallback int) int {
	if q.text(name) == "" {
		return fallback
	}
	value, err := strconv.ParseInt(q.text(name), 10, 32)
	if err != nil || value < 0 {
		q.err = cmp.Or[error](q.err, invalid(name, "%s must be a whole number, 0 or more", name))
	}
	return int(value)
}

func (q *query) paging(size int) model.Paging {
	if q.text("format") == "csv" {
		return model.Paging{}
	}
	return model.Paging{Page: q.number("page", 1), Size: q.number("pageSize", size)}
}

func (q *query) window() time.Duration {
	return ui.Window(q.choice("range", ui.Ranges...))
}

func (r *request) overview(ctx context.Context) (model.Overview, error) {
	q := query{request: r}
	namespace, window := q.namespace(), q.window()
	if q.err != nil {
		return model.Overview{}, q.err
	}
	return r.read.Overview(ctx, namespace, window)
}

func (r *request) workloads(ctx context.Context) (model.Workloads, error) {
	var orders []string
	for _, order := range slices.Sorted(maps.Keys(model.Orders)) {
		orders = append(orders, order, "-"+order)
	}
	q := query{request: r}
	wanted := model.WorkloadQuery{
		Search: q.text("q"), Namespace: q.namespace(), Mode: v1alpha1.Mode(q.choice("mode", "Auto", "OnCreate", "Recommend")),
		State: q.choice("state", slices.Sorted(maps.Keys(model.States))...), Sort: cmp.Or(q.choice("sort", orders...), "name"), Paging: q.paging(50),
	}
	if q.err != nil {
		return model.Workloads{}, q.err
	}
	return r.read.Workloads(ctx, wanted)
}

func (r *request) nodes(ctx context.Context) (model.Nodes, error) {
	q := query{request: r}
	wanted := model.NodeQuery{Search: q.text("q"), Pool: q.text("pool"), State: q.choice("state", "hot", "removable", "held"), Paging: q.paging(50)}
	if q.err != nil {
		return model.Nodes{}, q.err
	}
	return r.read.Nodes(ctx, wanted)
}

func (r *request) log(ctx context.Context) (model.Log, error) {
	q := query{request: r}
	wanted := model.LogQuery{
		Search: q.text("q"), Namespace: q.namespace(), Workload: q.text("workload"),
		Severity: v1alpha1.Severity(q.choice("severity", "info", "warning", "critical")), Shown: ui.SizeChange, Paging: q.paging(50),
	}
	if q.err != nil {
		return model.Log{}, q.err
	}
	return r.read.Log(ctx, wanted)
}

func (r *request) projects(ctx context.Context) (model.Projects, error) {
	q := query{request: r}
	paging := q.paging(10)
	if q.err != nil {
		return model.Projects{}, q.err
	}
	return r.read.Projects(ctx, q.text("q"), paging)
}

func (r *request) workload(ctx context.Context) (*model.Workload, error) {
	key, err := r.sizingKey()
	if err != nil {
		return nil, err
	}
	w, err := r.read.Workload(ctx, key, r.URL.Query().Get("variant"))
	if apierrors.IsNotFound(err) {
		return nil, notFound("there is no workload %s in the namespace %s", key.Name, key.Namespace)
	}
	return w, err
}
