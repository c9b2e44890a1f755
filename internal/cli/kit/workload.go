package kit

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/user/change"
	"trimtab.dev/trimtab/internal/user/podowner"
	"trimtab.dev/trimtab/internal/user/summary"
)

// wellKnownKinds resolves the usual spellings with no call to the cluster. A name's plural ends in s.
var wellKnownKinds = []struct{ apiVersion, kind, short string }{
	{"apps/v1", "Deployment", "deploy"},
	{"apps/v1", "StatefulSet", "sts"},
	{"apps/v1", "DaemonSet", "ds"},
	{"apps/v1", "ReplicaSet", "rs"},
	{"batch/v1", "CronJob", "cj"},
	{"batch/v1", "Job", "job"},
	{"v1", "ReplicationController", "rc"},
	{v1alpha1.GroupVersion.String(), v1alpha1.KindGroup, "group"},
}

// Workload resolves an argument such as deploy/api, rollout.argoproj.io/api or group/runners, in Namespace.
// A bare name will do if exactly one workload with a Sizing has it. The workload need not exist.
// A pod stands for its workload, and must exist or be on record.
func (c *Cluster) Workload(ctx context.Context, arg string) (v1alpha1.WorkloadReference, error) {
	kind, name, qualified := strings.Cut(arg, "/")
	if arg == "" || (qualified && (kind == "" || name == "" || strings.Contains(name, "/"))) {
		return v1alpha1.WorkloadReference{}, Hint(fmt.Errorf("%q does not name a workload", arg), "Write it as KIND/NAME, such as deploy/api.")
	}
	if !qualified {
		return c.workloadNamed(ctx, arg)
	}
	if pod, is := PodName(arg); is {
		return c.workloadOfPod(ctx, pod)
	}
	kind = strings.ToLower(kind)
	for _, known := range wellKnownKinds {
		if singular := strings.ToLower(known.kind); kind == singular || kind == singular+"s" || kind == known.short {
			return v1alpha1.WorkloadReference{APIVersion: known.apiVersion, Kind: known.kind, Name: name}, nil
		}
	}
	gvk, err := c.kindFor(kind)
	return v1alpha1.WorkloadReference{APIVersion: gvk.GroupVersion().String(), Kind: gvk.Kind, Name: name}, err
}

// PodName returns the name in an argument such as pod/api-0, and whether it is one.
func PodName(arg string) (string, bool) {
	kind, name, qualified := strings.Cut(arg, "/")
	return name, qualified && slices.Contains([]string{"pod", "pods", "po"}, strings.ToLower(kind))
}

func (c *Cluster) workloadOfPod(ctx context.Context, name string) (v1alpha1.WorkloadReference, error) {
	cl, err := c.Client()
	if err != nil {
		return v1alpha1.WorkloadReference{}, err
	}
	_, workload, err := podowner.Find(ctx, cl, c.Namespace(), name)
	return workload, err
}

// Target resolves an argument as Workload does, and returns it with a client.
func (c *Cluster) Target(ctx context.Context, arg string) (client.WithWatch, change.Target, error) {
	workload, err := c.Workload(ctx, arg)
	if err != nil {
		return nil, change.Target{}, err
	}
	cl, err := c.Client()
	return cl, change.Target{Namespace: c.Namespace(), Workload: workload}, err
}

// Sizing reads the Sizing of the workload that an argument names. If there is none, the error says why.
func (c *Cluster) Sizing(ctx context.Context, arg string) (*v1alpha1.Sizing, error) {
	cl, target, err := c.Target(ctx, arg)
	if err != nil {
		return nil, err
	}
	var sizing v1alpha1.Sizing
	if err := cl.Get(ctx, target.Key(), &sizing); !apierrors.IsNotFound(err) {
		return &sizing, err
	}
	if _, err := change.ReadTemplate(ctx, cl, target); apierrors.IsNotFound(err) {
		return nil, Hint(err, "'trimtab status -A' lists the workloads.")
	}
	return nil, Hint(fmt.Errorf("%s in namespace %s has no Sizing", target.Workload, target.Namespace),
		"It has no pods yet, no policy selects it, or its pods count under another workload. 'trimtab status' lists those that have one.")
}

func (c *Cluster) kindFor(kind string) (schema.GroupVersionKind, error) {
	cl, err := c.Client()
	if err != nil {
		return schema.GroupVersionKind{}, err
	}
	versioned, unversioned := schema.ParseResourceArg(kind)
	if versioned != nil {
		if gvk, err := cl.RESTMapper().KindFor(*versioned); err == nil {
			return gvk, nil
		}
	}
	gvk, err := cl.RESTMapper().KindFor(unversioned.WithVersion(""))
	if meta.IsNoMatchError(err) {
		return gvk, Hint(fmt.Errorf("the cluster has no kind %q", kind), "'trimtab status' lists the workloads.")
	}
	return gvk, err
}

func (c *Cluster) workloadNamed(ctx context.Context, name string) (v1alpha1.WorkloadReference, error) {
	sizings, err := c.Sizings(ctx, false, nil)
	if err != nil {
		return v1alpha1.WorkloadReference{}, err
	}
	var found v1alpha1.WorkloadReference
	var spellings []string
	for i := range sizings {
		if workload := sizings[i].Spec.Workload; workload.Name == name {
			found, spellings = workload, append(spellings, workload.String())
		}
	}
	switch len(spellings) {
	case 0:
		if workload, err := c.workloadOfPod(ctx, name); err == nil {
			return workload, nil
		}
		return found, Hint(fmt.Errorf("no workload named %q is known in namespace %s", name, c.Namespace()),
			"Write it as KIND/NAME, such as deploy/%s. 'trimtab status -A' lists the workloads.", name)
	case 1:
		return found, nil
	default:
		return v1alpha1.WorkloadReference{}, Hint(fmt.Errorf("several workloads are named %q", name), "Write %s.", orList(spellings))
	}
}

// Sizings reads the Sizings that the arguments name, or with no argument those of Scope(all).
func (c *Cluster) Sizings(ctx context.Context, all bool, args []string) ([]v1alpha1.Sizing, error) {
	cl, err := c.Client()
	switch {
	case err != nil:
		return nil, err
	case len(args) == 0:
		return summary.Sizings(ctx, cl, c.Scope(all))
	case all:
		return nil, Hint(fmt.Errorf("%s is in one namespace", args[0]), "Pass -n in place of -A.")
	}
	var sizings []v1alpha1.Sizing
	for _, arg := range args {
		sizing, err := c.Sizing(ctx, arg)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(sizings, func(s v1alpha1.Sizing) bool { return s.Name == sizing.Name }) {
			sizings = append(sizings, *sizing)
		}
	}
	return sizings, nil
}
