package inputs

import (
	"fmt"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"go/version"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/verify/same/agent"
)

// A file is Go source for the host's tests, which gives packages their names.
type file struct {
	*API
	imports map[string]string // names by path
	// obscure picks names that nothing in the host's tests will have.
	obscure bool
}

func (a *API) newFile(obscure bool) *file { return &file{a, map[string]string{}, obscure} }

var qualifier = regexp.MustCompile(`\x00[^\x00]*\x00\.`)

// resolve replaces what agent.Qualify wrote by the names of imports.
func (f *file) resolve(code string) string {
	return qualifier.ReplaceAllStringFunc(code, func(match string) string {
		imported := match[1 : len(match)-2]
		if imported == f.Host.Types.Path() {
			return ""
		}
		for n := 1; f.imports[imported] == ""; n++ {
			name := f.packageName(imported)
			if f.obscure {
				name = "unheap" + name
			}
			if n > 1 {
				name += fmt.Sprint(n)
			}
			if f.isFree(name) {
				f.imports[imported] = name
			}
		}
		return f.imports[imported] + "."
	})
}

func (f *file) packageName(imported string) string {
	if listed := f.New.Listed(imported); listed != nil {
		return listed.Name
	}
	return path.Base(imported)
}

// isFree reports whether a new name would hide nothing.
func (f *file) isFree(name string) bool {
	return token.IsIdentifier(name) && f.Host.Types.Scope().Lookup(name) == nil && types.Universe.Lookup(name) == nil &&
		f.Old.Named(f.Host.Types.Path()).Types.Scope().Lookup(name) == nil && !slices.Contains(slices.Collect(maps.Values(f.imports)), name)
}

// language is the version that generated code may need.
const language = "go1.23"

// source returns a whole file with some resolved declarations.
func (f *file) source(decls string) string {
	var src strings.Builder
	if m := f.Host.Listed.Module; m == nil || version.Compare("go"+m.GoVersion, language) < 0 {
		fmt.Fprintf(&src, "//go:build %s\n\n", language)
	}
	fmt.Fprintf(&src, "package %s\n\nimport (\n", f.Host.Types.Name())
	for _, imported := range slices.Sorted(maps.Keys(f.imports)) {
		if name := f.imports[imported]; name != path.Base(imported) {
			src.WriteString(name + " ")
		}
		fmt.Fprintf(&src, "%q\n", imported)
	}
	return formatStatements(src.String()+")\n\n"+decls) + "\n"
}

// formatStatements leaves code that does not parse for the compiler to report.
func formatStatements(code string) string {
	if formatted, err := format.Source([]byte(code)); err == nil {
		code = string(formatted)
	}
	return strings.TrimSpace(code)
}

// helpers returns the declarations of the streams and stubs that some code uses.
func (a *API) helpers(code string) string {
	src, _ := agent.Source.ReadFile("streams.go") // it is embedded, and so it parses
	tree, _ := parser.ParseFile(token.NewFileSet(), "", src, parser.SkipObjectResolution)
	qualify := strings.NewReplacer("errors.", agent.Qualify("errors", ""), "io.", agent.Qualify("io", ""))
	decls := map[string]string{}
	for _, decl := range tree.Decls[1:] {
		// A method goes with its type, whose name comes first.
		text := qualify.Replace(string(src[decl.Pos()-tree.FileStart : decl.End()-tree.FileStart]))
		decls[helperName.FindString(text)] += text + "\n\n"
	}
	for name, decl := range a.stubs {
		decls[helperName.FindString(name)] = decl + "\n"
	}
	var out strings.Builder
	for queue := helperName.FindAllString(code, -1); len(queue) > 0; queue = queue[1:] {
		out.WriteString(decls[queue[0]])
		queue = append(queue, helperName.FindAllString(decls[queue[0]], -1)...)
		delete(decls, queue[0])
	}
	return out.String()
}

// Registry returns the test file that starts the agent in the host.
func (a *API) Registry(probes, changed int) []byte {
	f := a.newFile(true)
	var funcs, typeList, errors, users []string
	add := func(list *[]string, name, code string) {
		if line := fmt.Sprintf("%q: %s,\n", name, f.resolve(code)); !slices.Contains(*list, line) {
			*list = append(*list, line)
		}
	}
	for _, fn := range a.used {
		if fn.variable {
			add(&funcs, fn.Name, fmt.Sprintf("func() %s { return %s }", key(fn.Results[0]), fn.Name))
		} else if fn.Op == agent.Function {
			add(&funcs, fn.Name, fn.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(a.types)) {
		add(&typeList, name, "(*"+name+")(nil)")
	}
	for _, name := range []string{agent.Qualify("io", "EOF"), agent.Qualify("io", "ErrUnexpectedEOF"), agent.Qualify("strconv", "ErrSyntax"), agent.Qualify("strconv", "ErrRange"), agent.Qualify(agent.Path, "ErrStream")} {
		add(&errors, name, name)
	}
	for _, v := range a.usage.errors {
		imported := v.Pkg().Path()
		if name := agent.Qualify(imported, v.Name()); a.inOld(v) && a.canImport(imported) && (v.Pkg() == a.Host.Types || slices.Contains(a.Host.Listed.Deps, imported) && a.Old.Listed(imported) != nil) {
			add(&errors, name, name)
		}
	}
	for _, pkg := range a.New.Packages {
		users = append(users, pkg.Types.Path())
	}
	code := fmt.Sprintf("func init() {\n%s(&%s{\nUsers: %#v,\nRecorded: %#v,\nProbes: %d, Changed: %d,\nFuncs: map[string]any{\n%s},\nTypes: map[string]any{\n%s},\nErrors: map[string]error{\n%s},\n})\n}\n\n",
		agent.Qualify(agent.Path, "Start"), agent.Qualify(agent.Path, "Registry"), users, a.Recorded(), probes, changed,
		strings.Join(funcs, ""), strings.Join(typeList, ""), strings.Join(errors, ""))
	for _, name := range slices.Sorted(maps.Keys(a.stubs)) {
		code += a.stubs[name]
	}
	return []byte(f.source(f.resolve(code)))
}
