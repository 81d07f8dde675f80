package facts

import (
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"go/version"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/stdlib"
	"github.com/unheap/unheap/internal/code/syntax"
)

// The type checker sees one build of a package. A change must be right in the
// others too: for other systems, with other tags, and with or without tests.

// Constrained reports whether some builds may leave a file out.
func Constrained(f *source.File) bool {
	for _, group := range f.AST.Comments {
		for _, comment := range group.List {
			if comment.Pos() < f.AST.Package && constraint.IsGoBuild(comment.Text) {
				return true
			}
		}
	}
	// No system is called "none", so only a name without a system matches.
	nowhere := build.Context{GOOS: "none", GOARCH: "none", OpenFile: func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader("package p")), nil
	}}
	matches, _ := nowhere.MatchFile("", filepath.Base(f.Path))
	return !matches
}

// outsideBuild reports whether a file of the package that this build leaves out
// mentions a name, if one is given, and passes a test. Its syntax is nil if it is not Go.
func (p Package) outsideBuild(name string, test func(base string, f *ast.File) bool) bool {
	entries, err := os.ReadDir(p.Pkg.Listed.Dir)
	if err != nil {
		return true
	}
	built := p.Pkg.Listed.Files()
	for _, entry := range entries {
		path := filepath.Join(p.Pkg.Listed.Dir, entry.Name())
		if ext := filepath.Ext(path); ext != ".go" && ext != ".s" || slices.Contains(built, path) {
			continue
		}
		src, err := os.ReadFile(path)
		if err != nil {
			return true
		}
		if name != "" && !syntax.Mentions(src, name) {
			continue
		}
		f, err := parser.ParseFile(token.NewFileSet(), "", src, parser.SkipObjectResolution)
		if err != nil {
			f = nil
		}
		if (f == nil || f.Name.Name == p.Pkg.Types.Name()) && test(entry.Name(), f) {
			return true
		}
	}
	return false
}

// MentionedOutsideBuild reports whether a name occurs in a file that this build
// leaves out. What is true of every use that was checked may be false there.
func (p Package) MentionedOutsideBuild(name string) bool {
	return p.outsideBuild(name, func(string, *ast.File) bool { return true })
}

// DeclaredOutsideBuild reports whether another build has a name at package level.
func (p Package) DeclaredOutsideBuild(name string) bool {
	return p.outsideBuild(name, func(_ string, f *ast.File) bool {
		return f != nil && slices.ContainsFunc(f.Decls, func(decl ast.Decl) bool { return syntax.Declares(decl, name) })
	})
}

// HasMethodsOutsideBuild reports whether another build declares a type anew, or
// gives it other methods.
func (p Package) HasMethodsOutsideBuild(typ *types.TypeName) bool {
	if typ.Pkg() != p.Pkg.Types {
		listed := p.Program.Listed(typ.Pkg().Path())
		if listed == nil || listed.Standard {
			return listed == nil
		}
		p = p.in(p.Program.Package(listed))
	}
	return p.outsideBuild(typ.Name(), func(_ string, f *ast.File) bool {
		return f != nil && slices.ContainsFunc(f.Decls, func(decl ast.Decl) bool {
			fn, ok := decl.(*ast.FuncDecl)
			return syntax.Declares(decl, typ.Name()) || ok && fn.Recv != nil && len(fn.Recv.List) > 0 && syntax.Mentions([]byte(types.ExprString(fn.Recv.List[0].Type)), typ.Name())
		})
	})
}

// ConstantOf returns the value of e, if it has the same one in every build. The
// value may serve a proof. To write it into the code, see LiteralOf.
func (p Package) ConstantOf(e ast.Expr) constant.Value {
	value := p.Info.Types[e].Value
	if value == nil {
		return nil
	}
	for n := range ast.Preorder(e) {
		switch n := n.(type) {
		case *ast.Ident:
			if obj := p.Info.Uses[n]; obj != nil && obj.Pkg() != nil && p.varies(obj, p.FileOf(e.Pos())) {
				return nil
			}
		case *ast.UnaryExpr:
			if n.Op == token.XOR && syntax.IsBasic(p.Under(n), types.IsUnsigned) {
				return nil // ^uint(0) is as wide as the machine
			}
		}
	}
	return value
}

// LiteralOf returns the value of a constant that names no other, so that nothing
// is lost if a rule writes the value in its place.
func (p Package) LiteralOf(e ast.Expr) constant.Value {
	if value := p.ConstantOf(e); value != nil && !p.NamesConstant(e) {
		return value
	}
	return nil
}

func (p Package) NamesConstant(e ast.Expr) bool {
	for _, id := range syntax.Nodes[*ast.Ident](p.CursorOf(e)) {
		if obj, ok := p.Info.Uses[id].(*types.Const); ok && obj.Pkg() != nil {
			return true
		}
	}
	return false
}

// varies reports whether a name in a constant expression may give it another
// value in another build of a file.
func (p Package) varies(obj types.Object, in *source.File) bool {
	switch obj.(type) {
	case *types.PkgName:
		return false
	case *types.TypeName:
		return !syntax.Is[*types.Basic](obj.Type().Underlying()) || p.declaredPerBuild(obj, in)
	case *types.Const:
	default:
		return true // the length of an array, or the size of a type
	}
	if path := obj.Pkg().Path(); obj.Pkg() != p.Pkg.Types {
		listed := p.Program.Listed(path)
		return listed == nil || !listed.Standard || !stdlib.HasPortableConstants(path)
	}
	if p.declaredPerBuild(obj, in) {
		return true
	}
	def := p.Definition(obj)
	_, i := def.ParentEdge()
	spec := def.Parent()
	for spec.Node().(*ast.ValueSpec).Values == nil {
		spec, _ = spec.PrevSibling() // whose expression it repeats
	}
	return p.ConstantOf(spec.Node().(*ast.ValueSpec).Values[i]) == nil
}

// declaredPerBuild reports whether another build of a file may see another
// declaration of obj. Of another package, any name may, if any of its files is
// for some builds only. The standard API is the same everywhere, but for syscall.
func (p Package) declaredPerBuild(obj types.Object, in *source.File) bool {
	pkg := obj.Pkg()
	if pkg == p.Pkg.Types {
		f := p.FileOf(obj.Pos())
		return f == nil || f != in && Constrained(f)
	}
	if pkg == nil {
		return false
	}
	listed := p.Program.Listed(pkg.Path())
	if listed == nil || listed.Standard {
		return listed == nil || pkg.Path() == "syscall"
	}
	return slices.ContainsFunc(p.Program.Package(listed).Files(), func(f *source.File) bool { return !f.IsTest() && Constrained(f) })
}

// TypeVaries reports whether e may have another type in another build. That is so
// if only some builds have the declaration of its type, or of a name that it takes
// its type from.
func (p Package) TypeVaries(e ast.Expr) bool {
	t := p.Info.TypeOf(e)
	if named, ok := t.(interface{ Obj() *types.TypeName }); ok && p.nameVaries(named.Obj(), e.Pos()) {
		return true
	}
	_, converts := p.Conversion(e)
	return t != nil && !converts && p.Callee(e) != "len" && p.takenFromBuild(t, e)
}

// isNumberOrStream also holds for pointers to them and collections of them, but for bytes.
func isNumberOrStream(t types.Type) bool {
	for seen := map[types.Type]bool{}; !seen[t]; {
		seen[t] = true
		if outer, ok := t.Underlying().(interface{ Elem() types.Type }); ok && !types.Identical(t.Underlying(), syntax.ByteSlice) {
			t = outer.Elem()
		}
	}
	named, ok := types.Unalias(t).(*types.Named)
	return syntax.IsBasic(t, types.IsNumeric) ||
		ok && named.Obj().Pkg() != nil && slices.Contains([]string{"bufio", "bytes", "strings"}, named.Obj().Pkg().Path())
}

// takenFromBuild reports whether a t that comes from e may differ by build. Systems
// differ in their numbers and streams. Text counts only if it is from the package's
// own functions and variables, which no API holds to a string or to bytes.
func (p Package) takenFromBuild(t types.Type, e ast.Expr) bool {
	anyName, text := isNumberOrStream(t), KindOfText(t) != NotText
	for _, id := range syntax.Nodes[*ast.Ident](p.CursorOf(e)) {
		obj := p.Info.Uses[id]
		if obj != nil && (anyName || text && obj.Pkg() == p.Pkg.Types && !syntax.Is[*types.Const](obj)) && p.nameVaries(obj, e.Pos()) {
			return true
		}
	}
	return false
}

func (p Package) nameVaries(obj types.Object, use token.Pos) bool {
	return p.declaredPerBuild(obj, p.FileOf(use)) || p.summaries.originVaries.get(obj, func() bool { return p.originVaries(obj) })
}

// originVaries follows a variable, or a basic type, back to where its type comes from.
func (p Package) originVaries(obj types.Object) bool {
	v, isVar := obj.(*types.Var)
	if obj.Pkg() != p.Pkg.Types || !isVar && !syntax.Is[*types.TypeName](obj) {
		return false
	}
	switch decl := p.Definition(obj).Parent().Node().(type) {
	case *ast.TypeSpec:
		return syntax.Is[*types.Basic](obj.Type().Underlying()) && p.takenFromBuild(obj.Type(), decl.Type)
	case *ast.RangeStmt:
		return p.takenFromBuild(v.Type(), decl.X)
	case *ast.AssignStmt:
		return p.valueVaries(v, decl.Rhs[0])
	case *ast.ValueSpec:
		return decl.Type == nil && p.valueVaries(v, decl.Values[0])
	}
	return false
}

// valueVaries is TypeVaries for what v is declared with, which may be one of the
// results of first.
func (p Package) valueVaries(v *types.Var, first ast.Expr) bool {
	if init := p.Initializer(v); init != nil {
		return p.TypeVaries(init)
	}
	return p.takenFromBuild(v.Type(), first)
}

// sizeVaries reports whether a t may be far larger in another build or instance.
func (p Package) sizeVaries(t types.Type) bool {
	if named, ok := types.Unalias(t).(*types.Named); ok && p.declaredPerBuild(named.Obj(), nil) &&
		(holdsArray(t) || named.Obj().Pkg() == p.Pkg.Types && syntax.Is[*types.Struct](t.Underlying())) {
		return true
	}
	switch under := t.Underlying().(type) {
	case *types.Array:
		return p.LengthVaries(under) || p.sizeVaries(under.Elem())
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(under.Fields()), func(f *types.Var) bool { return p.sizeVaries(f.Type()) })
	}
	return syntax.Is[*types.TypeParam](types.Unalias(t))
}

func holdsArray(t types.Type) bool {
	fields, ok := t.Underlying().(*types.Struct)
	return syntax.Is[*types.Array](t.Underlying()) || ok && slices.ContainsFunc(slices.Collect(fields.Fields()), func(f *types.Var) bool { return holdsArray(f.Type()) })
}

// LengthVaries reports whether the package spells an array type with a length that
// may differ in another build.
func (p Package) LengthVaries(array *types.Array) bool {
	return p.summaries.lengthVaries.get(array, func() bool {
		for _, f := range p.Pkg.Files() {
			for _, spelled := range syntax.Nodes[*ast.ArrayType](f.Cursor) {
				if types.Identical(p.Under(spelled), array) && !syntax.Is[*ast.Ellipsis](spelled.Len) && p.ConstantOf(spelled.Len) == nil {
					return true
				}
			}
		}
		return false
	})
}

// FileAllows reports whether a file may use what a Go release, such as
// "go1.21", added to the language or the library.
func (p Package) FileAllows(f *source.File, release string) bool {
	v := p.Info.FileVersions[f.AST]
	if v == "" && p.Pkg.Listed.Module != nil {
		v = "go1.16" // what a go.mod without a go line means
	}
	return v == "" || version.Compare(version.Lang(v), release) >= 0
}
