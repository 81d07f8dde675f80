package agent

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"hash/fnv"
	"io"
	"maps"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"
)

// Recording is set if the tests' calls are being recorded.
var Recording bool

// The bounds of a recording: the calls of one function, and the values and
// bytes of one call's arguments.
const (
	mostRecorded = 1500
	mostValues   = 2000
	mostText     = 256 << 10
)

var recorder struct {
	sync.Mutex
	*Registry
	out *gob.Encoder
	// left holds how many more calls of each function to record.
	left map[string]int
	// busy holds the goroutines that are within a call.
	busy    map[uint64]bool
	objects map[identity]*object
	// repeats counts the opaque calls that look alike.
	repeats map[int]int
}

// An identity is a value's type and its own bytes: for a pointer, the address.
type identity struct {
	t     reflect.Type
	bytes string
}

// An object is a value with private fields, which only its past can rebuild.
type object struct {
	ref Value
	// value keeps the address from being used again.
	value reflect.Value
}

func startRecording(r *Registry, out *gob.Encoder) {
	recorder.Registry, recorder.out, recorder.left = r, out, map[string]int{}
	recorder.busy, recorder.objects, recorder.repeats = map[uint64]bool{}, map[identity]*object{}, map[int]int{}
	for _, name := range r.Recorded {
		recorder.left[name] = mostRecorded
	}
	Recording = out.Encode(Hello{Reached: reached(r)}) == nil
}

// An Entry is a call that has begun.
type Entry struct {
	Call
	goroutine uint64
	method    bool
	args      []reflect.Value
}

// Enter begins a call, given pointers to its receiver, if it has one, and its
// parameters. It returns nil for a call that lies within another.
func Enter(name string, method bool, params ...any) *Entry {
	recorder.Lock()
	defer recorder.Unlock()
	e := &Entry{goroutine: hooks.goroutine(), method: method}
	left, wanted := recorder.left[name]
	if !wanted || recorder.busy[e.goroutine] {
		return nil
	}
	if recorder.busy[e.goroutine] = true; left == 0 {
		return e
	}
	recorder.left[name]--
	e.Name, e.Site = name, testSite()
	c := &capture{}
	for _, p := range params {
		arg := reflect.New(reflect.TypeOf(p).Elem()).Elem() // the function may assign to its parameter
		arg.Set(reflect.ValueOf(p).Elem())
		e.args, e.Args = append(e.args, arg), append(e.Args, c.value(arg, 0))
	}
	if e.Opaque, e.Key = c.opaque, keyOf(name, e.Args); e.Opaque {
		e.Key = keyOf(fmt.Sprint(e.Key, e.Site), nil)
		recorder.repeats[e.Key]++
		e.Key += recorder.repeats[e.Key]
	}
	if len(recorder.busy) == 1 {
		resetCounts(recorder.Changed)
	}
	return e
}

func keyOf(name string, args []Value) int {
	h := fnv.New64a()
	_, _ = fmt.Fprint(h, name, args) // a hash never fails
	return int(h.Sum64() >> 2)
}

func testSite() string {
	pcs := make([]uintptr, 16)
	frames := runtime.CallersFrames(pcs[:runtime.Callers(3, pcs)])
	for {
		if f, more := frames.Next(); strings.HasSuffix(f.File, "_test.go") {
			return fmt.Sprint(f.File[strings.LastIndex(f.File, "/")+1:], ":", f.Line)
		} else if !more {
			return ""
		}
	}
}

// Leave ends a call, given pointers to its results.
func (e *Entry) Leave(results ...any) {
	if e == nil {
		return
	}
	if e.Name != "" {
		e.Reached = reached(recorder.Registry)
		e.observe(results) // calls the user's String methods, so without the lock
	}
	recorder.Lock()
	defer recorder.Unlock()
	if delete(recorder.busy, e.goroutine); e.Name == "" {
		return
	}
	if e.method && e.Args[0].Form == Ref {
		if o := objectAt(e.args[0]); o != nil {
			o.ref.Bits = uint64(e.Key)
		}
	}
	for j, p := range results {
		if v := concrete(reflect.ValueOf(p).Elem()); isObject(v) && (v.Kind() != reflect.Pointer || objectAt(v) == nil) {
			recorder.objects[identify(v)] = &object{Value{Form: Ref, ID: e.Key, Result: j}, v}
		}
	}
	_ = recorder.out.Encode(e.Call) // the driver may have heard enough
}

// observe names variables as in a program of this one call.
func (e *Entry) observe(results []any) {
	look := func(format string, j int, kind Kind, v reflect.Value) {
		r := &root{name: fmt.Sprintf(format, 1, j), origin: e.Name, kind: kind, value: v}
		o := &observer{Registry: recorder.Registry, root: r, anyType: true}
		o.walk(r.name, v, mostDepth/2)
		e.Facts = append(e.Facts, o.facts[:min(len(o.facts), mostFacts/5)]...)
	}
	for j, p := range results {
		look(ResultVar, j, Result, reflect.ValueOf(p).Elem())
	}
	args := e.args
	if e.method {
		args = args[1:] // other goroutines may be using the receiver
	}
	for j, arg := range args {
		switch concrete(arg).Interface().(type) {
		case *bytes.Buffer, *strings.Builder:
			if arg.Type().Implements(reflect.TypeFor[io.Writer]()) {
				look(ArgumentVar, j, Written, concrete(arg))
			}
		default:
			if !isObject(concrete(arg)) {
				look(ArgumentVar, j, Argument, arg)
			}
		}
	}
}

// concrete returns what an interface holds.
func concrete(v reflect.Value) reflect.Value {
	if v.Kind() == reflect.Interface && !v.IsNil() {
		return v.Elem()
	}
	return v
}

func isObject(v reflect.Value) bool {
	if t := base(v.Type()); t.Kind() == reflect.Struct {
		return hasPrivate(t) && !v.IsZero()
	}
	return v.Kind() == reflect.Func && !v.IsNil()
}

func identify(v reflect.Value) identity {
	own := reflect.New(v.Type())
	own.Elem().Set(v)
	return identity{v.Type(), string(unsafe.Slice((*byte)(own.UnsafePointer()), v.Type().Size()))}
}

// objectAt finds an object, also through a pointer that was taken or followed.
func objectAt(v reflect.Value) *object {
	if o := recorder.objects[identify(v)]; o != nil || v.Kind() != reflect.Pointer || v.IsNil() {
		return o
	}
	o := recorder.objects[identify(v.Elem())]
	if o != nil {
		o = &object{o.ref, v}
		recorder.objects[identify(v)] = o
	}
	return o
}

// A capture turns a call's arguments into data. It runs none of the user's code.
type capture struct {
	values, text int
	opaque       bool
}

func (c *capture) unknown() Value {
	c.opaque = true
	return Value{Form: Unknown}
}

func (c *capture) string(s string) Value {
	if c.text += len(s); c.text > mostText {
		return c.unknown()
	}
	return Value{Form: Text, Text: strings.Clone(s)}
}

func (c *capture) value(v reflect.Value, depth int) Value {
	if c.values++; c.values > mostValues || depth > mostDepth {
		return c.unknown()
	}
	if v.IsZero() {
		return Value{}
	}
	if inner := concrete(v); isObject(inner) {
		if out, ok := c.object(inner); ok {
			return out
		}
	}
	switch {
	case v.Kind() == reflect.Bool:
		return Value{Form: Number, Bits: 1}
	case v.CanInt():
		return Value{Form: Number, Bits: uint64(v.Int())}
	case v.CanUint():
		return Value{Form: Number, Bits: v.Uint()}
	case v.CanFloat():
		return Value{Form: Number, Bits: math.Float64bits(v.Float())}
	case v.Kind() == reflect.String:
		return c.string(v.String())
	case isBytes(v.Type()):
		return c.string(string(v.Bytes()))
	}
	return c.composite(v, depth)
}

func (c *capture) composite(v reflect.Value, depth int) (out Value) {
	switch v.Kind() {
	case reflect.Slice, reflect.Array:
		out.Form = List
		for i := 0; i < v.Len() && c.values <= mostValues; i++ {
			out.Elems = append(out.Elems, c.value(v.Index(i), depth+1))
		}
	case reflect.Map:
		if v.Len() > mostValues {
			return c.unknown()
		}
		pairs := map[string][]Value{}
		for key, value := range v.Seq2() {
			pair := []Value{c.value(key, depth+1), c.value(value, depth+1)}
			pairs[fmt.Sprint(pair[0])] = pair
		}
		out.Form = Map
		for _, key := range slices.Sorted(maps.Keys(pairs)) {
			out.Elems = append(out.Elems, pairs[key]...)
		}
	case reflect.Struct:
		out.Form = Struct
		for f, field := range v.Fields() {
			if f.IsExported() && !field.IsZero() {
				out.Names, out.Elems = append(out.Names, f.Name), append(out.Elems, c.value(field, depth+1))
			}
		}
	case reflect.Pointer:
		return Value{Form: Pointer, Elems: []Value{c.value(v.Elem(), depth+1)}}
	case reflect.Interface:
		name, _ := typeName(v.Elem().Type())
		return Value{Form: Typed, Text: name, Elems: []Value{c.value(v.Elem(), depth+1)}}
	default:
		return c.unknown()
	}
	return out
}

// object fails for one that its exported fields describe in full.
func (c *capture) object(v reflect.Value) (Value, bool) {
	switch r := v.Interface().(type) {
	case *strings.Reader:
		return c.unread(r, r.Size(), r.Len()), true
	case *bytes.Reader:
		return c.unread(r, r.Size(), r.Len()), true
	case *bytes.Buffer:
		return c.string(r.String()), true
	}
	if o := objectAt(v); o != nil {
		c.opaque = c.opaque || v.Kind() == reflect.Func
		return o.ref, true
	}
	if v.Kind() == reflect.Func {
		return c.unknown(), true
	}
	for f, field := range reflect.Indirect(v).Fields() {
		if !f.IsExported() && !field.IsZero() {
			return c.unknown(), true
		}
	}
	return Value{}, false
}

func (c *capture) unread(r io.ReaderAt, size int64, left int) Value {
	text := make([]byte, min(left, mostText+1))
	_, _ = r.ReadAt(text, size-int64(left)) // it is all there
	return c.string(string(text))
}
