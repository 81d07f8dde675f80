package rewrite

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/result"
)

// splitConstructor moves the body to a function that fills in a struct. That
// is safe because the site runs at most once in a call, so one zeroed struct can be
// made in advance, and nothing in the body can see the extra frame. The struct is
// small, since it may land in any caller's frame, or be made for a call that fails.
func splitConstructor(c *change) error {
	t, k, ok := c.returnedStruct()
	e, _ := c.at.Node().(ast.Expr)
	decl := c.fn.Decl
	if !ok || !c.makesPointer(e) || c.callersLetItGo() || slices.ContainsFunc(c.ways(), func(way result.Way) bool { return way.Cause != result.Returned }) {
		return ErrNoMatch
	}
	switch {
	case isGeneric(c.fn) || decl.Doc != nil && strings.Contains(c.text(decl.Doc), "//go:"):
		return declinef("%s is generic, or has a compiler directive", c.fn.Name())
	case !c.fits(t, maxUnescaped):
		return declinef("the struct is too large for every caller's stack")
	case c.seesCallers(decl.Body):
		return declinef("%s may depend on its place on the stack", c.fn.Name())
	case repeats(c.at, decl.Body.Pos()) || hasGoto(c.fn.Cursor):
		return declinef("%s may run more than once in a call", c.brief(e))
	}
	for at, ret := range nodes[*ast.ReturnStmt](c.fn.Cursor) {
		if funcOf(at) != c.fn.Cursor || len(ret.Results) == 0 {
			continue
		}
		if other := ret.Results[min(k, len(ret.Results)-1)]; other != e && !c.info.Types[other].IsNil() && (c.local(other) == nil || c.local(other) != c.siteVariable()) {
			return declinef("%s would pay for a struct that it does not use", c.brief(ret))
		}
	}
	receiver, forwarded, ok := c.forwarding(decl)
	if !ok {
		return declinef("a parameter of %s has no name", c.fn.Name())
	}
	name, err := c.fillInPlace(e, t)
	if err != nil {
		return err
	}
	typeName := c.globalType(t)
	params := strings.TrimSpace(c.file.Between(decl.Type.Params.Opening+1, decl.Type.Params.Closing))
	wishes := []string{camel("init", typeWord(t)), camel(decl.Name.Name, "into")}
	if !strings.HasPrefix(camel(decl.Name.Name), "new") {
		wishes = wishes[1:]
	} else if made := decl.Name.Name[len("new"):]; strings.EqualFold(made, typeWord(t)) {
		wishes[0] = "init" + made // as in initJSONEncoder
	}
	c.movesCodeOutOf(decl)
	inner := c.freshGlobal(wishes...)
	c.insert(decl.Body.Lbrace+1, "\nreturn "+receiver+inner+"("+strings.Join(append([]string{c.builtin("new") + "(" + typeName + ")"}, forwarded...), ", ")+")\n}\n\n"+
		commentLines(inner+" does the work of "+decl.Name.Name+", which is kept small enough to inline so that the "+typeName+" can stay on its caller's stack.")+
		c.file.Between(decl.Pos(), decl.Name.Pos())+inner+"("+name+" *"+typeName+", "+params+") "+c.text(decl.Type.Results)+" {")
	c.describef("split %s so that it inlines", c.fn.Name())
	return nil
}

// forwarding returns how a function passes on its receiver, with a dot, and its parameters.
func (u unit) forwarding(decl *ast.FuncDecl) (receiver string, args []string, ok bool) {
	sig := u.info.Defs[decl.Name].Type().(*types.Signature)
	for v := range sig.Params().Variables() {
		args = append(args, v.Name())
	}
	ok = !slices.Contains(args, "") && !slices.Contains(args, "_")
	if sig.Variadic() {
		args[len(args)-1] += "..."
	}
	if recv := sig.Recv(); recv != nil {
		receiver, ok = recv.Name()+".", ok && recv.Name() != "" && recv.Name() != "_"
	}
	return receiver, args, ok
}

// fillInPlace makes the site fill a zeroed struct, and returns the pointer's name.
func (c *change) fillInPlace(e ast.Expr, t types.Type) (string, error) {
	value := c.pointedValue(e)
	if v, def, ok := c.soleDeclaration(c.at); ok && def.Parent().Node() == c.fn.Decl.Body {
		if hidden := c.lookup(v.Name(), def.Node().Pos()); hidden != nil && c.refersTo(c.fn.Decl, hidden) {
			return "", declinef("%s cannot become a parameter", v.Name())
		}
		if strings.HasSuffix(value, "{}") && !c.commented(def.Node()) {
			c.remove(def.Node())
		} else {
			c.replace(def.Node(), "*"+v.Name()+" = "+value)
		}
		return v.Name(), nil
	}
	alone := false
	switch stmt := c.at.Parent().Node().(type) {
	case *ast.ReturnStmt:
		alone = !slices.ContainsFunc(stmt.Results, func(other ast.Expr) bool { return other != e && c.effects(other) != 0 })
	case *ast.AssignStmt:
		alone = len(stmt.Lhs) == 1 && is[*ast.Ident](stmt.Lhs[0])
	}
	if !alone {
		return "", declinef("%s cannot move to a statement of its own", c.brief(e))
	}
	name := c.fresh(camel(typeWord(t))[:1], camel(typeWord(t)), "dst")
	c.insertBefore(c.at.Parent(), "*"+name+" = "+value)
	c.replace(e, name)
	return name, nil
}
