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
	fill := "append " + operand.Brief() + "... to "
	if d.Type == "[]rune" {
		fill = "append each rune of " + operand.Brief() + " to "
	}
	switch {
	case syntax.IsBasic(operand.Type(), types.IsInteger):
		return characterTable.on("one-character strings", operand.Brief())
	case source.IsString(d.Op.Allocates):
		return cmp.Or(adviseNewString(d, operand), adviseText(d))
	case isConstant(operand) && o.extent <= isBorrowed && o.temporary() && !isChanged(d, d.At):
		return makeOnce.on(constantSubject(d.At), d.At.Brief(), "")
	case o.extent == isLocal && o.temporary():
		if a := adviseStackBuffer(d, d.At, d.Op.Allocates, fill+"that"); a.exists() {
			return a
		}
	}
	s := scratch{d.At, d.Op.Allocates, fill + "its [:0] (and keep what append returns)"}
	reuse := adviseReuse(d, s, o)
	if reuse.exists() && reuse.remedy != nothing {
		return reuse
	}
	return cmp.Or(adviseAppendAPI(d, o, d.Type), adviseTogether(d, o), adviseSlab(d, o), reuse, whyNotReused(d, "the copy", o))
}

// hasLibraryMethod leaves out a method of the user's own, which may convert too, or be where the site is.
func hasLibraryMethod(d *diagnosis, recv source.Syntax, name string) bool {
	return recv.Exists() && syntax.Method(recv.Type(), nil, name) != nil && !isDeclared(d, syntax.Method(recv.Type(), nil, name))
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
	case fn != nil && fn.Name() == "Write" && hasLibraryMethod(d, receiver(call), "WriteString"):
		return skipConversion.on("", "pass "+name+" to "+receiver(call).Brief()+".WriteString")
	case fn != nil && fn.Name() == "WriteString" && source.IsString(d.Op.Allocates) && !inPackage(fn, "io") && hasLibraryMethod(d, receiver(call), "Write"):
		return skipConversion.on("", "pass "+name+" to "+receiver(call).Brief()+".Write")
	case fullName(call) == "io.WriteString":
		return skipConversion.on("", "pass "+name+" to "+argument(call, 0).Brief()+".Write")
	case isDeclared(d, fn) && len(d.Paths) == 0:
		return skipConversion.on(fn.Name(), "add a form of "+fn.Name()+" that takes a "+localType(d, operand.Type())+" and only reads it, and pass "+name+" to that")
	}
	return advice{}
}

// adviseNewString is for bytes or runes that become a string.
func adviseNewString(d *diagnosis, operand source.Syntax) advice {
	uses, input := d.Uses(d.At), inputOf(operand)
	if isStringVariable(input) {
		a := sliceInput.on(within(input, input.Brief()), input.Brief(), "Work on that string throughout, with packages strings and utf8, and slice it here.")
		if source.TypeName(source.Under(operand.Type())) == "[]rune" {
			return a.warn("Invalid UTF-8 then stays as it is.")
		}
		return a
	}
	if source.TypeName(source.Under(operand.Type())) == "[]rune" {
		return adviseCopiedText(d, operand)
	}
	switch {
	case variableOf(d.At).Exists() && slices.ContainsFunc(uses, isLookedAt) && every(uses, func(use source.Syntax) bool {
		return isLookedAt(use) || len(conditionsOf(use)) > len(conditionsOf(d.At))
	}):
		return convertLate.on("", operand.Brief()).warn(operand.Brief() + " must not change before the last of them.")
	case hasDuplicates(d):
		return intern.on("", percent(d.Life.DuplicateShare), "map[string]string", "string("+operand.Brief()+")")
	case isInnerPart(operand) && explain.Variable(input) != nil && source.Is[*types.Slice](input.Type()) && (comesInNumbers(d) || d.Steady && d.AllocsPerOp >= 2 && len(d.At.Loops()) > 0):
		return convertOnce.on(within(input, input.Brief()), input.Brief(), "before the first of its parts is taken, in a caller if need be")
	}
	return adviseCopiedText(d, operand)
}

// isInnerPart reports whether s, or the variable that it names, is cut from other text at an offset. A buffer that is refilled is cut from its start.
func isInnerPart(s source.Syntax) bool {
	for s = cmp.Or(initialValue(s), s); takesPart.MatchString(fullName(s)); {
		s = argument(s, 0)
	}
	part, ok := s.Node().(*ast.SliceExpr)
	return ok && part.Low != nil
}
