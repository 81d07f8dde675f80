package rewrite

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/result"
)

var concreteType = &Rule{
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
	forms:     []form{callConcrete},
	unescapes: true,
}

// callConcrete narrows the interfaces around the site, and then replaces the
// library calls that would put their operands into interfaces again.
func callConcrete(c *change) error {
	calls := c.callsAroundSite()
	known, reason := c.narrow(calls)
	if cause := c.site.Cause; cause != result.InterfaceCall && cause != result.Boxed && cause != "" {
		reason = nil // the interface is not what the site is about
	}
	var done []string
	for _, v := range known.variables() {
		done = append(done, "declare "+v.Name()+" as "+c.shortType(known[v]))
		calls = appendCalls(calls, c.uses(v)...)
	}
	var replaced []ast.Node
	for _, at := range calls {
		call := at.Node().(*ast.CallExpr)
		replace, ok := directCalls[c.callee(call)]
		nested := slices.ContainsFunc(replaced, func(n ast.Node) bool { return within(n.Pos(), call) || within(call.Pos(), n) })
		if !ok || nested || runsLater(at) || is[*types.Tuple](c.info.TypeOf(call.Args[0])) || editable(c.fileOf(call.Pos())) != nil {
			continue
		}
		leave := c.visit(at)
		if err := replace(c, call, known); err == nil {
			replaced = append(replaced, call)
			if text := "do without " + c.text(call.Fun); !slices.Contains(done, text) {
				done = append(done, text)
			}
		} else if reason == nil {
			reason = err
		}
		leave()
	}
	if len(done) == 0 {
		return cmp.Or(reason, ErrNoMatch)
	}
	c.describef("%s", strings.Join(done, ", and "))
	return nil
}

// callsAroundSite returns the call that the site is, and those that get its value.
func (c *change) callsAroundSite() []cursor {
	var calls []cursor
	if is[*ast.CallExpr](c.at.Node()) {
		calls = append(calls, c.at)
	}
	calls = appendCalls(calls, append(c.hints(), c.at)...)
	variables := c.suspects()
	// What goes for one call on a stream goes for the others.
	if call, ok := c.at.Node().(*ast.CallExpr); ok && directCalls[c.callee(call)] != nil && c.local(sliced(call.Args[0])) != nil {
		variables = append(variables, c.local(sliced(call.Args[0])))
	}
	for _, v := range variables {
		calls = appendCalls(calls, c.uses(v)...)
	}
	return calls
}

func appendCalls(calls []cursor, arguments ...cursor) []cursor {
	for _, arg := range arguments {
		if role(arg) == edge.SelectorExpr_X && role(arg.Parent()) != edge.CallExpr_Fun {
			arg = arg.Parent() // as in &hdr.Size
		}
		if arg = widened(arg); role(arg) == edge.CallExpr_Args && !slices.Contains(calls, arg.Parent()) {
			calls = append(calls, arg.Parent())
		}
	}
	return calls
}

// directCalls holds, by callee, what replaces a call.
// Each records edits only if it succeeds.
var directCalls = map[string]func(*change, *ast.CallExpr, narrowed) error{
	"io.ReadFull":           directReadFull,
	"io.WriteString":        directWriteString,
	"encoding/binary.Read":  directDecode,
	"encoding/binary.Write": directEncode,
}

// inMemory reports whether t points to one of the standard streams in memory. Their
// methods keep no argument, run no other code, and all have pointer receivers.
func inMemory(t types.Type) bool {
	return is[*types.Pointer](types.Unalias(t)) &&
		slices.ContainsFunc([]string{"bytes.Buffer", "bytes.Reader", "strings.Reader", "strings.Builder"}, func(name string) bool { return isNamed(pointee(t), name) })
}

func directReadFull(c *change, call *ast.CallExpr, known narrowed) error {
	reader := known.typeOf(c.unit, call.Args[0])
	if !inMemory(reader) {
		return declinef("%s is not known to be a reader in memory", c.brief(call.Args[0]))
	}
	c.replace(call.Fun, c.readFull(reader))
	return nil
}

// readFull returns the name of an io.ReadFull for one type of reader. It makes the
// same calls of Read. One would not do, since the one that fails also changes a bytes.Buffer.
func (c *change) readFull(reader types.Type) string {
	name := c.streamType(reader)
	pkg, _, _ := strings.Cut(name[1:], ".")
	return c.helper("NAME is io.ReadFull for a "+name+". With no interface in between, r and p can stay on the stack.",
		`func NAME(r `+name+`, p []`+c.builtin("byte")+`) (`+c.builtin("int")+`, `+c.builtin("error")+`) {
			n := 0
			for n < `+c.builtin("len")+`(p) {
				got, err := r.Read(p[n:])
				n += got
				if err != nil && n < len(p) {
					if n > 0 && err == `+c.std("io", "EOF")+` {
						err = `+c.std("io", "ErrUnexpectedEOF")+`
					}
					return n, err
				}
			}
			return n, nil
		}`, "readFull", camel("readFull", typeWord(reader)), camel("readFull", pkg, typeWord(reader)))
}

// streamType spells a type that is inMemory, and imports its package.
func (c *change) streamType(t types.Type) string {
	name := types.Unalias(pointee(t)).(*types.Named).Obj()
	return "*" + c.std(name.Pkg().Path(), name.Name())
}

// receiverText spells e before a dot, where &x can be x.
func (u unit) receiverText(e ast.Expr) string {
	if address, ok := e.(*ast.UnaryExpr); ok && u.variable(address.X) != nil {
		e = address.X
	}
	return u.operand(e, token.HighestPrec)
}

// directWriteString makes the call that io.WriteString would.
func directWriteString(c *change, call *ast.CallExpr, known narrowed) error {
	if !inMemory(known.typeOf(c.unit, call.Args[0])) {
		return declinef("%s is not known to be a writer in memory", c.brief(call.Args[0]))
	}
	// The second argument is left alone, since it may be a site too.
	c.replaceRange(call.Pos(), call.Args[1].Pos(), c.receiverText(call.Args[0])+".WriteString(")
	return nil
}
