package advice

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/explain/operation"
)

func opKind(d *diagnosis) operation.Kind {
	if d.Op == nil {
		return 0
	}
	return d.Op.Kind
}

// hasConstantArgs reports whether the site calls a function with constants only.
func hasConstantArgs(d *diagnosis) bool {
	fn := explain.Callee(d.At)
	if fn == nil || fn.Signature().Recv() != nil || fn.Signature().Results().Len() == 0 {
		return false
	}
	args := d.At.Node().(*ast.CallExpr).Args
	return len(args) > 0 && !slices.ContainsFunc(args, func(arg ast.Expr) bool { return d.At.Info().Types[arg].Value == nil })
}

// constantLiteral reports whether s is a composite literal, perhaps behind &,
// with elements that are all constants.
func constantLiteral(s source.Syntax) bool {
	e, _ := s.Node().(ast.Expr)
	if address, ok := e.(*ast.UnaryExpr); ok {
		e = address.X
	}
	lit, ok := e.(*ast.CompositeLit)
	return ok && len(lit.Elts) > 0 && !slices.ContainsFunc(lit.Elts, func(element ast.Expr) bool {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			if _, isMap := source.Under(s.Type()).(*types.Map); isMap && s.Info().Types[pair.Key].Value == nil {
				return true
			}
			element = pair.Value
		}
		return s.Info().Types[element].Value == nil
	})
}

// receivingFunc returns the call that the operation's value is an argument of.
func receivingFunc(d *diagnosis) *types.Func {
	if outer := d.Op.Outer(); outer.Edge() == edge.CallExpr_Args {
		return explain.Callee(outer.Up())
	}
	return nil
}

func inPackage(fn *types.Func, paths ...string) bool {
	return fn != nil && fn.Pkg() != nil && slices.Contains(paths, fn.Pkg().Path())
}
