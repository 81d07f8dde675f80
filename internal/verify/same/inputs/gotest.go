package inputs

import (
	"cmp"
	"fmt"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/unheap/unheap/internal/verify/same/agent"
)

// A Check is what a test asks of a program. The zero one asks that it returns.
type Check struct {
	// Fact, if it has an Expr, must hold after the Edits.
	agent.Fact
	Edits []agent.Edit
	// Panics is set if the last step must panic, with PanicText if that is not empty.
	Panics    bool
	PanicText string
	// Bytes and Time, if not 0, are limits.
	Bytes uint64
	Time  time.Duration
	// Concurrent, if not nil, is the program as goroutines are to run it.
	Concurrent agent.Program
	// Repeat is set if one run may not show the difference.
	Repeat bool
}

// A writer writes one program as Go.
type writer struct {
	*API
	Check
	program Program
	// exact gives each slice just the capacity that the agent does.
	exact      bool
	inCallback bool
	// lines holds the statements so far, and hints a good name for each variable.
	lines []string
	hints map[string]string
}

func (w *writer) declare(name string, t types.Type, hint string) {
	w.lines, w.hints[name] = append(w.lines, "var "+name+" "+key(t)), hint
}

// mentions reports whether the check needs a variable.
func (w *writer) mentions(name string) bool {
	return slices.Contains(variableOrString.FindAllString(w.Expr, -1), name) || slices.ContainsFunc(w.Edits, func(e agent.Edit) bool { return e.Root == name })
}

func (w *writer) step(i int) {
	s := w.program[i]
	var args []string
	for j, v := range s.Args {
		code := w.expr(v, s.Params[j])
		name := fmt.Sprintf(agent.ArgumentVar, s.ID, j)
		if w.mentions(name) {
			if code = w.typed(v, s.Params[j]); s.Params[j] == stringType { // a constant cannot be written to
				code = agent.Qualify("strings", "Clone") + "(" + code + ")"
			}
			w.lines, code = append(w.lines, name+" := "+code), name
			if w.hints[name] = "input"; j < len(s.paramNames) && len(s.paramNames[j]) > 1 {
				w.hints[name] = s.paramNames[j]
			}
		}
		if s.variadic && j == len(s.Args)-1 {
			if v.Form == agent.Zero {
				continue
			}
			if v.Form == agent.List && v.Repeat+v.Spare == 0 && len(v.Elems) > 0 && !w.mentions(name) {
				code = strings.TrimSuffix(strings.TrimPrefix(code, key(s.Params[j])+"{"), "}")
			} else {
				code += "..."
			}
		}
		args = append(args, code)
	}
	var call string
	switch s.Op {
	case agent.Declare:
		call = w.typed(s.Args[0], s.Params[0])
	case agent.Assign:
		call = strings.TrimPrefix(args[0], "&") + "." + s.Name + " = " + args[1]
	case agent.Method, agent.Invoke:
		call = strings.TrimSuffix(fmt.Sprintf(agent.ResultVar, s.Args[0].ID, s.Args[0].Result)+"."+s.Name, ".") + "(" + strings.Join(args[1:], ", ") + ")"
	default:
		if call = s.Name; !s.variable {
			call += "(" + strings.Join(args, ", ") + ")"
		}
	}
	w.lines = append(w.lines, w.results(s)+call)
	for _, e := range w.Edits {
		if e.Step == i {
			w.lines = append(w.lines, e.Code)
		}
	}
}

// results returns the left side of a step's statement.
func (w *writer) results(s Step) string {
	names, assign := make([]string, len(s.Results)), " = "
	for j, t := range s.Results {
		names[j] = fmt.Sprintf(agent.ResultVar, s.ID, j)
		if !w.mentions(names[j]) && !slices.ContainsFunc(w.program, func(later Step) bool { return refersTo(later.Args, s.ID, j) }) {
			names[j] = "_"
			continue
		}
		hint := "result"
		if named := namedOf(t); t == errorType || s.provides != nil && s.provides[0] == "Error" {
			hint = "err"
		} else if s.provides != nil {
			hint = cmp.Or(map[string]string{"Read": "r", "Write": "w"}[s.provides[0]], "x")
		} else if named != nil {
			hint = strings.ToLower(named.Obj().Name())
		}
		w.hints[names[j]], assign = hint, " := "
	}
	if len(names) == 0 {
		return ""
	}
	return strings.Join(names, ", ") + assign
}

func refersTo(values []agent.Value, id, result int) bool {
	return slices.ContainsFunc(values, func(v agent.Value) bool {
		return v.Form == agent.Ref && v.ID == id && v.Result == result || refersTo(v.Elems, id, result)
	})
}

func (w *writer) assertion() string {
	expr, want := w.Expr, w.Value
	if text, err := strconv.Unquote(want); err == nil && textLiteral(text) != want {
		expr, want = "string("+expr+")", textLiteral(text)
	}
	if want == "true" || want == "false" {
		return fmt.Sprintf("if got := %s; %sgot {\nt.Errorf(\"got %%v, want %s\", got)\n}\n", expr, map[string]string{"true": "!"}[want], want)
	}
	verb := "%v"
	if w.Value[0] == '"' {
		verb = "%q"
	}
	if !strings.Contains(want, "\x00") && len(want) <= 60 {
		return fmt.Sprintf("if got := %s; got != %s {\nt.Errorf(%s, got)\n}\n", expr, want, backquote("got "+verb+", want "+strings.ReplaceAll(want, "%", "%%")))
	}
	return fmt.Sprintf("if got, want := string(%s), %s; got != want {\nt.Errorf(\"got %%q, want %%q\", got, want)\n}\n", w.Expr, want)
}

func backquote(s string) string {
	if strings.Contains(s, `"`) && strconv.CanBackquote(s) {
		return "`" + s + "`"
	}
	return strconv.Quote(s)
}

// body returns the statements of the test, and those of them that are its input.
func (w *writer) body() (body, input string) {
	for i := range w.program {
		if w.Concurrent != nil && w.Concurrent[i].Shared {
			w.step(i)
		}
	}
	shared := w.lines
	w.lines = nil
	for i := range w.program {
		if w.Concurrent == nil || !w.Concurrent[i].Shared {
			w.step(i)
		}
	}
	body = strings.Join(w.lines, "\n") + "\n"
	input = strings.Join(slices.Concat(shared, w.lines), "\n")
	q := agent.Qualify
	switch {
	case w.Concurrent != nil:
		input = strings.Join(slices.Concat(shared, []string{"// in several goroutines at once:"}, w.lines), "\n")
		body = fmt.Sprintf("// Run this with -race.\n%s\nvar wg %s\nfor g := 0; g < 4; g++ {\nwg.Add(1)\ngo func() {\ndefer wg.Done()\nfor i := 0; i < 100; i++ {\n%s%s()\n}\n}()\n}\nwg.Wait()\n",
			strings.Join(shared, "\n"), q("sync", "WaitGroup"), body, q("runtime", "Gosched"))
	case w.Panics && w.PanicText != "":
		body = fmt.Sprintf("defer func() {\nif got := %s(recover()); got != %q {\nt.Errorf(\"got the panic %%q\", got)\n}\n}()\n", q("fmt", "Sprint"), w.PanicText) + body
	case w.Panics:
		body = "defer func() {\nif recover() == nil {\nt.Errorf(\"got no panic\")\n}\n}()\n" + body
	case w.Bytes > 0:
		body = fmt.Sprintf("var before, after %s\n%s(&before)\n%s%[2]s(&after)\nif got := after.TotalAlloc - before.TotalAlloc; got > %[4]d {\nt.Errorf(\"allocated %%d bytes\", got)\n}\n",
			q("runtime", "MemStats"), q("runtime", "ReadMemStats"), body, w.Bytes)
	case w.Time > 0:
		body = fmt.Sprintf("done := make(chan bool)\ngo func() {\ndefer close(done)\n%s}()\nselect {\ncase <-done:\ncase <-%s(%d * %s):\nt.Errorf(\"it takes too long\")\n}\n",
			body, q("time", "After"), w.Time.Milliseconds(), q("time", "Millisecond"))
	case w.Expr != "" && !w.inCallback:
		body += w.assertion()
	case w.Expr == "":
		body = "defer func() {\nif got := recover(); got != nil {\nt.Errorf(\"got the panic %v\", got)\n}\n}()\n" + body
	}
	if w.Repeat {
		body = "for i := 0; i < 200; i++ {\n" + body + "}\n"
	}
	return body, input
}

// A Test is a program and a check, as Go.
type Test struct {
	// Input is the program's statements, and Subject the expression that is checked.
	Input, Subject string
	// File is a whole test file. Guarded is the same for the agent, which knows it as Name.
	Name, File, Guarded string
}

// Test writes a test for the host.
func (a *API) Test(name string, p Program, c Check) Test {
	if c.Expr != "" {
		p = p[:c.Step+1]
		// A result is observed before it is overwritten.
		c.Edits = slices.DeleteFunc(slices.Clone(c.Edits), func(e agent.Edit) bool {
			return e.Step > c.Step || e.Step == c.Step && c.Kind == agent.SharesResult && strings.HasPrefix(c.Root, fmt.Sprintf("r%d_", p[c.Step].ID))
		})
	}
	w := &writer{API: a, Check: c, program: p, hints: map[string]string{}}
	w.exact = c.Expr == "" && c.Concurrent == nil || c.Kind == agent.Append || c.Kind == agent.SharesInput
	w.inCallback = c.Kind == agent.Called && strings.HasPrefix(c.Root, "c")
	body, input := w.body()
	helpers := a.helpers(body)
	f := a.newFile(false)
	// A test's helpers get its name, so that several tests can go in one package.
	local := func(code string) string {
		code = strings.ReplaceAll(code, agent.Qualify(agent.Path, ""), "")
		return f.resolve(replaceNames(code, helperName, func(helper string) string {
			return strings.ToLower(helper[:1]) + helper[1:] + strings.TrimPrefix(name, "TestSame")
		}))
	}
	body, helpers = local(body), local(helpers)
	rename := w.namer(f)
	body = rename(body)
	imports := maps.Clone(f.imports)
	test := Test{Name: name, Subject: rename(local(c.Expr))}
	test.Input = formatStatements(rename(f.resolve(strings.ReplaceAll(input, agent.Qualify(agent.Path, ""), ""))))
	with := func(name, t, more string) string {
		f.imports = maps.Clone(imports)
		return f.source(f.resolve(fmt.Sprintf("func %s(t *%s) {\n%s}\n\n%s%s", name, t, body, helpers, more)))
	}
	test.File = with(name, agent.Qualify("testing", "T"), "")
	test.Guarded = with("unheap"+name, agent.Qualify(agent.Path, "T"), fmt.Sprintf("\nfunc init() { %s[%q] = %s(unheap%[2]s) }\n", agent.Qualify(agent.Path, "Tests"), name, agent.Qualify(agent.Path, "Failing")))
	return test
}

const goString = `"(?:[^"\\\n]|\\.)*"|` + "`[^`]*`"

var (
	variableOrString = regexp.MustCompile(goString + `|\x00[^\x00]*\x00|\b[racn]\d+(?:_\d+)*\b`)
	helperName       = regexp.MustCompile(goString + `|\b(?:ErrStream|DrainStream|(?:New|Broken)?Stream(?:Reader|Writer)|StreamStub\d+)\b`)
)

// replaceNames replaces the matches of a pattern that are no strings or import paths.
func replaceNames(code string, pattern *regexp.Regexp, replace func(string) string) string {
	return pattern.ReplaceAllStringFunc(code, func(match string) string {
		if !unicode.IsLetter(rune(match[0])) {
			return match
		}
		return replace(match)
	})
}

// namer returns a function that gives variables the names of their hints.
func (w *writer) namer(f *file) func(string) string {
	names, taken := map[string]string{}, strings.Fields("t i k e g ok got want wg done before after")
	return func(code string) string {
		return replaceNames(code, variableOrString, func(variable string) string {
			hint := w.hints[variable]
			if hint == "" && variable == w.Root {
				hint = "passed"
			}
			for n := 1; hint != "" && names[variable] == ""; n++ {
				name := hint
				if n > 1 {
					name = fmt.Sprint(hint, n)
				}
				if !slices.Contains(taken, name) && f.isFree(name) {
					names[variable], taken = name, append(taken, name)
				}
			}
			return cmp.Or(names[variable], variable)
		})
	}
}

// Declares reports whether the check's variable is a result or an argument of a step.
func (c Check) Declares(s Step) bool {
	return strings.HasPrefix(c.Root, fmt.Sprintf("r%d_", s.ID)) || strings.HasPrefix(c.Root, fmt.Sprintf("a%d_", s.ID))
}

// Plain returns an expression about a call that is in no program, for a reader.
func (a *API) Plain(expr string) string {
	return replaceNames(a.newFile(false).resolve(expr), variableOrString, func(variable string) string {
		n, _ := strconv.Atoi(variable[strings.LastIndex(variable, "_")+1:]) // the pattern has digits there
		return fmt.Sprint(map[byte]string{'r': "result", 'a': "argument"}[variable[0]], n+1)
	})
}
