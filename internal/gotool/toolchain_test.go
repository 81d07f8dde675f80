package gotool

import (
	"slices"
	"strings"
	"testing"
)

func TestCheckVersion(t *testing.T) {
	for v, supported := range map[string]bool{
		"go1.26.0": true, "go1.26rc1": true, "go1.27.3 X:jsonv2": true, "devel go1.28-abcdef Tue": true, "go1.25.9": false, "go1.9": false, "": false,
	} {
		if err := checkVersion(v); (err == nil) != supported || err != nil && !strings.Contains(err.Error(), "upgrade Go") {
			t.Errorf("%q: %v", v, err)
		}
	}
}

func TestExtendKeepsTheUsersFlags(t *testing.T) {
	flags := Flags{fromEnv: SplitCommand(`-race '-gcflags=all=-N -l'`), given: []string{"-gcflags=-B"}}
	want := []string{"-gcflags=all=-m=2", "-gcflags=all=-N -l -m=2", "-gcflags=-B -m=2"}
	if got := flags.extend("gcflags", "-m=2"); !slices.Equal(got, want) || !flags.Unoptimized() || !flags.IsSet("race") {
		t.Errorf("got %q", got)
	}
}
