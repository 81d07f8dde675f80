package measure

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/unheap/unheap/internal/advice"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/result"
)

// A filePick is a file that the user named, with a line of it or 0.
type filePick struct {
	typed, path string
	line        int
}

var fileAndLine = regexp.MustCompile(`^(.*\.go)(?::(\d+))?(?::\d+)?:?$`)

// Survey explains packages and files without running them. Each of the spec's
// patterns is a package pattern, file.go or file.go:line.
func Survey(ctx context.Context, tool *gotool.Tool, spec Spec) (*result.Survey, error) {
	picks, patterns, err := pickFiles(tool, spec.Patterns)
	if err != nil {
		return nil, err
	}
	spec.Patterns = patterns
	tests := slices.ContainsFunc(picks, func(p filePick) bool { return strings.HasSuffix(p.path, "_test.go") })
	b, err := Prepare(ctx, tool, spec, tests)
	if err != nil {
		return nil, err
	}
	defer b.Close()
	s := &result.Survey{Header: tool.Header("explain"), Functions: []*result.Function{}}
	s.Warnings = b.Warnings
	explainer := explain.New(b.Program, b.Notes, b.Graph.Named...)
	for _, pkg := range b.Graph.Named {
		b.Report("explaining " + pkg.ID)
		here := slices.DeleteFunc(slices.Clone(picks), func(p filePick) bool { return !sameFile(filepath.Dir(p.path), pkg.Dir) })
		if err := b.Graph.TestErr(pkg); err != nil {
			addProblem(&s.Messages, pkg, err)
		} else if len(here) == 0 {
			for _, file := range b.Program.Package(pkg).Files() {
				advice.Survey(s, explainer, file, 0)
			}
		} else if err := b.surveyFiles(explainer, s, pkg, here); err != nil {
			return nil, err
		}
	}
	return s, ctx.Err()
}

func (b *Build) surveyFiles(explainer *explain.Explainer, s *result.Survey, pkg *gotool.Package, picks []filePick) error {
	for _, pick := range picks {
		file := b.Program.File(b.Program.LocatePath(filepath.Join(pkg.Dir, filepath.Base(pick.path))))
		if file == nil {
			return fmt.Errorf("%s is not part of the build for %s/%s; check its build constraints, and -tags", pick.typed, b.Tool.GOOS, b.Tool.GOARCH)
		}
		before := len(s.Functions)
		if advice.Survey(s, explainer, file, pick.line); pick.line != 0 && len(s.Functions) == before {
			return fmt.Errorf("%s is not in a function; give a line of one, or leave the line out", pick.typed)
		}
	}
	return nil
}

// pickFiles replaces each file among the arguments by its package.
func pickFiles(tool *gotool.Tool, args []string) (picks []filePick, patterns []string, err error) {
	for _, arg := range args {
		m := fileAndLine.FindStringSubmatch(arg)
		if m == nil {
			patterns = append(patterns, arg)
			continue
		}
		pick := filePick{typed: arg, path: gotool.Within(tool.Dir, m[1])}
		if pick.line, err = strconv.Atoi("0" + m[2]); err != nil || m[2] != "" && pick.line == 0 {
			return nil, nil, fmt.Errorf("%s has no such line; lines count from 1", arg)
		}
		switch info, err := os.Stat(pick.path); {
		case err == nil && !info.IsDir():
			picks, patterns = append(picks, pick), append(patterns, filepath.Dir(pick.path))
		case m[2] == "" && (err == nil || strings.Contains(strings.Split(arg, "/")[0], ".") && strings.Count(arg, "/") > 1 && arg[0] != '.'):
			patterns = append(patterns, arg) // a package whose name ends in .go
		default:
			return nil, nil, fmt.Errorf("there is no file %s; give its path from %s", m[1], tool.Dir)
		}
	}
	return picks, patterns, nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
