// Package facts proves things about code: its effects, its aliases, what it calls
// and which paths it takes. An answer holds for every input and in every build, and
// what cannot be seen counts as the worst case.
package facts

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
)

// A Package is a checked package, with the questions that rules ask about code.
type Package struct {
	Program   *source.Program
	Pkg       *source.Package
	Info      *types.Info
	summaries *summaries
	depth     int // of the calls that an analysis has followed to get here
}

func Of(program *source.Program, pkg *source.Package) Package {
	return Package{Program: program, Pkg: pkg, Info: pkg.Info, summaries: new(summaries)}
}

// A summaries holds the answers that are costly to find again.
type summaries struct {
	unshared, volatile cache[*types.Var, bool]
	bodies             cache[*types.Func, Effect]
	uses               cache[types.Object, []syntax.Cursor]
	lengthVaries       cache[*types.Array, bool]
	servesRecursion    cache[*ast.FuncDecl, bool]
	callers            map[*ast.FuncDecl][]*source.Func
}

type cache[K comparable, V any] map[K]V

func (c *cache[K, V]) get(key K, find func() V) V {
	value, ok := (*c)[key]
	if !ok {
		value = find()
		if *c == nil {
			*c = cache[K, V]{}
		}
		(*c)[key] = value
	}
	return value
}

// FileOf returns the file of the package that holds pos.
func (p Package) FileOf(pos token.Pos) *source.File {
	for _, f := range p.Pkg.Files {
		if f.AST.FileStart <= pos && pos <= f.AST.FileEnd {
			return f
		}
	}
	return nil
}

// CursorOf returns the cursor of a node of the package.
func (p Package) CursorOf(n ast.Node) syntax.Cursor {
	c, _ := p.FileOf(n.Pos()).Cursor.FindNode(n)
	return c
}

// Text returns a node's source.
func (p Package) Text(n ast.Node) string { return p.FileOf(n.Pos()).Text(n) }

// Brief returns a node's source, shortened to fit in a sentence.
func (p Package) Brief(n ast.Node) string { return p.FileOf(n.Pos()).Brief(n) }

// Operand returns e's source, in parentheses unless it binds at least as
// tightly as precedence. token.HighestPrec suits a selector or an index.
func (p Package) Operand(e ast.Expr, precedence int) string {
	return syntax.Parenthesize(p.Text(e), precedence)
}

// Spliced returns the source of n with some of the nodes in it replaced.
func (p Package) Spliced(n ast.Node, with map[ast.Node]string) string {
	f, done := p.FileOf(n.Pos()), n.Pos()
	var text strings.Builder
	ast.Inspect(n, func(n ast.Node) bool {
		replacement, ok := with[n]
		if ok {
			text.WriteString(f.Between(done, n.Pos()) + replacement)
			done = n.End()
		}
		return !ok
	})
	return text.String() + f.Between(done, n.End())
}

// ArgumentList returns the source of some arguments, with commas between.
func (p Package) ArgumentList(args ...ast.Expr) string {
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = p.Text(arg)
	}
	return strings.Join(texts, ", ")
}

// ShortType spells a type for a message.
func (p Package) ShortType(t types.Type) string {
	return strings.ReplaceAll(types.TypeString(t, (*types.Package).Name), p.Pkg.Types.Name()+".", "")
}
