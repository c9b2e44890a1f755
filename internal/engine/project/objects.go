package project

import (
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/internal/engine/size"
)

// ObjectName is the name of an environment's ResourceQuota and LimitRange.
const ObjectName = "trimtab-project"

// DeleterRole is the chart's ClusterRole that, bound in a namespace, allows deleting that namespace.
const DeleterRole = "trimtab-namespace-deleter"

const clusterRolePrefix = "trimtab:project:"

// IsMadeName reports whether an object's name is one of those given to what is made for a project.
func IsMadeName(name string) bool {
	return strings.HasPrefix(name, ObjectName) || strings.HasPrefix(name, clusterRolePrefix)
}

// NamespaceLabels returns a namespace's labels once an environment has claimed it.
func NamespaceLabels(project string, e *EnvironmentPlan, existing map[string]string) map[string]string {
	labels := map[string]string{}
	if e.StartsSizing {
		labels[v1alpha1.LabelMode] = "auto"
	}
	maps.Copy(labels, existing)
	labels[v1alpha1.LabelProject], labels[v1alpha1.LabelEnvironment] = project, e.Status.Name
	if e.Claim == ClaimAdopt {
		labels[v1alpha1.LabelAdopted] = "true"
	}
	return labels
}

// QuotaObjects returns the LimitRange and the ResourceQuota of an environment that has caps. They
// have no owner reference, so that they outlive the project.
func QuotaObjects(project string, e *EnvironmentPlan) (*corev1.LimitRange, *corev1.ResourceQuota) {
	var defaults corev1.ResourceRequirements
	e.Defaults().WriteTo(&defaults)
	limitRange := &corev1.LimitRange{
		ObjectMeta: objectMeta(project, e.Status.Namespace, ObjectName),
		Spec: corev1.LimitRangeSpec{Limits: []corev1.LimitRangeItem{
			{Type: corev1.LimitTypeContainer, DefaultRequest: defaults.Requests, Default: defaults.Limits},
		}},
	}
	return limitRange, &corev1.ResourceQuota{
		ObjectMeta: objectMeta(project, e.Status.Namespace, ObjectName),
		Spec:       corev1.ResourceQuotaSpec{Hard: quota.List(quota.FromAmounts(*e.Status.Quota))},
	}
}

// ReadQuota gives the caps of an environment's ResourceQuota, and its use once the quota controller has counted it.
func ReadQuota(object *corev1.ResourceQuota) (caps, used *size.Size) {
	if s, complete := quota.FromList(object.Spec.Hard); complete {
		caps = &s
	}
	if s, complete := quota.FromList(object.Status.Used); complete {
		used = &s
	}
	return caps, used
}

// RoleBindings returns the access to one environment. Owners may delete a namespace unless it was adopted.
func RoleBindings(project *v1alpha1.Project, e *EnvironmentPlan) []*rbacv1.RoleBinding {
	var bindings []*rbacv1.RoleBinding
	bind := func(name, role string, to []v1alpha1.Subject) {
		if len(to) > 0 {
			bindings = append(bindings, &rbacv1.RoleBinding{
				ObjectMeta: ownedMeta(project, e.Status.Namespace, ObjectName+"-"+name), RoleRef: roleRef(role), Subjects: subjects(to),
			})
		}
	}
	bind("owners", "edit", project.Spec.Owners)
	bind("members", "view", project.Spec.Members)
	if !e.Status.Adopted {
		bind("deleters", DeleterRole, project.Spec.Owners)
	}
	return bindings
}

// ClusterAccess returns the roles and bindings that give owners and members their Project, by name.
func ClusterAccess(project *v1alpha1.Project) (roles []*rbacv1.ClusterRole, bindings []*rbacv1.ClusterRoleBinding) {
	grant := func(who string, to []v1alpha1.Subject, verbs ...string) {
		if len(to) == 0 {
			return
		}
		name := clusterRolePrefix + project.Name + ":" + who
		roles = append(roles, &rbacv1.ClusterRole{ObjectMeta: ownedMeta(project, "", name), Rules: []rbacv1.PolicyRule{{
			APIGroups: []string{v1alpha1.GroupVersion.Group}, Resources: []string{"projects"},
			ResourceNames: []string{project.Name}, Verbs: verbs,
		}}})
		bindings = append(bindings, &rbacv1.ClusterRoleBinding{
			ObjectMeta: ownedMeta(project, "", name), RoleRef: roleRef(name), Subjects: subjects(to),
		})
	}
	grant("owners", project.Spec.Owners, "get", "list", "watch", "update", "patch")
	grant("members", project.Spec.Members, "get", "list", "watch")
	return roles, bindings
}

func objectMeta(project, namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{v1alpha1.LabelProject: project}}
}

// ownedMeta ends access with the project, even while the operator is down.
func ownedMeta(project *v1alpha1.Project, namespace, name string) metav1.ObjectMeta {
	m := objectMeta(project.Name, namespace, name)
	m.OwnerReferences = []metav1.OwnerReference{{
		APIVersion: v1alpha1.GroupVersion.String(), Kind: "Project", Name: project.Name, UID: project.UID,
	}}
	return m
}

func roleRef(name string) rbacv1.RoleRef {
	return rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: name}
}

func subjects(list []v1alpha1.Subject) []rbacv1.Subject {
	out := make([]rbacv1.Subject, len(list))
	for i, s := range list {
		out[i] = rbacv1.Subject{Kind: s.Kind, Name: s.Name, Namespace: s.Namespace}
		if s.Kind != rbacv1.ServiceAccountKind {
			out[i].APIGroup = rbacv1.GroupName
		}
	}
	return out
}
