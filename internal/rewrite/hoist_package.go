package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/unheap/unheap/internal/source"
)

func hoistToPackage(c *change) error {
	reason := ErrNoMatch
	for _, at := range c.hoistable() {
		e := at.Node().(ast.Expr)
		if !c.isFixed(e) {
			continue
		}
		lazy := c.effects(e)&panics != 0 && !c.cannotPanic(e)
		if lazy && !c.worthOnce(e) {
			reason = declinef("%s could panic, which at package level would stop the program", c.brief(e))
			continue
		}
		if reason = c.shareable(at); reason != nil {
			continue
		}
		if lazy {
			name := c.freshGlobal(c.globalNames(e)...)
			c.replace(e, name+"()")
			c.describef("make %s once, when it is first needed", c.brief(e))
			return c.declareOnce(name, c.info.TypeOf(e), "return "+c.standalone(e), e)
		}
		v, stmt := c.holder(at)
		name := c.globalFor(v, c.globalNames(e))
		var above, after string
		if v == nil {
			c.replace(e, name)
		} else {
			above, after = c.takeDeclaration(stmt)
		}
		c.describef("make %s once, as the package-level %s", c.brief(e), name)
		return c.declareEarly(above+"var "+name+" = "+c.standalone(e)+after, e)
	}
	return reason
}

// worthOnce reports whether a fixed expression that could panic is one of the
// user's own calls, or a regexp whose pattern is put together.
func (c *change) worthOnce(e ast.Expr) bool {
	if c.callee(e) == "regexp.MustCompile" {
		_, known := c.fixedString(e.(*ast.CallExpr).Args[0])
		return !known && c.allows("go1.21")
	}
	return c.callsOwn(e) && c.allows("go1.21")
}

// declareOnce declares a function that runs code at its first call. If that
// panics, every call does, and not the start of the program.
func (c *change) declareOnce(name string, t types.Type, code string, value ...ast.Node) error {
	c.needs("go1.21", "sync.OnceValue")
	return c.declareEarly("var "+name+" = "+c.std("sync", "OnceValue")+"(func() "+c.globalType(t)+" {\n"+code+"\n})", value...)
}

// callsOwn reports whether e calls a function of the user's, whose result
// depends on its arguments alone.
func (u unit) callsOwn(e ast.Expr) bool {
	call, ok := e.(*ast.CallExpr)
	return ok && u.bodyEffect(typeutil.StaticCallee(u.info, call))&^panics == 0
}

// isFixedVariable reports whether a package-level variable holds one constant
// from before the program starts.
func (u unit) isFixedVariable(v *types.Var) bool {
	return v.Pkg() == u.pkg.Types && !constrained(u.fileOf(v.Pos())) && u.info.Types[u.onlyValue(v)].Value != nil && !hasReferences(v.Type())
}

// isFixed reports whether e is made of constants by literals and pure calls.
func (c *change) isFixed(e ast.Expr) bool {
	fixed := true
	c.cursorOf(e).Inspect(nil, func(at cursor) bool {
		switch n := at.Node().(type) {
		case *ast.FuncLit:
			fixed = fixed && c.standsAlone(at, nil) && !c.seesCallers(n.Body) && role(at) != edge.CallExpr_Fun
			return false
		case *ast.CallExpr:
			_, known := c.contractOf(n)
			_, converts := c.conversion(n)
			fixed = fixed && (known && c.callEffect(n)&stores == 0 || converts || c.callsOwn(n) || c.info.Types[n].Value != nil || strings.HasPrefix(c.callee(n), "fmt.") && c.callEffect(n) == 0)
		case *ast.Ident:
			obj := c.info.Uses[n]
			switch v, isVar := obj.(*types.Var); {
			case obj == nil || isVar && v.IsField() || is[*types.PkgName](obj) || is[*types.Func](obj):
			case obj.Pkg() == nil || isGlobal(obj):
				fixed = fixed && (!isVar || c.isFixedVariable(v))
			default:
				fixed = fixed && c.localConstant(obj) != nil
			}
		}
		return fixed
	})
	return fixed
}

// localConstant returns the value of a local name that is used only once, and
// stands for a constant that means the same at package level.
func (c *change) localConstant(obj types.Object) ast.Expr {
	def := c.definition(obj)
	var value ast.Expr
	switch decl := def.Parent().Node().(type) {
	case *ast.AssignStmt:
		if len(decl.Lhs) == 1 && inBlock(def.Parent()) {
			value = decl.Rhs[0]
		}
	case *ast.ValueSpec:
		if len(decl.Values) == 1 && len(decl.Names) == 1 && decl.Type == nil && len(def.Parent().Parent().Node().(*ast.GenDecl).Specs) == 1 {
			value = decl.Values[0]
		}
	}
	// A number would lose its type, and with it the way it divides and overflows.
	if _, ok := c.constString(value); !ok || len(c.uses(obj)) != 1 || !c.visibleAt(value, c.file.AST.Name.Pos()) {
		return nil
	}
	return value
}

// standalone returns the source of a fixed expression with the local names in
// it replaced by their values, and removes their declarations.
func (c *change) standalone(e ast.Expr) string {
	var text strings.Builder
	done := e.Pos()
	for at, id := range nodes[*ast.Ident](c.cursorOf(e)) {
		if obj := c.info.Uses[id]; obj != nil && obj.Pkg() == c.pkg.Types && obj.Parent() != nil && !isGlobal(obj) && !is[*types.PkgName](obj) && !within(obj.Pos(), e) {
			decl, _ := statementOf(c.definition(obj))
			c.carry(decl.Node())
			text.WriteString(c.file.Between(done, id.Pos()) + c.operand(c.localConstant(obj), precedenceAround(at)))
			done = id.End()
		}
	}
	return text.String() + c.file.Between(done, e.End())
}

// fixedString returns the value of a string constant, or of a local name for one.
func (c *change) fixedString(e ast.Expr) (string, bool) {
	if v := c.local(e); v != nil && c.onlyValue(v) != nil {
		e = c.onlyValue(v)
	}
	return c.constString(e)
}

// cannotPanic reports whether the calls in e are known to accept their arguments.
func (c *change) cannotPanic(e ast.Expr) bool {
	return c.effectsBy(e, func(at cursor) effect {
		call, ok := at.Node().(*ast.CallExpr)
		if !ok || len(call.Args) == 0 || call.Ellipsis != token.NoPos || !c.accepts(call) {
			return c.ownEffect(at)
		}
		return 0
	})&panics == 0
}

func (c *change) accepts(call *ast.CallExpr) bool {
	const maxRepeat = 1 << 16
	text, isFixed := c.fixedString(call.Args[0])
	switch c.callee(call) {
	case "regexp.MustCompile":
		_, err := regexp.Compile(text)
		return isFixed && err == nil
	case "regexp.MustCompilePOSIX":
		_, err := regexp.CompilePOSIX(text)
		return isFixed && err == nil
	case "strings.NewReplacer":
		return len(call.Args)%2 == 0
	case "strings.Repeat", "bytes.Repeat":
		n, ok := c.constInt(call.Args[len(call.Args)-1])
		return ok && 0 <= n && (n <= maxWeight || isFixed && n <= maxRepeat && n*int64(len(text)) <= maxRepeat)
	}
	return false
}

func (c *change) globalNames(e ast.Expr) []string {
	own := c.namesFor(e)[0]
	names := c.namesAfterFunc(own)
	if own == "repeated" || len(own) > len("replacer") {
		names = slices.Insert(names, 0, own)
	}
	return names
}

// globalFor names a new package-level variable, and renames v, if there is one.
func (c *change) globalFor(v *types.Var, wishes []string) string {
	if v == nil {
		return c.freshGlobal(wishes...)
	}
	keep := len(v.Name()) > 4 && !v.Exported() && !c.mentionedOutsideBuild(v.Name()) && types.Universe.Lookup(v.Name()) == nil
	for _, f := range c.pkg.Files {
		keep = keep && c.onlyMeaning(v, f.Cursor) && c.info.Scopes[f.AST].Lookup(v.Name()) == nil
	}
	if keep {
		return v.Name()
	}
	if len(v.Name()) > 1 {
		wishes = c.globalWishes(v)
	}
	name := c.freshGlobal(wishes...)
	for _, use := range c.uses(v) {
		c.replace(use.Node(), name)
	}
	return name
}

// globalWishes joins a variable's name to its function's, without a stutter.
func (c *change) globalWishes(v *types.Var) []string {
	fn := c.fn.Decl.Name.Name
	if len(v.Name()) == 1 || v.Name() == "table" {
		return c.namesAfterFunc("table")
	}
	if strings.Contains(strings.ToLower(fn), strings.ToLower(v.Name())) && !isMatcher(v.Type()) {
		return []string{camel(v.Name(), "table")}
	}
	return c.namesAfterFunc(v.Name())
}

// namesAfterFunc joins a word to the function's name, and to its receiver's type
// if another function has that name too: validRe, or portValidRe.
func (c *change) namesAfterFunc(word string) []string {
	name, recv := c.fn.Decl.Name.Name, c.fn.Signature().Recv()
	for _, f := range c.pkg.Files {
		if recv != nil && !f.IsTest() && slices.ContainsFunc(f.Funcs(), func(fn *source.Func) bool { return fn.Decl != c.fn.Decl && fn.Decl.Name.Name == name }) {
			return []string{camel(typeWord(recv.Type()), name, word)}
		}
	}
	return []string{camel(name, word)}
}
