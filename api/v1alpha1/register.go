// Package v1alpha1 holds the kinds of the trimtab.dev API group.
//
// +kubebuilder:object:generate=true
// +groupName=trimtab.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion identifies this API.
var GroupVersion = schema.GroupVersion{Group: "trimtab.dev", Version: "v1alpha1"}

// AddToScheme registers the kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&Expectation{}, &ExpectationList{},
		&Journal{}, &JournalList{},
		&Project{}, &ProjectList{},
		&Settings{}, &SettingsList{},
		&SizeClass{}, &SizeClassList{},
		&Sizing{}, &SizingList{},
		&SizingPolicy{}, &SizingPolicyList{},
		&Tally{}, &TallyList{},
		&UsageHistory{}, &UsageHistoryList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
