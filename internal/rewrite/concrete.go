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
arguments of its methods go to the heap. Where the type is known, the rule calls
it directly.

	io.ReadFull(in, p)                      →  readFull(in, p)
	binary.Read(r, binary.BigEndian, &n)    →  readUint32(r, &n)
	binary.Write(w, binary.BigEndian, hdr)  →  writeHeader(w, hdr)
	binary.ReadUvarint(r)                   →  readUvarint(r)
	io.WriteString(&buf, s)                 →  buf.WriteString(s)
	io.Copy(w, bytes.NewReader(p))          →  bytes.NewReader(p).WriteTo(w)
	func emit(w io.Writer)                  →  func emit(w *bytes.Buffer)

The small functions on the right are added to the package, once each. They read
and write the same bytes, and return the same errors on short input.

A parameter changes its type only if the function is unexported, is never used
as a value, and gets that one type from every caller, tests included. It is
declined if the function compares the parameter, assigns it or asserts its type.`,
	forms: []form{callConcrete},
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
	"io.ReadFull":                 directReadFull,
	"io.ReadAtLeast":              directReadAtLeast,
	"io.WriteString":              directWriteString,
	"io.Copy":                     directCopy,
	"encoding/binary.Read":        directDecode,
	"encoding/binary.Write":       directEncode,
	"encoding/binary.ReadUvarint": directVarint,
	"encoding/binary.ReadVarint":  directVarint,
}

// transparent reports whether the compiler is likely to see that t's Read and
// Write keep nothing: t works in memory, or belongs to this package.
func (c *change) transparent(t types.Type) bool {
	named, ok := types.Unalias(pointee(t)).(*types.Named)
	if !ok || types.IsInterface(t) {
		return false
	}
	return named.Obj().Pkg() == c.pkg.Types && isGlobal(named.Obj()) && named.TypeArgs().Len() == 0 ||
		slices.ContainsFunc([]string{"bytes.Buffer", "bytes.Reader", "strings.Reader", "strings.Builder"}, func(name string) bool { return isNamed(named, name) })
}

func directReadFull(c *change, call *ast.CallExpr, known narrowed) error {
	reader := known.typeOf(c.unit, call.Args[0])
	if !c.transparent(reader) {
		return declinef("%s is not known to be a reader in memory", c.brief(call.Args[0]))
	}
	c.replace(call.Fun, c.readFull(reader))
	return nil
}

// readFull returns the name of an io.ReadFull for one type of reader.
func (c *change) readFull(reader types.Type) string {
	return c.readLoop(reader, "ReadFull", "", c.builtin("len")+"(p)", "")
}

// readLoop declares a function that reads until it has the bytes that it wants.
// One Read would not do, since the one that fails also changes a bytes.Buffer.
func (c *change) readLoop(reader types.Type, model, params, want, checks string) string {
	name := c.streamType(reader)
	return c.helper("NAME is io."+model+" for a "+name+". With no interface in between, r and p can stay on the stack.",
		`func NAME(r `+name+`, p []`+c.builtin("byte")+params+`) (`+c.builtin("int")+`, `+c.builtin("error")+`) {
			`+checks+`n := 0
			for n < `+want+` {
				got, err := r.Read(p[n:])
				n += got
				if err != nil && n < `+want+` {
					if n > 0 && err == `+c.std("io", "EOF")+` {
						err = `+c.std("io", "ErrUnexpectedEOF")+`
					}
					return n, err
				}
			}
			return n, nil
		}`, camel(model), camel(model, typeWord(reader)))
}

func directReadAtLeast(c *change, call *ast.CallExpr, known narrowed) error {
	reader := known.typeOf(c.unit, call.Args[0])
	if !c.transparent(reader) {
		return declinef("%s is not known to be a reader in memory", c.brief(call.Args[0]))
	}
	c.replace(call.Fun, c.readLoop(reader, "ReadAtLeast", ", least int", "least", "if "+c.builtin("len")+"(p) < least {\nreturn 0, "+c.std("io", "ErrShortBuffer")+"\n}\n"))
	return nil
}

// streamType spells a type at package level, and imports a standard package for it.
func (c *change) streamType(t types.Type) string {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		return "*" + c.streamType(pointer.Elem())
	}
	if named, ok := types.Unalias(t).(*types.Named); ok && named.Obj().Pkg() != nil && named.Obj().Exported() && named.TypeArgs().Len() == 0 {
		if listed := c.program.Listed(named.Obj().Pkg().Path()); listed != nil && listed.Standard && named.Obj().Pkg() != c.pkg.Types {
			return c.std(named.Obj().Pkg().Path(), named.Obj().Name())
		}
	}
	return c.globalType(t)
}

// hasStreamMethod reports whether a value of the concrete type t has a method
// with the signature that package io looks for.
func hasStreamMethod(t types.Type, name, signature string) bool {
	method := types.NewMethodSet(t).Lookup(nil, name)
	if method == nil || types.IsInterface(t) {
		return false
	}
	sig := method.Type().(*types.Signature)
	var parts []string
	for _, v := range slices.Concat(slices.Collect(sig.Params().Variables()), slices.Collect(sig.Results().Variables())) {
		parts = append(parts, v.Type().String())
	}
	return sig.Params().Len() == 1 && strings.Join(parts, " ") == signature
}

// receiverText spells e before a dot, where &x can be x.
func (u unit) receiverText(e ast.Expr) string {
	if address, ok := e.(*ast.UnaryExpr); ok && u.variable(address.X) != nil {
		e = address.X
	}
	return u.operand(e, token.HighestPrec)
}

func directWriteString(c *change, call *ast.CallExpr, known narrowed) error {
	if !hasStreamMethod(known.typeOf(c.unit, call.Args[0]), "WriteString", "string int error") {
		return declinef("%s is not known to have a WriteString method", c.brief(call.Args[0]))
	}
	// The second argument is left alone, since it may be a site too.
	c.replaceRange(call.Pos(), call.Args[1].Pos(), c.receiverText(call.Args[0])+".WriteString(")
	return nil
}

func directCopy(c *change, call *ast.CallExpr, known narrowed) error {
	dst, src := call.Args[0], call.Args[1]
	if !hasStreamMethod(known.typeOf(c.unit, src), "WriteTo", "io.Writer int64 error") {
		return declinef("%s is not known to have a WriteTo method", c.brief(src))
	}
	if address, ok := dst.(*ast.UnaryExpr); c.effects(dst) != 0 && c.effects(src) != 0 && (!ok || c.variable(address.X) == nil) {
		return declinef("%s and %s would be evaluated in the other order", c.brief(dst), c.brief(src))
	}
	c.replace(call, c.receiverText(src)+".WriteTo("+c.text(dst)+")")
	return nil
}
