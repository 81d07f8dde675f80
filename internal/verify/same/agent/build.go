package agent

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
)

// A misfit is the panic of a program that does not fit this version's types.
type misfit struct{}

// An absent is the panic of a step that needs what an earlier one failed to make.
type absent struct{}

// build returns a new, addressable value of type t.
func (m *machine) build(v Value, t reflect.Type) reflect.Value {
	out := reflect.New(t).Elem()
	switch v.Form {
	case Zero:
	case Number:
		setNumber(out, v.Bits)
	case Text:
		if t.Kind() == reflect.String {
			out.SetString(strings.Clone(v.Text))
			break
		}
		b := []byte(v.Text + strings.Repeat(string(SpareByte), v.Spare))
		out.SetBytes(b[:len(v.Text):len(b)])
	case List:
		n := len(v.Elems) + v.Repeat
		if t.Kind() == reflect.Slice {
			out.Set(reflect.MakeSlice(t, n, n+v.Spare))
			for _, e := range out.Slice(n, out.Cap()).Seq2() {
				if e.CanInt() || e.CanUint() {
					setNumber(e, SpareByte)
				}
			}
		}
		for i := range n {
			switch last := len(v.Elems) - 1; {
			case i <= last:
				out.Index(i).Set(m.build(v.Elems[i], t.Elem()))
			case v.Distinct && t.Elem().Kind() == reflect.String:
				out.Index(i).SetString(out.Index(last).String() + strconv.Itoa(i))
			case v.Distinct:
				out.Index(i).SetInt(out.Index(last).Int() + int64(i))
			default:
				out.Index(i).Set(out.Index(i - 1))
			}
		}
	case Map:
		out.Set(reflect.MakeMap(t))
		for i := 0; i < len(v.Elems); i += 2 {
			out.SetMapIndex(m.build(v.Elems[i], t.Key()), m.build(v.Elems[i+1], t.Elem()))
		}
	case Struct:
		for i, name := range v.Names {
			field := out.FieldByName(name)
			field.Set(m.build(v.Elems[i], field.Type()))
		}
	case Pointer:
		out.Set(m.build(v.Elems[0], t.Elem()).Addr().Convert(t))
	case Typed:
		out.Set(m.build(v.Elems[0], m.typeNamed(v.Text)))
	case Ref:
		switch from := m.variable(v); {
		case from.Type().AssignableTo(t):
			out.Set(from)
		case from.Addr().Type().AssignableTo(t):
			out.Set(from.Addr())
		default:
			out.Set(from.Elem())
		}
	case Callback, Pure:
		out.Set(m.callback(v, t))
	case Order:
		out.Set(order(v, t))
	case Sequence:
		out.Set(m.sequence(v, t))
	default:
		panic(misfit{})
	}
	return out
}

func (m *machine) typeNamed(name string) reflect.Type { return reflect.TypeOf(m.Types[name]).Elem() }

func (m *machine) variable(ref Value) reflect.Value {
	results := m.results[ref.ID]
	if ref.Result >= len(results) {
		panic(absent{})
	}
	v := results[ref.Result]
	if k := v.Kind(); (k == reflect.Pointer || k == reflect.Interface || k == reflect.Func) && v.IsNil() {
		panic(absent{})
	}
	return v
}

func setNumber(out reflect.Value, bits uint64) {
	switch {
	case out.CanInt():
		out.SetInt(int64(bits))
	case out.CanUint():
		out.SetUint(bits)
	case out.CanFloat():
		out.SetFloat(math.Float64frombits(bits))
	case out.CanComplex():
		out.SetComplex(complex(math.Float64frombits(bits), 0))
	default:
		out.SetBool(bits != 0)
	}
}

// mostCalls bounds the calls of one callback whose arguments are observed.
const mostCalls = 40

func (m *machine) callback(v Value, t reflect.Type) reflect.Value {
	calls := m.counter(v)
	return reflect.MakeFunc(t, func(args []reflect.Value) []reflect.Value {
		m.mu.Lock()
		defer m.mu.Unlock()
		if v.Form == Callback && *calls < mostCalls {
			for j, arg := range args {
				m.watch(&root{name: fmt.Sprintf(CallbackVar, v.ID, *calls, j), origin: fmt.Sprint(m.callee, " callback ", j), kind: Called, value: arg})
			}
		}
		pick, results := *calls, make([]reflect.Value, t.NumOut())
		if v.Form == Pure {
			if pick = 0; len(v.Elems) > 1 {
				pick = len(fmt.Sprint(args[0].Interface()))
			}
		}
		for j := range results {
			if answer := v.Elems[pick%len(v.Elems)].Elems[j]; answer.Form == Echo {
				results[j] = args[0]
			} else {
				results[j] = m.build(answer, t.Out(j))
			}
		}
		*calls++
		return results
	})
}

// counter returns the count of a function's calls, which is observed after each step.
func (m *machine) counter(v Value) *int {
	calls := new(int)
	if v.ID != 0 {
		m.sinks = append(m.sinks, &root{name: fmt.Sprintf(CountVar, v.ID), origin: m.callee + " calls", kind: Called, atMost: v.Form == Pure, value: reflect.ValueOf(calls).Elem()})
	}
	return calls
}

// order has no state, since how often a sort compares is its own business.
func order(v Value, t reflect.Type) reflect.Value {
	return reflect.MakeFunc(t, func(args []reflect.Value) []reflect.Value {
		a, b := fmt.Sprint(args[0].Interface()), fmt.Sprint(args[1].Interface())
		sign := cmp.Compare(a, b)
		if v.Bits == 1 {
			sign = len(a) - len(b)
		}
		if t.Out(0).Kind() == reflect.Bool {
			return []reflect.Value{reflect.ValueOf(sign < 0).Convert(t.Out(0))}
		}
		return []reflect.Value{reflect.ValueOf(sign).Convert(t.Out(0))}
	})
}

func (m *machine) sequence(v Value, t reflect.Type) reflect.Value {
	calls := m.counter(v)
	return reflect.MakeFunc(t, func(args []reflect.Value) []reflect.Value {
		*calls++
		for _, item := range v.Elems {
			var values []reflect.Value
			for j, e := range item.Elems {
				values = append(values, m.build(e, t.In(0).In(j)))
			}
			if !args[0].Call(values)[0].Bool() {
				break
			}
		}
		return nil
	})
}
