package advice

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/explain/flow"
	"github.com/unheap/unheap/internal/explain/operation"
	"github.com/unheap/unheap/internal/result"
)

var captured = &Cause{
	Name:  result.Captured,
	Title: "it is a closure or method value that escapes, or a variable that one captures",
	Text: "A closure that uses outer variables is a small object that holds them. When it escapes, so does each variable " +
		"that it shares. The body of a range over a function is such a closure. Make the func value once, or pass it only to calls that the compiler can see into.",
	Example: bindOnce,
	reason:  capturedReason,
	advise:  adviseCaptured,
}

func capturedReason(d *diagnosis) string {
	if d.Op.Kind == operation.Defer {
		return "A defer in a loop can run any number of times, so each deferred call is kept on the heap."
	}
	return escapeReason(d)
}

// closureReason says what a func value holds. It is empty for any other operation.
func closureReason(d *diagnosis) string {
	switch {
	case opKind(d)&operation.Closures == 0:
		return ""
	case d.Op.Kind == operation.Instance:
		return fmt.Sprintf("In generic code, the func value %s is a closure that holds the type arguments.", d.Op.Brief())
	case d.Op.IsResult:
		return "The body of a range over a function is a closure, which returns from its function through this hidden variable."
	case d.Op.Kind == operation.LoopState:
		return "The body of a range over a function is a closure, which keeps the loop's state in this hidden variable."
	}
	switch n := d.Op.Node().(type) {
	case *ast.SelectorExpr:
		return fmt.Sprintf("The method value %s is a closure that holds %s.", d.Op.Brief(), d.Op.File.Brief(n.X))
	case *ast.RangeStmt:
		return "The body of a range over a function is a closure."
	}
	if names := explain.Captures(d.Op.Syntax); len(names) > 0 {
		return "The closure holds " + andList(names) + "."
	}
	return ""
}

func adviseCaptured(d *diagnosis) advice {
	if d.Op.Kind == operation.Defer || len(d.Paths) > 0 && d.Paths[0].Steps.Last().Move == flow.DeferInLoop {
		return deferPerRound.on(within(d.At, "the defer"))
	}
	if loop := capturingLoop(d); loop.Exists() {
		return adviseIterator(d, loop)
	}
	o := outcomeOfSite(d)
	switch {
	case d.Op.Kind&operation.Closures != 0:
		return cmp.Or(adviseBinding(d), adviseChoosing(d, o), noneKnown("the func value holds values of this call, and %s. Only a call that the compiler can see into, and that does not keep it, leaves it on the stack", o))
	case o.temporary():
		return adviseEscape(d)
	}
	return noneKnown("a closure shares %s, and %s", nameOf(d.At), o)
}

// capturingLoop returns the range over a function whose body the site is, or is shared with.
func capturingLoop(d *diagnosis) source.Syntax {
	if syntax.Is[*ast.RangeStmt](d.Op.Node()) {
		return d.Op.Syntax
	}
	for _, p := range d.Paths {
		for _, step := range p.Steps {
			if step.Operand.Edge() == edge.RangeStmt_X && source.Is[*types.Signature](step.Operand.Type()) && p.Steps.Has(flow.Capture) {
				return step.Operand.Up()
			}
		}
	}
	return source.Syntax{}
}

// indexLoops holds what to loop over in place of some iterators.
var indexLoops = map[string]string{
	"Fields": "NumField and Field", "Methods": "NumMethod and Method", "Ins": "NumIn and In", "Outs": "NumOut and Out",
	"Seq": "Len and Index, or MapRange", "Seq2": "Len and Index, or MapRange",
}

func adviseIterator(d *diagnosis, loop source.Syntax) advice {
	seq := loop.Find(loop.Node().(*ast.RangeStmt).X)
	subject := within(loop, "range "+seq.Brief())
	switch fn := explain.Callee(seq); {
	case inPackage(fn, "reflect") && indexLoops[fn.Name()] != "":
		return plainLoop.on(subject, fmt.Sprintf("%s is not inlined, so the loop's body escapes. Loop with %s.", called(seq), indexLoops[fn.Name()]))
	case isDeclared(d, fn):
		return plainLoop.on(subject, fmt.Sprintf("The compiler cannot see into what %s returns. Make %[1]s only return a func literal, so that it is inlined, "+
			"or loop over the elements without it.", called(seq)))
	case fn != nil && !d.IsUsers(fn):
		return noneKnown("%s is not inlined, so the loop's body and what it shares escape into it", called(seq))
	}
	return plainLoop.on(subject, fmt.Sprintf("The compiler cannot see which function %s is. Pass the collection itself, by its own type, and range over that.", seq.Brief())).
		warn("The loop then works for that collection alone.")
}

// adviseBinding is for a func value that holds only what lasts longer than it does.
func adviseBinding(d *diagnosis) advice {
	if d.Op.Syntax != d.At {
		return advice{}
	}
	if d.Op.Kind == operation.Instance {
		return bindOnce.on("", d.At.Brief(), "its type arguments", "in code that is not generic or in the value that needs it")
	}
	if method, ok := d.At.Node().(*ast.SelectorExpr); ok && !bindsAlike(d, method) {
		return advice{}
	}
	var held []*types.Var
	for c := range d.At.Preorder((*ast.Ident)(nil)) {
		if v := explain.Variable(d.At.With(c)); v != nil && !v.IsField() && v.Kind() != types.PackageVar && !d.At.Holds(v.Pos()) {
			held = append(held, v)
		}
	}
	loops := d.At.Loops()
	switch recv := d.Receiver(); {
	case len(loops) > 0 && (!hasOps(d) || d.TestCode || d.AllocsPerOp >= 2) && every(held, func(v *types.Var) bool { return !loops[0].Holds(v.Pos()) }):
		return bindOnce.on("", d.At.Brief(), held[0].Name(), "before the loop")
	case every(held, func(v *types.Var) bool { return v == recv }) && d.ReceiverLasts():
		return bindOnce.on("", d.At.Brief(), recv.Name(), "in a field that is set when the "+localType(d, source.Elem(recv.Type()))+" is made")
	}
	return advice{}
}

// bindsAlike reports whether a method value gets the same receiver whenever it is made.
// Unlike a closure, it copies its operand.
func bindsAlike(d *diagnosis, method *ast.SelectorExpr) bool {
	x, selection := d.At.Find(method.X), d.At.Info().Selections[method]
	if selection == nil || len(selection.Index()) > 1 || !syntax.Is[*ast.Ident](method.X) || !variableOf(x).Exists() {
		return false
	}
	if recv := selection.Obj().(*types.Func).Signature().Recv().Type(); !source.Is[*types.Pointer](recv) && !source.IsInterface(recv) {
		return false
	}
	if !source.Is[*types.Pointer](x.Type()) && !source.IsInterface(x.Type()) {
		return true // it gets the variable's address
	}
	for c := range x.Declaration().Preorder((*ast.Ident)(nil)) {
		if use := x.With(c); use.Info().Uses[c.Node().(*ast.Ident)] == explain.Variable(x) &&
			slices.Contains([]edge.Kind{edge.AssignStmt_Lhs, edge.RangeStmt_Key, edge.RangeStmt_Value, edge.UnaryExpr_X}, use.Outer().Edge()) {
			return false
		}
	}
	return true
}

// adviseChoosing is for a func value that waits in a variable which only some branches use.
func adviseChoosing(d *diagnosis, o outcome) advice {
	values := []source.Syntax{d.At, o.call}
	for _, p := range d.Paths {
		for _, step := range p.Steps {
			if step.Move == flow.Assign && step.Own {
				values = append(values, step.Operand)
			}
		}
	}
	for _, made := range values {
		if !made.Exists() || !source.Is[*types.Signature](made.Type()) || syntax.Is[*ast.Ident](made.Node()) || !variableOf(made).Exists() {
			continue
		}
		if allUses(d, made, func(use source.Syntax) bool {
			return use.Function() == made.Function() && len(use.Loops()) == len(made.Loops()) && inBranchAfter(use, made)
		}) && !inBothBranches(d.Uses(made)) {
			return makeInBranch.on(within(made, "the func values"), nameOf(made), citeOwn(made.Place()))
		}
	}
	return advice{}
}

// inBothBranches reports whether an if statement has uses before and after its else.
func inBothBranches(uses []source.Syntax) bool {
	for c := range uses[0].Enclosing((*ast.IfStmt)(nil)) {
		stmt := c.Node().(*ast.IfStmt)
		if syntax.Is[*ast.BlockStmt](stmt.Else) && syntax.Within(uses[0].Node().Pos(), stmt.Body) &&
			slices.ContainsFunc(uses, func(use source.Syntax) bool { return syntax.Within(use.Node().Pos(), stmt.Else) }) {
			return true
		}
	}
	return false
}

// inBranchAfter reports whether use lies in a branch that made does not.
func inBranchAfter(use, made source.Syntax) bool {
	for c := range use.Enclosing() {
		if s := use.With(c); s.Holds(made.Node().Pos()) {
			break
		} else if slices.Contains([]edge.Kind{edge.IfStmt_Body, edge.IfStmt_Else, edge.CaseClause_Body}, s.Edge()) {
			return true
		}
	}
	return false
}
