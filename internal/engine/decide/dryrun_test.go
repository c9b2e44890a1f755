package decide

import (
	"context"
	"errors"
	"testing"

	"trimtab.dev/trimtab/internal/engine/size"
)

func TestADryRunGrantsTheNearestSizeThatIsAdmitted(t *testing.T) {
	const no = Denial("no")
	pod := func(cpu, memory, limit int64) size.Size {
		return size.Size{size.CPU: {Request: cpu}, size.Memory: {Request: memory * size.Mi, Limit: limit * size.Mi}}
	}
	unless := func(admitted bool) error {
		if admitted {
			return nil
		}
		return no
	}
	equalMemory := func(s size.Size) error { return unless(s[size.Memory].Request == s[size.Memory].Limit) }
	declared, small := pod(1000, 512, 512), pod(40, 64, 512)
	for name, c := range map[string]struct {
		admit             func(size.Size) error
		published, wanted size.Size
		granted           size.Size
		refusals          [2]string
		err               error
	}{
		"admitted":     {admit: func(size.Size) error { return nil }, published: declared, wanted: small, granted: small},
		"one resource": {admit: equalMemory, published: declared, wanted: small, granted: pod(40, 512, 512), refusals: [2]string{size.Memory: "no"}},
		"a rescue takes its request along": {
			admit: equalMemory, published: declared, wanted: pod(1000, 600, 1024), granted: pod(1000, 1024, 1024), refusals: [2]string{size.Memory: "no"},
		},
		"the published size is refused too": {
			admit:     func(s size.Size) error { return unless(s[size.CPU].Request >= 240) },
			published: pod(100, 512, 512), wanted: small, granted: pod(250, 64, 512), refusals: [2]string{size.CPU: "no"},
		},
		"only a sized pod is admitted": {admit: func(s size.Size) error { return unless(s != declared) }, published: declared, wanted: small, granted: small},
		"nothing is admitted":          {admit: func(size.Size) error { return no }, published: declared, wanted: small, err: no},
		"a failure while narrowing": {
			admit: func(s size.Size) error {
				if s != declared && s != small {
					return context.DeadlineExceeded
				}
				return unless(s == declared)
			},
			published: declared, wanted: small, err: context.DeadlineExceeded,
		},
	} {
		question := &DryRun{Containers: []string{"app"}, Expected: []size.Size{declared}, Published: []size.Size{c.published}, Wanted: []size.Size{c.wanted}}
		v := question.Run(func(sizes []size.Size) ([]size.Size, error) {
			if sizes == nil {
				sizes = question.Expected
			}
			if err := c.admit(sizes[0]); err != nil {
				return nil, err
			}
			return sizes, nil
		})
		switch {
		case !errors.Is(v.Err, c.err) || (c.err != nil) != (v.Granted == nil):
			t.Errorf("%s: got %v and the error %v, want the error %v", name, v.Granted, v.Err, c.err)
		case c.err == nil && (v.Granted[0] != c.granted || v.Refusals[0] != c.refusals):
			t.Errorf("%s: got %v for %q, want %v for %q", name, v.Granted[0], v.Refusals[0], c.granted, c.refusals)
		}
	}
}
