package rewrite

import (
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
)

// The type checker sees one build of a package. A change must be right in the
// others too: for other systems, with other tags, and with or without tests.

// constrained reports whether some builds may leave a file out.
func constrained(f *source.File) bool {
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
func (u unit) outsideBuild(name string, test func(base string, f *ast.File) bool) bool {
	entries, err := os.ReadDir(u.pkg.Listed.Dir)
	if err != nil {
		return true
	}
	built := u.pkg.Listed.Files()
	for _, entry := range entries {
		path := filepath.Join(u.pkg.Listed.Dir, entry.Name())
		if ext := filepath.Ext(path); ext != ".go" && ext != ".s" || slices.Contains(built, path) {
			continue
		}
		src, err := os.ReadFile(path)
		if err != nil {
			return true
		}
		if name != "" && !mentions(src, name) {
			continue
		}
		f, err := parser.ParseFile(token.NewFileSet(), "", src, parser.SkipObjectResolution)
		if err != nil {
			f = nil
		}
		if (f == nil || f.Name.Name == u.pkg.Types.Name()) && test(entry.Name(), f) {
			return true
		}
	}
	return false
}

// mentionedOutsideBuild reports whether a name occurs in a file that this build
// leaves out. What is true of every use that was checked may be false there.
func (u unit) mentionedOutsideBuild(name string) bool {
	return u.outsideBuild(name, func(string, *ast.File) bool { return true })
}

// declaredOutsideBuild reports whether another build has a name at package level.
func (u unit) declaredOutsideBuild(name string) bool {
	return u.outsideBuild(name, func(_ string, f *ast.File) bool {
		return f != nil && slices.ContainsFunc(f.Decls, func(decl ast.Decl) bool { return declares(decl, name) })
	})
}

// hasMethodsOutsideBuild reports whether another build declares a type anew, or
// gives it other methods.
func (u unit) hasMethodsOutsideBuild(typ *types.TypeName) bool {
	return u.outsideBuild(typ.Name(), func(_ string, f *ast.File) bool {
		return f != nil && slices.ContainsFunc(f.Decls, func(decl ast.Decl) bool {
			fn, ok := decl.(*ast.FuncDecl)
			return declares(decl, typ.Name()) || ok && fn.Recv != nil && len(fn.Recv.List) > 0 && mentions([]byte(types.ExprString(fn.Recv.List[0].Type)), typ.Name())
		})
	})
}

func declares(decl ast.Decl, name string) bool {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		return decl.Recv == nil && decl.Name.Name == name
	case *ast.GenDecl:
		return slices.ContainsFunc(decl.Specs, func(spec ast.Spec) bool {
			if values, ok := spec.(*ast.ValueSpec); ok {
				return slices.ContainsFunc(values.Names, func(id *ast.Ident) bool { return id.Name == name })
			}
			typ, ok := spec.(*ast.TypeSpec)
			return ok && typ.Name.Name == name
		})
	}
	return false
}

// constantOf returns the value of e, if it has the same one in every build. The
// value may serve a proof. To write it into the code, see literalOf.
func (u unit) constantOf(e ast.Expr) constant.Value {
	value := u.info.Types[e].Value
	if value == nil {
		return nil
	}
	for n := range ast.Preorder(e) {
		switch n := n.(type) {
		case *ast.Ident:
			if obj := u.info.Uses[n]; obj != nil && obj.Pkg() != nil && u.varies(obj, u.fileOf(e.Pos())) {
				return nil
			}
		case *ast.UnaryExpr:
			if n.Op == token.XOR && isBasic(u.under(n), types.IsUnsigned) {
				return nil // ^uint(0) is as wide as the machine
			}
		}
	}
	return value
}

// literalOf returns the value of a constant that names no other, so that nothing
// is lost if a rule writes the value in its place.
func (u unit) literalOf(e ast.Expr) constant.Value {
	if value := u.constantOf(e); value != nil && !u.namesConstant(e) {
		return value
	}
	return nil
}

func (u unit) namesConstant(e ast.Expr) bool {
	for _, id := range nodes[*ast.Ident](u.cursorOf(e)) {
		if obj, ok := u.info.Uses[id].(*types.Const); ok && obj.Pkg() != nil {
			return true
		}
	}
	return false
}

// portableConstants begins the paths of the standard packages whose constants
// are the same on every system.
var portableConstants = []string{"crypto/", "encoding/", "hash/", "net/http", "time", "unicode"}

// varies reports whether a name in a constant expression may give it another
// value in another build of a file.
func (u unit) varies(obj types.Object, in *source.File) bool {
	switch obj.(type) {
	case *types.PkgName:
		return false
	case *types.TypeName:
		return !is[*types.Basic](obj.Type().Underlying()) || u.declaredPerBuild(obj, in)
	case *types.Const:
	default:
		return true // the length of an array, or the size of a type
	}
	if path := obj.Pkg().Path(); obj.Pkg() != u.pkg.Types {
		listed := u.program.Listed(path)
		return listed == nil || !listed.Standard || !slices.ContainsFunc(portableConstants, func(prefix string) bool { return strings.HasPrefix(path, prefix) })
	}
	if u.declaredPerBuild(obj, in) {
		return true
	}
	def := u.definition(obj)
	_, i := def.ParentEdge()
	spec := def.Parent()
	for spec.Node().(*ast.ValueSpec).Values == nil {
		spec, _ = spec.PrevSibling() // whose expression it repeats
	}
	return u.constantOf(spec.Node().(*ast.ValueSpec).Values[i]) == nil
}

// declaredPerBuild reports whether another build of a file may see another
// declaration of obj. Of another package, any name may, if any of its files is
// for some builds only. The standard API is the same everywhere, but for syscall.
func (u unit) declaredPerBuild(obj types.Object, in *source.File) bool {
	pkg := obj.Pkg()
	if pkg == u.pkg.Types {
		f := u.fileOf(obj.Pos())
		return f == nil || f != in && constrained(f)
	}
	if pkg == nil {
		return false
	}
	listed := u.program.Listed(pkg.Path())
	if listed == nil || listed.Standard {
		return listed == nil || pkg.Path() == "syscall"
	}
	return slices.ContainsFunc(u.program.Package(listed).Files, func(f *source.File) bool { return !f.IsTest() && constrained(f) })
}

// typeVaries reports whether e may have another type in another build, because
// its type, or a number in it, has a declaration that only some builds have.
func (u unit) typeVaries(e ast.Expr) bool {
	if named, ok := u.info.TypeOf(e).(interface{ Obj() *types.TypeName }); ok && u.declaredPerBuild(named.Obj(), u.fileOf(e.Pos())) {
		return true
	}
	t := u.under(e)
	if slice, ok := t.(*types.Slice); ok {
		t = slice.Elem()
	}
	if _, converts := u.conversion(e); converts || u.callee(e) == "len" || !isBasic(t, types.IsNumeric) || types.Identical(u.under(e), byteSlice) {
		return false
	}
	for _, id := range nodes[*ast.Ident](u.cursorOf(e)) {
		obj := u.info.Uses[id]
		if obj != nil && u.declaredPerBuild(obj, u.fileOf(e.Pos())) {
			return true
		}
		if v := u.local(id); v != nil && u.initializer(v) != nil && u.typeVaries(u.initializer(v)) {
			return true
		}
	}
	return false
}

// sizeVaries reports whether a t may be far larger in another build or instance.
func (u unit) sizeVaries(t types.Type) bool {
	if named, ok := types.Unalias(t).(*types.Named); ok && u.declaredPerBuild(named.Obj(), nil) &&
		(holdsArray(t) || named.Obj().Pkg() == u.pkg.Types && is[*types.Struct](t.Underlying())) {
		return true
	}
	switch under := t.Underlying().(type) {
	case *types.Array:
		return u.lengthVaries(under) || u.sizeVaries(under.Elem())
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(under.Fields()), func(f *types.Var) bool { return u.sizeVaries(f.Type()) })
	}
	return is[*types.TypeParam](types.Unalias(t))
}

func holdsArray(t types.Type) bool {
	fields, ok := t.Underlying().(*types.Struct)
	return is[*types.Array](t.Underlying()) || ok && slices.ContainsFunc(slices.Collect(fields.Fields()), func(f *types.Var) bool { return holdsArray(f.Type()) })
}

// lengthVaries reports whether the package spells an array type with a length that
// may differ in another build.
func (u unit) lengthVaries(array *types.Array) bool {
	return u.memo.lengthVaries.get(array, func() bool {
		for _, f := range u.pkg.Files {
			for _, spelled := range nodes[*ast.ArrayType](f.Cursor) {
				if types.Identical(u.under(spelled), array) && !is[*ast.Ellipsis](spelled.Len) && u.constantOf(spelled.Len) == nil {
					return true
				}
			}
		}
		return false
	})
}
