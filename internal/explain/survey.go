package explain

import (
	"cmp"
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

// A Function is what the compiler decided about a declared function.
type Function struct {
	*source.Func
	// Inlining is nil if the compiler gave no verdict.
	Inlining *escape.Fact
	Params   []Param
	// Sites holds what can allocate, in source order.
	Sites []*Diagnosis
}

// A Param says where a parameter's pointers go.
type Param struct {
	result.Param
	// ContentToResult is set if a result gets only pointers that are stored behind it.
	ContentToResult bool
	// Path is how an argument reaches the heap, or nil.
	Path *EscapePath
}

// Survey diagnoses a file's functions without a run. If line is not 0, it takes
// only the function that holds it, with the sites on that line unless it is the first.
// makesResult tells the library functions whose first result is known to be new.
func (e *Explainer) Survey(file *source.File, line int, makesResult func(*types.Func) bool) []Function {
	e.loadOwnNotes()
	var functions []Function
	for _, fn := range file.Funcs() {
		span := file.Place(fn.Decl)
		if fn.Decl.Body == nil || line != 0 && (line < span.Line || line > span.EndLine) {
			continue
		}
		f := Function{Func: fn, Params: e.params(fn), Sites: e.possibleSites(fn, makesResult), Inlining: e.notes.Inlining(fn)}
		if line != 0 && line != span.Line {
			f.Sites = slices.DeleteFunc(f.Sites, func(d *Diagnosis) bool {
				return (line < d.Line || line > d.EndLine) && !d.Because.SameLine(result.Place{Module: d.Module, File: d.File, Line: line})
			})
		}
		functions = append(functions, f)
	}
	return functions
}

func (e *Explainer) params(fn *source.Func) []Param {
	var params []Param
	for i := -1; fn.Signature() != nil && i < fn.Signature().Params().Len(); i++ {
		v := flow.Param(fn, i)
		if v == nil || v.Name() == "" || v.Name() == "_" || !source.HasPointers(v.Type()) {
			continue
		}
		if p, known := e.param(fn, v, i); known {
			params = append(params, p)
		}
	}
	return params
}

func (e *Explainer) param(fn *source.Func, v *types.Var, index int) (Param, bool) {
	name := fn.File.Pkg.SyntaxAt(v.Pos())
	p := Param{Param: result.Param{Name: v.Name(), Place: name.Place(), Leak: result.LeaksNowhere}}
	facts := e.notes.At(fn.File, v.Pos(), escape.Leaks, escape.Stays, escape.Moved)
	leaks := func(test func(*escape.Fact) bool) bool {
		return slices.ContainsFunc(facts, func(f *escape.Fact) bool { return f.Kind != escape.Stays && test(f) })
	}
	heap, toResult := e.tracer.Effect(fn, index, 0)
	derefs := 0
	switch {
	case heap, leaks(func(f *escape.Fact) bool { return f.Kind == escape.Moved }):
		p.Leak = result.LeaksToHeap
	case leaks(func(f *escape.Fact) bool { return f.Target == "" }):
		p.Leak = result.LeaksContent
		derefs = e.tracer.ContentDerefs(fn, v)
	case toResult:
		p.Leak = result.LeaksToResult
	case leaks(func(*escape.Fact) bool { return true }):
		p.Leak, p.ContentToResult = result.LeaksToResult, true
	}
	if p.Leak == result.LeaksToHeap || p.Leak == result.LeaksContent {
		d := &Diagnosis{Op: &operation.Op{Kind: operation.Variable, Syntax: name}}
		d.Place = p.Place
		if paths := e.rank(d, e.tracer.Parameter(fn, index, derefs)); len(paths) > 0 {
			p.Path = paths[0]
		}
	}
	// The compiler says nothing of a generic function's parameters.
	return p, len(facts) > 0 || fn.IsGeneric()
}

func (e *Explainer) possibleSites(fn *source.Func, makesResult func(*types.Func) bool) []*Diagnosis {
	var sites []*Diagnosis
	for _, op := range e.ops.In(fn.Syntax()) {
		if op.Kind == operation.Call {
			sites = append(sites, e.possibleCall(op, makesResult)...)
		} else if e.mayAllocate(op) && !e.neverCopies(op) {
			sites = append(sites, e.diagnoseOp(&Diagnosis{explainer: e}, op, nil))
		}
	}
	slices.SortStableFunc(sites, func(a, b *Diagnosis) int {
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
func (e *Explainer) possibleCall(call *operation.Op, makesResult func(*types.Func) bool) []*Diagnosis {
	var found []*Diagnosis
	var descend func(site source.Syntax, outer []flow.Inlining)
	inlinedHere := e.notes.At(call.File, call.Anchor, escape.Inlined)
	descend = func(site source.Syntax, outer []flow.Inlining) {
		callee := Callee(site)
		if callee == nil || len(outer) > 4 || !slices.ContainsFunc(inlinedHere, func(f *escape.Fact) bool { return strings.Contains(f.Subject, callee.Name()) }) {
			return
		}
		fn := e.program.Declaration(callee)
		if fn == nil {
			return
		}
		chain := append([]flow.Inlining{{Function: fn.Decl, Call: site}}, outer...)
		for _, op := range e.ops.In(fn.Syntax()) {
			d := &Diagnosis{explainer: e}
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
	if callee := Callee(call.Syntax); len(found) == 0 && callee != nil && makesResult(callee) {
		d := &Diagnosis{explainer: e}
		d.place(call)
		d.Cause, d.Because, d.Type = result.Library, d.Place, source.TypeName(callee.Signature().Results().At(0).Type())
		found = append(found, d)
	}
	return found
}
