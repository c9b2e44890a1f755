// Package viewer is the cluster as one user may see it. Everything that it
// holds was read with that user's credentials, and is shown to nobody else.
package viewer

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/scheme"
)

// Viewer is one user's client, with watched copies of what the pages list.
type Viewer struct {
	Client client.WithWatch

	// raw reads Trimtab's kinds as bytes.
	raw     rest.Interface
	options Options
	life    context.Context
	close   context.CancelFunc

	identity   memo[struct{}, string]
	rights     memo[Right, bool]
	candidates memo[struct{}, []string]
	named      named
	sizings    mirrors[*v1alpha1.Sizing]
	journals   mirrors[*v1alpha1.Journal]
	tallies    memo[string, []v1alpha1.Tally]
	trends     trends
	// firstJournals starts the first list of the journals, and journalsTried is set when that ends.
	firstJournals sync.Once
	journalsTried atomic.Bool
	counts        counts
}

var kinds = sync.OnceValue(scheme.New)

func newViewer(life context.Context, config *rest.Config, options Options) (*Viewer, error) {
	transport, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	c, err := client.NewWithWatch(config, client.Options{Scheme: kinds(), HTTPClient: transport})
	if err != nil {
		return nil, err
	}
	ours := rest.CopyConfig(config)
	ours.APIPath, ours.GroupVersion, ours.NegotiatedSerializer = "/apis", &v1alpha1.GroupVersion, serializer.NewCodecFactory(kinds()).WithoutConversion()
	raw, err := rest.RESTClientForConfigAndClient(ours, transport)
	if err != nil {
		return nil, err
	}
	v := &Viewer{Client: c, raw: raw, options: options}
	v.sizings.kind, v.journals.kind = sizingKind, journalKind
	v.life, v.close = context.WithCancel(life)
	v.sizings.empty, v.journals.empty = &v1alpha1.SizingList{}, &v1alpha1.JournalList{}
	return v, nil
}

func (v *Viewer) authenticate(ctx context.Context) error {
	_, err := v.Name(ctx)
	return err
}

// Name is the user's name, as the API server knows it.
func (v *Viewer) Name(ctx context.Context) (string, error) {
	return v.identity.get(struct{}{}, v.options.Recheck, func() (string, error) {
		var review authenticationv1.SelfSubjectReview
		err := v.Client.Create(ctx, &review)
		if apierrors.IsForbidden(err) || review.Status.UserInfo.Username == "system:anonymous" {
			return "", apierrors.NewUnauthorized("the API server does not know this user")
		}
		return review.Status.UserInfo.Username, err
	})
}

// Right is something that RBAC may allow.
type Right struct {
	Verb, Group, Resource, Subresource, Namespace, Name string
}

// Can asks the API server whether the user has all of the rights.
func (v *Viewer) Can(ctx context.Context, rights ...Right) (bool, error) {
	for _, right := range rights {
		allowed, err := v.rights.get(right, v.options.Recheck, func() (bool, error) {
			review := authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{
				ResourceAttributes: &authorizationv1.ResourceAttributes{
					Verb: right.Verb, Group: right.Group, Resource: right.Resource, Subresource: right.Subresource,
					Namespace: right.Namespace, Name: right.Name,
				},
			}}
			err := v.Client.Create(ctx, &review)
			return review.Status.Allowed, err
		})
		if err != nil {
			return false, fmt.Errorf("asking what you may do: %w", err)
		}
		if !allowed {
			return false, nil
		}
	}
	return true, nil
}

// RightTo is a right to one of Trimtab's kinds.
func RightTo(verb, resource, namespace, name string) Right {
	return Right{Verb: verb, Group: v1alpha1.GroupVersion.Group, Resource: resource, Namespace: namespace, Name: name}
}

// ForgetRights makes the next request ask again, as it must after the user has changed a project.
func (v *Viewer) ForgetRights() {
	v.rights.forget()
	v.candidates.forget()
}

// Sizings returns the Sizings that the user may list, in one namespace or, for "", in all.
// They are shared between requests, and must not be changed.
func (v *Viewer) Sizings(ctx context.Context, namespace string) ([]*v1alpha1.Sizing, error) {
	return visible(ctx, v, &v.sizings, "sizings", namespace)
}

// Journals is like Sizings.
func (v *Viewer) Journals(ctx context.Context, namespace string) ([]*v1alpha1.Journal, error) {
	return visible(ctx, v, &v.journals, "journals", namespace)
}

// JournalsAtHand reports whether Journals has its first list behind it. If not, it starts that in the background.
func (v *Viewer) JournalsAtHand() bool {
	v.firstJournals.Do(func() {
		go func() {
			// The next call of Journals meets any error again, and hands it to the page.
			_, _ = v.Journals(v.life, "")
			v.journalsTried.Store(true)
		}()
	})
	return v.journalsTried.Load()
}

func visible[T client.Object](ctx context.Context, v *Viewer, source *mirrors[T], resource, namespace string) ([]T, error) {
	scope, err := v.scope(ctx, resource, namespace)
	if err != nil {
		return nil, err
	}
	objects, err := source.list(v, scope)
	return slices.DeleteFunc(objects, func(o T) bool { return namespace != "" && o.GetNamespace() != namespace }), err
}
