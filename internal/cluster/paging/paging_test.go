package paging

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// pods serves so many pods in pages. Like a decoder, it leaves alone the fields that an answer lacks.
type pods struct {
	client.Reader
	count int
}

func (p pods) List(_ context.Context, into client.ObjectList, options ...client.ListOption) error {
	wanted := (&client.ListOptions{}).ApplyOptions(options)
	first, _ := strconv.Atoi(wanted.Continue)
	end := min(first+int(wanted.Limit), p.count)
	into.(*corev1.PodList).Items = make([]corev1.Pod, end-first)
	if end < p.count {
		into.SetContinue(strconv.Itoa(end))
	}
	return nil
}

func TestEachVisitsEveryPageOnce(t *testing.T) {
	for _, c := range []struct {
		count   int
		options []client.ListOption
		want    []int
	}{
		{0, nil, []int{0}},
		{1001, nil, []int{500, 500, 1}},
		{4, []client.ListOption{client.Limit(2)}, []int{2, 2}},
	} {
		var sizes []int
		err := Each(t.Context(), pods{count: c.count}, &corev1.PodList{}, func(page *corev1.PodList) error {
			sizes = append(sizes, len(page.Items))
			return nil
		}, c.options...)
		if err != nil || !slices.Equal(sizes, c.want) {
			t.Errorf("%d pods came in pages of %v (%v), want %v", c.count, sizes, err, c.want)
		}
	}
}

func TestEachStopsAtAVisitThatFails(t *testing.T) {
	failure, visits := errors.New("no"), 0
	err := Each(t.Context(), pods{count: 1001}, &corev1.PodList{}, func(*corev1.PodList) error {
		visits++
		return failure
	})
	if !errors.Is(err, failure) || visits != 1 {
		t.Errorf("got %v after %d visits", err, visits)
	}
}
