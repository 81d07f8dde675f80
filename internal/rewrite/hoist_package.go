package rewrite

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/unheap/unheap/internal/code/source"
)

// hoistToPackage is safe because isFixed allows only code whose value is the same
// at any time and that has no effect, and shareable shows that nobody can tell one
// value from many. What could panic runs at its first use, as before. The value is
// small, since it now lives for good. Draft.Apply checks that it is ready in time.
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
		if reason = cmp.Or(c.shareable(at), c.smallEnoughToKeep(e)); reason != nil {
			continue
		}
		if lazy {
			name := c.freshGlobal(c.globalNames(e)...)
			c.replace(e, name+"()")
			c.describef("make %s once, when it is first needed", c.brief(e))
			c.declareOnce(name, c.info.TypeOf(e), "return "+c.standalone(e))
			return nil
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
		c.declare(above + "var " + name + " = " + c.standalone(e) + after)
		return nil
	}
	return reason
}

// maxKept bounds the bytes, and the elements, of a value that is kept for good.
const maxKept = 1 << 16

// smallEnoughToKeep declines if fixed code may build a large value. It builds the
// same one for any input, so the measured size counts. That is the size of one
// allocation, and so the two largest sizes in the code count too, as for a grid.
func (c *change) smallEnoughToKeep(code ...ast.Node) error {
	sizes := []int64{1, 1}
	for _, n := range code {
		for at := range c.cursorOf(n).Preorder() {
			parent := at.Parent()
			call, _ := parent.Node().(*ast.CallExpr)
			if role(at) == edge.RangeStmt_X || role(parent) == edge.ForStmt_Cond || role(parent.Parent()) == edge.ForStmt_Init ||
				call != nil && (c.callee(call) == "make" || strings.HasSuffix(c.callee(call), ".Repeat") || c.callsOwn(call)) {
				sizes = append(sizes, c.sizeInThisBuild(exprAt(at)))
			}
		}
	}
	slices.Sort(sizes)
	if n := len(sizes); c.site.MaxSize > maxKept || sizes[n-1] > maxKept/sizes[n-2] {
		return declinef("the value may be large, and would never be freed")
	}
	return nil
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
func (c *change) declareOnce(name string, t types.Type, code string) {
	c.needs("go1.21", "sync.OnceValue")
	c.declare("var " + name + " = " + c.std("sync", "OnceValue") + "(func() " + c.globalType(t) + " {\n" + code + "\n})")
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

// standalone returns the source of a fixed expression for use at package level.
// A local constant in it moves there too, and a variable gives way to its value.
func (c *change) standalone(e ast.Expr) string {
	with := map[ast.Node]string{}
	for at, id := range nodes[*ast.Ident](c.cursorOf(e)) {
		obj := c.info.Uses[id]
		if obj == nil || obj.Pkg() != c.pkg.Types || obj.Parent() == nil || isGlobal(obj) || is[*types.PkgName](obj) || within(obj.Pos(), e) {
			continue
		}
		decl, _ := statementOf(c.definition(obj))
		if !is[*types.Const](obj) {
			c.carry(decl.Node())
			with[id] = c.operand(c.localConstant(obj), precedenceAround(at))
			continue
		}
		with[id] = c.freshGlobal(c.namesAfterFunc(id.Name)...)
		above, after := c.takeDeclaration(decl)
		c.declare(above + "const " + with[id] + " = " + c.text(c.localConstant(obj)) + after)
	}
	return c.spliced(e, with)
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
		return append([]string{camel(v.Name(), "table")}, c.namesAfterFunc("table")...)
	}
	return c.namesAfterFunc(v.Name())
}

// namesAfterFunc joins a word to the function's name, and to its receiver's type
// if another function has that name too: validRe, or portValidRe. Further values
// of the function are named after the variable that they serve, or else counted.
func (c *change) namesAfterFunc(word string) []string {
	name, recv := c.fn.Decl.Name.Name, c.fn.Signature().Recv()
	for _, f := range c.pkg.Files {
		if recv != nil && !f.IsTest() && slices.ContainsFunc(f.Funcs(), func(fn *source.Func) bool { return fn.Decl != c.fn.Decl && fn.Decl.Name.Name == name }) {
			name = camel(typeWord(recv.Type()), name)
			break
		}
	}
	names := []string{camel(name, word)}
	if stmt, ok := statementOf(c.at); ok {
		if assign, ok := stmt.Node().(*ast.AssignStmt); ok && assign.Tok == token.DEFINE && len(c.text(assign.Lhs[0])) > 2 && c.text(assign.Lhs[0]) != word {
			names = append(names, camel(c.text(assign.Lhs[0]), word))
		}
	}
	for _, ordinal := range ordinals[1:] {
		names = append(names, camel(name, ordinal, word))
	}
	return names
}
