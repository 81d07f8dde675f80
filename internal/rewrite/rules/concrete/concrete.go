// Package concrete is a rule of unheap fix: call the concrete type, not an interface that hides it.
package concrete

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/stdlib"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/rewrite"
)

var Rule = &rewrite.Rule{
	Name:  "concrete",
	Title: "Call the concrete type, not an interface that hides it",
	Manual: `The compiler cannot see through an interface, so the value in it and the
arguments of its methods go to the heap. Where the type is a bytes.Buffer, a
strings.Builder or a reader of bytes or strings, the rule calls it directly.

	io.ReadFull(in, p)                    →  readFull(in, p)
	binary.Read(r, binary.BigEndian, &n)  →  readUint32(r, &n)
	binary.Write(w, binary.BigEndian, n)  →  writeUint32(w, n)
	io.WriteString(&buf, s)               →  buf.WriteString(s)
	func emit(w io.Writer)                →  func emit(w *bytes.Buffer)

The small functions on the right are added to the package, once each. They read
and write the same bytes, and return the same errors on short input. Of package
binary's calls, only those for one integer are replaced.

A parameter changes its type only if that is an interface of package io, and the
function is unexported, is never used as a value, and gets that one type from
every caller, tests included. It is declined if the function compares the
parameter, assigns it or asserts its type.`,
	Forms: []rewrite.Form{callConcrete},
}

// callConcrete narrows the interfaces around the site, and then replaces the
// library calls that would put their operands into interfaces again.
func callConcrete(c *rewrite.Change) error {
	var streams []*types.Var
	// What goes for one call on a stream goes for the others.
	if call, ok := c.At.Node().(*ast.CallExpr); ok && directCalls[c.Callee(call)] != nil && c.Local(syntax.Sliced(call.Args[0])) != nil {
		streams = append(streams, c.Local(syntax.Sliced(call.Args[0])))
	}
	calls := c.CallsAroundSite(streams...)
	known, reason := narrow(c, calls)
	if cause := c.Site.Cause; cause != result.InterfaceCall && cause != result.Boxed && cause != "" {
		reason = nil // the interface is not what the site is about
	}
	var done []string
	for _, v := range known.variables() {
		done = append(done, "declare "+v.Name()+" as "+c.ShortType(known[v]))
		calls = syntax.AppendCalls(calls, c.Uses(v)...)
	}
	var replaced []ast.Node
	for _, at := range calls {
		call := at.Node().(*ast.CallExpr)
		replace, ok := directCalls[c.Callee(call)]
		nested := slices.ContainsFunc(replaced, func(n ast.Node) bool { return syntax.Within(n.Pos(), call) || syntax.Within(call.Pos(), n) })
		if !ok || nested || syntax.RunsLater(at) || syntax.Is[*types.Tuple](c.Info.TypeOf(call.Args[0])) || rewrite.Editable(c.FileOf(call.Pos())) != nil {
			continue
		}
		leave := c.Visit(at)
		if err := replace(c, call, known); err == nil {
			replaced = append(replaced, call)
			if text := "do without " + c.Text(call.Fun); !slices.Contains(done, text) {
				done = append(done, text)
			}
		} else if reason == nil {
			reason = err
		}
		leave()
	}
	if len(done) == 0 {
		return cmp.Or(reason, rewrite.ErrNoMatch)
	}
	c.Describef("%s", strings.Join(done, ", and "))
	return nil
}

// directCalls holds, by callee, what replaces a call.
// Each records edits only if it succeeds.
var directCalls = map[string]func(*rewrite.Change, *ast.CallExpr, narrowed) error{
	"io.ReadFull":           directReadFull,
	"io.WriteString":        directWriteString,
	"encoding/binary.Read":  directDecode,
	"encoding/binary.Write": directEncode,
}

func directReadFull(c *rewrite.Change, call *ast.CallExpr, known narrowed) error {
	reader := known.typeOf(c.Package, call.Args[0])
	if !stdlib.InMemory(reader) {
		return rewrite.Declinef("%s is not known to be a reader in memory", c.Brief(call.Args[0]))
	}
	c.Replace(call.Fun, readFull(c, reader))
	return nil
}

// readFull returns the name of an io.ReadFull for one type of reader. It makes the
// same calls of Read. One would not do, since the one that fails also changes a bytes.Buffer.
func readFull(c *rewrite.Change, reader types.Type) string {
	name := streamType(c, reader)
	pkg, _, _ := strings.Cut(name[1:], ".")
	return c.Helper("NAME is io.ReadFull for a "+name+". With no interface in between, r and p can stay on the stack.",
		`func NAME(r `+name+`, p []`+c.Builtin("byte")+`) (`+c.Builtin("int")+`, `+c.Builtin("error")+`) {
			n := 0
			for n < `+c.Builtin("len")+`(p) {
				got, err := r.Read(p[n:])
				n += got
				if err != nil && n < len(p) {
					if n > 0 && err == `+c.Std("io", "EOF")+` {
						err = `+c.Std("io", "ErrUnexpectedEOF")+`
					}
					return n, err
				}
			}
			return n, nil
		}`, "readFull", rewrite.Camel("readFull", rewrite.TypeWord(reader)), rewrite.Camel("readFull", pkg, rewrite.TypeWord(reader)))
}

// streamType spells a type that is a stream in memory, and imports its package.
func streamType(c *rewrite.Change, t types.Type) string {
	name := types.Unalias(syntax.Pointee(t)).(*types.Named).Obj()
	return "*" + c.Std(name.Pkg().Path(), name.Name())
}

// receiverText spells e before a dot, where &x can be x.
func receiverText(p facts.Package, e ast.Expr) string {
	if address, ok := e.(*ast.UnaryExpr); ok && p.Variable(address.X) != nil {
		e = address.X
	}
	return p.Operand(e, token.HighestPrec)
}

// directWriteString makes the call that io.WriteString would.
func directWriteString(c *rewrite.Change, call *ast.CallExpr, known narrowed) error {
	if !stdlib.InMemory(known.typeOf(c.Package, call.Args[0])) {
		return rewrite.Declinef("%s is not known to be a writer in memory", c.Brief(call.Args[0]))
	}
	// The second argument is left alone, since it may be a site too.
	c.ReplaceRange(call.Pos(), call.Args[1].Pos(), receiverText(c.Package, call.Args[0])+".WriteString(")
	return nil
}

// A wireNumber is the one integer that a call of binary.Read or binary.Write moves.
//
// The function that replaces the call is safe because it does what package binary
// does for such a number: one ReadFull or one Write of its bytes, and no store
// unless the read succeeds. It takes just that type, so it stops compiling if the
// type changes. A struct is left alone, since a field added later would be missed.
type wireNumber struct {
	*rewrite.Change
	call  *ast.CallExpr
	order string // "BigEndian" or "LittleEndian"
	typ   types.Type
	size  int64
}

func wireNumberOf(c *rewrite.Change, call *ast.CallExpr, t types.Type, known narrowed) (wireNumber, error) {
	n := wireNumber{Change: c, call: call, typ: t}
	if sel, ok := call.Args[1].(*ast.SelectorExpr); ok {
		if v := c.Variable(sel.Sel); v != nil && v.Pkg().Path() == "encoding/binary" {
			n.order = v.Name()
		}
	}
	if n.order == "" {
		return n, rewrite.Declinef("the byte order %s is not fixed", c.Brief(call.Args[1]))
	}
	basic, ok := types.Unalias(t).(*types.Basic)
	if !ok || !syntax.IsBasic(t, types.IsInteger) || basic.Kind() == types.Int || basic.Kind() == types.Uint || basic.Kind() == types.Uintptr || c.TypeVaries(syntax.Sliced(call.Args[2])) {
		return n, rewrite.Declinef("%s is not one plain integer, the same in every build", c.Brief(call.Args[2]))
	}
	// For any other stream the bytes still go to the heap, and only the number does not.
	if c.Site.Cause == result.Library && !stdlib.InMemory(known.typeOf(c.Package, call.Args[0])) {
		return n, rewrite.Declinef("%s is not known to be in memory", c.Brief(call.Args[0]))
	}
	n.typ, n.size = basic, c.Pkg.Sizes.Sizeof(t)
	return n, nil
}

// stream spells the type of the stream: its own if it is in memory, or else iface.
func (n wireNumber) stream(known narrowed, iface string) string {
	if t := known.typeOf(n.Package, n.call.Args[0]); stdlib.InMemory(t) {
		return streamType(n.Change, t)
	}
	return n.Std("io", iface)
}

// unsigned returns the type that package binary's methods take for the number.
func (n wireNumber) unsigned() types.Type {
	return types.Universe.Lookup(fmt.Sprint("uint", 8*n.size)).Type()
}

func (n wireNumber) convert(text string, to types.Type) string {
	if syntax.IsBasic(n.typ, types.IsUnsigned) {
		return text
	}
	return n.Builtin(to.String()) + "(" + text + ")"
}

// replaceCall makes the call one to a function with the given parameters and body.
func (n wireNumber) replaceCall(verb, params, body string) {
	name, order := strings.ToLower(verb)+rewrite.TypeWord(n.typ), strings.ToLower(strings.TrimSuffix(n.order, "Endian"))
	name = n.Helper(
		fmt.Sprintf("NAME is binary.%s for a %s-endian %s, without the interfaces that move its arguments to the heap.", verb, order, n.Builtin(n.typ.String())),
		fmt.Sprintf("func NAME(%s) %s {\nvar b [%d]%s\n%s\n}", params, n.Builtin("error"), n.size, n.Builtin("byte"), body),
		name, name+n.order[:1]+"E")
	n.Replace(n.call.Fun, name)
	n.ReplaceRange(n.call.Args[1].Pos(), n.call.Args[2].Pos(), "")
}

func directDecode(c *rewrite.Change, call *ast.CallExpr, known narrowed) error {
	address, ok := ast.Unparen(call.Args[2]).(*ast.UnaryExpr)
	if !ok || address.Op != token.AND {
		return rewrite.Declinef("%s is not the address of a variable, and so may be nil", c.Brief(call.Args[2]))
	}
	n, err := wireNumberOf(c, call, c.Info.TypeOf(address.X), known)
	if err != nil {
		return err
	}
	read, value := c.Std("io", "ReadFull"), "b[0]"
	if t := known.typeOf(c.Package, call.Args[0]); stdlib.InMemory(t) {
		read = readFull(c, t)
	}
	if n.size > 1 {
		value = c.Std("encoding/binary", n.order) + "." + rewrite.TypeWord(n.unsigned()) + "(b[:])"
	}
	n.replaceCall("Read", "r "+n.stream(known, "Reader")+", v *"+n.typ.String(),
		"if _, err := "+read+"(r, b[:]); err != nil {\nreturn err\n}\n*v = "+n.convert(value, n.typ)+"\nreturn nil")
	return nil
}

func directEncode(c *rewrite.Change, call *ast.CallExpr, known narrowed) error {
	n, err := wireNumberOf(c, call, c.Info.TypeOf(call.Args[2]), known)
	if err != nil {
		return err
	}
	value := n.convert("v", n.unsigned())
	put := "b[0] = " + value
	if n.size > 1 {
		put = c.Std("encoding/binary", n.order) + ".Put" + rewrite.TypeWord(n.unsigned()) + "(b[:], " + value + ")"
	}
	n.replaceCall("Write", "w "+n.stream(known, "Writer")+", v "+n.typ.String(), put+"\n_, err := w.Write(b[:])\nreturn err")
	return nil
}
