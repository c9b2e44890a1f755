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
)

// checkObjects names each stored object that has a value which Trimtab cannot use.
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
