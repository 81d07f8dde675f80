package source

import (
	"go/ast"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
)

// A Func is a declared function or method.
type Func struct {
	File   *File
	Decl   *ast.FuncDecl
	Cursor inspector.Cursor
}

// Name returns the name as the compiler writes it within its package, without
// type parameters: F, T.M or (*T).M.
func (fn *Func) Name() string {
	if fn.Decl.Recv == nil || len(fn.Decl.Recv.List) == 0 {
		return fn.Decl.Name.Name
	}
	pointer, base := false, fn.Decl.Recv.List[0].Type
	for {
		switch t := base.(type) {
		case *ast.StarExpr:
			pointer, base = true, t.X
		case *ast.ParenExpr:
			base = t.X
		case *ast.IndexExpr:
			base = t.X
		case *ast.IndexListExpr:
			base = t.X
		default:
			return methodName(pointer, types.ExprString(t), fn.Decl.Name.Name)
		}
	}
}

// PlainName is Func.Name as people write it: F or T.M.
func PlainName(decl *ast.FuncDecl) string {
	return strings.NewReplacer("(*", "", ")", "").Replace((&Func{Decl: decl}).Name())
}

func methodName(pointer bool, receiver, name string) string {
	if pointer {
		return "(*" + receiver + ")." + name
	}
	return receiver + "." + name
}

// FullName returns Name after the package's import path.
func (fn *Func) FullName() string { return fn.File.Pkg.Listed.ImportPath() + "." + fn.Name() }

// Signature returns the function's type, or nil if it could not be checked.
func (fn *Func) Signature() *types.Signature {
	if obj, ok := fn.File.Pkg.Info.Defs[fn.Decl.Name].(*types.Func); ok {
		return obj.Signature()
	}
	return nil
}

// IsGeneric reports whether the function or its receiver has type parameters.
func (fn *Func) IsGeneric() bool { return isGeneric(fn.Decl) }

func isGeneric(fn *ast.FuncDecl) bool {
	if fn.Recv != nil {
		for n := range ast.Preorder(fn.Recv) {
			switch n.(type) {
			case *ast.IndexExpr, *ast.IndexListExpr:
				return true
			}
		}
	}
	return fn.Type.TypeParams != nil
}

// FuncName returns what Func.Name does, for a function's object.
func FuncName(obj *types.Func) string {
	recv := obj.Signature().Recv()
	if recv == nil {
		return obj.Name()
	}
	t := types.Unalias(recv.Type())
	pointer, isPointer := t.(*types.Pointer)
	if isPointer {
		t = types.Unalias(pointer.Elem())
	}
	if named, ok := t.(*types.Named); ok {
		return methodName(isPointer, named.Obj().Name(), obj.Name())
	}
	return obj.Name()
}

// Funcs returns the file's declared functions, in order.
func (f *File) Funcs() []*Func {
	var funcs []*Func
	for c := range f.Cursor.Children() {
		if decl, ok := c.Node().(*ast.FuncDecl); ok {
			funcs = append(funcs, &Func{File: f, Decl: decl, Cursor: c})
		}
	}
	return funcs
}

// FuncAround returns the declared function that holds c, or nil.
func (f *File) FuncAround(c inspector.Cursor) *Func {
	for c := range c.Enclosing((*ast.FuncDecl)(nil)) {
		return &Func{File: f, Decl: c.Node().(*ast.FuncDecl), Cursor: c}
	}
	return nil
}

// Func returns the function that Func.Name calls name, or nil.
func (pkg *Package) Func(name string) *Func {
	pkg.indexFuncs.Do(func() {
		pkg.funcs = map[string]*Func{}
		for _, f := range pkg.files {
			for _, fn := range f.Funcs() {
				pkg.funcs[fn.Name()] = fn
			}
		}
	})
	fn := pkg.funcs[name]
	if fn != nil {
		fn.File.checked()
	}
	return fn
}

// Declaration returns the source of a function that any package refers to, or
// nil if it has none, as an interface's method does not.
func (p *Program) Declaration(obj *types.Func) *Func {
	if obj == nil || obj.Pkg() == nil {
		return nil
	}
	if pkg := p.Import(obj.Pkg().Path()); pkg != nil {
		return pkg.Func(FuncName(obj.Origin()))
	}
	return nil
}
