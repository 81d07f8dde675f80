package agent

import (
	"bytes"
	"fmt"
	"reflect"
	"runtime/debug"
	"slices"
)

// mostEdits bounds the statements that one stress adds for a variable.
const mostEdits = 48

// overwrite writes to all the memory that a caller can reach from some variables.
func (m *machine) overwrite(roots []*root) {
	for _, r := range roots {
		cells := slices.DeleteFunc(m.look(r).cells, func(c cell) bool {
			k := c.value.Kind()
			return c.expr == r.name && k != reflect.Slice && k != reflect.Map || k == reflect.Slice && !isBytes(c.value.Type())
		})
		// Inner cells come first, so each expression is still good when its turn comes.
		for _, c := range cells[:min(len(cells), mostEdits)] {
			if m.writes++; m.only == 0 || m.only == m.writes {
				m.edit(r, func() string { return m.spoil(c) })
			}
		}
	}
}

// edit makes a write, unless the memory is read-only, and notes its Go statement.
func (m *machine) edit(r *root, write func() string) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { _ = recover() }()
	if code := write(); code != "" {
		m.edits = append(m.edits, Edit{Step: m.Steps, Root: r.name, Code: code})
	}
}

func (m *machine) spoil(c cell) string {
	v := c.value
	switch {
	case v.Kind() == reflect.Map && v.Len() > 0:
		saved := reflect.MakeMap(v.Type())
		copyMap(saved, v)
		v = reflect.ValueOf(v.Interface()) // the variable may get another map
		v.Clear()
		m.undo = append(m.undo, func() { copyMap(v, saved) })
		return fmt.Sprintf("for k := range %s {\ndelete(%[1]s, k)\n}", c.expr)
	case v.Kind() == reflect.Map && !v.IsNil():
		key := reflect.Zero(v.Type().Key())
		text, ok := constant(key)
		if v = reflect.ValueOf(v.Interface()); !ok {
			return ""
		}
		v.SetMapIndex(key, reflect.Zero(v.Type().Elem()))
		m.undo = append(m.undo, v.Clear)
		return fmt.Sprintf("%s[%s] = %[1]s[%[2]s]", c.expr, text)
	case v.Kind() == reflect.Slice && v.Len() > 0:
		b, saved := v.Bytes(), bytes.Clone(v.Bytes())
		for i := range b {
			b[i] = '*'
		}
		m.undo = append(m.undo, func() { copy(b, saved) })
		return fmt.Sprintf("for i := range %s {\n%[1]s[i] = '*'\n}", c.expr)
	case v.Kind() == reflect.Map || v.Kind() == reflect.Slice:
		return ""
	}
	return c.expr + " = " + m.replace(v)
}

func copyMap(to, from reflect.Value) {
	for key, value := range from.Seq2() {
		to.SetMapIndex(key, value)
	}
}

// replace gives a variable another value, and returns that as a Go constant. It
// is "" for the zero value of a type that has none.
func (m *machine) replace(v reflect.Value) (text string) {
	saved := reflect.New(v.Type()).Elem()
	saved.Set(v)
	switch {
	case v.Kind() == reflect.String:
		v.SetString("*")
	case v.Kind() == reflect.Bool:
		v.SetBool(!v.Bool())
	case v.CanInt() || v.CanUint():
		setNumber(v, '*')
	case v.CanFloat():
		v.SetFloat('*')
		text = "42"
	default:
		v.SetZero()
	}
	m.undo = append(m.undo, func() { v.Set(saved) })
	if c, ok := constant(v); ok {
		return c
	}
	return text
}

// appendToResults appends to each slice in the results that has room, until that
// changes what a variable holds.
func (m *machine) appendToResults() []Change {
	tried := 0
	for _, r := range m.roots {
		if r.kind != Result {
			continue
		}
		for _, c := range m.look(r).cells {
			if v := c.value; v.Kind() != reflect.Slice || v.Len() == v.Cap() || tried == 8 {
				continue
			}
			tried++
			m.edit(r, func() string {
				if text := m.replace(c.value.Slice(0, c.value.Len()+1).Index(c.value.Len())); text != "" {
					return fmt.Sprintf("_ = append(%s, %s)", c.expr, text)
				}
				return fmt.Sprintf("%s(%s).Slice(0, len(%[2]s)+1).Index(len(%[2]s)).SetZero() // as append would", Qualify("reflect", "ValueOf"), c.expr)
			})
			if changes := m.changes(m.roots, Append); len(changes) > 0 {
				for i := range changes {
					// What is at fault is the slice, whichever neighbour it hits.
					changes[i].Origin = Fact{Root: r.name, Origin: r.origin, Expr: c.expr}.Shape()
					changes[i].Edits = m.edits[max(len(m.edits)-1, 0):]
				}
				return changes
			}
		}
	}
	return nil
}

// spareCapacity returns roots for what lies beyond the length of a step's arguments.
func (m *machine) spareCapacity(inputs []*root) (spare []*root) {
	for _, in := range inputs {
		if v := in.value; v.Kind() == reflect.Slice && v.Len() < v.Cap() {
			r := &root{name: fmt.Sprintf("%s[len(%[1]s):cap(%[1]s)]", in.name), origin: in.origin + " capacity", value: v.Slice(v.Len(), v.Cap())}
			r.last = m.look(r).facts
			for i := range r.last {
				r.last[i].Root = in.name
			}
			spare = append(spare, r)
		}
	}
	return spare
}

// changes looks at variables again, and returns what is no longer true of them.
func (m *machine) changes(roots []*root, kind Kind) (changes []Change) {
	for _, r := range roots {
		for i := range r.last {
			r.last[i].Step = m.Steps
		}
		now := m.look(r).facts
		changes, r.last = append(changes, lost(r.last, now, kind)...), now
	}
	return changes
}

// lost returns one change for each shape of fact that does not hold among now.
func lost(before, now []Fact, kind Kind) (changes []Change) {
	shapes := map[string]bool{}
	for f, other := range Differences(before, now) {
		f.Kind = kind
		if shape := f.Shape(); !shapes[shape] {
			shapes[shape], changes = true, append(changes, Change{Fact: f, Now: other.Value})
		}
	}
	return changes
}
