package text

import (
	"io"
	"slices"

	"github.com/unheap/unheap/internal/result"
)

// Survey writes what unheap explain found.
func Survey(w io.Writer, s *result.Survey, term Terminal, verbose bool) error {
	p := newPrinter(w, term, &s.Code)
	if len(s.Functions) > 0 {
		p.prose("", plain, "", dim, "Nothing was run: these are possibilities, not counts. Run `unheap` on a benchmark to see which of them allocate, and how often.")
		p.space()
	}
	for _, fn := range s.Functions {
		p.function(fn, verbose || len(s.Functions) == 1, verbose)
	}
	return p.flush()
}

// function lists every parameter if all is set, and otherwise those that leak.
func (p *printer) function(fn *result.Function, all, verbose bool) {
	params := slices.DeleteFunc(slices.Clone(fn.Params), func(param result.Param) bool { return param.Leak == result.LeaksNowhere && !all })
	if len(params)+len(fn.Sites) > 0 {
		p.space()
		defer p.space()
	}
	verdict := ""
	if in := fn.Inlining; in != nil && in.Inlinable {
		verdict = "   " + p.paint(green, "can be inlined:") + " " + p.paint(plain, in.Reason)
	} else if in != nil {
		verdict = "   " + p.paint(yellow, "not inlined:") + " " + p.paint(plain, in.Reason)
	}
	p.line(p.paint(bold, result.ShortName(fn.Name)), "   ", p.paint(cyan, p.where(fn.Place)), verdict)
	for _, param := range params {
		lead := map[result.Leak]string{
			result.LeaksNowhere: " does not leak:", result.LeaksToResult: " leaks to a result:",
			result.LeaksContent: " leaks its content:", result.LeaksToHeap: " leaks:",
		}[param.Leak]
		p.prose("  ", bold, param.Name+lead, plain, param.Text+".")
		if w := param.Way; w != nil {
			p.excerpt("    ", fn.Place, wayMarks(param.Place, w))
			p.wayWords("    ", w, verbose)
		}
	}
	if len(fn.Sites) == 0 && all {
		p.line("  ", p.paint(green, "Nothing here allocates by itself; the functions that it calls may."))
	}
	for _, site := range fn.Sites {
		p.space()
		when := "can allocate"
		if site.When != "" {
			when += " " + site.When + ":"
		}
		p.line("  ", p.paint(bold, when), "  ", p.paint(plain, clip(site.Type, 40)), "  ", p.paint(yellow, string(site.Cause)), "  ", p.paint(cyan, p.where(site.Place)))
		p.explanation("    ", site.Place, &site.Explanation, verbose, nil)
	}
}
