package explain_test

import (
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/measure"
	"github.com/unheap/unheap/internal/record/workload"
	"github.com/unheap/unheap/internal/result"
)

// The module in testdata/cases marks each steady site in a comment:
//
//	// site EXPR | TYPE | CAUSE [ALSO...] [@LABEL] [! WORDS]
//
// Several are separated by " ; ", and a final * matches anything. The site's because
// is on the line that ends in "// @LABEL", or else on its own line. WORDS are
// in its advice or notes, or are "cold" or "taken" for its branch.
type expectation struct {
	file         string
	line         int
	expr, typ    string
	causes       string
	label, words string
	met          bool
}

var (
	siteMarks = regexp.MustCompile(`// site (.*?)(?: // @\w+)?$`)
	sizeRange = regexp.MustCompile(`\d( \w*B)? to \d`)
	labelMark = regexp.MustCompile(`// @(\w+)$`)
)

func readMarks(t *testing.T, dir string) (wants []*expectation, labels map[string]string) {
	labels = map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(file string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(file, ".go") {
			return err
		}
		src, err := fs.ReadFile(os.DirFS(dir), file)
		for i, line := range strings.Split(string(src), "\n") {
			if m := labelMark.FindStringSubmatch(line); m != nil {
				labels[m[1]] = fmt.Sprint(file, ":", i+1)
			}
			if m := siteMarks.FindStringSubmatch(line); m != nil {
				for mark := range strings.SplitSeq(m[1], " ; site ") {
					w := &expectation{file: file, line: i + 1}
					mark, w.words, _ = strings.Cut(mark, " ! ")
					mark, w.label, _ = strings.Cut(mark, " @")
					fields := strings.Split(mark, " | ")
					w.expr, w.typ, w.causes = fields[0], fields[1], fields[2]
					wants = append(wants, w)
				}
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return wants, labels
}

func causes(s *result.Site) string {
	return strings.TrimSpace(string(s.Cause) + " " + strings.Trim(fmt.Sprint(s.Also), "[]"))
}

func words(s *result.Site) string {
	text := s.Advice + " " + strings.Join(s.Notes, " ")
	if s.Branch.Cold() {
		return text + " cold"
	} else if s.Branch != nil && s.Branch.Taken != nil {
		return text + " taken"
	}
	return text
}

func (w *expectation) matches(s *result.Site, labels map[string]string) bool {
	like := func(want, got string) bool {
		start, open := strings.CutSuffix(want, "*")
		return want == got || open && strings.HasPrefix(got, start) && (start == "" || strings.HasSuffix(start, " "))
	}
	because := fmt.Sprint(s.Because.File, ":", s.Because.Line)
	blames := because == labels[w.label] || w.label == "" && (w.causes == "*" || s.Because.File == s.File && s.Because.Line >= s.Line && s.Because.Line <= s.EndLine+1)
	return w.file == s.File && w.line == s.Line && like(w.expr, s.Expr) && like(w.typ, s.Type) && like(w.causes, causes(s)) &&
		s.Cause != result.Unknown && blames && strings.Contains(words(s), w.words)
}

func TestCases(t *testing.T) {
	const dir = "testdata/cases"
	wants, labels := readMarks(t, dir)
	tool, err := gotool.Open(t.Context(), dir, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer tool.Close()
	m, err := measure.Tests(t.Context(), tool, measure.Options{Options: workload.Options{Bench: ".", Benchtime: "100x"}, Branches: true})
	if err != nil || !m.Complete() {
		t.Fatal(err, m.Problems)
	}
	for _, workload := range m.Workloads {
		for _, s := range workload.Sites {
			i := slices.IndexFunc(wants, func(w *expectation) bool { return w.matches(s, labels) })
			switch {
			case i >= 0:
				wants[i].met = true
			case s.Steady && s.Cause != result.Runtime && s.Cause != result.PoolMiss:
				t.Errorf("%s: unexpected site %s | %s | %s, because of %s\n%s\n%s", s.In(s.File), s.Expr, s.Type, causes(s), s.Because.In(s.Because.File), s.Reason, words(s))
			}
			// The reports take these flags' word for what the prose says.
			if s.ReasonHasSizes != sizeRange.MatchString(s.Reason) {
				t.Errorf("%s: reason_has_sizes is %t for %q", s.In(s.File), s.ReasonHasSizes, s.Reason)
			}
			for _, w := range s.OtherWays {
				if w.LabelLacksCause == strings.HasPrefix(w.Label, string(w.Cause)) {
					t.Errorf("%s: label_lacks_cause is %t for %q, which is %s", s.In(s.File), w.LabelLacksCause, w.Label, w.Cause)
				}
			}
			if s.Reason == "" || s.Advice == "" || s.TestCode != strings.HasSuffix(s.File, "_test.go") {
				t.Errorf("%s: the reason is %q, the advice %q, and test_code %v", s.In(s.File), s.Reason, s.Advice, s.TestCode)
			}
		}
	}
	for _, w := range wants {
		if !w.met {
			t.Errorf("%s:%d: no site %s | %s | %s", w.file, w.line, w.expr, w.typ, w.causes)
		}
	}
}
