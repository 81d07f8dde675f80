package advice

import (
	"fmt"
	"go/ast"
	"go/types"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/result"
)

// sentences joins those that are not empty.
func sentences(first, second string) string { return strings.TrimSpace(first + " " + second) }

// cite names a place in a sentence.
func cite(p result.Place) string {
	file := p.File
	if p.Module != "" && p.Module != "std" {
		file = p.Module + "/" + file
	}
	return fmt.Sprintf("%s:%d", file, p.Line)
}

// citeOwn is cite for a place in the user's code.
func citeOwn(p result.Place) string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// measuredSizes gives the measured sizes after lead, or nothing.
func measuredSizes(d *diagnosis, lead string) string {
	switch {
	case d.MaxSize == 0:
		return ""
	case d.MinSize == d.MaxSize:
		return lead + result.Size(d.MaxSize)
	}
	d.ReasonHasSizes = true
	return lead + result.Size(d.MinSize) + " to " + result.Size(d.MaxSize)
}

// localType writes a type as code in the site's own package would.
func localType(d *diagnosis, t types.Type) string {
	return source.CNames(types.TypeString(types.Default(t), func(pkg *types.Package) string {
		if pkg == d.At.File.Pkg.Types {
			return ""
		}
		return pkg.Name()
	}))
}

// nameOf names a value by its variable, if it has one.
func nameOf(s source.Syntax) string {
	if name := variableOf(s); name.Exists() {
		return name.Brief()
	}
	return strings.TrimPrefix(s.Brief(), "&")
}

// functionOf names the declared function that holds s.
func functionOf(s source.Syntax) string {
	if fn := s.File.FuncAround(s.Cursor); fn != nil {
		return fn.Decl.Name.Name
	}
	return "the function"
}

// within makes a subject of a name that means something only in the function that holds s.
func within(s source.Syntax, name string) string {
	if fn := s.File.FuncAround(s.Cursor); fn != nil {
		return name + " in " + result.ShortName(fn.FullName())
	}
	return name + " in " + cite(s.Place())
}

// constantSubject is the same for all sites that make one constant, unless its text is too long to tell.
func constantSubject(s source.Syntax) string {
	if s.Brief() != s.File.Text(s.Node()) {
		return ""
	}
	return s.Brief()
}

// called returns a call's function, as the source writes it.
func called(call source.Syntax) string { return call.File.Brief(call.Node().(*ast.CallExpr).Fun) }

func andList(names []string) string {
	if n := len(names); 1 < n && n <= 4 {
		return strings.Join(names[:n-1], ", ") + " and " + names[n-1]
	}
	return result.Some(names)
}
