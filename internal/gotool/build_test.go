package gotool

import "testing"

func TestIsFirst(t *testing.T) {
	// Nothing ever compiles the runtime with the second flag.
	for flag, want := range map[string]bool{"-tags=": false, "-gcflags=runtime=-D=neverBuilt": true} {
		tool, err := Open(t.Context(), t.TempDir(), []string{flag})
		if err != nil {
			t.Fatal(err)
		}
		defer tool.Close()
		build, err := tool.NewBuild(nil, false)
		if err != nil {
			t.Fatal(err)
		}
		if !want {
			if _, log, err := build.Compile(t.Context(), []string{"runtime"}, false); err == nil {
				log.Close()
			}
		}
		if got := build.IsFirst(t.Context()); got != want {
			t.Errorf("with %s: got %v", flag, got)
		}
	}
}
