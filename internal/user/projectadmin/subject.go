package projectadmin

import (
	"strings"

	"trimtab.dev/trimtab/api/v1alpha1"
)

// SubjectForms lists the ways to write an owner or a member.
const SubjectForms = "user:NAME, group:NAME or serviceaccount:NAMESPACE/NAME"

// ParseSubject reads one of the SubjectForms. It reports false for anything else.
func ParseSubject(text string) (v1alpha1.Subject, bool) {
	kind, name, _ := strings.Cut(text, ":")
	switch strings.ToLower(kind) {
	case "user":
		return v1alpha1.Subject{Kind: "User", Name: name}, name != ""
	case "group":
		return v1alpha1.Subject{Kind: "Group", Name: name}, name != ""
	case "serviceaccount":
		namespace, account, _ := strings.Cut(name, "/")
		return v1alpha1.Subject{Kind: "ServiceAccount", Namespace: namespace, Name: account}, namespace != "" && account != ""
	default:
		return v1alpha1.Subject{}, false
	}
}

// FormatSubjects writes subjects as ParseSubject reads them.
func FormatSubjects(subjects []v1alpha1.Subject) []string {
	texts := make([]string, len(subjects))
	for i, s := range subjects {
		if s.Namespace != "" {
			s.Name = s.Namespace + "/" + s.Name
		}
		texts[i] = strings.ToLower(s.Kind) + ":" + s.Name
	}
	return texts
}
