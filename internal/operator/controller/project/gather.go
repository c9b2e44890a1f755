package project

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/cache"
	"trimtab.dev/trimtab/internal/engine/project"
	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/internal/engine/size"
)

const metricsTimeout = 10 * time.Second

func (r *reconciler) gather(ctx context.Context, p *v1alpha1.Project) (project.Input, error) {
	var settings v1alpha1.Settings
	if err := r.client.Get(ctx, client.ObjectKey{Name: v1alpha1.SettingsName}, &settings); client.IgnoreNotFound(err) != nil {
		return project.Input{}, fmt.Errorf("reading the tiers: %w", err)
	}
	in := project.Input{Project: p, Rules: project.RulesFrom(&settings), Now: time.Now()}
	in.Rules.OperatorNamespace = r.operatorNamespace
	var err error
	if in.Namespaces, err = r.namespaces(ctx, p.Name, p.Spec.Environments); err != nil {
		return in, err
	}
	for _, namespace := range in.Namespaces {
		if err := r.readUse(ctx, namespace, in.Now); err != nil {
			return in, err
		}
	}
	for _, environment := range p.Spec.Environments {
		if name := project.NamespaceName(p.Name, environment.Name); in.NeedsSurvey(environment) {
			if in.Namespaces[name].Survey, err = r.survey(ctx, name, in.Now); err != nil {
				return in, fmt.Errorf("finding what runs in %s: %w", name, err)
			}
		}
	}
	return in, nil
}

// namespaces returns those that carry a project's label, and those that its environments name.
func (r *reconciler) namespaces(ctx context.Context, name string, environments []v1alpha1.Environment) (map[string]*project.Namespace, error) {
	var list corev1.NamespaceList
	if err := r.live.List(ctx, &list, client.MatchingLabels{v1alpha1.LabelProject: name}); err != nil {
		return nil, fmt.Errorf("listing the project's namespaces: %w", err)
	}
	namespaces := map[string]*project.Namespace{}
	for i := range list.Items {
		namespaces[list.Items[i].Name] = &project.Namespace{Namespace: &list.Items[i]}
	}
	for _, environment := range environments {
		key := client.ObjectKey{Name: project.NamespaceName(name, environment.Name)}
		if namespaces[key.Name] != nil {
			continue
		}
		var namespace corev1.Namespace
		if err := r.live.Get(ctx, key, &namespace); err == nil {
			namespaces[key.Name] = &project.Namespace{Namespace: &namespace}
		} else if !apierrors.IsNotFound(err) {
			return nil, fmt.Errorf("reading the namespace %s: %w", key.Name, err)
		}
	}
	return namespaces, nil
}

// readUse takes use from the quota, and where there is none adds up the pods.
func (r *reconciler) readUse(ctx context.Context, namespace *project.Namespace, now time.Time) error {
	var object corev1.ResourceQuota
	err := r.made.Get(ctx, client.ObjectKey{Namespace: namespace.Name, Name: project.ObjectName}, &object)
	if !apierrors.IsNotFound(err) {
		namespace.Caps, namespace.Used = project.ReadQuota(&object)
		return err
	}
	pods, err := cache.List(ctx, r.pods, &corev1.Pod{}, namespace.Name)
	if err != nil {
		return fmt.Errorf("listing the pods of %s: %w", namespace.Name, err)
	}
	var used size.Size
	for _, pod := range pods {
		if quota.Counts(pod, now) {
			used = quota.Sum(used, quota.Held(pod, nil))
		}
	}
	namespace.Used = &used
	return nil
}

func (r *reconciler) survey(ctx context.Context, namespace string, now time.Time) (*project.Survey, error) {
	var (
		pods         corev1.PodList
		limitRanges  corev1.LimitRangeList
		deployments  appsv1.DeploymentList
		replicaSets  appsv1.ReplicaSetList
		statefulSets appsv1.StatefulSetList
		daemonSets   appsv1.DaemonSetList
		cronJobs     batchv1.CronJobList
		sizings      v1alpha1.SizingList
	)
	for _, list := range []client.ObjectList{&pods, &limitRanges, &deployments, &replicaSets, &statefulSets, &daemonSets, &cronJobs, &sizings} {
		if err := r.live.List(ctx, list, client.InNamespace(namespace)); err != nil {
			return nil, err
		}
	}
	s := &project.Survey{
		Pods:        slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool { return !quota.Counts(&pod, now) }),
		LimitRanges: limitRanges.Items,
		Usage:       r.usage(ctx, namespace),
	}
	sized := newPodSizes(sizings.Items)
	add := func(kind, name string, template *corev1.PodTemplateSpec, wanted, existing int32, surge int) {
		s.Workloads = append(s.Workloads, project.Workload{Template: template, Sized: sized[kind+"/"+name], Missing: int(wanted - existing), Surge: surge})
	}
	for _, d := range deployments.Items {
		replicas := ptr.Deref(d.Spec.Replicas, 1)
		add("Deployment", d.Name, &d.Spec.Template, replicas, d.Status.Replicas, quota.DeploymentSurge(d.Spec.Strategy, int(replicas)))
	}
	for _, rs := range replicaSets.Items {
		// Other controllers, such as Argo Rollouts, roll ReplicaSets too.
		owner, replicas := metav1.GetControllerOf(&rs), ptr.Deref(rs.Spec.Replicas, 1)
		if replicas > 0 && (owner == nil || owner.Kind != "Deployment") {
			workload := cmp.Or(owner, &metav1.OwnerReference{Kind: "ReplicaSet", Name: rs.Name})
			add(workload.Kind, workload.Name, &rs.Spec.Template, replicas, rs.Status.Replicas, quota.Surge(nil, int(replicas)))
		}
	}
	for _, set := range statefulSets.Items {
		add("StatefulSet", set.Name, &set.Spec.Template, ptr.Deref(set.Spec.Replicas, 1), set.Status.Replicas, 0)
	}
	for _, set := range daemonSets.Items {
		nodes := set.Status.DesiredNumberScheduled
		add("DaemonSet", set.Name, &set.Spec.Template, nodes, set.Status.CurrentNumberScheduled, quota.DaemonSetSurge(set.Spec.UpdateStrategy, int(nodes)))
	}
	for _, job := range cronJobs.Items {
		// A run comes and goes, as a surge does.
		add("CronJob", job.Name, &job.Spec.JobTemplate.Spec.Template, 0, 0, int(ptr.Deref(job.Spec.JobTemplate.Spec.Parallelism, 1)))
	}
	return s, nil
}

// newPodSizes returns what new pods are given, by KIND/NAME and container.
func newPodSizes(sizings []v1alpha1.Sizing) map[string]map[string]size.Size {
	sizes := map[string]map[string]size.Size{}
	for i := range sizings {
		containers := map[string]size.Size{}
		for _, c := range sizings[i].Status.Containers {
			var s size.Size
			for _, r := range size.Resources {
				s[r] = cmp.Or(r.FromValues(r.Status(&c).AtCreation), r.FromValues(r.Status(&c).InForce))
			}
			containers[c.Name] = quota.Max(containers[c.Name], s)
		}
		workload := sizings[i].Spec.Workload
		sizes[workload.Kind+"/"+workload.Name] = containers
	}
	return sizes
}

// usage returns no readings while the metrics API fails. The plan waits for those that it needs.
func (r *reconciler) usage(ctx context.Context, namespace string) map[string]map[string]size.Amounts {
	ctx, cancel := context.WithTimeout(ctx, metricsTimeout)
	defer cancel()
	list, err := r.metrics.PodMetricses(namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		ctrl.LoggerFrom(ctx).Info("usage is not readable", "namespace", namespace, "cause", err)
		return nil
	}
	usage := map[string]map[string]size.Amounts{}
	for _, pod := range list.Items {
		usage[pod.Name] = map[string]size.Amounts{}
		for _, c := range pod.Containers {
			usage[pod.Name][c.Name] = size.FromList(c.Usage)
		}
	}
	return usage
}
