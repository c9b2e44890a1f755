package text

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestSavedBytesBecomeUTF8(t *testing.T) {
	far, dense := strings.Repeat("a", 1<<16), strings.Repeat("é日😀a", 5000)
	for name, c := range map[string]struct{ saved, want string }{
		"nothing":                        {"", ""},
		"only a mark":                    {"\ufeff", ""},
		"UTF-8 with a mark":              {"\ufeffcafé\r\n", "café\r\n"},
		"UTF-8 far into the file":        {far + "café", far + "café"},
		"UTF-8 across every buffer":      {dense, dense},
		"UTF-16LE":                       {"\xff\xfea\x00\xe9\x00", "aé"},
		"UTF-16BE":                       {"\xfe\xff\x00a\x00\xe9", "aé"},
		"Windows-1252 far into the file": {far + "\x80 caf\xe9", far + "€ café"},
		"much Windows-1252":              {strings.Repeat("\xe9\x80a", 9000), strings.Repeat("é€a", 9000)},
		"joined files":                   {"\ufeffa\n\ufeffb\n", "a\nb\n"},
		"joined files in UTF-16":         {"\xff\xfea\x00\xff\xfeb\x00", "ab"},
	} {
		if got := string(Decode([]byte(c.saved))); got != c.want {
			t.Errorf("%s: got %.40q, want %.40q", name, got, c.want)
		}
	}
}

func TestAStreamFollowsItsMark(t *testing.T) {
	for _, saved := range []string{"aé", "\ufeffaé", "\xff\xfea\x00\xe9\x00"} {
		if got, err := io.ReadAll(NewReader(iotest.OneByteReader(strings.NewReader(saved)))); string(got) != "aé" || err != nil {
			t.Errorf("%q: got %q and %v", saved, got, err)
		}
	}
}
