package hpa

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"trimtab.dev/trimtab/internal/engine/size"
)

// ErrAlreadyJoint means that no target is a utilisation, so there is nothing to patch.
var ErrAlreadyJoint = errors.New("none of its targets is a percentage of the request")

// Patch is a JSON patch that gives someone else's autoscaler the targets of joint mode.
type Patch struct {
	// Resource is the type as kubectl takes it.
	Resource   string      `json:"resource"`
	Namespace  string      `json:"namespace"`
	Name       string      `json:"name"`
	Operations []Operation `json:"operations"`
}

// Operation is one operation of a JSON patch.
type Operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value,omitempty"`
}

// Command is the kubectl command that applies the patch.
func (p *Patch) Command() string {
	// The operations hold only strings, maps and API types, which always encode.
	body, _ := json.Marshal(p.Operations)
	return fmt.Sprintf("kubectl patch %s %s -n %s --type json -p '%s'", p.Resource, p.Name, p.Namespace, strings.ReplaceAll(string(body), "'", `'\''`))
}

// JointPatch turns an autoscaler's utilisation targets into the amounts that they mean for the given pod.
func JointPatch(a *Autoscaler, pod *Pod) (*Patch, error) {
	joint, err := Joint(&a.Spec, pod)
	if err != nil {
		return nil, err
	}
	patch := &Patch{Resource: "hpa", Namespace: a.Namespace, Name: a.Name}
	for i, m := range Metrics(&a.Spec) {
		if _, isResource := m.Resource(); isResource && m.IsUtilization() {
			patch.Operations = append(patch.Operations, Operation{Op: "replace", Path: fmt.Sprintf("/spec/metrics/%d", i), Value: joint.Metrics[i]})
		}
	}
	if len(patch.Operations) == 0 {
		return nil, ErrAlreadyJoint
	}
	return patch, nil
}

// ScaledObjectPatch does for the cpu and memory triggers of a KEDA ScaledObject what JointPatch does
// for an autoscaler. KEDA would undo a patch of the autoscaler itself.
func ScaledObjectPatch(object *unstructured.Unstructured, pod *Pod) (*Patch, error) {
	patch := &Patch{Resource: "scaledobject", Namespace: object.GetNamespace(), Name: object.GetName()}
	triggers, _, err := unstructured.NestedSlice(object.Object, "spec", "triggers")
	if err != nil {
		return nil, fmt.Errorf("reading its triggers: %w", err)
	}
	for i, item := range triggers {
		trigger, _ := item.(map[string]any)
		text := func(path ...string) string {
			value, _, _ := unstructured.NestedString(trigger, path...)
			return value
		}
		m := Metric{Source: autoscalingv2.ResourceMetricSourceType, Name: text("type"), Container: text("metadata", "containerName"), Type: autoscalingv2.UtilizationMetricType}
		r, isResource := m.Resource()
		// Before KEDA 2.18 the type could also be given in the metadata.
		oldType := text("metadata", "type")
		if !isResource || (text("metricType") != string(m.Type) && oldType != string(m.Type)) {
			continue
		}
		if m.Target, err = strconv.ParseInt(text("metadata", "value"), 10, 32); err != nil {
			return nil, fmt.Errorf("the value %q of its %s trigger is not a whole percentage", text("metadata", "value"), m.Name)
		}
		point, err := ScalingPoint(m, pod)
		if err != nil {
			return nil, err
		}
		patch.Operations = append(patch.Operations, triggerOperations(i, r, point, oldType != "")...)
	}
	if len(patch.Operations) == 0 {
		return nil, ErrAlreadyJoint
	}
	return patch, nil
}

func triggerOperations(index int, r size.Resource, point int64, hasOldType bool) []Operation {
	path := fmt.Sprintf("/spec/triggers/%d", index)
	operations := []Operation{
		{Op: "add", Path: path + "/metricType", Value: autoscalingv2.AverageValueMetricType},
		{Op: "replace", Path: path + "/metadata/value", Value: r.Optional(point).String()},
	}
	if hasOldType {
		operations = append(operations, Operation{Op: "remove", Path: path + "/metadata/type"})
	}
	return operations
}
