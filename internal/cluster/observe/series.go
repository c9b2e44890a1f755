package observe

import (
	"context"
	"regexp"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/cache"
)

func seriesOf(job client.Object) (v1alpha1.WorkloadReference, bool) { return v1alpha1.JobSeries(job) }

// RandomSuffix matches the five letters that the API server appends to a generateName.
var RandomSuffix = regexp.MustCompile(`-` + v1alpha1.RandomLetter + `{5}$`)

// orItsSeries replaces a Job that has a generated name by its series, unless someone has written a Sizing for that very Job.
func (o *Observer) orItsSeries(ctx context.Context, namespace string, ref v1alpha1.WorkloadReference) v1alpha1.WorkloadReference {
	if !isKind(ref, batchv1.GroupName, "Job") {
		return ref
	}
	job, _ := cache.Get(ctx, o.reader, jobKind, namespace, ref.Name)
	// A Job that is too new or too old for the cache is judged by its name alone.
	if job == nil {
		job = &batchv1.Job{}
		job.Name, job.GenerateName = ref.Name, RandomSuffix.ReplaceAllString(ref.Name, "-")
		if job.GenerateName == job.Name {
			job.GenerateName = ""
		}
	}
	series, generated := v1alpha1.JobSeries(job)
	if !generated {
		return ref
	}
	if own, _ := o.Sizing(ctx, namespace, ref.SizingName()); own != nil && own.Spec.HasOwnersWord() {
		return ref
	}
	return series
}

// jobsOf lists the Jobs of a series, oldest first. One that a CronJob made belongs to that.
func (o *Observer) jobsOf(ctx context.Context, namespace string, series v1alpha1.WorkloadReference) []client.Object {
	jobs := slices.DeleteFunc(cache.AppendReferring[client.Object](nil, o.jobsBySeries, namespace, series), func(job client.Object) bool {
		workload, err := o.WorkloadOf(ctx, job)
		return err != nil || !workload.Is(series)
	})
	slices.SortFunc(jobs, byAge)
	return jobs
}

// isCached reports whether the cache has a workload with a pod template by that name.
func (o *Observer) isCached(ctx context.Context, namespace string, ref v1alpha1.WorkloadReference) bool {
	object, _, _ := o.find(ctx, namespace, ref, cachedOnly)
	return hasTemplate(ref, object)
}

// runFailed goes by a Job's own verdict, since it may try a pod again, or delete its pods at a deadline. Until there is one, it goes by the pod.
func (w *Workload) runFailed(uid types.UID, podFailed bool) bool {
	for _, object := range append(slices.Clip(w.children), w.Object) {
		if job, isJob := object.(*batchv1.Job); isJob && job.UID == uid {
			for _, c := range job.Status.Conditions {
				if c.Status == corev1.ConditionTrue && (c.Type == batchv1.JobFailed || c.Type == batchv1.JobFailureTarget || c.Type == batchv1.JobComplete) {
					return c.Type != batchv1.JobComplete
				}
			}
		}
	}
	return podFailed
}
