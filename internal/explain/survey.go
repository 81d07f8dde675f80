package explain

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/explain/escape"
	"github.com/unheap/unheap/internal/explain/flow"
	"github.com/unheap/unheap/internal/explain/operation"
	"github.com/unheap/unheap/internal/result"
)

// Survey adds a file's functions to s: what can allocate in each, whether it is
// inlined, and which parameters leak. If line is not 0, only the function that
// holds it is added, with the sites on that line unless it is the first.
func (e *Explainer) Survey(s *result.Survey, file *source.File, line int) {
	e.loadOwnNotes()
	quotes := newQuoter(e)
	for _, fn := range file.Funcs() {
		span := file.Place(fn.Decl)
		if fn.Decl.Body == nil || line != 0 && (line < span.Line || line > span.EndLine) {
			continue
		}
		f := &result.Function{Name: fn.FullName(), Place: file.Place(fn.Decl.Name), Params: e.params(fn), Sites: e.possibleSites(fn)}
		if verdict := e.notes.Inlining(fn); verdict != nil {
			f.Inlining = inlining(verdict)
		}
		if line != 0 && line != span.Line {
			f.Sites = slices.DeleteFunc(f.Sites, func(p *result.PossibleSite) bool {
				return (line < p.Line || line > p.EndLine) && !p.Because.SameLine(result.Place{Module: p.Module, File: p.File, Line: line})
			})
		}
		quotes.place(f.Place)
		for _, p := range f.Sites {
			quotes.place(p.Place)
			quotes.explanation(&p.Explanation)
		}
		for _, p := range f.Params {
			if p.Way != nil {
				quotes.way(p.Way)
			}
		}
		s.Functions = append(s.Functions, f)
	}
	quotes.addTo(&s.Code)
}

// inlineBudget is the compiler's usual budget, which it prints only when a
// function is over it.
const inlineBudget = 80

func inlining(verdict *escape.Fact) *result.Inlining {
	if verdict.Kind == escape.CannotInline {
		return &result.Inlining{Cost: verdict.Cost, Budget: verdict.Budget, Reason: notInlined(verdict)}
	}
	if verdict.Cost > inlineBudget {
		return &result.Inlining{Inlinable: true, Cost: verdict.Cost, Reason: fmt.Sprintf("it costs %d, which is allowed at hot calls", verdict.Cost)}
	}
	return &result.Inlining{Inlinable: true, Cost: verdict.Cost, Budget: inlineBudget,
		Reason: fmt.Sprintf("it costs %d, within the budget of %d", verdict.Cost, inlineBudget)}
}

func notInlined(verdict *escape.Fact) string {
	reason := verdict.Target
	if op, ok := strings.CutPrefix(reason, "unhandled op "); ok {
		return "it has a " + strings.ToLower(op) + " statement"
	}
	switch {
	case verdict.Cost > 0:
		return fmt.Sprintf("it costs %d, over the budget of %d", verdict.Cost, verdict.Budget)
	case strings.HasPrefix(reason, "marked "):
		return "it is " + reason
	case strings.HasPrefix(reason, "call to "):
		return "it calls " + strings.TrimPrefix(reason, "call to ")
	}
	return reason
}

func (e *Explainer) params(fn *source.Func) []result.Param {
	params := []result.Param{}
	sig := fn.Signature()
	for i := -1; sig != nil && i < sig.Params().Len(); i++ {
		v := sig.Recv()
		if i >= 0 {
			v = sig.Params().At(i)
		}
		if v == nil || v.Name() == "" || v.Name() == "_" || !source.HasPointers(v.Type()) {
			continue
		}
		if p, known := e.param(fn, v, i); known {
			params = append(params, p)
		}
	}
	return params
}

func (e *Explainer) param(fn *source.Func, v *types.Var, index int) (result.Param, bool) {
	name := fn.File.Pkg.SyntaxAt(v.Pos())
	p := result.Param{Name: v.Name(), Place: name.Place(), Leak: result.LeaksNowhere, Text: "what it points to can stay on the caller's stack"}
	facts := e.notes.At(fn.File, v.Pos(), escape.Leaks, escape.Stays, escape.Moved)
	leaks := func(test func(*escape.Fact) bool) bool {
		return slices.ContainsFunc(facts, func(f *escape.Fact) bool { return f.Kind != escape.Stays && test(f) })
	}
	heap, toResult := e.tracer.Effect(fn, index, 0)
	depth := 0
	switch {
	case heap, leaks(func(f *escape.Fact) bool { return f.Kind == escape.Moved }):
		p.Leak, p.Text = result.LeaksToHeap, "what it points to must be on the heap"
	case leaks(func(f *escape.Fact) bool { return f.Target == "" }):
		p.Leak, p.Text = result.LeaksContent, "what it points to can stay on the stack, but pointers stored there escape"
		depth = e.tracer.ContentDerefs(fn, v)
	case toResult:
		p.Leak, p.Text = result.LeaksToResult, "a result refers to what it points to, so that escapes if the result does"
	case leaks(func(*escape.Fact) bool { return true }):
		p.Leak, p.Text = result.LeaksToResult, "what it points to can stay on the stack, but a result may hold pointers stored there"
	}
	if p.Leak == result.LeaksToHeap || p.Leak == result.LeaksContent {
		d := &diagnosis{op: &operation.Op{Kind: operation.Variable, Syntax: name}}
		d.site.Place = p.Place
		if paths := e.rank(d, e.tracer.Parameter(fn, index, depth)); len(paths) > 0 {
			told := tell(paths[0], nil)
			p.Way = &told
		}
	}
	// The compiler says nothing of a generic function's parameters.
	return p, len(facts) > 0 || fn.Signature().TypeParams().Len()+fn.Signature().RecvTypeParams().Len() > 0
}

func (e *Explainer) possibleSites(fn *source.Func) []*result.PossibleSite {
	sites := []*result.PossibleSite{}
	for _, op := range e.ops.In(fn.Syntax()) {
		var found []*diagnosis
		if op.Kind == operation.Call {
			found = e.possibleCall(op)
		} else if e.mayAllocate(op) && !e.neverCopies(op) {
			d := &diagnosis{}
			d.place(op)
			e.findCause(d, op, nil)
			found = append(found, d)
		}
		for _, d := range found {
			t := &telling{Explainer: e, diagnosis: d, counts: &d.site}
			sites = append(sites, &result.PossibleSite{
				Place: d.site.Place, Expr: d.site.Expr, Type: d.site.Type, When: d.when(), Explanation: t.explanation(),
			})
		}
	}
	slices.SortStableFunc(sites, func(a, b *result.PossibleSite) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	return sites
}

// neverCopies reports whether the compiler does without the operation: it does
// not copy bytes only to compare them, look them up, range over them or join them.
func (e *Explainer) neverCopies(op *operation.Op) bool {
	if op.Kind == operation.MakeMap {
		call, sized := op.Node().(*ast.CallExpr)
		lit, _ := op.Node().(*ast.CompositeLit)
		small := sized && (len(call.Args) == 1 || uint64(source.ConstantInt(op.Info(), call.Args[1])) <= 8) || lit != nil && len(lit.Elts) <= 8
		return small && e.fact(op, escape.Escapes) == nil
	}
	if op.Kind != operation.Conversion || e.fact(op, escape.Escapes) != nil {
		return false
	}
	operand := op.Node().(*ast.CallExpr).Args[0]
	switch op.Outer().Parent().Node().(type) {
	case *ast.BinaryExpr, *ast.IndexExpr, *ast.RangeStmt, *ast.SwitchStmt:
		return true
	}
	return e.fact(op, escape.ZeroCopy) != nil || op.Info().Types[operand].Value != nil || !source.HasPointers(op.Info().TypeOf(operand))
}

// possibleCall finds what a call allocates: the objects of an inlined callee
// that escape here, or what a well-known library function makes.
func (e *Explainer) possibleCall(call *operation.Op) []*diagnosis {
	var found []*diagnosis
	var descend func(site source.Syntax, outer []flow.Inlining)
	inlinedHere := e.notes.At(call.File, call.Anchor, escape.Inlined)
	descend = func(site source.Syntax, outer []flow.Inlining) {
		callee := calleeOf(site)
		if callee == nil || len(outer) > 4 || !slices.ContainsFunc(inlinedHere, func(f *escape.Fact) bool { return strings.Contains(f.Subject, callee.Name()) }) {
			return
		}
		fn := e.program.Declaration(callee)
		if fn == nil {
			return
		}
		chain := append([]flow.Inlining{{Function: fn.Decl, Call: site}}, outer...)
		for _, op := range e.ops.In(fn.Syntax()) {
			d := &diagnosis{}
			if d.place(call); op.Kind == operation.Call {
				descend(op.Syntax, chain)
			} else if e.mayAllocate(op) && e.escapesInCaller(d, op, chain) {
				found = append(found, d)
			}
		}
	}
	if e.notes.Has(call.File, call.Anchor, escape.Escapes, escape.Moved) {
		descend(call.Syntax, nil)
	}
	if callee := calleeOf(call.Syntax); len(found) == 0 && callee != nil && callee.Signature().Results().Len() > 0 {
		if _, known := twinOf(callee.FullName()); known && makesResult(callee) {
			d := &diagnosis{}
			d.place(call)
			d.site.Cause, d.site.Because, d.site.Type = result.Library, d.site.Place, source.TypeName(callee.Signature().Results().At(0).Type())
			found = append(found, d)
		}
	}
	return found
}

// makesResult reports whether a library function returns new text or a new slice.
func makesResult(fn *types.Func) bool {
	t := fn.Signature().Results().At(0).Type()
	return (source.IsString(t) || source.Is[*types.Slice](t) || fn.Name() == "Errorf" || strings.Contains(fn.Name(), "Compile")) && !strings.HasPrefix(fn.Name(), "Append")
}

// when gives the condition under which a possible site allocates.
func (d *diagnosis) when() string {
	switch {
	case d.op == nil:
		return "for most arguments"
	case d.op.Kind == operation.Append:
		return "when the slice is full"
	case d.op.Kind == operation.MapInsert:
		return "when the map grows"
	case d.op.Kind == operation.MakeMap && len(d.paths) == 0:
		return "for more than 8 entries"
	case d.op.Kind == operation.Box && source.Is[*types.Basic](d.op.Allocates) && !source.IsString(d.op.Allocates):
		return "unless the value is small, or one that the compiler knows"
	case d.op.Kind == operation.Box:
		return "unless the value is empty, or one that the compiler knows"
	case len(d.paths) == 0 && d.op.Kind&(operation.Concat|operation.Conversion|operation.MakeSlice) != 0 && d.site.Cause != result.TooLarge:
		return fmt.Sprintf("above %d bytes", smallBuffer)
	}
	return ""
}
