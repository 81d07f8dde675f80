package hoist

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

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/rewrite"
)

// hoistToPackage is safe because isFixed allows only code whose value is the same
// at any time and that has no effect, and shareable shows that nobody can tell one
// value from many. What could panic runs at its first use, as before. The value is
// small, since it now lives for good. Draft.Apply checks that it is ready in time.
func hoistToPackage(c *rewrite.Change) error {
	reason := rewrite.ErrNoMatch
	for _, at := range hoistable(c) {
		e := at.Node().(ast.Expr)
		if !isFixed(c, e) {
			continue
		}
		lazy := c.Effects(e)&facts.Panics != 0 && !cannotPanic(c, e)
		if lazy && !worthOnce(c, e) {
			reason = rewrite.Declinef("%s could panic, which at package level would stop the program", c.Brief(e))
			continue
		}
		if reason = cmp.Or(shareable(c, at), smallEnoughToKeep(c, e)); reason != nil {
			continue
		}
		if lazy {
			name := c.FreshGlobal(globalNames(c, e)...)
			c.Replace(e, name+"()")
			c.Describef("make %s once, when it is first needed", c.Brief(e))
			code := standalone(c, e)
			// If it panics, every call does, and not the start of the program.
			c.Declare("var " + name + " = " + c.Std("sync", "OnceValue") + "(func() " + c.GlobalType(c.Info.TypeOf(e)) + " {\nreturn " + code + "\n})")
			return nil
		}
		v, stmt := holdingVariable(c, at)
		name := globalFor(c, v, globalNames(c, e))
		var above, after string
		if v == nil {
			c.Replace(e, name)
		} else {
			above, after = takeDeclaration(c, stmt)
		}
		c.Describef("make %s once, as the package-level %s", c.Brief(e), name)
		c.Declare(above + "var " + name + " = " + standalone(c, e) + after)
		return nil
	}
	return reason
}

// maxKept bounds the bytes, and the elements, of a value that is kept for good.
const maxKept = 1 << 16

// smallEnoughToKeep declines if a fixed expression may build a large value. It builds
// the same one for any input, so the measured size counts. That is the size of one
// allocation, and so the product of the counts in the code counts too.
func smallEnoughToKeep(c *rewrite.Change, e ast.Expr) error {
	product := int64(1)
	for _, call := range syntax.Nodes[*ast.CallExpr](c.CursorOf(e)) {
		if strings.HasSuffix(c.Callee(call), ".Repeat") {
			n, known := c.ConstInt(call.Args[len(call.Args)-1])
			if product *= max(n, 1); !known || n > maxKept || product > maxKept {
				product = maxKept + 1
			}
		}
	}
	if max(product, c.Site.MaxSize) > maxKept {
		return rewrite.Declinef("the value may be large, and would never be freed")
	}
	return nil
}

// worthOnce reports whether e is a regexp whose pattern is put together.
func worthOnce(c *rewrite.Change, e ast.Expr) bool {
	if c.Callee(e) != "regexp.MustCompile" {
		return false
	}
	_, known := fixedString(c, e.(*ast.CallExpr).Args[0])
	return !known && c.Allows("go1.21")
}

// callsOwn reports whether e calls a function of the user's, whose result
// depends on its arguments alone.
func callsOwn(p facts.Package, e ast.Expr) bool {
	call, ok := e.(*ast.CallExpr)
	return ok && p.BodyEffect(typeutil.StaticCallee(p.Info, call))&^facts.Panics == 0
}

// isFixedVariable reports whether a package-level variable holds one constant
// from before the program starts.
func isFixedVariable(p facts.Package, v *types.Var) bool {
	return v.Pkg() == p.Pkg.Types && !facts.Constrained(p.FileOf(v.Pos())) && p.Info.Types[p.OnlyValue(v)].Value != nil && !syntax.HasReferences(v.Type())
}

// isFixed reports whether e is made of constants by literals and pure calls. The
// user's own functions are left out: how much they build, and for how long, is unknown.
func isFixed(c *rewrite.Change, e ast.Expr) bool {
	fixed := true
	c.CursorOf(e).Inspect(nil, func(at syntax.Cursor) bool {
		switch n := at.Node().(type) {
		case *ast.FuncLit:
			fixed = fixed && standsAlone(c, n) && !c.SeesCallers(n.Body) && at.ParentEdgeKind() != edge.CallExpr_Fun
			return false
		case *ast.CallExpr:
			_, known := c.ContractOf(n)
			_, converts := c.Conversion(n)
			fixed = fixed && (known && c.CallEffect(n)&facts.Stores == 0 || converts || c.Info.Types[n].Value != nil || strings.HasPrefix(c.Callee(n), "fmt.") && c.CallEffect(n) == 0)
		case *ast.Ident:
			obj := c.Info.Uses[n]
			switch v, isVar := obj.(*types.Var); {
			case obj == nil || isVar && v.IsField() || syntax.Is[*types.PkgName](obj) || syntax.Is[*types.Func](obj):
			case obj.Pkg() == nil || syntax.IsGlobal(obj):
				fixed = fixed && (!isVar || isFixedVariable(c.Package, v))
			default:
				fixed = fixed && localConstant(c, obj) != nil
			}
		}
		return fixed
	})
	return fixed
}

// standsAlone reports whether a function literal would mean the same at package level.
func standsAlone(c *rewrite.Change, literal *ast.FuncLit) bool {
	for _, id := range syntax.Nodes[*ast.Ident](c.CursorOf(literal)) {
		if obj := c.Info.Uses[id]; obj != nil && obj.Pkg() == c.Pkg.Types && syntax.Within(obj.Pos(), c.Func.Decl) && !syntax.Within(obj.Pos(), literal) {
			return false
		}
	}
	return true
}

// localConstant returns the value of a local name that is used only once, and
// stands for a constant that means the same at package level.
func localConstant(c *rewrite.Change, obj types.Object) ast.Expr {
	def := c.Definition(obj)
	var value ast.Expr
	switch decl := def.Parent().Node().(type) {
	case *ast.AssignStmt:
		if len(decl.Lhs) == 1 && syntax.InBlock(def.Parent()) {
			value = decl.Rhs[0]
		}
	case *ast.ValueSpec:
		if len(decl.Values) == 1 && len(decl.Names) == 1 && decl.Type == nil && len(def.Parent().Parent().Node().(*ast.GenDecl).Specs) == 1 {
			value = decl.Values[0]
		}
	}
	// A number would lose its type, and with it the way it divides and overflows.
	if _, ok := c.ConstString(value); !ok || len(c.Uses(obj)) != 1 || !c.VisibleAt(value, c.File.AST.Name.Pos()) {
		return nil
	}
	return value
}

// standalone returns the source of a fixed expression for use at package level.
// A local constant in it moves there too, and a variable gives way to its value.
func standalone(c *rewrite.Change, e ast.Expr) string {
	with := map[ast.Node]string{}
	for at, id := range syntax.Nodes[*ast.Ident](c.CursorOf(e)) {
		obj := c.Info.Uses[id]
		if obj == nil || obj.Pkg() != c.Pkg.Types || obj.Parent() == nil || syntax.IsGlobal(obj) || syntax.Is[*types.PkgName](obj) || syntax.Within(obj.Pos(), e) {
			continue
		}
		decl, _ := syntax.StatementOf(c.Definition(obj))
		if !syntax.Is[*types.Const](obj) {
			c.Carry(decl.Node())
			with[id] = c.Operand(localConstant(c, obj), rewrite.PrecedenceAround(at))
			continue
		}
		with[id] = c.FreshGlobal(namesAfterFunc(c, id.Name)...)
		above, after := takeDeclaration(c, decl)
		c.Declare(above + "const " + with[id] + " = " + c.Text(localConstant(c, obj)) + after)
	}
	return c.Spliced(e, with)
}

// fixedString returns the value of a string constant, or of a local name for one.
func fixedString(c *rewrite.Change, e ast.Expr) (string, bool) {
	if v := c.Local(e); v != nil && c.OnlyValue(v) != nil {
		e = c.OnlyValue(v)
	}
	return c.ConstString(e)
}

// cannotPanic reports whether the calls in e are known to accept their arguments.
func cannotPanic(c *rewrite.Change, e ast.Expr) bool {
	return c.EffectsBy(e, func(at syntax.Cursor) facts.Effect {
		call, ok := at.Node().(*ast.CallExpr)
		if !ok || len(call.Args) == 0 || call.Ellipsis != token.NoPos || !accepts(c, call) {
			return c.OwnEffect(at)
		}
		return 0
	})&facts.Panics == 0
}

func accepts(c *rewrite.Change, call *ast.CallExpr) bool {
	const maxRepeat = 1 << 16
	text, isFixed := fixedString(c, call.Args[0])
	switch c.Callee(call) {
	case "regexp.MustCompile":
		_, err := regexp.Compile(text)
		return isFixed && err == nil
	case "regexp.MustCompilePOSIX":
		_, err := regexp.CompilePOSIX(text)
		return isFixed && err == nil
	case "strings.NewReplacer":
		return len(call.Args)%2 == 0
	case "strings.Repeat", "bytes.Repeat":
		n, ok := c.ConstInt(call.Args[len(call.Args)-1])
		return ok && 0 <= n && (n <= facts.MaxWeight || isFixed && n <= maxRepeat && n*int64(len(text)) <= maxRepeat)
	}
	return false
}

func globalNames(c *rewrite.Change, e ast.Expr) []string {
	own := rewrite.NamesFor(c.Package, e)[0]
	names := namesAfterFunc(c, own)
	if own == "repeated" || len(own) > len("replacer") {
		names = slices.Insert(names, 0, own)
	}
	return names
}

// globalFor names a new package-level variable, and renames v, if there is one.
func globalFor(c *rewrite.Change, v *types.Var, wishes []string) string {
	if v == nil {
		return c.FreshGlobal(wishes...)
	}
	keep := len(v.Name()) > 4 && !v.Exported() && !c.MentionedOutsideBuild(v.Name()) && types.Universe.Lookup(v.Name()) == nil
	for _, f := range c.Pkg.Files() {
		keep = keep && c.OnlyMeaning(v, f.Cursor) && c.Info.Scopes[f.AST].Lookup(v.Name()) == nil
	}
	if keep {
		return v.Name()
	}
	if len(v.Name()) > 1 {
		wishes = globalWishes(c, v)
	}
	name := c.FreshGlobal(wishes...)
	for _, use := range c.Uses(v) {
		c.Replace(use.Node(), name)
	}
	return name
}

// globalWishes joins a variable's name to its function's, without a stutter.
func globalWishes(c *rewrite.Change, v *types.Var) []string {
	fn := c.Func.Decl.Name.Name
	if len(v.Name()) == 1 || v.Name() == "table" {
		return namesAfterFunc(c, "table")
	}
	if strings.Contains(strings.ToLower(fn), strings.ToLower(v.Name())) && !isMatcher(v.Type()) {
		return append([]string{rewrite.Camel(v.Name(), "table")}, namesAfterFunc(c, "table")...)
	}
	return namesAfterFunc(c, v.Name())
}

// namesAfterFunc joins a word to the function's name, and to its receiver's type
// if another function has that name too: validRe, or portValidRe. Further values
// of the function are named after the variable that they serve, or else counted.
func namesAfterFunc(c *rewrite.Change, word string) []string {
	name, recv := c.Func.Decl.Name.Name, c.Func.Signature().Recv()
	for _, f := range c.Pkg.Files() {
		if recv != nil && !f.IsTest() && slices.ContainsFunc(f.Funcs(), func(fn *source.Func) bool { return fn.Decl != c.Func.Decl && fn.Decl.Name.Name == name }) {
			name = rewrite.Camel(rewrite.TypeWord(recv.Type()), name)
			break
		}
	}
	names := []string{rewrite.Camel(name, word)}
	if stmt, ok := syntax.StatementOf(c.At); ok {
		if assign, ok := stmt.Node().(*ast.AssignStmt); ok && assign.Tok == token.DEFINE && len(c.Text(assign.Lhs[0])) > 2 && c.Text(assign.Lhs[0]) != word {
			names = append(names, rewrite.Camel(c.Text(assign.Lhs[0]), word))
		}
	}
	for _, ordinal := range rewrite.Ordinals[1:] {
		names = append(names, rewrite.Camel(name, ordinal, word))
	}
	return names
}
