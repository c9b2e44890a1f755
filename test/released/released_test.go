// Package released holds today's code to the names that each release published and the objects that it stored.
// Each release has a folder in testdata, which is never edited.
package released

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/programs"
	"trimtab.dev/trimtab/test/sandbox"
)

var record = flag.String("record", "", "write the lists of this release, whose folder in testdata so far holds only objects.yaml")

// list is a set of lines. A release's lines must all be in today's list, which may have more.
type list map[string]bool

func (l list) add(format string, args ...any) { l[fmt.Sprintf(format, args...)] = true }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestWhatWasReleasedStillWorks(t *testing.T) {
	must(os.Stat(filepath.Join("testdata", *record))) // A mistyped release would otherwise record nothing, and pass.
	for _, release := range must(os.ReadDir("testdata")) {
		t.Run(release.Name(), func(t *testing.T) {
			folder, bed := filepath.Join("testdata", release.Name()), must(sandbox.Start(t.Context(), sandbox.Defaults()))
			t.Cleanup(func() { kit.Must(t, bed.Stop()) })
			bed.Binary = must(programs.Trimtab(t.Context()))
			check := func(name string, today list) {
				path := filepath.Join(folder, name+".txt")
				if *record == release.Name() {
					file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
					kit.Must(t, err)
					_, err = fmt.Fprintln(file, strings.Join(slices.Sorted(maps.Keys(today)), "\n"))
					kit.Must(t, errors.Join(err, file.Close()))
				}
				for line := range strings.SplitSeq(strings.TrimSpace(string(must(os.ReadFile(path)))), "\n") {
					if !today[line] {
						t.Errorf("gone from %s: %s", name, line)
					}
				}
			}
			check("commands", commands())
			check("reasons", reasons(t))
			check("charts", charts(t, bed))
			check("fields", applyCRDs(t, bed))
			check("routes", routes(t, bed))
			check("histories", restore(t, bed, filepath.Join(folder, "objects.yaml")))
			// The operator starts only now, since it would rewrite the objects that the steps above read.
			check("output", output(t, bed))
			check("metrics", metrics(t, bed))
		})
	}
}

// restore stores a release's objects, reads each back through today's types, and lists what the histories hold.
// In the file, a Sizing comes before its history.
func restore(t *testing.T, bed *sandbox.Sandbox, path string) list {
	histories, strict := list{}, client.WithFieldValidation(bed.Client, "Strict")
	for _, released := range must(kit.Decode(must(os.ReadFile(path)))) {
		name, object := released.GetKind()+" "+client.ObjectKeyFromObject(released).String(), released.DeepCopy()
		if namespace := object.GetNamespace(); namespace != "" {
			kit.Must(t, bed.ApplyObjects(t.Context(), must(kit.Decode([]byte("{apiVersion: v1, kind: Namespace, metadata: {name: "+namespace+"}}")))...))
		}
		err := strict.Create(t.Context(), object)
		if status, has := released.Object["status"]; has && err == nil {
			object.Object["status"] = status
			err = strict.Status().Update(t.Context(), object)
		}
		typed := must(bed.Client.Scheme().New(released.GroupVersionKind())).(client.Object)
		if err == nil {
			err = bed.Client.Get(t.Context(), client.ObjectKeyFromObject(object), typed)
		}
		if err != nil {
			t.Errorf("%s is refused: %v", name, err)
			continue
		}
		typed.GetObjectKind().SetGroupVersionKind(released.GroupVersionKind())
		var back unstructured.Unstructured
		kit.Must(t, json.Unmarshal(must(json.Marshal(typed)), &back))
		kept := list{}
		walk("", back.Object, func(path string, value any) { kept[leaf(path, value)] = true })
		walk("", released.Object, func(path string, value any) {
			if !kept[leaf(path, value)] {
				t.Errorf("%s lost %.200s", name, leaf(path, value))
			}
		})
		if history, ok := typed.(*v1alpha1.UsageHistory); ok {
			describe(t, histories, history, bed.AwaitSizing(t, history.Namespace, history.Name))
		}
	}
	return histories
}

// leaf spells a quantity as Go's types do, which write 1.5 as 1500m.
func leaf(path string, value any) string {
	if quantity, err := resource.ParseQuantity(fmt.Sprint(value)); err == nil {
		value = &quantity
	}
	return fmt.Sprint(path, "=", value)
}

// walk visits the leaves of a JSON value.
func walk(path string, value any, visit func(path string, value any)) {
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			walk(path+"."+key, item, visit)
		}
	case []any:
		for i, item := range value {
			walk(fmt.Sprintf("%s[%d]", path, i), item, visit)
		}
	default:
		visit(path, value)
	}
}

// describe prints plain numbers only, so that the state's types are free to change.
func describe(t *testing.T, l list, history *v1alpha1.UsageHistory, sizing *v1alpha1.Sizing) {
	name := client.ObjectKeyFromObject(history)
	workload, err := state.Decode(history.Format, history.Data)
	if err != nil {
		t.Errorf("the history %s does not open: %v", name, err)
		return
	}
	for _, status := range sizing.Status.Containers {
		container, c := status.Name, workload.Find(status.Name)
		if c == nil {
			t.Errorf("the history %s lacks the container %s", name, container)
			continue
		}
		for _, at := range c.Kills {
			l.add("%s %s killed at %d", name, container, at.UnixMilli())
		}
		for _, r := range size.Resources {
			// A week of hours is too long to list, so a checksum stands for the hours and the latest readings.
			sum, inForce, demand := crc32.NewIEEE(), c.Decisions.InForce()[r], c.Usage.Demand(r)
			for _, hour := range c.Usage.Hours() {
				fmt.Fprintf(sum, "%d %.0f %.0f,", hour.Start.Unix(), hour.Peak[r], hour.Mean[r])
			}
			for n := range 10 {
				if sample, ok := c.Usage.Recent(n); ok {
					fmt.Fprintf(sum, "%d %.0f %.0f,", sample.Time.Unix(), sample.Peak[r], sample.Mean[r])
				}
			}
			l.add("%s %s %s in force %d/%d", name, container, r.Name(), inForce.Request, inForce.Limit)
			l.add("%s %s %s usage over %s: day's mean %.0f, week's peak %.0f, checksum %08x",
				name, container, r.Name(), c.Usage.Covered(), demand.DayMean, demand.WeekPeak, sum.Sum32())
		}
	}
}
