package explain

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/stdlib"
	"github.com/unheap/unheap/internal/code/syntax"
)

// Receiver returns the pointer receiver of the method that the site is written in, or nil.
func (d *Diagnosis) Receiver() *types.Var {
	fn := d.At.Function()
	if !fn.Exists() || fn.Signature() == nil {
		return nil
	}
	recv := fn.Signature().Recv()
	if recv == nil || !source.Is[*types.Pointer](recv.Type()) || !source.Is[*types.Struct](source.Elem(recv.Type())) {
		return nil
	}
	return recv
}

// Confined reports whether goroutines cannot share the receiver as the code stands:
// it has no lock, and the method changes it on every call.
func (d *Diagnosis) Confined() bool {
	recv := d.Receiver()
	return recv != nil && !stdlib.Synchronizes(source.Elem(recv.Type())) && d.changesReceiver(d.At.Function(), 2)
}

// changesReceiver leaves out changes in branches, since those may be lazy set-up.
func (d *Diagnosis) changesReceiver(method source.Syntax, depth int) bool {
	recv, changes := method.Signature().Recv(), false
	isPart := func(e ast.Expr) bool {
		return Variable(Root(method.Find(e))) == recv && !syntax.Is[*ast.IndexExpr](e) && !syntax.Is[*ast.Ident](e)
	}
	ast.Inspect(method.Node(), func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.IfStmt, *ast.FuncLit:
			return false
		case *ast.AssignStmt:
			changes = changes || slices.ContainsFunc(n.Lhs, isPart)
		case *ast.IncDecStmt:
			changes = changes || isPart(n.X)
		case *ast.CallExpr:
			if sel, ok := n.Fun.(*ast.SelectorExpr); ok && depth > 0 && !changes && Variable(method.Find(sel.X)) == recv {
				callee := d.explainer.program.Declaration(Callee(method.Find(n)))
				changes = callee != nil && callee.Signature() != nil && source.Is[*types.Pointer](callee.Signature().Recv().Type()) &&
					d.changesReceiver(callee.Syntax(), depth-1)
			}
		}
		return !changes
	})
	return changes
}

// ReceiverLasts reports whether the workload calls the site's method many times
// on one receiver, as far as its stacks and counts tell.
func (d *Diagnosis) ReceiverLasts() bool {
	recv, s := d.Receiver(), d.heaviest
	if recv == nil || s == nil || !d.Workload.Kind.HasOps() {
		return false
	}
	const manyCalls = 4
	name, _, _ := strings.Cut(source.TypeName(source.Elem(recv.Type())), "[")
	made := 0.0
	for _, other := range d.Siblings {
		if generic, _, _ := strings.Cut(other.Type, "["); generic == name && other.Steady {
			made += other.AllocsPerOp
		}
	}
	// Beyond the type's own methods, a function may make one on its stack for each call.
	method := "(*" + BaseName(name)
	outside := slices.IndexFunc(s.frames[s.user:], func(f *frame) bool { return !strings.Contains(f.Function, method) })
	fromTest := outside >= 0 && s.frames[s.user+outside].Own && s.frames[s.user+outside].location.IsTest()
	return made == 0 && fromTest || d.AllocsPerOp >= manyCalls*max(made, 1)
}

// Recursive reports whether the site's function is on its heaviest stack twice.
func (d *Diagnosis) Recursive() bool {
	s := d.heaviest
	return s != nil && s.user >= 0 && slices.ContainsFunc(s.frames[s.user+1:], func(f *frame) bool { return f.Function == s.frames[s.user].Function })
}
