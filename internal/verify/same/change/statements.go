package change

import (
	"fmt"
	"go/ast"
	"go/scanner"
	"go/token"
	"go/types"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/edit"
	"github.com/unheap/unheap/internal/code/source"
)

// listOf returns the statements that a node holds directly.
func listOf(n ast.Node) []ast.Stmt {
	switch n := n.(type) {
	case *ast.CaseClause:
		return n.Body
	case *ast.CommClause:
		return n.Body
	case *ast.BlockStmt:
		if len(n.List) > 0 {
			switch n.List[0].(type) {
			case *ast.CaseClause, *ast.CommClause:
				return nil
			}
		}
		return n.List
	}
	return nil
}

func (v *Version) addStatements(u *Unit) {
	ast.PreorderStack(u.Node, nil, func(n ast.Node, stack []ast.Node) bool {
		leads := true
		for _, stmt := range listOf(n) {
			// The depth tells a statement that has moved into a loop, or out of one.
			s := &Statement{Unit: u, Node: stmt, Leads: leads, fingerprint: fmt.Sprint(len(stack), v.fingerprint(u.File, stmt))}
			u.Statements = append(u.Statements, s)
			switch stmt.(type) {
			case *ast.AssignStmt, *ast.ExprStmt, *ast.DeclStmt, *ast.IncDecStmt:
				leads = false
			default:
				leads = true
			}
		}
		return true
	})
	slices.SortFunc(u.Statements, func(a, b *Statement) int { return int(a.Node.Pos() - b.Node.Pos()) })
}

// Inspect visits the nodes of n, but not the statements of the blocks within it.
func Inspect(n ast.Node, visit func(ast.Node)) {
	ast.PreorderStack(n, nil, func(n ast.Node, stack []ast.Node) bool {
		if stmt, ok := n.(ast.Stmt); ok && len(stack) > 0 && slices.Contains(listOf(stack[len(stack)-1]), stmt) {
			return false
		}
		visit(n)
		return true
	})
}

// fingerprint returns a node's tokens, and the meaning of the names among them.
func (v *Version) fingerprint(f *source.File, n ast.Node) string {
	var text, out strings.Builder
	from := n.Pos()
	Inspect(n, func(n ast.Node) {
		if list := listOf(n); len(list) > 0 && from <= list[0].Pos() {
			text.WriteString(f.Between(from, list[0].Pos()))
			from = list[len(list)-1].End()
		}
		if id, ok := n.(*ast.Ident); ok && f.Pkg.Info.Uses[id] != nil {
			out.WriteString(v.meaning(f.Pkg.Info.Uses[id]))
		}
	})
	text.WriteString(f.Between(from, n.End()))
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, text.Len()), []byte(text.String()), nil, 0)
	for _, tok, lit := s.Scan(); tok != token.EOF; _, tok, lit = s.Scan() {
		if tok != token.SEMICOLON && tok != token.COMMA { // these come and go with the layout
			out.WriteString(" " + tok.String() + lit)
		}
	}
	return fmt.Sprintf("%q", out.String())
}

// meaning returns what a statement depends on when it names an object, so that
// a new constant, initial value or type changes the statements that use it.
func (v *Version) meaning(obj types.Object) string {
	if text, ok := v.meanings[obj]; ok {
		return text
	}
	v.meanings[obj] = ""
	text := ""
	switch obj := obj.(type) {
	case *types.PkgName:
		text = obj.Imported().Path()
	case *types.Const:
		text = obj.Val().ExactString()
	case *types.Var:
		if text = obj.Type().String(); v.byObject[obj] != nil {
			text = fmt.Sprint(crc32.ChecksumIEEE([]byte(v.fingerprint(v.byObject[obj].File, v.byObject[obj].Node))))
		} else if _, named := obj.Type().(*types.Named); named && !source.Is[*types.Struct](obj.Type()) && !types.IsInterface(obj.Type()) {
			text += obj.Type().Underlying().String()
		}
	case *types.TypeName:
		if s, ok := obj.Type().Underlying().(*types.Struct); ok {
			for i := range s.NumFields() {
				if s.Field(i).Exported() {
					text += s.Field(i).String() + s.Tag(i)
				}
			}
		} else if !types.IsInterface(obj.Type()) {
			text = obj.Type().Underlying().String()
		}
	}
	v.meanings[obj] = text
	return text
}

// changedStatements returns those of a unit that its old form lacks, and those
// that follow a gap where the old had more. old may be nil.
func changedStatements(old, now *Unit) []*Statement {
	if old == nil || len(now.Statements) == 0 {
		return now.Statements
	}
	join := func(u *Unit) (text []byte) {
		for _, s := range u.Statements {
			text = append(text, s.fingerprint+"\n"...)
		}
		return text
	}
	// The edits turn the new into the old, so their offsets are in the new.
	text := join(now)
	edits := edit.Diff(text, join(old))
	var changed []*Statement
	offset := 0
	for _, s := range now.Statements {
		start := offset
		offset += len(s.fingerprint) + 1
		if slices.ContainsFunc(edits, func(e edit.Edit) bool {
			return e.Start <= start && start < max(e.End, e.Start+1) || e.Start == len(text) && offset == len(text)
		}) {
			changed = append(changed, s)
		}
	}
	// New types in the signature may change what the same statements do.
	if len(changed) == 0 && now.Func != nil && old.Func != nil && Signature(old.Func.Signature()) != Signature(now.Func.Signature()) {
		return now.Statements[:1]
	}
	return changed
}

// Signature returns a function's type, without names, in a form that can be
// compared between versions.
func Signature(sig *types.Signature) string {
	var text strings.Builder
	for p := range sig.TypeParams().TypeParams() {
		fmt.Fprint(&text, "[", p.Constraint(), "]")
	}
	for _, tuple := range []*types.Tuple{sig.Params(), sig.Results()} {
		for v := range tuple.Variables() {
			text.WriteString(source.TypeName(v.Type()) + ",")
		}
		fmt.Fprint(&text, sig.Variadic())
	}
	return text.String()
}
