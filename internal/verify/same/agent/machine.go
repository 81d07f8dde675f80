package agent

import (
	"fmt"
	"io"
	"maps"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
)

// A machine runs one program once.
type machine struct {
	*Registry
	Answer
	stress Stress
	// blind makes the calls and observes nothing.
	blind bool

	mu        sync.Mutex // callbacks may come from other goroutines
	callee    string
	stepID    int
	results   map[int][]reflect.Value
	sentinels map[string]error
	// roots holds the variables that should keep their value, and sinks those that
	// any step may write to.
	roots, sinks []*root
	edits        []Edit
	undo         []func()
	// writes counts those of a stress. Unless only is 0, all others are left out.
	writes, only int
}

func (r *Registry) newMachine(stress Stress) *machine {
	return &machine{Registry: r, stress: stress, results: map[int][]reflect.Value{}, sentinels: map[string]error{}}
}

// running is the index of the step that is running, for when it never returns.
var running atomic.Int64

// run runs steps until one does not return.
func (m *machine) run(p Program) {
	for _, s := range p {
		if !m.blind {
			running.Store(int64(m.Steps))
		}
		if m.step(s); m.End != Finished {
			return
		}
		m.Steps++
	}
}

func (m *machine) step(s Step) {
	m.callee, m.stepID = s.Name, s.ID
	fn, args, ok := m.prepare(s)
	if !ok {
		return
	}
	var inputs, used []*root
	for j, arg := range s.Args {
		if r := m.rootOf(arg); r != nil {
			// The old version need not have meant a result to outlast the next call.
			if again := *r; len(m.changes([]*root{&again}, Overwritten)) > 0 {
				m.End = Stale
				return
			}
			used = append(used, r)
		} else if arg.Form != Ref && arg.Form != Zero && arg.Form != Number && s.Op != Declare && !m.blind && !slices.Contains(s.Releases, j) {
			inputs = append(inputs, &root{name: fmt.Sprintf(ArgumentVar, s.ID, j), origin: fmt.Sprint(s.Name, " argument ", j), kind: Argument, value: args[j]})
		}
	}
	ended := func(r *root) bool { return slices.Contains(s.Ends, r.step) }
	m.roots, used = slices.DeleteFunc(m.roots, ended), slices.DeleteFunc(used, ended)
	before, spare := len(m.Facts), m.spareCapacity(inputs)
	if s.Op == Method || s.Op == Invoke {
		args = args[1:]
	}
	results := m.call(s, fn, args)
	m.mu.Lock()
	defer m.mu.Unlock()
	if s.Faulty {
		m.Facts, m.sinks, inputs, spare = m.Facts[:before], nil, nil, nil
	}
	if m.End != Finished {
		m.Facts = m.Facts[:before] // how far it got does not count
		return
	}
	m.keep(s, results)
	if !m.blind {
		m.observe(s, results, inputs, used)
		m.Changes = append(m.Changes, m.changes(spare, Append)...)
	}
}

// prepare builds a step's function and arguments. It fails if the step needs
// what an earlier one did not make, or does not fit.
func (m *machine) prepare(s Step) (fn reflect.Value, args []reflect.Value, ok bool) {
	defer func() {
		if r := recover(); r != nil && r != (absent{}) {
			m.End = Invalid
		}
	}()
	switch s.Op {
	case Declare:
		return fn, []reflect.Value{m.build(s.Args[0], m.typeNamed(s.Name))}, true
	case Assign:
		field := reflect.Indirect(m.variable(s.Args[0])).FieldByName(s.Name)
		return fn, []reflect.Value{field, m.build(s.Args[1], field.Type())}, field.CanSet()
	case Function:
		fn = reflect.ValueOf(m.Funcs[s.Name])
	case Invoke:
		fn = m.variable(s.Args[0])
		args = append(args, fn)
	case Method:
		receiver := m.variable(s.Args[0])
		if fn = receiver.MethodByName(s.Name); !fn.IsValid() {
			fn = receiver.Addr().MethodByName(s.Name)
		}
		args = append(args, receiver)
	}
	if fn.Type().NumIn() != len(s.Args)-len(args) {
		panic(misfit{})
	}
	for i, arg := range s.Args[len(args):] {
		args = append(args, m.build(arg, fn.Type().In(i)))
	}
	return fn, args, true
}

const allocated = "/gc/heap/allocs:bytes"

// call sets End unless the call returns.
func (m *machine) call(s Step, fn reflect.Value, args []reflect.Value) []reflect.Value {
	if !m.blind { // reading a metric takes a lock, which would hide races
		began, bytes := time.Now(), metric(allocated)
		defer func() { m.Time, m.Bytes = m.Time+time.Since(began), m.Bytes+metric(allocated)-bytes }()
	}
	defer func() {
		if r := recover(); r != nil {
			m.panicked(r)
		}
	}()
	switch {
	case s.Op == Declare:
		return args
	case s.Op == Assign:
		args[0].Set(args[1])
		return nil
	case fn.Type().IsVariadic():
		return fn.CallSlice(args)
	}
	return fn.Call(args)
}

func (m *machine) panicked(value any) {
	m.End = Panicked
	if _, ok := value.(runtime.Error); ok {
		m.End = Undefined
	}
	pcs := make([]uintptr, 32)
	frames := runtime.CallersFrames(pcs[:runtime.Callers(4, pcs)])
	own := false
	for more := true; more; {
		var f runtime.Frame
		if f, more = frames.Next(); len(m.Stack) == 0 {
			own = slices.ContainsFunc(m.Users, func(path string) bool { return strings.HasPrefix(f.Function, path+".") })
		}
		m.Stack = append(m.Stack, fmt.Sprint(f.File, ":", f.Line))
	}
	if exhausted() {
		return
	}
	m.Panic, m.OwnPanic = fmt.Sprint(value), own && m.End == Panicked
}

// keep makes variables of a step's results, unless it returned an error.
func (m *machine) keep(s Step, results []reflect.Value) {
	for j, result := range results {
		if !result.CanAddr() {
			results[j] = reflect.New(result.Type()).Elem()
			results[j].Set(result)
		}
	}
	if n := len(results); n < 2 || results[n-1].Type() != errorType || results[n-1].IsNil() {
		m.results[s.ID] = results
	}
}

func (m *machine) observe(s Step, results []reflect.Value, inputs, used []*root) {
	if m.stress == OverwriteInputs {
		m.overwrite(inputs)
	}
	var outputs []*root
	library := s.Op == Function && !m.isUsers(s.Name)
	for j, result := range results {
		r := &root{name: fmt.Sprintf(ResultVar, s.ID, j), origin: fmt.Sprint(s.Name, " result ", j), kind: Result, value: result, errorsOnly: s.Faulty}
		r.mute = s.Used && s.Op != Method && !library && slices.Contains(m.Users, base(concrete(result).Type()).PkgPath())
		if library {
			if err, ok := result.Interface().(error); ok && len(results) == 1 {
				m.sentinels[r.name] = err
			}
			if _, ok := result.Interface().(io.Writer); ok && !s.Faulty {
				r.kind, m.sinks = Written, append(m.sinks, r)
				continue
			}
		}
		outputs = append(outputs, r)
		m.substrings(m.watch(r), inputs)
	}
	if m.stress == OverwriteResults && s.Op != Declare && !library && !s.Used {
		m.overwrite(outputs)
	}
	for _, r := range inputs {
		m.watch(r)
	}
	for _, r := range used {
		if !s.Faulty && len(results) > 0 {
			m.consumed(r, results)
		}
	}
	for _, r := range slices.Concat(used, m.sinks) {
		if r.kind == Result {
			r.kind = Argument
		}
		r.errorsOnly = r.errorsOnly || s.Faulty
		m.record(r)
	}
}

// consumed notes how much of a reader a call took, since more is lost to the next.
// It may read ahead if it fails, if it keeps the reader, or if it always has: but
// then it takes all of a short text.
func (m *machine) consumed(r *root, results []reflect.Value) {
	const short = 15
	reader, ok := r.value.Interface().(*strings.Reader)
	if !ok || reader.Size() > short || slices.ContainsFunc(results, func(v reflect.Value) bool { return isObject(concrete(v)) || v.Type() == errorType && !v.IsNil() }) {
		return
	}
	m.Facts = append(m.Facts, Fact{
		Step: m.Steps, Kind: Argument, Root: r.name, Origin: m.callee, AtMost: true,
		Expr: fmt.Sprintf("int(%s.Size()) - %[1]s.Len()", r.name), Value: fmt.Sprint(int(reader.Size()) - reader.Len()),
	})
}

// isUsers reports whether an expression starts with a member of a user's package.
func (m *machine) isUsers(expr string) bool {
	path, _, _ := strings.Cut(strings.TrimLeft(expr, "(*\x00"), "\x00")
	return slices.Contains(m.Users, path)
}

func (m *machine) rootOf(v Value) *root {
	if v.Form != Ref {
		return nil
	}
	name := fmt.Sprintf(ResultVar, v.ID, v.Result)
	if i := slices.IndexFunc(m.roots, func(r *root) bool { return r.name == name }); i >= 0 {
		return m.roots[i]
	}
	return nil
}

func (m *machine) look(r *root) *observer {
	o := &observer{Registry: m.Registry, root: r, sentinels: m.sentinels}
	o.walk(r.name, r.value, 0)
	for i := range o.facts {
		o.facts[i].Step = m.Steps
	}
	return o
}

// record adds what a variable holds now to the facts.
func (m *machine) record(r *root) *observer {
	o := m.look(r)
	r.last, m.Facts = o.facts, append(m.Facts, o.facts...)
	return o
}

// watch records a variable, and keeps it to be looked at again.
func (m *machine) watch(r *root) *observer {
	if m.blind {
		return nil
	}
	r.step, m.roots = m.stepID, append(m.roots, r)
	return m.record(r)
}

// substrings notes the strings in a result that lie within an argument.
func (m *machine) substrings(o *observer, inputs []*root) {
	for _, in := range inputs {
		if in.value.Kind() != reflect.String {
			continue
		}
		start := uintptr(unsafe.Pointer(unsafe.StringData(in.value.String())))
		for _, c := range o.strings {
			if at := uintptr(unsafe.Pointer(unsafe.StringData(c.value.String()))); c.value.Len() > 1 && c.value.Len() < in.value.Len() && at-start < uintptr(in.value.Len()) {
				m.Changes = append(m.Changes, Change{Fact: Fact{Step: m.Steps, Kind: Substring, Root: o.name, Origin: o.origin, Expr: o.name}})
				break
			}
		}
	}
}

// together runs the shared steps, and then the others in several goroutines.
func (r *Registry) together(p Program) Answer {
	const goroutines, rounds = 3, 4
	setUp := r.newMachine(Plain)
	setUp.blind = true
	if setUp.run(slices.DeleteFunc(slices.Clone(p), func(s Step) bool { return !s.Shared })); setUp.End != Finished {
		return setUp.Answer
	}
	rest := slices.DeleteFunc(slices.Clone(p), func(s Step) bool { return s.Shared })
	var wg sync.WaitGroup
	for range goroutines {
		wg.Go(func() {
			for range rounds {
				m := r.newMachine(Plain)
				m.blind, m.results = true, maps.Clone(setUp.results)
				m.run(rest)
				runtime.Gosched()
			}
		})
	}
	wg.Wait()
	return Answer{Steps: len(p)}
}
