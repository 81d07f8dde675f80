package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
)

// Fresh returns a name for a new local variable of the site's function: the
// first of the wishes that shadows nothing and that nothing shadows.
func (c *Change) Fresh(wishes ...string) string {
	return c.pick(wishes, func(name string) bool {
		for _, id := range syntax.Nodes[*ast.Ident](c.Func.Cursor) {
			if obj := c.Info.ObjectOf(id); id.Name == name && (obj == nil || obj.Parent() != nil) {
				return true
			}
		}
		return false
	})
}

// FreshGlobal returns a name for a new package-level declaration that no file
// of the package's folder uses, whatever its build constraints.
func (c *Change) FreshGlobal(wishes ...string) string {
	return c.pick(wishes, func(name string) bool {
		for _, f := range c.Pkg.Files() {
			if syntax.Mentions(f.Src, name) {
				return true
			}
		}
		return c.MentionedOutsideBuild(name)
	})
}

// pick declines the change if every wish is taken. A name with a number tacked
// on says nothing to a reader.
func (c *Change) pick(wishes []string, taken func(string) bool) string {
	for _, name := range wishes {
		if token.IsIdentifier(name) && !slices.Contains(c.names, name) && c.Lookup(name, c.File.AST.Name.Pos()) == nil && !taken(name) {
			c.names = append(c.names, name)
			return name
		}
	}
	c.Fail(Declinef("the new code needs a name such as %s, and that is taken", wishes[0]))
	return wishes[0]
}

// Builtin returns a predeclared name such as "len" or "string". It declines
// the change if the package, or the site's function, gives it another meaning.
func (c *Change) Builtin(name string) string {
	if c.Redeclared(name) {
		c.Fail(Declinef("the name %s has another meaning here", name))
	}
	if name == "min" || name == "max" || name == "clear" {
		c.Needs("go1.21", name)
	}
	return name
}

func (c *Change) Redeclared(name string) bool {
	return c.Lookup(name, c.File.AST.Name.Pos()) != types.Universe.Lookup(name) || c.DeclaresLocal(name) || c.DeclaredOutsideBuild(name)
}

// DeclaresLocal reports whether any scope of the site's function has the name.
func (c *Change) DeclaresLocal(name string) bool {
	var search func(*types.Scope) bool
	search = func(s *types.Scope) bool {
		return s.Lookup(name) != nil || slices.ContainsFunc(slices.Collect(s.Children()), search)
	}
	return search(c.Info.Scopes[c.Func.Decl.Type])
}

// OnlyMeaning reports whether v's name means nothing else below root.
func (c *Change) OnlyMeaning(v *types.Var, root syntax.Cursor) bool {
	for at, id := range syntax.Nodes[*ast.Ident](root) {
		if id.Name == v.Name() && at.ParentEdgeKind() != edge.SelectorExpr_Sel && c.Info.ObjectOf(id) != v {
			return false
		}
	}
	return true
}

// Camel joins words into an unexported name: ("ParseURL", "re") gives parseURLRe.
func Camel(words ...string) string {
	var name strings.Builder
	for _, word := range words {
		if word == "" {
			continue
		}
		first, size := utf8.DecodeRuneInString(word)
		if name.Len() > 0 {
			name.WriteString(string(unicode.ToUpper(first)) + word[size:])
			continue
		}
		// A leading initialism is lowered whole: URLPath gives urlPath.
		end := strings.IndexFunc(word, func(r rune) bool { return !unicode.IsUpper(r) })
		if end < 0 {
			end = len(word)
		} else if next, _ := utf8.DecodeRuneInString(word[end:]); end > size && unicode.IsLower(next) {
			_, last := utf8.DecodeLastRuneInString(word[:end])
			end -= last
		}
		name.WriteString(strings.ToLower(word[:end]) + word[end:])
	}
	return name.String()
}

// NamesFor suggests names for a variable that holds e.
func NamesFor(p facts.Package, e ast.Expr) []string {
	var names []string
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		names = []string{Camel(e.Name)}
	case *ast.SelectorExpr:
		names = []string{Camel(e.Sel.Name)}
		if x, ok := e.X.(*ast.Ident); ok {
			names = append(names, Camel(x.Name, e.Sel.Name))
		}
	case *ast.StarExpr:
		return NamesFor(p, e.X)
	case *ast.SliceExpr:
		return NamesFor(p, e.X)
	case *ast.IndexExpr:
		names = []string{strings.TrimSuffix(NamesFor(p, e.X)[0], "s"), "elem"}
	case *ast.CallExpr:
		names = namesForCall(p, e)
	case *ast.BinaryExpr:
		if syntax.IsBasic(p.Under(e), types.IsString) {
			names = []string{"prefix"}
			if p.CursorOf(e).ParentEdgeKind() != edge.BinaryExpr_X {
				names = nil
			}
		}
	}
	switch t := p.Under(e); {
	case syntax.IsBasic(t, types.IsString):
		return append(names, "text", "str")
	case syntax.Is[*types.Slice](t):
		return append(names, "items", "list")
	case syntax.Is[*types.Map](t):
		return append(names, "table")
	}
	return append(names, "value", "val")
}

// nouns name the results of standard functions.
var nouns = map[string]string{
	"Itoa": "digits", "FormatInt": "digits", "FormatUint": "digits", "FormatFloat": "digits", "Quote": "quoted",
	"ToLower": "lower", "ToUpper": "upper", "ToTitle": "title", "Repeat": "repeated", "Join": "joined",
	"Split": "parts", "SplitN": "parts", "SplitAfter": "parts", "Fields": "fields", "Replace": "replaced", "ReplaceAll": "replaced",
	"MustCompile": "re", "MustCompilePOSIX": "re", "NewReplacer": "replacer", "Sprintf": "text", "Sprint": "text", "String": "text",
	"EncodeToString": "encoded", "FindAllString": "matches", "FindAllStringSubmatch": "matches", "Error": "msg",
	"Len": "length", "Format": "formatted",
}

func namesForCall(p facts.Package, call *ast.CallExpr) []string {
	subject := ""
	if len(call.Args) > 0 && (syntax.Is[*ast.Ident](call.Args[0]) || syntax.Is[*ast.SelectorExpr](call.Args[0])) {
		subject = NamesFor(p, call.Args[0])[0]
	}
	if _, ok := p.Conversion(call); ok {
		switch t := p.Under(call); {
		case types.Identical(t, syntax.ByteSlice):
			return []string{Camel(subject, "bytes"), "data"}
		case syntax.Is[*types.Slice](t):
			return []string{Camel(subject, "runes")}
		}
		return []string{Camel(subject, "text")}
	}
	name := p.Callee(call)
	name = name[strings.LastIndex(name, ".")+1:]
	noun, ok := nouns[name]
	switch {
	case !ok:
		return []string{Camel(strings.TrimPrefix(strings.TrimPrefix(name, "Get"), "get")), Camel(name, "result")}
	case len(subject) < 3:
		return []string{noun}
	case strings.HasSuffix(noun, "ed") || noun == "lower" || noun == "upper":
		return []string{Camel(noun, subject), noun}
	}
	return []string{noun, Camel(subject, noun)}
}

var Ordinals = []string{"first", "second", "third", "fourth"}

// TypeWord returns a word for a type, to build names from: "Uint32" or "Buffer".
func TypeWord(t types.Type) string {
	word := "Value"
	switch t := types.Unalias(syntax.Pointee(t)).(type) {
	case *types.Named:
		word = t.Obj().Name()
	case *types.Basic:
		word = t.Name()
	case *types.Slice, *types.Array:
		word = TypeWord(source.Elem(t)) + "s"
	}
	return Camel("x", word)[1:]
}
