package rewrite

import (
	"go/ast"
	"go/scanner"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// fresh returns a name for a new local variable of the site's function: the
// first of the wishes that shadows nothing and that nothing shadows.
func (c *change) fresh(wishes ...string) string {
	return c.pick(wishes, func(name string) bool {
		for _, id := range nodes[*ast.Ident](c.fn.Cursor) {
			if obj := c.info.ObjectOf(id); id.Name == name && (obj == nil || obj.Parent() != nil) {
				return true
			}
		}
		return false
	})
}

// freshGlobal returns a name for a new package-level declaration that no file
// of the package's folder uses, whatever its build constraints.
func (c *change) freshGlobal(wishes ...string) string {
	return c.pick(wishes, func(name string) bool {
		for _, f := range c.pkg.Files {
			if mentions(f.Src, name) {
				return true
			}
		}
		return c.mentionedOutsideBuild(name)
	})
}

// pick declines the change if every wish is taken. A name with a number tacked
// on says nothing to a reader.
func (c *change) pick(wishes []string, taken func(string) bool) string {
	for _, name := range wishes {
		if token.IsIdentifier(name) && !slices.Contains(c.names, name) && c.lookup(name, c.file.AST.Name.Pos()) == nil && !taken(name) {
			c.names = append(c.names, name)
			return name
		}
	}
	c.fail(declinef("the new code needs a name such as %s, and that is taken", wishes[0]))
	return wishes[0]
}

// mentions reports whether src has the identifier, outside comments and strings.
func mentions(src []byte, name string) bool {
	if !strings.Contains(string(src), name) {
		return false
	}
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(src)), src, nil, 0)
	for {
		switch _, tok, text := s.Scan(); {
		case tok == token.EOF:
			return false
		case tok == token.IDENT && text == name:
			return true
		}
	}
}

// lookup returns what a name means at pos.
func (u unit) lookup(name string, pos token.Pos) types.Object {
	scope := u.info.Scopes[u.fileOf(pos).AST]
	if inner := scope.Innermost(pos); inner != nil {
		scope = inner
	}
	_, obj := scope.LookupParent(name, pos)
	return obj
}

// builtin returns a predeclared name such as "len" or "string". It declines
// the change if the package, or the site's function, gives it another meaning.
func (c *change) builtin(name string) string {
	if c.redeclared(name) {
		c.fail(declinef("the name %s has another meaning here", name))
	}
	if name == "min" || name == "max" || name == "clear" {
		c.needs("go1.21", name)
	}
	return name
}

func (c *change) redeclared(name string) bool {
	return c.lookup(name, c.file.AST.Name.Pos()) != types.Universe.Lookup(name) || c.declaresLocal(name) || c.declaredOutsideBuild(name)
}

// declaresLocal reports whether any scope of the site's function has the name.
func (c *change) declaresLocal(name string) bool {
	var search func(*types.Scope) bool
	search = func(s *types.Scope) bool {
		return s.Lookup(name) != nil || slices.ContainsFunc(slices.Collect(s.Children()), search)
	}
	return search(c.info.Scopes[c.fn.Decl.Type])
}

// visibleAt reports whether every name in n would mean the same at pos.
func (u unit) visibleAt(n ast.Node, pos token.Pos) bool {
	for c, id := range nodes[*ast.Ident](u.cursorOf(n)) {
		obj := u.info.Uses[id]
		if sel, ok := c.Parent().Node().(*ast.SelectorExpr); ok && sel.Sel == id {
			continue
		}
		if obj == nil || obj.Parent() == nil || obj.Pkg() == u.pkg.Types && within(obj.Pos(), n) {
			continue
		}
		if u.lookup(id.Name, pos) != obj {
			return false
		}
	}
	return true
}

// camel joins words into an unexported name: ("ParseURL", "re") gives parseURLRe.
func camel(words ...string) string {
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
