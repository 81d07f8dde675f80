package lsp

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"strings"

	gosource "github.com/unheap/unheap/internal/code/source"
)

// A declaration is that of a function, which is named F or T.M.
type declaration struct {
	name string
	// at is the name, and whole all of the function.
	at, whole  span
	parameters int
}

// declarations finds what it can in text that does not parse.
func declarations(t *text) (all []declaration) {
	files := token.NewFileSet()
	file, _ := parser.ParseFile(files, "", t.content, parser.SkipObjectResolution)
	spanOf := func(n ast.Node) span {
		base := int(file.FileStart)
		return span{t.position(max(int(n.Pos())-base, 0)), t.position(max(int(n.End())-base, 0))}
	}
	for _, decl := range file.Decls {
		fn, ok := decl.(*ast.FuncDecl)
		if !ok {
			continue
		}
		all = append(all, declaration{gosource.PlainName(fn), spanOf(fn.Name), spanOf(fn), fn.Type.Params.NumFields()})
	}
	return all
}

var (
	// workloadName matches the names that go test takes for benchmarks and tests.
	workloadName  = regexp.MustCompile(`^(Benchmark|Test)($|[^\p{Ll}.][^.]*$)`)
	closureSuffix = regexp.MustCompile(`(\.func\d+|-range\d+|\.(go|defer)wrap\d+)(\W.*)?$`)
)

func isTestFile(path string) bool { return strings.HasSuffix(path, "_test.go") }

func (d declaration) isWorkload(path string) bool {
	return isTestFile(path) && d.parameters == 1 && d.name != "TestMain" && workloadName.MatchString(d.name)
}

func (s *server) codeLenses(p documentParams) []codeLens {
	path, lenses := p.TextDocument.URI.path(), []codeLens{}
	if !isTestFile(path) {
		return lenses
	}
	for _, d := range declarations(s.textOf(path).text) {
		if d.isWorkload(path) {
			lenses = append(lenses, codeLens{d.at, command{"measure allocations", measureCommand, []string{string(p.TextDocument.URI), d.name}}})
		}
	}
	return lenses
}

// codeActions offers the fixes on some lines. It also offers to measure, for editors without lenses.
func (s *server) codeActions(p documentParams) []codeAction {
	path, v, actions := p.TextDocument.URI.path(), s.newView(), []codeAction{}
	if _, open := s.open[path]; !open || p.Range == nil {
		return actions
	}
	offer := func(kind, title, name string, arguments ...string) {
		actions = append(actions, codeAction{title, kind, command{title, name, append([]string{string(p.TextDocument.URI)}, arguments...)}})
	}
	for _, spot := range v.spots(path) {
		if site := spot.fixable(); site != nil && p.Range.hasLine(spot.Start.Line) {
			offer("quickfix", fmt.Sprintf("unheap: fix %s (%s), if that can be verified", brief(site.Expr), site.Rule), fixCommand, site.Key)
		}
	}
	if isTestFile(path) {
		for _, d := range declarations(v.buffer(path).text) {
			if d.isWorkload(path) && d.whole.hasLine(p.Range.Start.Line) {
				offer("source", "unheap: measure "+d.name, measureCommand, d.name)
			}
		}
	}
	offer("source", "unheap: measure this package", measureCommand)
	return actions
}
