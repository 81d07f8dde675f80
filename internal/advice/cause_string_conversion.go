package advice

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/stdlib"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/result"
)

var stringConversion = &Cause{
	Name:  result.StringConversion,
	Title: "a string was converted to or from []byte, []rune or a rune",
	Text: "A conversion copies the bytes, to the heap if the result escapes or is longer than 32 bytes. The compiler skips the " +
		"copy for a comparison, a map lookup, a switch and a range. Most functions of strings have a twin in bytes.",
	Example: skipConversion,
	reason:  conversionReason,
	advise:  adviseConversion,
}

func conversionReason(d *diagnosis) string {
	return sentences("The conversion copies the bytes, since a string must not change and a slice may.", stackBufferReason(d))
}

func adviseConversion(d *diagnosis) advice {
	operand := argument(d.At, 0)
	if a := adviseSkipping(d, operand); a.exists() {
		return a
	}
	o := outcomeOfSite(d)
	switch {
	case source.IsString(d.Op.Allocates):
		return cmp.Or(adviseNewString(d, operand), adviseText(d))
	case isConstant(operand) && o.extent <= isBorrowed && o.temporary() && !isChanged(d, d.At):
		return makeOnce.on(constantSubject(d.At), d.At.Brief(), "")
	case o.extent == isLocal && o.temporary() && d.Type == "[]byte":
		if a := adviseStackBuffer(d, d.At, d.Op.Allocates, "append "+operand.Brief()+"... to that"); a.exists() {
			return a
		}
	}
	s := scratch{d.At, d.Op.Allocates, "append the text to its [:0] (and keep what append returns)"}
	reuse := adviseReuse(d, s, o)
	if reuse.exists() && reuse.remedy != nothing {
		return reuse
	}
	return cmp.Or(adviseAppendAPI(d, o, d.Type), adviseTogether(d, o), adviseSlab(d, o), reuse, whyNotReused(d, "the copy", o))
}

// adviseSkipping is for a result whose every use has a form that takes the operand.
func adviseSkipping(d *diagnosis, operand source.Syntax) advice {
	uses, name := d.Uses(d.At), operand.Brief()
	if len(uses) == 0 {
		return advice{}
	}
	call := receivingCall(uses[0])
	fn := explain.Callee(call)
	twin, hasTwin := stdlib.Twins[fullName(call)]
	switch {
	case d.Type == "[]rune" && every(uses, func(use source.Syntax) bool {
		return use.Edge() == edge.RangeStmt_X || builtin(receivingCall(use)) == "len" || use.Edge() == edge.IndexExpr_X && !isAssigned(use) && isConstant(use.Up().Find(use.Parent().Node().(*ast.IndexExpr).Index))
	}):
		return skipConversion.on("", "range over "+name+" itself, or use utf8.RuneCountInString and utf8.DecodeRuneInString").warn("Indexes then count bytes, and not runes.")
	case len(uses) > 1 || d.Type == "[]rune" || source.TypeName(source.Under(operand.Type())) == "[]rune":
	case syntax.IsBasic(operand.Type(), types.IsInteger):
		if inMemoryWriter(uses[0]) != "" {
			return skipConversion.on("", "write the character with WriteRune or utf8.AppendRune")
		}
	case syntax.Is[*ast.BinaryExpr](ast.Unparen(operand.Node().(ast.Expr))) && inMemoryWriter(uses[0]) != "":
		return writeParts.on("", inMemoryWriter(uses[0]))
	case hasTwin && !twin.YieldsText && uses[0].ParentEdgeIndex() < twin.Texts:
		return skipConversion.on("", "pass "+name+" to "+qualified(twin.Name))
	case fn != nil && fn.Name() == "Write" && receiver(call).Exists() && syntax.Method(receiver(call).Type(), nil, "WriteString") != nil:
		return skipConversion.on("", "pass "+name+" to "+receiver(call).Brief()+".WriteString")
	case fn != nil && fn.Name() == "WriteString" && source.IsString(d.Op.Allocates) && !inPackage(fn, "io") && receiver(call).Exists() && syntax.Method(receiver(call).Type(), nil, "Write") != nil:
		return skipConversion.on("", "pass "+name+" to "+receiver(call).Brief()+".Write")
	case fullName(call) == "io.WriteString":
		return skipConversion.on("", "pass "+name+" to "+argument(call, 0).Brief()+".Write")
	case isDeclared(d, fn) && len(d.Paths) == 0:
		return skipConversion.on(fn.Name(), "add a form of "+fn.Name()+" that takes a "+localType(d, operand.Type())+" and only reads it, and pass "+name+" to that")
	}
	return advice{}
}

// adviseNewString is for bytes that become a string.
func adviseNewString(d *diagnosis, operand source.Syntax) advice {
	if !source.Is[*types.Slice](operand.Type()) || source.TypeName(source.Under(operand.Type())) == "[]rune" {
		return advice{}
	}
	uses := d.Uses(d.At)
	part, isPart := operand.Node().(*ast.SliceExpr)
	switch {
	case variableOf(d.At).Exists() && slices.ContainsFunc(uses, isLookedAt) && every(uses, func(use source.Syntax) bool {
		return isLookedAt(use) || len(conditionsOf(use)) > len(conditionsOf(d.At))
	}):
		return convertLate.on("", operand.Brief()).warn(operand.Brief() + " must not change before the last of them.")
	case d.Life != nil && atLeast(d.Life.DuplicateShare, duplicateShare) && comesInNumbers(d):
		return intern.on("", percent(d.Life.DuplicateShare), operand.Brief())
	case isPart && part.Low != nil && comesInNumbers(d) && source.Is[*types.Slice](operand.Info().TypeOf(part.X)):
		whole := operand.File.Brief(part.X)
		return convertOnce.on(within(operand, whole), whole)
	}
	return advice{}
}
