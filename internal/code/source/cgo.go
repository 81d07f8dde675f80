package source

import (
	"go/ast"
	"go/parser"
	"go/types"
	"reflect"
	"regexp"
	"strings"
)

// useCgo returns cgo's declarations for a package, and has the checker look up
// C.name in them. The files as the user wrote them then have all their types.
// If it returns nil, whatever comes from C has no type.
func (p *Package) useCgo(config *types.Config) *ast.File {
	// This mode of go/types is kept for gopls and others, and has no public switch.
	mode := reflect.ValueOf(config).Elem().FieldByName("go115UsesCgo")
	if p.Listed.CgoDeclarations() == "" || mode.Kind() != reflect.Bool {
		return nil
	}
	tree, err := parser.ParseFile(p.Fset, p.Listed.CgoDeclarations(), nil, parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	*(*bool)(mode.Addr().UnsafePointer()), config.FakeImportC = true, false
	return tree
}

// CKeeps reports whether fn is a C function whose arguments cgo makes escape,
// as it does unless the preamble vouches for it.
func (p *Package) CKeeps(fn *types.Func) (keeps bool) {
	if p.cgo == nil || !strings.HasPrefix(fn.Name(), "_Cfunc_") {
		return false
	}
	for _, decl := range p.cgo.Decls {
		if decl, ok := decl.(*ast.FuncDecl); ok && decl.Name.Name == fn.Name() {
			for n := range ast.Preorder(decl) {
				id, ok := n.(*ast.Ident)
				keeps = keeps || ok && id.Name == "_Cgo_use"
			}
		}
	}
	return keeps
}

var cgoType = regexp.MustCompile(`\w+\._Ctype_`)

// CNames rewrites cgo's names for types, in a type's name, to those in the source.
func CNames(name string) string {
	if !strings.Contains(name, "_Ctype_") {
		return name
	}
	return cgoType.ReplaceAllString(name, "C.")
}
