package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/unheap/unheap/internal/result"
)

// A wireNumber is the one integer that a call of binary.Read or binary.Write moves.
//
// The function that replaces the call is safe because it does what package binary
// does for such a number: one ReadFull or one Write of its bytes, and no store
// unless the read succeeds. It takes just that type, so it stops compiling if the
// type changes. A struct is left alone, since a field added later would be missed.
type wireNumber struct {
	*change
	call  *ast.CallExpr
	order string // "BigEndian" or "LittleEndian"
	typ   types.Type
	size  int64
}

func (c *change) wireNumberOf(call *ast.CallExpr, t types.Type, known narrowed) (wireNumber, error) {
	n := wireNumber{change: c, call: call, typ: t}
	if sel, ok := call.Args[1].(*ast.SelectorExpr); ok {
		if v := c.variable(sel.Sel); v != nil && v.Pkg().Path() == "encoding/binary" {
			n.order = v.Name()
		}
	}
	if n.order == "" {
		return n, declinef("the byte order %s is not fixed", c.brief(call.Args[1]))
	}
	basic, ok := types.Unalias(t).(*types.Basic)
	if !ok || !isBasic(t, types.IsInteger) || basic.Kind() == types.Int || basic.Kind() == types.Uint || basic.Kind() == types.Uintptr || c.typeVaries(sliced(call.Args[2])) {
		return n, declinef("%s is not one plain integer, the same in every build", c.brief(call.Args[2]))
	}
	// For any other stream the bytes still go to the heap, and only the number does not.
	if c.site.Cause == result.Library && !inMemory(known.typeOf(c.unit, call.Args[0])) {
		return n, declinef("%s is not known to be in memory", c.brief(call.Args[0]))
	}
	n.typ, n.size = basic, c.pkg.Sizes.Sizeof(t)
	return n, nil
}

// stream spells the type of the stream: its own if it is in memory, or else iface.
func (n wireNumber) stream(known narrowed, iface string) string {
	if t := known.typeOf(n.unit, n.call.Args[0]); inMemory(t) {
		return n.streamType(t)
	}
	return n.std("io", iface)
}

// unsigned returns the type that package binary's methods take for the number.
func (n wireNumber) unsigned() types.Type {
	return types.Universe.Lookup(fmt.Sprint("uint", 8*n.size)).Type()
}

func (n wireNumber) convert(text string, to types.Type) string {
	if isBasic(n.typ, types.IsUnsigned) {
		return text
	}
	return n.builtin(to.String()) + "(" + text + ")"
}

// replaceCall makes the call one to a function with the given parameters and body.
func (n wireNumber) replaceCall(verb, params, body string) {
	name, order := strings.ToLower(verb)+typeWord(n.typ), strings.ToLower(strings.TrimSuffix(n.order, "Endian"))
	name = n.helper(
		fmt.Sprintf("NAME is binary.%s for a %s-endian %s, without the interfaces that move its arguments to the heap.", verb, order, n.builtin(n.typ.String())),
		fmt.Sprintf("func NAME(%s) %s {\nvar b [%d]%s\n%s\n}", params, n.builtin("error"), n.size, n.builtin("byte"), body),
		name, name+n.order[:1]+"E")
	n.replace(n.call.Fun, name)
	n.replaceRange(n.call.Args[1].Pos(), n.call.Args[2].Pos(), "")
}

func directDecode(c *change, call *ast.CallExpr, known narrowed) error {
	address, ok := ast.Unparen(call.Args[2]).(*ast.UnaryExpr)
	if !ok || address.Op != token.AND {
		return declinef("%s is not the address of a variable, and so may be nil", c.brief(call.Args[2]))
	}
	n, err := c.wireNumberOf(call, c.info.TypeOf(address.X), known)
	if err != nil {
		return err
	}
	read, value := c.std("io", "ReadFull"), "b[0]"
	if t := known.typeOf(c.unit, call.Args[0]); inMemory(t) {
		read = c.readFull(t)
	}
	if n.size > 1 {
		value = c.std("encoding/binary", n.order) + "." + typeWord(n.unsigned()) + "(b[:])"
	}
	n.replaceCall("Read", "r "+n.stream(known, "Reader")+", v *"+n.typ.String(),
		"if _, err := "+read+"(r, b[:]); err != nil {\nreturn err\n}\n*v = "+n.convert(value, n.typ)+"\nreturn nil")
	return nil
}

func directEncode(c *change, call *ast.CallExpr, known narrowed) error {
	n, err := c.wireNumberOf(call, c.info.TypeOf(call.Args[2]), known)
	if err != nil {
		return err
	}
	value := n.convert("v", n.unsigned())
	put := "b[0] = " + value
	if n.size > 1 {
		put = c.std("encoding/binary", n.order) + ".Put" + typeWord(n.unsigned()) + "(b[:], " + value + ")"
	}
	n.replaceCall("Write", "w "+n.stream(known, "Writer")+", v "+n.typ.String(), put+"\n_, err := w.Write(b[:])\nreturn err")
	return nil
}
