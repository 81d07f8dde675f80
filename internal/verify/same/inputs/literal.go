package inputs

import (
	"fmt"
	"go/types"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/verify/same/agent"
)

// expr returns the Go expression for a value, where one of type t is expected.
func (w *writer) expr(v agent.Value, t types.Type) string {
	parts := func() (list []string) {
		for i, e := range v.Elems {
			list = append(list, w.expr(e, w.partType(v, t, i)))
		}
		return list
	}
	switch v.Form {
	case agent.Zero:
		return zero(t)
	case agent.Number:
		return number(v.Bits, t)
	case agent.Text:
		if source.IsString(t) && (len(v.Text) < longText || t == stringType) {
			return textLiteral(v.Text)
		}
		code := conversion(t, textLiteral(v.Text+strings.Repeat(string(agent.SpareByte), v.Spare)))
		if !source.IsString(t) && (v.Spare > 0 || w.exact) {
			code += fmt.Sprintf("[:%d:%d]", len(v.Text), len(v.Text)+v.Spare)
		}
		return code
	case agent.List:
		return list(v, t, parts())
	case agent.Map:
		var pairs []string
		for pair := range slices.Chunk(parts(), 2) {
			pairs = append(pairs, pair[0]+": "+pair[1])
		}
		return key(t) + "{" + strings.Join(pairs, ", ") + "}"
	case agent.Struct:
		fields := parts()
		for i, name := range v.Names {
			fields[i] = name + ": " + fields[i]
		}
		return key(t) + "{" + strings.Join(fields, ", ") + "}"
	case agent.Pointer:
		elem := w.partType(v, t, 0)
		if e := v.Elems[0]; e.Form == agent.Zero {
			return "new(" + key(elem) + ")"
		} else if e.Form == agent.Struct {
			return "&" + w.expr(e, elem)
		}
		return fmt.Sprintf("&[]%s{%s}[0]", key(elem), parts()[0])
	case agent.Typed:
		return w.typed(v.Elems[0], w.partType(v, t, 0))
	case agent.Ref:
		name, from := fmt.Sprintf(agent.ResultVar, v.ID, v.Result), w.program[w.program.index(v.ID)].Results[v.Result]
		if from != libraryType && !types.AssignableTo(from, t) {
			return "&" + name
		}
		return name
	case agent.Echo:
		return "p0"
	}
	return w.function(v, t.Underlying().(*types.Signature))
}

// typed returns an expression that has type t wherever it stands.
func (w *writer) typed(v agent.Value, t types.Type) string {
	code := w.expr(v, t)
	switch {
	case t == stringType, t == types.Typ[types.Int], t == types.Typ[types.Bool], v.Form == agent.Pointer, v.Form == agent.List:
		return code
	case v.Form != agent.Ref && (strings.HasPrefix(code, key(t)+"(") || strings.HasPrefix(code, key(t)+"{")):
		return code
	}
	return conversion(t, code)
}

func conversion(t types.Type, code string) string {
	if name := key(t); strings.HasPrefix(name, "*") || strings.HasPrefix(name, "func") {
		return "(" + name + ")(" + code + ")"
	}
	return key(t) + "(" + code + ")"
}

func zero(t types.Type) string {
	switch t.Underlying().(type) {
	case *types.Basic:
		if source.IsString(t) {
			return `""`
		}
		return number(0, t)
	case *types.Struct, *types.Array:
		return key(t) + "{}"
	}
	return "nil"
}

func number(bits uint64, t types.Type) string {
	info, f := t.Underlying().(*types.Basic).Info(), math.Float64frombits(bits)
	var call string
	switch {
	case info&types.IsBoolean != 0:
		return strconv.FormatBool(bits != 0)
	case info&types.IsUnsigned != 0:
		return strconv.FormatUint(bits, 10)
	case info&types.IsInteger != 0:
		return strconv.FormatInt(int64(bits), 10)
	case math.IsNaN(f):
		call = "NaN()"
	case math.IsInf(f, 0):
		call = fmt.Sprintf("Inf(%v)", math.Copysign(1, f))
	case f == 0 && bits != 0:
		call = "Copysign(0, -1)"
	default:
		return strconv.FormatFloat(f, 'g', -1, 64)
	}
	if call = agent.Qualify("math", call); info&types.IsComplex != 0 {
		call = "complex(" + call + ", 0)"
	}
	if t == types.Typ[types.Float64] {
		return call
	}
	return conversion(t, call)
}

// longText is the length from which a text's repeats are written as such.
const longText = 24

// textLiteral returns a Go expression for a string.
func textLiteral(s string) string {
	var parts []string
	plain := 0
	for at := 0; at+longText <= len(s); at++ {
		for unit := 1; unit <= 32 && at+2*unit <= len(s); unit++ {
			end := at + unit
			for end+unit <= len(s) && s[end:end+unit] == s[at:at+unit] {
				end += unit
			}
			if end-at >= max(longText, 4*unit) {
				if plain < at {
					parts = append(parts, strconv.Quote(s[plain:at]))
				}
				parts = append(parts, fmt.Sprintf("%s(%q, %d)", agent.Qualify("strings", "Repeat"), s[at:at+unit], (end-at)/unit))
				plain, at = end, end-1
				break
			}
		}
	}
	if plain < len(s) || s == "" {
		parts = append(parts, strconv.Quote(s[plain:]))
	}
	return strings.Join(parts, " + ")
}

func list(v agent.Value, t types.Type, elems []string) string {
	of := func(elems []string) string { return key(t) + "{" + strings.Join(elems, ", ") + "}" }
	code, n := of(elems), len(elems)
	if v.Repeat > 0 {
		if code = fmt.Sprintf("%s(%s, %d)", agent.Qualify("slices", "Repeat"), of(elems[n-1:]), v.Repeat+1); n > 1 {
			code = fmt.Sprintf("%s(append(%s, %s...))", agent.Qualify("slices", "Clip"), of(elems[:n-1]), code)
		}
	}
	if v.Repeat > 0 && v.Distinct {
		index := "i"
		if source.IsString(source.Elem(t)) {
			index = agent.Qualify("strconv", "Itoa") + "(i)"
		}
		code = fmt.Sprintf("func() %s {\nlist := %s\nfor i := %d; i < len(list); i++ {\nlist[i] += %s\n}\nreturn list\n}()", key(t), code, n, index)
	}
	if v.Spare == 0 {
		return code
	}
	n += v.Repeat
	if basic, ok := source.Elem(t).Underlying().(*types.Basic); ok && basic.Info()&types.IsInteger != 0 {
		return fmt.Sprintf("append(%s%s)[:%d:%d]", code, strings.Repeat(fmt.Sprint(", ", agent.SpareByte), v.Spare), n, n+v.Spare)
	}
	return fmt.Sprintf("append(make(%s, 0, %d), %s...)", key(t), n+v.Spare, code)
}

// funcHead returns a signature's parameters and results, and the parameters' names.
func funcHead(sig *types.Signature) (head string, names []string) {
	var params, results []string
	for i, t := range typesOf(sig.Params()) {
		name := key(t)
		if sig.Variadic() && i == sig.Params().Len()-1 {
			name = "..." + key(source.Elem(t))
		}
		names = append(names, fmt.Sprint("p", i))
		params = append(params, names[i]+" "+name)
	}
	for _, t := range typesOf(sig.Results()) {
		results = append(results, key(t))
	}
	return "(" + strings.Join(params, ", ") + ") (" + strings.Join(results, ", ") + ")", names
}

// function writes what agent's callback, order and sequence do.
func (w *writer) function(v agent.Value, sig *types.Signature) string {
	head, names := funcHead(sig)
	var body strings.Builder
	text := func(i int) string { return agent.Qualify("fmt", "Sprint") + "(" + names[i] + ")" }
	tuple := func(i int) string {
		var parts []string
		for j, e := range v.Elems[i].Elems {
			parts = append(parts, w.expr(e, w.partType(v, sig, i).(*types.Tuple).At(j).Type()))
		}
		return strings.Join(parts, ", ")
	}
	calls := fmt.Sprintf(agent.CountVar, v.ID)
	for j, t := range typesOf(sig.Params()) {
		var id, call, param int
		if n, _ := fmt.Sscanf(w.Root, agent.CallbackVar, &id, &call, &param); n != 3 || id != v.ID || param != j {
			continue
		}
		if w.inCallback {
			fmt.Fprintf(&body, "if %s == %d {\n%s := %s\n%s}\n", calls, call, w.Root, names[j], w.assertion())
		} else {
			w.declare(w.Root, t, "kept")
			fmt.Fprintf(&body, "if %s == %d {\n%s = %s\n}\n", calls, call, w.Root, names[j])
		}
	}
	if body.Len() > 0 || w.Root == calls || v.Form == agent.Callback && len(v.Elems) > 1 && sig.Results().Len() > 0 {
		w.declare(calls, types.Typ[types.Int], "calls")
		fmt.Fprintf(&body, "%s++\n", calls)
	}
	switch {
	case v.Form == agent.Order:
		sign := agent.Qualify("strings", "Compare") + "(" + text(0) + ", " + text(1) + ")"
		if v.Bits == 1 {
			sign = "len(" + text(0) + ") - len(" + text(1) + ")"
		}
		if body.WriteString("return " + sign); sig.Results().At(0).Type() == types.Typ[types.Bool] {
			body.WriteString(" < 0")
		}
	case v.Form == agent.Sequence:
		for i := range v.Elems {
			fmt.Fprintf(&body, "if !p0(%s) {\nreturn\n}\n", tuple(i))
		}
	case sig.Results().Len() > 0:
		pick := "(" + calls + " - 1)"
		if v.Form == agent.Pure && len(v.Elems) > 1 {
			pick = "len(" + text(0) + ")"
		}
		for i := 1; i < len(v.Elems); i++ {
			fmt.Fprintf(&body, "if %s%%%d == %d {\nreturn %s\n}\n", pick, len(v.Elems), i, tuple(i))
		}
		body.WriteString("return " + tuple(0))
	}
	return "func" + head + " {\n" + strings.TrimSuffix(body.String(), "\n") + "\n}"
}

// Brief writes the repeats in a long string constant as such.
func Brief(constant string) string {
	if text, err := strconv.Unquote(constant); err == nil {
		return strings.ReplaceAll(textLiteral(text), agent.Qualify("strings", ""), "strings.")
	}
	return constant
}
