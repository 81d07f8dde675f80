package advice

import (
	"fmt"
	"go/types"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/explain/escape"
	"github.com/unheap/unheap/internal/explain/operation"
	"github.com/unheap/unheap/internal/result"
)

// Survey adds a file's functions to s: what can allocate in each, whether it is
// inlined, and which parameters leak. line is as for [explain.Explainer.Survey].
func Survey(s *result.Survey, e *explain.Explainer, file *source.File, line int) {
	var places []result.Place
	for _, fn := range e.Survey(file, line, makesResult) {
		f := &result.Function{Name: fn.FullName(), Place: file.Place(fn.Decl.Name), Inlining: inlining(fn.Inlining), Params: []result.Param{}, Sites: []*result.PossibleSite{}}
		places = append(places, f.Place)
		for _, d := range fn.Sites {
			site := &result.PossibleSite{Place: d.Place, Expr: d.Expr, Type: d.Type, When: when(d), Explanation: Explain(*d)}
			f.Sites, places = append(f.Sites, site), append(append(places, site.Place), site.Places()...)
		}
		for _, p := range fn.Params {
			p.Text = leakTexts[p.Leak]
			if p.ContentToResult {
				p.Text = "what it points to can stay on the stack, but a result may hold pointers stored there"
			}
			if p.Path != nil {
				p.Way = new(describePath(p.Path, p.Path.Branch(nil)))
				places = append(places, p.Way.Places()...)
			}
			f.Params = append(f.Params, p.Param)
		}
		s.Functions = append(s.Functions, f)
	}
	e.Quote(&s.Code, places)
}

var leakTexts = map[result.Leak]string{
	result.LeaksNowhere:  "what it points to can stay on the caller's stack",
	result.LeaksToHeap:   "what it points to must be on the heap",
	result.LeaksContent:  "what it points to can stay on the stack, but pointers stored there escape",
	result.LeaksToResult: "a result refers to what it points to, so that escapes if the result does",
}

// inlineBudget is the compiler's usual budget, which it prints only when a
// function is over it.
const inlineBudget = 80

func inlining(verdict *escape.Fact) *result.Inlining {
	switch {
	case verdict == nil:
		return nil
	case verdict.Kind == escape.CannotInline:
		return &result.Inlining{Cost: verdict.Cost, Budget: verdict.Budget, Reason: notInlined(verdict)}
	case verdict.Cost > inlineBudget:
		return &result.Inlining{Inlinable: true, Cost: verdict.Cost, Reason: fmt.Sprintf("it costs %d, which is allowed at hot calls", verdict.Cost)}
	}
	return &result.Inlining{Inlinable: true, Cost: verdict.Cost, Budget: inlineBudget,
		Reason: fmt.Sprintf("it costs %d, within the budget of %d", verdict.Cost, inlineBudget)}
}

func notInlined(verdict *escape.Fact) string {
	switch verdict.Obstacle {
	case escape.OverBudget:
		return fmt.Sprintf("it costs %d, over the budget of %d", verdict.Cost, verdict.Budget)
	case escape.HasStatement:
		return "it has a " + strings.ToLower(verdict.Target) + " statement"
	case escape.Marked:
		return "it is marked " + verdict.Target
	case escape.HasCall:
		return "it calls " + verdict.Target
	}
	return verdict.Target
}

// when gives the condition under which a possible site allocates.
func when(d *diagnosis) string {
	switch {
	case d.Op == nil:
		return "for most arguments"
	case d.Op.Kind == operation.Append:
		return "when the slice is full"
	case d.Op.Kind == operation.MapInsert:
		return "when the map grows"
	case d.Op.Kind == operation.MakeMap && len(d.Paths) == 0:
		return "for more than 8 entries"
	case d.Op.Kind == operation.Box && source.Is[*types.Basic](d.Op.Allocates) && !source.IsString(d.Op.Allocates):
		return "unless the value is small, or one that the compiler knows"
	case d.Op.Kind == operation.Box:
		return "unless the value is empty, or one that the compiler knows"
	case len(d.Paths) == 0 && d.Op.Kind&(operation.Concat|operation.Conversion|operation.MakeSlice) != 0 && d.Cause != result.TooLarge:
		return fmt.Sprintf("above %d bytes", explain.SmallBuffer)
	}
	return ""
}
