package cluster

import "testing"

func TestGuestCount(t *testing.T) {
	for setting, want := range map[string]int{"": 0, "1": 1, "9": 9} {
		if got, err := guestCount(setting); got != want || err != nil {
			t.Errorf("%q gives %d, %v; want %d", setting, got, err, want)
		}
	}
	for _, setting := range []string{"0", "-1", "10", "yes"} {
		if got, err := guestCount(setting); err == nil {
			t.Errorf("%q gives %d, want an error", setting, got)
		}
	}
}
