package agent

import (
	"errors"
	"fmt"
	"go/token"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// A root is a variable that is observed.
type root struct {
	name, origin string
	kind         Kind
	// step is the ID of the step that it is from.
	step  int
	value reflect.Value
	// errorsOnly leaves out all but whether an error is nil, and what it wraps.
	errorsOnly bool
	// mute keeps it from calling the String method of the variable itself, which
	// might fill a cache. The program calls that.
	mute   bool
	atMost bool
	// last is what was seen of it last.
	last []Fact
}

// A cell is memory that a caller can write to: a number, string, slice or map.
type cell struct {
	expr  string
	value reflect.Value
}

// An observer turns a value into facts. It sees what the user's Go code can:
// no private field, address or capacity.
type observer struct {
	*Registry
	*root
	// anyType also looks into the types that a test could not name.
	anyType bool
	// sentinels holds further errors to ask errors.Is about, by their variable.
	sentinels map[string]error

	facts   []Fact
	cells   []cell
	strings []cell
	within  []uintptr // the pointers on the way to here
}

// The bounds of what is observed of one root.
const (
	mostFacts = 2000
	mostDepth = 24
)

var (
	errorType    = reflect.TypeFor[error]()
	stringerType = reflect.TypeFor[fmt.Stringer]()
)

func (o *observer) note(kind Kind, expr, value string) *Fact {
	if o.kind != Result && (o.kind != Argument || kind != NilOrEmpty) {
		kind = o.kind
	}
	o.facts = append(o.facts, Fact{Kind: kind, Root: o.name, Origin: o.origin, Expr: expr, Value: value, AtMost: o.atMost})
	return &o.facts[len(o.facts)-1]
}

// noteNil reports whether v is nil.
func (o *observer) noteNil(kind Kind, expr string, v reflect.Value) bool {
	o.note(kind, expr+" == nil", strconv.FormatBool(v.IsNil()))
	return v.IsNil()
}

func (o *observer) walk(expr string, v reflect.Value, depth int) {
	if depth > mostDepth || len(o.facts) > mostFacts || o.errorsOnly && v.Type() != errorType {
		return
	}
	if text, ok := constant(v); ok {
		o.note(Result, expr, text)
		o.cell(expr, v)
		if v.Kind() == reflect.String {
			o.strings = append(o.strings, cell{expr, v})
		}
		return
	}
	switch v.Kind() {
	case reflect.Float32, reflect.Float64:
		o.note(Result, Qualify("fmt", "Sprint")+"(float64("+expr+"))", strconv.Quote(fmt.Sprint(v.Float())))
		o.cell(expr, v)
	case reflect.Complex64, reflect.Complex128:
		o.note(Result, Qualify("fmt", "Sprint")+"(complex128("+expr+"))", strconv.Quote(fmt.Sprint(v.Complex())))
	case reflect.Slice, reflect.Array:
		o.list(expr, v, depth)
	case reflect.Map:
		o.mapping(expr, v, depth)
	case reflect.Struct:
		if !o.mute || expr != o.name {
			o.describe(expr, v)
		}
		o.fields(expr, v, depth)
	case reflect.Pointer:
		if o.noteNil(Result, expr, v) || slices.Contains(o.within, v.Pointer()) {
			return
		}
		if v.Elem().Kind() != reflect.Struct {
			expr = "(*" + expr + ")"
		}
		o.within = append(o.within, v.Pointer())
		o.walk(expr, v.Elem(), depth+1)
		o.within = o.within[:len(o.within)-1]
	case reflect.Interface:
		o.dynamic(expr, v, depth)
	case reflect.Func, reflect.Chan:
		o.noteNil(Result, expr, v)
	}
}

// constant returns the Go constant for a bool, an integer or a string.
func constant(v reflect.Value) (string, bool) {
	switch {
	case v.Kind() == reflect.String:
		return quote(v.String()), true
	case v.Kind() == reflect.Bool:
		return strconv.FormatBool(v.Bool()), true
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10), true
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10), true
	}
	return "", false
}

// quote is strconv.Quote, which is slow, with a short cut for plain text.
func quote(s string) string {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			return strconv.Quote(s)
		}
	}
	return `"` + s + `"`
}

func (o *observer) cell(expr string, v reflect.Value) {
	if v.CanSet() {
		o.cells = append(o.cells, cell{expr, v})
	}
}

func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem() == reflect.TypeFor[byte]()
}

func (o *observer) list(expr string, v reflect.Value, depth int) {
	if isBytes(v.Type()) {
		o.note(Result, "string("+expr+")", quote(string(v.Bytes())))
	} else {
		o.note(Result, "len("+expr+")", strconv.Itoa(v.Len()))
		const head, tail = 40, 8
		for i := 0; i < v.Len() && len(o.facts) <= mostFacts; i++ {
			if _, isBasic := constant(v.Index(i)); i == head && v.Len() > head+tail && (isBasic || v.Len() > 300) {
				o.middle(expr, v)
				i = v.Len() - tail
			}
			o.walk(expr+"["+strconv.Itoa(i)+"]", v.Index(i), depth+1)
		}
	}
	if v.Kind() == reflect.Slice {
		o.cells = append(o.cells, cell{expr, v})
		if v.Len() == 0 {
			o.noteNil(NilOrEmpty, expr, v)
		}
	}
}

// middle sums up a long list of numbers or strings.
func (o *observer) middle(expr string, v reflect.Value) {
	if t := v.Type().Elem(); t.PkgPath() == "" && t.Name() != "" && t.Kind() != reflect.Interface && v.Len() < 5000 && v.CanInterface() {
		o.note(Result, Qualify("fmt", "Sprint")+"("+expr+")", quote(fmt.Sprint(v.Interface())))
	}
}

func (o *observer) mapping(expr string, v reflect.Value, depth int) {
	if o.note(Result, "len("+expr+")", strconv.Itoa(v.Len())); v.Len() == 0 {
		o.noteNil(NilOrEmpty, expr, v)
	}
	values := map[string]reflect.Value{}
	for key, value := range v.Seq2() {
		if key.Kind() == reflect.Interface && !key.IsNil() && slices.Contains([]string{"string", "int", "bool"}, key.Elem().Type().String()) {
			key = key.Elem()
		}
		if text, ok := literal(key); ok {
			values[text] = value
		}
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if len(o.facts) > mostFacts {
			break
		}
		o.note(Result, "func() bool { _, ok := "+expr+"["+key+"]; return ok }()", "true").Required = true
		o.walk(expr+"["+key+"]", values[key], depth+1)
	}
	o.cells = append(o.cells, cell{expr, v})
}

// literal returns the Go expression for a map's key, if it has a simple one.
func literal(v reflect.Value) (string, bool) {
	if text, ok := constant(v); ok {
		return text, true
	}
	name, ok := typeName(v.Type())
	var parts []string
	add := func(part reflect.Value) {
		text, simple := literal(part)
		parts, ok = append(parts, text), ok && simple && part.CanInterface()
	}
	switch v.Kind() {
	case reflect.Array:
		for i := range v.Len() {
			add(v.Index(i))
		}
	case reflect.Struct:
		for _, field := range v.Fields() {
			add(field)
		}
	default:
		return "", false
	}
	return "(" + name + "{" + strings.Join(parts, ", ") + "})", ok
}

func (o *observer) fields(expr string, v reflect.Value, depth int) {
	for f, field := range v.Fields() {
		switch {
		case f.IsExported():
			o.walk(expr+"."+f.Name, field, depth+1)
		case f.Anonymous && field.Kind() == reflect.Struct:
			o.fields(expr, field, depth+1)
		}
	}
}

// describe asks a struct with private fields for its own account of them.
func (o *observer) describe(expr string, v reflect.Value) {
	if !hasPrivate(v.Type()) || !v.CanInterface() {
		return
	}
	if v.CanAddr() {
		v = v.Addr()
	}
	switch x := v.Interface().(type) {
	case error:
		o.call(Error, expr+".Error()", x.Error)
	case fmt.Stringer:
		o.call(Result, expr+".String()", x.String)
	}
}

func hasPrivate(t reflect.Type) bool {
	for f := range t.Fields() {
		if !f.IsExported() {
			return true
		}
	}
	return false
}

// call notes what a method returns, unless it panics.
func (o *observer) call(kind Kind, expr string, method func() string) {
	defer func() { _ = recover() }()
	o.note(kind, expr, quote(method()))
}

// dynamic observes an interface. Which type implements one with methods is no
// behaviour, unless callers can switch on it: unless it is the user's, and exported.
func (o *observer) dynamic(expr string, v reflect.Value, depth int) {
	if v.Type().Implements(errorType) {
		if !o.noteNil(Error, expr, v) {
			o.failure(expr, v.Interface().(error), depth)
		}
		return
	}
	if o.noteNil(Result, expr, v) {
		return
	}
	t := v.Elem().Type()
	name, nameable := typeName(t)
	switch {
	case t.Implements(errorType):
		o.note(Error, "func() bool { _, ok := "+expr+".(error); return ok }()", "true").Required = true
		o.failure(expr+".(error)", v.Interface().(error), depth)
	case nameable && (v.NumMethod() == 0 || slices.Contains(o.Users, base(t).PkgPath())):
		o.note(Result, Qualify("fmt", "Sprintf")+`("%T", `+expr+")", strconv.Quote(t.String())).Required = true
		o.walk(expr+".("+name+")", v.Elem(), depth+1)
	case o.anyType && v.NumMethod() == 0:
		o.walk(expr, v.Elem(), depth+1)
	case v.Type().Implements(stringerType):
		o.call(Result, expr+".String()", v.Interface().(fmt.Stringer).String)
	}
}

// failure observes an error: its text, what it is, and the exported types in its chain.
func (o *observer) failure(expr string, err error, depth int) {
	cells := len(o.cells)
	defer func() {
		_ = recover()             // of a nil pointer in the chain
		o.cells = o.cells[:cells] // an error may be shared
	}()
	if !o.errorsOnly {
		o.call(Error, expr+".Error()", err.Error)
	}
	var is []string
	for _, known := range []map[string]error{o.Errors, o.sentinels} {
		for name, target := range known {
			if target != nil && name != o.name && errors.Is(err, target) {
				is = append(is, name)
			}
		}
	}
	slices.Sort(is)
	for _, name := range is {
		o.note(Error, Qualify("errors", "Is")+"("+expr+", "+name+")", "true").Required = true
	}
	var seen []reflect.Type
	for queue := []error{err}; len(queue) > 0 && len(seen) < mostDepth && !o.errorsOnly; queue = queue[1:] {
		t := reflect.TypeOf(queue[0])
		if name, ok := typeName(t); ok && !slices.Contains(seen, t) {
			o.note(Error, Qualify("errors", "As")+"("+expr+", new("+name+"))", "true").Required = true
			first := len(o.facts)
			o.walk("func() (e "+name+") { "+Qualify("errors", "As")+"("+expr+", &e); return }()", reflect.ValueOf(queue[0]), depth+mostDepth/3)
			for i := first; i < len(o.facts) && o.kind == Result; i++ {
				o.facts[i].Kind = Error
			}
		}
		seen = append(seen, t)
		if joined, ok := queue[0].(interface{ Unwrap() []error }); ok {
			queue = append(queue, joined.Unwrap()...)
		} else if next := errors.Unwrap(queue[0]); next != nil {
			queue = append(queue, next)
		}
	}
}

func base(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

// typeName returns the Go expression for a type, if any package can write it.
func typeName(t reflect.Type) (string, bool) {
	if name, args, _ := strings.Cut(t.Name(), "["); t.PkgPath() != "" {
		return Qualify(t.PkgPath(), t.Name()), token.IsExported(name) && !strings.Contains(args, ".")
	} else if name != "" {
		return name, true
	}
	switch t.Kind() {
	case reflect.Interface:
		return "any", t.NumMethod() == 0
	case reflect.Struct:
		return "struct{}", t.NumField() == 0
	case reflect.Func, reflect.Chan:
		return "", false
	}
	elem, ok := typeName(t.Elem())
	switch t.Kind() {
	case reflect.Pointer:
		return "*" + elem, ok
	case reflect.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), elem), ok
	case reflect.Map:
		key, keyOK := typeName(t.Key())
		return "map[" + key + "]" + elem, ok && keyOK
	}
	return "[]" + elem, ok
}
