package explain

import (
	"bytes"
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/explain/escape"
	"github.com/unheap/unheap/internal/explain/flow"
	"github.com/unheap/unheap/internal/explain/operation"
	"github.com/unheap/unheap/internal/result"
)

// allocatingOps returns the operations of the innermost frame that can have made
// the allocation.
func (e *Explainer) allocatingOps(s *stack) []*operation.Op {
	f := s.frames[0]
	file := e.program.File(f.location)
	if file == nil {
		return nil
	}
	if s.entry == moveSlice {
		return e.appendsMovedAt(file, f)
	}
	query := operation.Query{Line: f.Line, Column: f.column, Kinds: s.entry.kinds()}
	switch s.entry {
	case newObject:
		query.Fits = s.made
	case unrecorded:
		// Only the compiler vouches for an operation.
		query.Fits = func(op *operation.Op) bool { return e.mayAllocate(op) && !e.neverCopies(op) }
	default:
	}
	query.Prefer = append(query.Prefer, e.mayAllocate)
	if s.Type != "" {
		query.Prefer = append(query.Prefer, func(op *operation.Op) bool { return op.Named(s.Type) })
	} else if s.Rounded && s.MaxSize > 0 {
		query.Prefer = append(query.Prefer, func(op *operation.Op) bool { return fitsClass(op.Size(), s.MaxSize) })
	}
	ops := e.ops.Match(file, query)
	if len(ops) == 0 && s.entry == unrecorded {
		return e.appendsMovedAt(file, f)
	}
	return ops
}

// made reports whether an operation can have made the stack's one object.
func (s *stack) made(op *operation.Op) bool {
	if s.merged() {
		// A type parameter's size is unknown, and it may have no pointers here.
		return op.Kind&operation.Closures&^operation.LoopState == 0 && op.Size() <= s.MaxSize &&
			(op.Size() < 0 || op.Kind&(operation.Variable|operation.LoopState) == 0 || !source.HasPointers(op.Allocates))
	}
	return op.Makes(s.Type, s.TypeSize)
}

// fitsClass reports whether a size, or -1 for any, can round up to a size class.
func fitsClass(size, class int64) bool {
	return size < 0 || size <= class && (class <= 32 || size > class*3/4-16)
}

// appendsMovedAt finds the append that filled a slice which moves to the heap
// at f: the statement there only hands the slice on.
func (e *Explainer) appendsMovedAt(file *source.File, f *frame) []*operation.Op {
	stmt := lineSyntax(file, f.Line, f.column)
	if !stmt.Exists() {
		return nil
	}
	switch stmt.Node().(type) {
	case *ast.ReturnStmt, *ast.AssignStmt:
	default:
		return nil
	}
	for c := range stmt.Preorder((*ast.Ident)(nil)) {
		v := file.Pkg.Info.ObjectOf(c.Node().(*ast.Ident))
		for _, op := range e.appendsAround(stmt) {
			if id, ok := op.Node().(*ast.CallExpr).Args[0].(*ast.Ident); ok && v != nil && op.Info().Uses[id] == v {
				return []*operation.Op{op}
			}
		}
	}
	if ret, ok := stmt.Node().(*ast.ReturnStmt); ok && len(ret.Results) == 0 {
		return e.appendsAround(stmt)
	}
	return nil
}

// appendsAround returns the appends of the declaration that holds s.
func (e *Explainer) appendsAround(s source.Syntax) []*operation.Op {
	return slices.DeleteFunc(slices.Clone(e.ops.In(s.Declaration())), func(op *operation.Op) bool { return op.Kind != operation.Append })
}

// lineSyntax returns the statement at a position, or whatever else is there.
func lineSyntax(file *source.File, line, column int) source.Syntax {
	start := file.Pos(line, max(column, 1))
	if !start.IsValid() {
		return source.Syntax{}
	}
	rest := file.Src[file.Token.Offset(start):]
	start = file.Token.Pos(file.Token.Offset(start) + len(rest) - len(bytes.TrimLeft(rest, " \t")))
	s := file.Pkg.SyntaxAt(start)
	if s.Exists() && s.Statement().Exists() {
		if _, isBlock := s.Node().(*ast.BlockStmt); !isBlock {
			return s.Statement()
		}
	}
	return s
}

// linePlace returns the text of a frame's line, without its indentation and comment.
func linePlace(file *source.File, f *frame) (result.Place, string) {
	place := f.Place()
	start := file.Pos(f.Line, 1)
	if !start.IsValid() {
		return place, ""
	}
	line, _, _ := bytes.Cut(file.Src[file.Token.Offset(start):], []byte("\n"))
	for _, group := range file.AST.Comments {
		for _, c := range group.List {
			if offset := int(c.Pos() - start); offset > 0 && offset < len(line) && int(c.End()-start) >= len(bytes.TrimRight(line, " \t\r")) {
				line = line[:offset]
			}
		}
	}
	text := bytes.TrimSpace(line)
	place.Column = bytes.Index(line, text) + 1
	place.EndLine, place.EndColumn = f.Line, place.Column+len(text)
	return place, string(text)
}

// callsAt returns the operations in frame i that can have called the one
// before it, or the runtime.
func (e *Explainer) callsAt(s *stack, i int) []*operation.Op {
	called := ""
	if i > 0 {
		called = s.frames[i-1].Function
	} else if n := len(s.runtime); n > 0 {
		called = s.runtime[n-1].Function
	}
	f := s.frames[i]
	return e.ops.Match(e.program.File(f.location), operation.Query{Line: f.Line, Column: f.column, Kinds: calls, Prefer: []func(*operation.Op) bool{
		func(op *operation.Op) bool {
			fn := Callee(op.Syntax)
			return fn != nil && fn.Name() == BaseName(called)
		},
		func(op *operation.Op) bool { return Callee(op.Syntax) == nil },
	}})
}

// BaseName returns a function's name without its package, receiver and type arguments.
func BaseName(function string) string {
	function = strings.TrimSuffix(function, "[...]")
	return function[strings.LastIndexByte(function, '.')+1:]
}

// Callee returns the function or interface method that a call names, or nil.
func Callee(s source.Syntax) *types.Func {
	if !s.Exists() {
		return nil
	}
	var fn *types.Func
	if call, ok := s.Node().(*ast.CallExpr); ok {
		fn, _ = typeutil.Callee(s.Info(), call).(*types.Func)
	}
	return fn
}

// loopBodyName matches the function that the compiler makes of a range loop's body.
var loopBodyName = regexp.MustCompile(`-range\d+$`)

// inlinedCalls lists the calls that the innermost frame's code was compiled into.
func (e *Explainer) inlinedCalls(s *stack, op *operation.Op) []flow.Inlining {
	var chain []flow.Inlining
	inside := op.Syntax
	for i := range s.physical(0) {
		found := e.callsAt(s, i+1)
		if len(found) == 0 || s.frames[i+1].location == nil {
			break
		}
		if function := inside.Function(); function.Exists() && !loopBodyName.MatchString(s.frames[i].Function) {
			chain = append(chain, flow.Inlining{Function: function.Node(), Call: found[0].Syntax})
		}
		inside = found[0].Syntax
	}
	return chain
}

// mayAllocate reports whether an operation can allocate, by the compiler's
// verdict on its own function.
func (e *Explainer) mayAllocate(op *operation.Op) bool {
	switch op.Kind {
	case operation.Variable:
		return e.fact(op, escape.Moved) != nil
	case operation.Box:
		value := op.Info().Types[op.Node().(ast.Expr)].Value
		return value == nil && op.Size() != 0 && op.Size() != 1 && e.fact(op, escape.Escapes) != nil
	case operation.Closure:
		return len(Captures(op.Syntax)) > 0 && e.fact(op, escape.Escapes) != nil
	case operation.MakeSlice:
		return op.VariableSize() || op.Size() != 0 && e.fact(op, escape.Escapes) != nil
	case operation.Object, operation.SliceLiteral, operation.Variadic, operation.MethodValue, operation.Instance,
		operation.LoopBody, operation.LoopState:
		return op.Size() != 0 && e.fact(op, escape.Escapes) != nil
	case operation.Defer:
		return len(op.Loops()) > 0
	default:
		return op.Kind != operation.Call
	}
}

// fact returns the compiler's fact of a kind about the operation, or nil.
// Several operations can share a position, so the wording must fit too.
func (e *Explainer) fact(op *operation.Op, kind escape.Kind) *escape.Fact {
	for _, f := range e.notes.At(op.File, op.Anchor, kind) {
		if describes(f, op) {
			return f
		}
	}
	return nil
}

func describes(f *escape.Fact, op *operation.Op) bool {
	switch op.Kind {
	case operation.Variable:
		id, _ := op.Node().(*ast.Ident)
		return f.Subject == id.Name || strings.HasSuffix(f.Subject, "."+id.Name)
	case operation.Variadic:
		return f.Subject == "... argument"
	case operation.Closure, operation.LoopBody, operation.LoopState:
		return f.Subject == "func literal"
	default:
		return f.Subject != "... argument"
	}
}

// Captures returns the names of the variables that a function literal shares
// with the functions around it.
func Captures(literal source.Syntax) []string {
	var names []string
	for c := range literal.Preorder((*ast.Ident)(nil)) {
		v, ok := literal.Info().Uses[c.Node().(*ast.Ident)].(*types.Var)
		if ok && !v.IsField() && literal.Declaration().Holds(v.Pos()) && v.Pkg() == literal.File.Pkg.Types &&
			v.Kind() != types.PackageVar && !literal.Holds(v.Pos()) && !slices.Contains(names, v.Name()) {
			names = append(names, v.Name())
		}
	}
	return names
}
