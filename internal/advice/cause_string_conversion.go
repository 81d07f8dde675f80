package advice

import (
	"go/ast"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/result"
)

var stringConversion = &Cause{
	Name:  result.StringConversion,
	Title: "a string was converted to or from []byte, []rune or a rune",
	Text: "A conversion copies the bytes, to the heap if the result escapes or is longer than 32 bytes. The compiler skips the " +
		"copy for a comparison, a map lookup, a switch and a range. Most functions of strings have a twin in bytes.",
	Before: `func isComment(line []byte) bool {
	return strings.HasPrefix(string(line), "#")
}`,
	After: `func isComment(line []byte) bool {
	return bytes.HasPrefix(line, []byte("#"))
}`,
	Call:   "isComment(data)",
	reason: conversionReason,
	advise: adviseConversion,
}

func conversionReason(d *diagnosis) string {
	return sentences("The conversion copies the bytes, since a string must not change and a slice may.", stackBufferReason(d))
}

func adviseConversion(d *diagnosis) remedy {
	arg := d.Op.Node().(*ast.CallExpr).Args[0]
	operand, from := d.Op.File.Brief(arg), source.TypeName(d.Op.Info().TypeOf(arg))
	switch fn := receivingFunc(d); {
	case d.Type == "[]rune":
		return suggest(result.Conversion, "Range over %s itself, or use utf8.DecodeRuneInString and utf8.RuneCountInString, which copy nothing.", operand)
	case from == "rune" || from == "byte" || from == "int32":
		return suggest(result.Conversion, "Write the character with WriteRune, WriteByte or utf8.AppendRune, or slice it out of the string that it came from.")
	case fn != nil && fn.Name() == "Write":
		return suggest(result.Conversion, "Use WriteString or io.WriteString with %s, which avoids the copy where the writer supports it.", operand)
	case fn != nil && fn.Name() == "WriteString":
		return suggest(result.Conversion, "Call Write with %s itself.", operand)
	case inPackage(fn, "strings", "bytes"):
		twin := map[string]string{"strings": "bytes", "bytes": "strings"}[fn.Pkg().Path()]
		return suggest(result.Conversion, "Pass %s as it is to the matching function of package %s.", operand, twin)
	case d.Op.Info().Types[arg].Value != nil:
		return suggest(result.Hoist, "The text is a constant. If nothing writes to the bytes, convert it once, at package level.")
	case source.IsString(d.Op.Allocates) && len(d.Paths) == 1 && d.Paths[0].Cause == result.Returned && d.MadeInFunction(d.Op.Find(arg)):
		return suggest(result.AppendAPI, "A new string needs this one copy. For callers that only write it out, add a form of %s that appends to their buffer.", explain.BaseName(d.Function)).with(appendExample(d))
	case source.IsString(d.Op.Allocates) && len(d.Paths) > 0:
		return suggest(result.Conversion, "Convert only where a string must be kept: comparing string(b), or looking it up in a map, is free. "+
			"If the same texts recur, intern them; if they are parts of one input, convert that once and slice it.")
	default:
		return suggest(result.Conversion, "Work on %s as it is: most functions of strings and bytes have a twin in the other. Or append it to a buffer that is reused.", operand)
	}
}
