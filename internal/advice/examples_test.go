package advice_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/imports"
	"golang.org/x/tools/txtar"

	"github.com/unheap/unheap/internal/advice"
)

// An example is one of those in testdata/remedies/NAME.txtar:
//
//	-- CALL --        an op, whose results must stay the same, and the code that both versions share
//	-- before --      code for which unheap must give the remedy
//	-- after --       that code when the advice is followed; "after CALL" if the call changes too
//	-- says --        lines that the site's words must hold, or must not if they start with !
//	-- retains --     the gain is in live memory; "retains in use" if a heap profile gives the advice
//	-- dep --         code for another package, with the mark that only one version has: //after:TEXT
//
// No function is inlined unless it has a comment. Names that start in lower case are the example's own.
type example struct {
	remedy         *advice.Remedy
	id             int
	first          bool
	shared, dep    string
	code, call     map[version]string
	says           []string
	retains, inUse bool
}

type version string

const (
	before version = "before"
	after  version = "after"
)

func (e *example) String() string { return fmt.Sprintf("%s, %s", e.remedy.Name, e.call[before]) }

func readExamples(t *testing.T) (all []*example) {
	for _, r := range advice.Remedies {
		archive, err := txtar.ParseFile("testdata/remedies/" + string(r.Name) + ".txtar")
		if err != nil || len(archive.Files) == 0 {
			t.Fatalf("%s has no test: %v", r.Name, err)
		}
		var e *example
		for _, f := range archive.Files {
			switch part, rest, _ := strings.Cut(f.Name, " "); part {
			case "before", "after":
				if e.code[version(part)] = string(f.Data); rest != "" {
					e.call[version(part)] = rest
				}
			case "says":
				e.says = strings.Split(strings.TrimSpace(string(f.Data)), "\n")
			case "retains":
				e.retains, e.inUse = true, rest == "in use"
			case "dep":
				e.dep = string(f.Data)
			default:
				e = &example{remedy: r, id: len(all), first: e == nil, shared: string(f.Data), code: map[version]string{}, call: map[version]string{before: f.Name, after: f.Name}}
				all = append(all, e)
			}
		}
	}
	return all
}

var (
	declared    = regexp.MustCompile(`(?m)^(?:func|type|var) ([a-z]\w*)`)
	uncommented = regexp.MustCompile(`\n\nfunc `)
	suffix      = regexp.MustCompile(`_\d+\b`)
)

// own gives the example's names a suffix, so that all examples fit in one package.
func (e *example) own(code string) string {
	for _, m := range declared.FindAllStringSubmatch(e.shared+e.code[before]+e.code[after], -1) {
		code = regexp.MustCompile(`\b`+m[1]+`\b`).ReplaceAllString(code, fmt.Sprint(m[1], "_", e.id))
	}
	return code
}

// fixtures are what every example may use.
const fixtures = `
var (
	text    = "the quick brown fox jumps over the lazy dog = 1234567890"
	data    = []byte(text)
	words   = strings.Fields(text)
	numbers = slices.Repeat([]int{700, 500, 900, 600, 800}, 20)
	ctx     = context.Background()
	out     io.Writer = &Sink
	Sink    Digest
)

// A Digest is a writer that keeps only a sum of the bytes.
type Digest struct{ Sum uint32 }

func (d *Digest) Write(p []byte) (int, error) {
	for _, c := range p {
		d.Sum = 31*d.Sum + uint32(c)
	}
	return len(p), nil
}
`

// compare is the test that runs both versions. It also writes a heap profile.
const compare = `
func results(op func() string) string {
	before.Sink.Sum, Sink.Sum = 0, 0
	return strings.ReplaceAll(fmt.Sprint(op(), op(), op(), before.Sink.Sum+Sink.Sum), "&", "")
}

func retained(op func() string, n int) int64 {
	var start, end runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&start)
	for range n {
		op()
	}
	runtime.GC()
	runtime.ReadMemStats(&end)
	return int64(end.HeapAlloc - start.HeapAlloc)
}

func TestAlike(t *testing.T) {
	debug.SetGCPercent(-1)
	for name, op := range Ops {
		if n := Retains[name]; n > 0 {
			if was, is := retained(before.Ops[name], n), retained(op, n); is > was/2 {
				t.Errorf("%s: %d bytes stayed alive, and now %d do", name, was, is)
			}
		}
		if was, is := results(before.Ops[name]), results(op); was != is {
			t.Errorf("%s: gave %s, and now gives %s", name, was, is)
		}
	}
	for name := range Retains {
		before.Ops[name]()
	}
}
`

// writeModule writes a package for each version, with a benchmark for each example.
func writeModule(t *testing.T, dir string, examples []*example) {
	write := func(name, src string) {
		path, text, err := filepath.Join(dir, name), []byte(src), error(nil)
		if strings.HasSuffix(name, ".go") {
			text, err = imports.Process(path, text, nil)
		}
		if err == nil {
			err = errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, text, 0o666))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	write("go.mod", "module m\ngo 1.26\n")
	for _, v := range []version{before, after} {
		var code, dep, ops, retains, benchmarks string
		for _, e := range examples {
			if e.code[v] == "" {
				continue
			}
			call := e.own(e.call[v])
			code += uncommented.ReplaceAllString(e.own("\n\n"+e.shared+"\n"+e.code[v]), "\n\n//go:noinline\nfunc ")
			dep += strings.ReplaceAll(e.dep, "//"+string(v)+":", "//")
			ops += fmt.Sprintf("%q: func() string { return fmt.Sprint(%s) },\n", e, call)
			if e.inUse {
				retains += fmt.Sprintf("%q: 3,\n", e)
				continue
			} else if e.retains {
				retains += fmt.Sprintf("%q: 2000,\n", e)
			}
			benchmarks += fmt.Sprintf("func Benchmark%d(b *testing.B) { for range b.N { %s } }\n", e.id, call)
		}
		name := string(v)
		write(name+"/dep/dep.go", "package dep\n"+dep)
		write(name+"/p.go", fmt.Sprintf("package %s\nimport (\"m/%[1]s/dep\"; \"encoding/json\")\n%s%s\nvar Ops = map[string]func() string{\n%s}\nvar Retains = map[string]int{\n%s}\n", v, fixtures, code, ops, retains))
		write(name+"/p_test.go", "package "+name+"\n"+benchmarks)
	}
	write("after/alike_test.go", "package after\nimport (\"m/before\"; \"runtime/debug\")\n"+compare)
}
