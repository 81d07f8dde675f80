package source

import (
	"go/ast"
	"go/token"
	"go/types"
)

// A site in a library needs the types of a few functions, and those of all its functions
// take most of a report's time and memory. So a library is first checked without its
// functions' bodies, and a file gets those when it is handed out.

// withoutBodies returns the file as it is checked at first, and notes what that leaves out.
// A generic function stays, since a second check would make its type parameters anew.
func (f *File) withoutBodies() *ast.File {
	tree := *f.AST
	tree.Decls = nil
	for _, decl := range f.AST.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body != nil && !isGeneric(fn) {
			decl, f.unchecked = &ast.FuncDecl{Recv: fn.Recv, Name: fn.Name, Type: fn.Type}, append(f.unchecked, fn)
		}
		tree.Decls = append(tree.Decls, decl)
	}
	if f.unchecked == nil {
		return f.AST
	}
	return &tree
}

// checked returns f with the types of its bodies. It adds them to the package as a further
// file of functions named _, which the checker declares nowhere.
func (f *File) checked() *File {
	if f.unchecked == nil {
		return f
	}
	info, functions, tree := f.Pkg.Info, f.unchecked, *f.AST
	f.unchecked, tree.Decls = nil, nil
	for _, decl := range f.AST.Decls {
		if imports, ok := decl.(*ast.GenDecl); ok && imports.Tok == token.IMPORT {
			tree.Decls = append(tree.Decls, decl)
		}
	}
	declared := map[*ast.Ident]types.Object{}
	for _, fn := range functions {
		header := &ast.FuncDecl{Recv: fn.Recv, Name: &ast.Ident{NamePos: fn.Name.Pos(), Name: "_"}, Type: fn.Type}
		for n := range ast.Preorder(header) {
			if id, ok := n.(*ast.Ident); ok && info.Defs[id] != nil {
				declared[id] = info.Defs[id]
			}
		}
		header.Body, tree.Decls = fn.Body, append(tree.Decls, header)
	}
	f.Pkg.addFile(&tree)
	info.FileVersions[f.AST] = info.FileVersions[&tree]

	// The bodies must use the very parameters that the functions' signatures have.
	original := map[types.Object]types.Object{}
	for id, obj := range declared {
		original[info.Defs[id]], info.Defs[id] = obj, obj
	}
	for c := range f.Cursor.Preorder((*ast.Ident)(nil)) {
		if id := c.Node().(*ast.Ident); original[info.Uses[id]] != nil {
			info.Uses[id] = original[info.Uses[id]]
		}
	}
	return f
}
