package doctor

import (
	"cmp"
	"context"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/observe"
	"trimtab.dev/trimtab/internal/cluster/paging"
	"trimtab.dev/trimtab/internal/engine/expect"
)

// checkObjects names each stored object that has a value which Trimtab cannot use, or that is for no workload.
func (e *exam) checkObjects(ctx context.Context, c *Check) {
	const objectsPerPage = 100
	read := 0
	for _, kind := range []struct {
		name string
		list client.ObjectList
	}{
		{"Settings", &v1alpha1.SettingsList{}}, {"SizingPolicy", &v1alpha1.SizingPolicyList{}}, {"SizeClass", &v1alpha1.SizeClassList{}},
		{"Project", &v1alpha1.ProjectList{}}, {"Sizing", &v1alpha1.SizingList{}}, {"Expectation", &v1alpha1.ExpectationList{}},
		{"Journal", &v1alpha1.JournalList{}}, {"UsageHistory", &v1alpha1.UsageHistoryList{}}, {"Tally", &v1alpha1.TallyList{}},
	} {
		visit := func(page client.ObjectList) error {
			return meta.EachListItem(page, func(item runtime.Object) error {
				read++
				if object, ok := item.(faulty); ok {
					c.add(faultsOf(kind.name, object)...)
				}
				if expectation, ok := item.(*v1alpha1.Expectation); ok {
					c.add(e.unheeded(ctx, expectation)...)
				}
				return nil
			})
		}
		err := paging.Each(ctx, e.Client, kind.list, visit, client.Limit(objectsPerPage))
		if own := cmp.Or(e.Namespace, e.Fallback); apierrors.IsForbidden(err) && own != "" {
			err = paging.Each(ctx, e.Client, kind.list, visit, client.Limit(objectsPerPage), client.InNamespace(own))
		}
		// The check of the kinds reports one that is missing.
		if err != nil && !meta.IsNoMatchError(err) && !apierrors.IsNotFound(err) {
			c.add(unchecked("the "+kind.name+" objects", err))
		}
	}
	c.passed("%d can be read", read)
}

// unheeded finds an event that is still to come for a workload that is not sized. A Job is gone between its runs, and that is no fault.
func (e *exam) unheeded(ctx context.Context, object *v1alpha1.Expectation) []Finding {
	workload, sizing := object.Spec.Workload, &v1alpha1.Sizing{}
	if event, err := expect.Next(object, e.Now); workload == nil || err != nil || !event.End.After(e.Now) {
		return nil
	}
	err := e.Client.Get(ctx, client.ObjectKey{Namespace: object.Namespace, Name: workload.SizingName()}, sizing)
	switch {
	case client.IgnoreNotFound(err) != nil:
		return []Finding{unchecked("the workload of the Expectation "+object.Namespace+"/"+object.Name, err)}
	case err == nil && (sizing.Status.GoneSince == nil || workload.Kind == "Job"):
		return nil
	}
	return []Finding{found(Warning, ExpectationUnheeded, "The Expectation %s/%s has no effect: %s does not exist, or no policy selects it.", object.Namespace, object.Name, workload).
		fix("Correct its workload with `kubectl edit expectation %s -n %s`, or delete it.", object.Name, object.Namespace)}
}

type faulty interface {
	client.Object
	GetFaults() v1alpha1.Faults
}

func faultsOf(kind string, object faulty) []Finding {
	err := object.GetFaults().Under("")
	if err == nil {
		return nil
	}
	name, target := object.GetName(), strings.ToLower(kind)+" "+object.GetName()
	if namespace := object.GetNamespace(); namespace != "" {
		name, target = namespace+"/"+name, target+" -n "+namespace
	}
	return []Finding{found(Problem, observe.ObjectUnreadable, "The %s %s cannot be read whole: %v.", kind, name, err).
		fix("Correct or remove the value with `kubectl edit %s`.", target)}
}
