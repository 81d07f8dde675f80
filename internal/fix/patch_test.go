package fix

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// editedLines returns some lines, many of them alike, and an edited copy.
func editedLines(r *rand.Rand) (before, after []string) {
	for i := range 1 + r.IntN(400) {
		line := []string{"}", "", "\treturn nil", fmt.Sprint("line ", i)}[r.IntN(4)]
		before = append(before, line)
		switch r.IntN(12) {
		case 0:
		case 1:
			after = append(after, fmt.Sprint("new ", i), line)
		case 2:
			after = append(after, line+" changed")
		default:
			after = append(after, line)
		}
	}
	return before, append(after, "end")
}

func TestGitAppliesPatches(t *testing.T) {
	dir := t.TempDir()
	r := rand.New(rand.NewPCG(1, 1))
	var files []patchFile
	want := map[string]string{}
	for i := range 100 {
		old, edited := editedLines(r)
		eol, last := []string{"\n", "\r\n"}[i%2], []string{"\n", ""}[r.IntN(2)]
		name := fmt.Sprintf([]string{"f%d.go", "with space%d.go", "é%d.go"}[i%3], i)
		before, after := strings.Join(old, eol)+last, strings.Join(edited, eol)+last
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(before), 0o666))
		files = append(files, patchFile{name, []byte(before), []byte(after)})
		want[name] = after
	}
	cmd := exec.CommandContext(t.Context(), "git", "-c", "core.autocrlf=false", "apply", "--whitespace=nowarn", "--verbose")
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(unified(files))
	if out, err := cmd.CombinedOutput(); err != nil || strings.Contains(string(out), "offset") {
		t.Fatalf("%v\n%s", err, out)
	}
	for name, text := range want {
		wantText(t, filepath.Join(dir, name), text)
	}
}

func TestPatchAppliesWholeOrFails(t *testing.T) {
	for _, top := range []string{"mod", "a", "b", "my mod"} {
		names := []string{top + "/lib/lib.go", top + "/cmd/main.go"}
		for _, inGit := range []bool{true, false} {
			for folder, holdsAll := range map[string]bool{".": true, top: inGit, top + "/cmd": false, top + "/lib": false, "docs": false} {
				dir := t.TempDir()
				must(t, os.MkdirAll(filepath.Join(dir, "docs"), 0o777))
				var files []patchFile
				for _, name := range names {
					must(t, os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o777))
					must(t, os.WriteFile(filepath.Join(dir, name), []byte("old\n"), 0o666))
					files = append(files, patchFile{name, []byte("old\n"), []byte("new\n")})
				}
				if inGit {
					must(t, exec.CommandContext(t.Context(), "git", "init", "-q", dir).Run())
				}
				cmd := exec.CommandContext(t.Context(), "git", "-c", "core.autocrlf=false", "apply")
				cmd.Dir, cmd.Stdin = filepath.Join(dir, folder), strings.NewReader(unified(files))
				if out, err := cmd.CombinedOutput(); (err == nil) != holdsAll {
					t.Fatalf("%s from %s, in git %v: %v\n%s", top, folder, inGit, err, out)
				}
				for _, name := range names {
					wantText(t, filepath.Join(dir, name), map[bool]string{false: "old\n", true: "new\n"}[holdsAll])
				}
			}
		}
	}
}

func TestLinesAreFollowed(t *testing.T) {
	for seed := range uint64(50) {
		before, after := editedLines(rand.New(rand.NewPCG(seed, 2)))
		m := mapLines([]byte(strings.Join(before, "\n")+"\n"), []byte(strings.Join(after, "\n")+"\n"))
		lost := 0
		for i, line := range before {
			if to := m.follow(i + 1); to > len(after) || after[to-1] != line {
				lost++
			}
		}
		// One line in six was removed or changed.
		if lost > 4+len(before)/4 {
			t.Errorf("seed %d: %d of %d lines were not found again", seed, lost, len(before))
		}
		for i, line := range after {
			if strings.HasPrefix(line, "new") && !slices.Contains(m.newLines(), i+1) {
				t.Fatalf("seed %d: %s is not among the new lines", seed, line)
			}
		}
	}
}
