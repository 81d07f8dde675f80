package gotool

import (
	"io"
	"slices"
	"strings"
	"testing"
)

func TestCompileAndLinkGivesTheNotesOfCompile(t *testing.T) {
	r := newRun(t)
	r.write("dep/new.go", "package dep\n\nfunc New() *int { return new(int) }\n")
	r.write("p/new.go", "package p\n\nimport \"m/dep\"\n\nfunc New() *int { return dep.New() }\n")
	r.write("other/other.go", "package other\n\nimport \"m/p\"\n\nfunc New() *int { return p.New() }\n")
	r.write("p/x_test.go", "package p_test\n\nimport \"m/other\"\n\nfunc use() *int { return other.New() }\n")
	tool, err := Open(t.Context(), r.dir, nil)
	r.must(err)
	defer tool.Close()
	patterns := []string{"./p"}
	listed, err := tool.List(t.Context(), patterns, true)
	r.must(err)
	// The library's notes would take a build of their own.
	build, err := tool.NewBuild(nil, false)
	r.must(err)
	build.flags = append(build.flags, "-gcflags=m/...=-m", "-gcflags=m/p_test=-m")

	want, wantLog, err := build.Compile(t.Context(), patterns, true)
	r.must(err)
	defer wantLog.Close()
	for _, source := range []string{"the go command", "the cache"} {
		reusing := build.Reusing(tool.Inputs(listed))
		got, log, err := reusing.CompileAndLink(t.Context(), patterns)
		r.must(err)
		defer log.Close()
		if _, err := reusing.LinkTest(cancelled(t), got.Named[0], patterns); err != nil {
			t.Errorf("from %s: the binary is linked again", source)
		}
		if !slices.Equal(slices.Sorted(slices.Values(IDs(got.All))), slices.Sorted(slices.Values(IDs(want.All)))) || got.Named[0].Export != "" || got.Lookup("m/dep").Export == "" {
			t.Errorf("from %s: got the packages %v, and for p the export data %q", source, IDs(got.All), got.Named[0].Export)
		}
		for _, id := range []string{"m/dep", "m/p [m/p.test]", "m/other [m/p.test]", "m/p_test [m/p.test]"} {
			notes, err := io.ReadAll(log.Section(id))
			r.must(err)
			wantNotes, err := io.ReadAll(wantLog.Section(id))
			if r.must(err); string(notes) != string(wantNotes) || !strings.Contains(string(notes), "new(int) escapes") {
				t.Errorf("from %s, the notes of %s are\n%s\nwant\n%s", source, id, notes, wantNotes)
			}
		}
	}
}
