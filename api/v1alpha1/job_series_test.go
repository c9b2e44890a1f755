package v1alpha1

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestJobsWithGeneratedNamesFormASeries(t *testing.T) {
	parent := []metav1.OwnerReference{{Kind: "ScaledJob", Name: "mailer", Controller: new(true)}}
	for _, c := range []struct {
		job  metav1.ObjectMeta
		want string
	}{
		{metav1.ObjectMeta{Name: "backup-x7k2p", GenerateName: "backup-"}, "backup-"},
		{metav1.ObjectMeta{Name: "backupx7k2p", GenerateName: "backup"}, "backup-"},
		{metav1.ObjectMeta{Name: "ci-4711-x7k2p", GenerateName: "ci-4711-"}, "ci-"},
		{metav1.ObjectMeta{Name: "db-migrate-42"}, "db-migrate-"},
		{metav1.ObjectMeta{Name: "report-2027-01-05"}, "report-"},
		{metav1.ObjectMeta{Name: "build-3f9a1c7"}, "build-"},
		{metav1.ObjectMeta{Name: "task-123e4567-e89b-12d3-a456-426614174000"}, "task-"},
		{metav1.ObjectMeta{Name: "123e4567-e89b-12d3-a456-426614174000", OwnerReferences: parent}, "mailer-"},
		{metav1.ObjectMeta{Name: "123e4567-e89b-12d3-a456-426614174000"}, ""},
		{metav1.ObjectMeta{Name: "db-migrate"}, ""},
		{metav1.ObjectMeta{Name: "backup-s3"}, ""},
		{metav1.ObjectMeta{Name: "backup-pgsql"}, ""},
		{metav1.ObjectMeta{Name: "backup-db01"}, ""},
		{metav1.ObjectMeta{Name: "import-feed"}, ""},
		{metav1.ObjectMeta{Name: "setup", OwnerReferences: parent}, ""},
	} {
		if series, ok := JobSeries(&c.job); ok != (c.want != "") || (ok && (series.Name != c.want || !series.IsJobSeries())) {
			t.Errorf("%s is in the series %q (%t), want %q", c.job.Name, series.Name, ok, c.want)
		}
	}
}
