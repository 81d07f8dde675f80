package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strconv"
	"strings"

	"github.com/unheap/unheap/internal/result"
)

// maxEncodedSize bounds the buffer that a generated function puts on the stack.
const maxEncodedSize = 1024

// A wirePart is a number or bool, or an array of them, in an encoded value.
type wirePart struct {
	path   string // how to reach it from v
	typ    types.Type
	offset int64
	count  int64 // of an array's elements, else 0
	// widened is set for a float32 that reflection passes through a float64,
	// which changes the bits of some NaNs.
	widened bool
}

// A wireLayout is where encoding/binary puts each part of a value.
type wireLayout struct {
	*change
	order   string // "BigEndian" or "LittleEndian"
	reading bool
	array   *ast.SliceExpr // the argument, if it is a[:]
	slice   bool           // whether the argument is a slice, and the rest is about one element
	parts   []wirePart
	size    int64
}

// layoutOf lays out the third argument of binary.Read or binary.Write.
func (c *change) layoutOf(call *ast.CallExpr, reading bool) (*wireLayout, error) {
	l := &wireLayout{change: c, reading: reading}
	if sel, ok := call.Args[1].(*ast.SelectorExpr); ok {
		if v := c.variable(sel.Sel); v != nil && v.Pkg().Path() == "encoding/binary" {
			l.order = v.Name()
		}
	}
	if l.order == "" || len(call.Args) != 3 {
		return nil, declinef("the byte order %s is not fixed", c.brief(call.Args[1]))
	}
	t, path := c.info.TypeOf(call.Args[2]), "v"
	if whole, ok := call.Args[2].(*ast.SliceExpr); ok && whole.Low == nil && whole.High == nil && is[*types.Array](c.under(whole.X)) {
		// All of an array is passed by its address instead.
		t, l.array = c.info.TypeOf(whole.X), whole
	} else if address, ok := ast.Unparen(call.Args[2]).(*ast.UnaryExpr); ok && address.Op == token.AND {
		if t = pointee(t); is[*types.Basic](t.Underlying()) {
			path = "*v"
		}
	} else if slice, ok := types.Unalias(t).(*types.Slice); ok && is[*types.Basic](slice.Elem()) && (reading || !types.Identical(t, byteSlice)) {
		l.slice, t = true, slice.Elem()
	} else if reading || is[*types.Pointer](t.Underlying()) {
		return nil, declinef("%s is not the address of a variable, and so may be nil", c.brief(call.Args[2]))
	}
	if named, ok := types.Unalias(t).(*types.Named); ok && !isGlobal(named.Obj()) {
		return nil, declinef("the type %s is local to a function", named.Obj().Name())
	}
	if l.array != nil && !reading && types.Identical(c.info.TypeOf(l.array), byteSlice) {
		return nil, ErrNoMatch // the writer gets the array itself
	}
	if !l.add(t, path) || l.size == 0 || l.size > maxEncodedSize {
		return nil, declinef("%s is not a small value of plain numbers, the same in every build", c.brief(call.Args[2]))
	}
	return l, nil
}

func (l *wireLayout) add(t types.Type, path string) bool {
	if !l.sameInEveryBuild(t) {
		return false
	}
	part := wirePart{path: path, typ: t, offset: l.size}
	switch under := t.Underlying().(type) {
	case *types.Struct:
		for field := range under.Fields() {
			before := len(l.parts)
			if !l.add(field.Type(), path+"."+field.Name()) {
				return false
			}
			if field.Name() == "_" {
				l.parts = l.parts[:before]
			} else if !field.Exported() && l.reading {
				return false // binary.Read panics
			}
		}
		return true
	case *types.Array:
		if part.typ, part.count = under.Elem(), under.Len(); part.count == 0 {
			return false
		}
	}
	basic, ok := part.typ.Underlying().(*types.Basic)
	if !ok || !l.sameInEveryBuild(part.typ) || basic.Info()&(types.IsInteger|types.IsFloat|types.IsBoolean) == 0 {
		return false
	}
	switch basic.Kind() {
	case types.Int, types.Uint, types.Uintptr:
		return false
	case types.Float32:
		if l.array != nil {
			return false
		}
		part.widened = strings.Contains(path, ".") || !types.Identical(t, basic)
	}
	l.parts = append(l.parts, part)
	l.size += l.pkg.Sizes.Sizeof(basic) * max(part.count, 1)
	return true
}

func (l *wireLayout) sameInEveryBuild(t types.Type) bool {
	named, ok := t.(interface{ Obj() *types.TypeName })
	return !ok || !l.declaredPerBuild(named.Obj(), l.file)
}

// statements returns the code that moves every part between v and the array b.
func (l *wireLayout) statements() string {
	var lines []string
	for _, p := range l.parts {
		width, at := l.pkg.Sizes.Sizeof(p.typ), strconv.FormatInt(p.offset, 10)
		switch {
		case p.count == 0 && !l.slice:
			lines = append(lines, l.move(p.path, p, at, width))
		case types.Identical(p.typ, types.Typ[types.Byte]) && l.reading:
			lines = append(lines, fmt.Sprintf("%s(%s[:], %s)", l.builtin("copy"), p.path, bytesFrom(at)))
		case types.Identical(p.typ, types.Typ[types.Byte]):
			lines = append(lines, fmt.Sprintf("%s(%s, %s[:])", l.builtin("copy"), bytesFrom(at), p.path))
		default:
			at = strings.TrimPrefix(fmt.Sprintf("%s+%d*i", at, width), "0+")
			lines = append(lines, "for i := range "+p.path+" {\n"+l.move(p.path+"[i]", p, at, width)+"\n}")
		}
	}
	return strings.Join(append(lines, ""), "\n")
}

func bytesFrom(at string) string {
	if at == "0" {
		return "b[:]"
	}
	return "b[" + at + ":]"
}

// move returns the statement that decodes or encodes one number or bool.
func (l *wireLayout) move(place string, p wirePart, at string, width int64) string {
	t := p.typ
	bits := strconv.FormatInt(8*width, 10)
	wire := types.Universe.Lookup("uint" + bits).Type()
	convert := func(text string, from, to types.Type) string {
		if types.Identical(from, to) {
			return text
		}
		return l.streamType(to) + "(" + text + ")"
	}
	value := place
	if l.reading {
		if value = "b[" + at + "]"; width > 1 {
			value = l.std("encoding/binary", l.order) + ".Uint" + bits + "(" + bytesFrom(at) + ")"
		}
	}
	switch {
	case isBasic(t, types.IsBoolean) && l.reading:
		return place + " = " + value + " != 0"
	case isBasic(t, types.IsBoolean):
		return "if " + place + " {\nb[" + at + "] = 1\n}"
	case p.widened && l.reading:
		return place + " = " + l.streamType(t) + "(" + l.builtin("float64") + "(" + l.std("math", "Float32frombits") + "(" + value + ")))"
	case p.widened:
		value = l.std("math", "Float32bits") + "(" + l.builtin("float32") + "(" + l.builtin("float64") + "(" + value + ")))"
	case isBasic(t, types.IsFloat) && l.reading:
		return place + " = " + convert(l.std("math", "Float"+bits+"frombits")+"("+value+")", t.Underlying(), t)
	case l.reading:
		return place + " = " + convert(value, wire, t)
	case isBasic(t, types.IsFloat):
		value = l.std("math", "Float"+bits+"bits") + "(" + convert(value, t, t.Underlying()) + ")"
	default:
		value = convert(value, t, wire)
	}
	if width == 1 {
		return "b[" + at + "] = " + value
	}
	return l.std("encoding/binary", l.order) + ".PutUint" + bits + "(" + bytesFrom(at) + ", " + value + ")"
}

// replaceCall makes the call one to a function with the given body.
func (l *wireLayout) replaceCall(call *ast.CallExpr, verb, stream, body string) {
	t := l.info.TypeOf(call.Args[2])
	if l.array != nil {
		t = types.NewPointer(l.info.TypeOf(l.array.X))
		l.insert(l.array.Pos(), "&")
		l.replaceRange(l.array.Lbrack, l.array.End(), "")
	}
	name, order := strings.ToLower(verb)+typeWord(t), strings.ToLower(strings.TrimSuffix(l.order, "Endian"))
	buffer := fmt.Sprintf("var b [%d]%s", l.size, l.builtin("byte"))
	if l.slice {
		buffer = fmt.Sprintf("b := %s([]byte, %s(v))", l.builtin("make"), strings.TrimPrefix(fmt.Sprintf("%d*%s", l.size, l.builtin("len")), "1*"))
		body = strings.NewReplacer("b[:]", "b", "v[:]", "v").Replace(body)
	}
	name = l.helper(
		fmt.Sprintf("NAME is binary.%s for a %s-endian %s, without the interfaces that move its arguments to the heap.", verb, order, l.streamType(pointee(t))),
		fmt.Sprintf("func NAME(%s, v %s) %s {\n%s\n%s\n}", stream, l.streamType(t), l.builtin("error"), buffer, body),
		name, name+l.order[:1]+"E")
	l.replace(call.Fun, name)
	l.replaceRange(call.Args[1].Pos(), call.Args[2].Pos(), "")
}

func directDecode(c *change, call *ast.CallExpr, known narrowed) error {
	l, err := c.layoutOf(call, true)
	if err != nil {
		return err
	}
	var reader, read string
	if t := known.typeOf(c.unit, call.Args[0]); c.transparent(t) {
		reader, read = c.streamType(t), c.readFull(t)
	} else if c.site.Cause == result.Library {
		return declinef("%s is not known to be a reader in memory", c.brief(call.Args[0]))
	} else {
		reader, read = c.std("io", "Reader"), c.std("io", "ReadFull")
	}
	l.replaceCall(call, "Read", "r "+reader, "if _, err := "+read+"(r, b[:]); err != nil {\nreturn err\n}\n"+l.statements()+"return nil")
	return nil
}

func directEncode(c *change, call *ast.CallExpr, known narrowed) error {
	l, err := c.layoutOf(call, false)
	if err != nil {
		return err
	}
	var writer string
	if t := known.typeOf(c.unit, call.Args[0]); c.transparent(t) {
		writer = c.streamType(t)
	} else if c.site.Cause == result.Library {
		return declinef("%s is not known to be a writer in memory", c.brief(call.Args[0]))
	} else {
		writer = c.std("io", "Writer")
	}
	l.replaceCall(call, "Write", "w "+writer, l.statements()+"_, err := w.Write(b[:])\nreturn err")
	return nil
}

// directVarint decodes a well-formed varint itself. Any other is read again by
// package binary, from a copy of the reader, since only it has the right error.
func directVarint(c *change, call *ast.CallExpr, known narrowed) error {
	t := known.typeOf(c.unit, call.Args[0])
	if !c.transparent(t) || types.Unalias(pointee(t)).(*types.Named).Obj().Pkg() == c.pkg.Types {
		return declinef("%s is not known to be a standard reader in memory", c.brief(call.Args[0]))
	}
	model, result, value := "ReadUvarint", c.builtin("uint64"), "x"
	if c.callee(call) == "encoding/binary.ReadVarint" {
		model, result, value = "ReadVarint", c.builtin("int64"), "int64(x>>1) ^ -int64(x&1)"
	}
	reader := c.streamType(t)
	c.replace(call.Fun, c.helper("NAME is binary."+model+" for a "+reader+". With no interface in between, r can stay on the stack.",
		`func NAME(r `+reader+`) (`+result+`, `+c.builtin("error")+`) {
start := *r
var x uint64
for shift := 0; shift < 63; shift += 7 {
b, err := r.ReadByte()
if err != nil && shift == 0 {
return 0, err
} else if err != nil {
break
}
x |= uint64(b&0x7f) << shift
if b < 0x80 {
return `+value+`, nil
}
}
// The number is cut short or very long, and only this copy escapes.
again := start
n, err := `+c.std("encoding/binary", model)+`(&again)
*r = again
return n, err
}`, camel(model), camel(model, typeWord(t))))
	return nil
}
