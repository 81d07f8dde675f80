// Package operation finds the pieces of a function's syntax that can allocate,
// and tells which of them made a measured allocation.
package operation

import (
	"go/ast"
	"go/token"
	"go/types"
	"strconv"

	"github.com/unheap/unheap/internal/code/source"
)

// A Kind is a kind of operation. Kinds combine into sets with |.
type Kind uint32

// The kinds of operation.
const (
	Variable     Kind = 1 << iota // the declared name
	Object                        // &T{...}, new(T)
	SliceLiteral                  // []T{...}
	MakeSlice
	Variadic    // the slice of a call's trailing arguments
	Closure     // a function literal
	MethodValue // x.M, not called
	Instance    // F[T], not called
	LoopBody    // the body of a range over a function
	LoopState   // a hidden variable that such a body shares with its function
	Box         // the operand of a conversion to an interface
	Append
	MakeMap   // make or a literal
	MapInsert // the index expression
	MakeChannel
	Concat     // the whole sum, or a += statement
	Conversion // to or from a string
	Go
	Defer
	Call

	// Objects are the kinds that ask the allocator for one object directly.
	Objects = Variable | Object | SliceLiteral | Variadic | Closure | MethodValue | Instance | LoopBody | LoopState | Box | Go | Defer
	// Closures are the kinds that make a func value, or a hidden part of one.
	Closures = Closure | MethodValue | Instance | LoopBody | LoopState
	// Any is every kind.
	Any = Call<<1 - 1
)

// An Op is a piece of syntax that can allocate.
type Op struct {
	Kind Kind
	source.Syntax
	// Anchor is the position that the compiler gives the operation.
	Anchor token.Pos
	// Allocates is the type that the operation makes, or nil for a call.
	Allocates types.Type
	// Variable is the variable that a name declares.
	Variable types.Object
	// Nth is the result that is boxed, if the syntax is a call with several.
	Nth int
	// IsResult is set for a LoopState that holds what the body returns.
	IsResult bool

	// first and last are the lines that the compiler can have put it on.
	first, last int
	heading     int // its function's first line, if it can be there too
	label       string
	siblings    *[]*Op
}

// Label names the operation within its function in a way that survives edits
// elsewhere: its expression, and which of those alike it is.
func (op *Op) Label() string {
	if op.label == "" {
		label(*op.siblings)
	}
	return op.label
}

func label(ops []*Op) {
	alike := map[string][]ast.Node{}
	for _, op := range ops {
		op.label = op.text()
		// The operations of one node come together, and share a label.
		nodes := alike[op.label]
		if len(nodes) == 0 || nodes[len(nodes)-1] != op.Node() {
			nodes = append(nodes, op.Node())
			alike[op.label] = nodes
		}
		if len(nodes) > 1 {
			op.label += " #" + strconv.Itoa(len(nodes))
		}
	}
}

func (op *Op) text() string {
	switch n := op.Node().(type) {
	case *ast.AssignStmt:
		return types.ExprString(n.Lhs[0]) + " += " + types.ExprString(n.Rhs[0])
	case *ast.GoStmt:
		return "go " + types.ExprString(n.Call)
	case *ast.DeferStmt:
		return "defer " + types.ExprString(n.Call)
	case *ast.RangeStmt:
		return "range " + types.ExprString(n.X)
	case ast.Expr:
		if op.Kind == Variable {
			return "var " + types.ExprString(n)
		}
		return types.ExprString(n)
	}
	return ""
}

// VariableSize reports whether the operation makes a slice whose capacity is
// not a constant.
func (op *Op) VariableSize() bool {
	call, ok := op.Node().(*ast.CallExpr)
	return ok && op.Kind == MakeSlice && op.Info().Types[call.Args[len(call.Args)-1]].Value == nil
}

// Size returns the bytes that the operation always asks for, or -1.
func (op *Op) Size() int64 {
	pkg := op.File.Pkg
	if op.Kind&(Variable|Object|Box|LoopState) != 0 {
		return pkg.Sizeof(op.Allocates)
	}
	if n, size := op.elements(), pkg.Sizeof(source.Elem(op.Allocates)); n >= 0 && size >= 0 {
		return n * size
	}
	return -1
}

// elements returns the capacity of the slice that the operation makes, or -1.
func (op *Op) elements() int64 {
	switch call, _ := op.Node().(*ast.CallExpr); op.Kind {
	case MakeSlice:
		return source.ConstantInt(op.Info(), call.Args[len(call.Args)-1])
	case Variadic:
		if _, spread := op.Info().TypeOf(call.Args[0]).(*types.Tuple); !spread {
			return int64(len(call.Args) - source.Under(op.Info().TypeOf(call.Fun)).(*types.Signature).Params().Len() + 1)
		}
	case SliceLiteral:
		var next, length int64
		for _, element := range op.Node().(*ast.CompositeLit).Elts {
			if pair, ok := element.(*ast.KeyValueExpr); ok {
				next = source.ConstantInt(op.Info(), pair.Key)
			}
			next++
			length = max(length, next)
		}
		return length
	}
	return -1
}

// Anchor returns the position that the compiler gives an expression.
func Anchor(e ast.Expr) token.Pos {
	switch e := ast.Unparen(e).(type) {
	case *ast.CallExpr:
		return e.Lparen
	case *ast.CompositeLit:
		return e.Lbrace
	case *ast.SelectorExpr:
		return e.X.End()
	case *ast.IndexExpr:
		return e.Lbrack
	case *ast.SliceExpr:
		return e.Lbrack
	case *ast.TypeAssertExpr:
		return e.X.End()
	case *ast.BinaryExpr:
		return e.OpPos
	default:
		return e.Pos()
	}
}
