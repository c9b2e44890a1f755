package install

import (
	"encoding/json"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
)

func TestRestoringNeverEndangersARunningContainer(t *testing.T) {
	sized := func(cpu, memory, memoryLimit int64) size.Size {
		return size.Size{{Request: cpu}, {Request: memory * size.Mi, Limit: memoryLimit * size.Mi}}
	}
	for name, test := range map[string]struct {
		declared, present, want size.Size
		restarts                corev1.ResourceName
		partial                 bool
	}{
		"a shrunken container grows back":     {declared: sized(400, 512, 1024), present: sized(20, 64, 1024), want: sized(400, 512, 1024)},
		"a rescued container keeps its limit": {declared: sized(400, 64, 64), present: sized(20, 512, 512), want: sized(400, 512, 512), partial: true},
		"nothing is restarted":                {declared: sized(400, 512, 0), present: sized(20, 64, 0), restarts: "memory", want: sized(400, 64, 0), partial: true},
		"values cannot be removed":            {present: sized(20, 64, 0), want: sized(20, 64, 0), partial: true},
		"a request stays under its limit":     {declared: sized(400, 512, 0), present: sized(400, 64, 128), want: sized(400, 64, 128), partial: true},
	} {
		t.Run(name, func(t *testing.T) {
			container := corev1.Container{Name: "app", ResizePolicy: []corev1.ContainerResizePolicy{{ResourceName: test.restarts, RestartPolicy: corev1.RestartContainer}}}
			var declared corev1.ResourceRequirements
			test.present.WriteTo(&container.Resources)
			test.declared.WriteTo(&declared)
			annotation, _ := json.Marshal(map[string]any{"app": declared})
			plan, differs := planRestore(&corev1.Pod{
				ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{v1alpha1.AnnotationDeclared: string(annotation)}},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{container}},
			})
			if !differs {
				t.Fatal("the pod counts as unsized")
			}
			if got := size.FromRequirements(plan.restored.Spec.Containers[0].Resources); got != test.want || plan.partial != test.partial {
				t.Errorf("got %s, partial %v; want %s, %v", got, plan.partial, test.want, test.partial)
			}
		})
	}
}
