package kit

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"

	"trimtab.dev/trimtab/api/v1alpha1"
)

func TestTablesAlignWideTextAndLetNoCellSteerTheTerminal(t *testing.T) {
	var out strings.Builder
	env := NewEnv(nil, &out, &out)
	env.Color = true
	table := env.Table()
	table.Row("店铺", Cell{"bad", Red}, "")
	table.Row("a\x1b[0m", "\u202eb\nc", 3)
	if err := table.Print(); err != nil {
		t.Fatal(err)
	}
	want := "店铺       \x1b[31mbad\x1b[0m         -\n" + `a\x1b[0m   \u202eb c   3` + "\n"
	if out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestErrorsSayWhatToDo(t *testing.T) {
	missing := &meta.NoKindMatchError{GroupKind: v1alpha1.GroupVersion.WithKind("Sizing").GroupKind()}
	for _, test := range []struct {
		err  error
		code int
		want string
	}{
		{nil, 0, ""},
		{ExitError(3), 3, ""},
		{fmt.Errorf("waiting: %w", context.Canceled), 130, ""},
		{fmt.Errorf("outer: %w", Hint(errors.New("bad\x07"), "Do %s.", "this")), 1, "Error: outer: bad\\a\nDo this.\n"},
		{fmt.Errorf("listing: %w", missing), 1, "Error: Trimtab is not installed in this cluster\nInstall it with 'trimtab install', or look first with 'trimtab scan'.\n"},
	} {
		var stderr strings.Builder
		if code := NewEnv(nil, nil, &stderr).Report(test.err); code != test.code || stderr.String() != test.want {
			t.Errorf("%v: got %d and %q, want %d and %q", test.err, code, stderr.String(), test.code, test.want)
		}
	}
}

func TestEachQuestionReadsOneAnswer(t *testing.T) {
	env := NewEnv(strings.NewReader("y\nno\nyes"), nil, &strings.Builder{})
	for i, want := range []bool{true, false, true, false} {
		if got, err := env.Ask(t.Context(), "Go?"); got != want || err != nil {
			t.Errorf("answer %d is %v (%v), want %v", i, got, err, want)
		}
	}
}
