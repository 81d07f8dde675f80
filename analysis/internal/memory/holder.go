package memory

import (
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// A reusable holder, such as a parser or a reader, is pointed at its input, does
// its work, and is pointed at the next. In between it has a stale reference,
// which does no harm. So a reference that is left behind is a fault only if
// nothing shows that it has served its purpose.

// A holding is a cell, with one thing that it points to.
type holding struct{ cell, target *place }

// noteServed records that a callee reads what this function left in a field of
// an argument. The field was then a way to pass it down. What goes into a list
// or map is meant to stay.
func (m *interpreter) noteServed(s *state, cell *place) {
	if v := s.heap[cell]; len(v) > 0 && cell.isNameable() {
		for _, r := range v.memory() {
			m.served[holding{cell, r.to}] = r.to.parent != cell
		}
	}
}

func (m *interpreter) hasServed(s *state, cell *place) bool {
	return slices.ContainsFunc(s.heap[cell], func(r ref) bool { return m.served[holding{cell, r.to}] })
}

// serveAll is for a holder that is given to code which is not in sight.
func (m *interpreter) serveAll(s *state, holder value) {
	for _, r := range holder.memory() {
		if r.to.root.origin == param {
			r.to.parts(func(cell *place) { m.noteServed(s, cell) })
		}
	}
}

// isSetter reports whether c calls a method of an interface that, by its name,
// replaces what the receiver holds.
func isSetter(c *call) bool {
	return c.instr.Common().IsInvoke() && (isResetName(c.name) || strings.HasPrefix(strings.ToLower(c.name), "set"))
}

// repoint makes a holder let go of pooled memory that is not its own.
func (m *interpreter) repoint(s *state, holder value) {
	for _, h := range holder.memory() {
		foreign := func(r ref) bool { return r.to.root.origin == pooled && r.to.root != h.to.root }
		h.to.parts(func(cell *place) {
			if slices.ContainsFunc(s.heap[cell], foreign) {
				s.heap[cell] = pointTo(m.fresh(opaque, "repointed"))
			}
		})
	}
}

// sources lists the functions whose result goes on reading from their first
// argument, where their code is too long to show it. Each has the field that does.
var sources = map[string]string{
	"net/http.ReadRequest":  "/.Body",
	"net/http.ReadResponse": "/.Body",
	"archive/zip.NewReader": "/.r",
}

// noteStreams links a new stream to its source, and unlinks one that is closed.
func (m *interpreter) noteStreams(out *outcome, c *call) {
	s := out.state
	if c.name == "Close" && m.byPath && isStreamMethod(c.instr.Common()) {
		m.reach(s, c.args[0], func(r ref) {
			if r.to.root.origin == local {
				m.repoint(s, value{r})
			}
		})
	}
	if field, ok := sources[fullName(c)]; ok && slices.ContainsFunc(c.args[0], ref.isMemory) {
		made, stream := pointTo(m.fresh(local, "made")), pointTo(m.fresh(local, "stream"))
		m.set(s, m.field(stream, "/.(source)"), m.viewFrom(c, c.args[0]))
		m.set(s, m.field(made, field), stream)
		if failed, known := s.truth(out.result.part(resultStep(1))); !failed || !known {
			out.result = out.result.without(resultStep(0)).union(made.nest(resultStep(0)))
		}
	}
}

// isStreamMethod reports whether a call is of a method of a standard reader or writer.
func isStreamMethod(call *ssa.CallCommon) bool {
	recv := call.Signature().Recv()
	if recv == nil || recv.Pkg() == nil {
		return false
	}
	first, _, _ := strings.Cut(recv.Pkg().Path(), "/")
	return slices.Contains([]string{"archive", "compress", "encoding", "io", "mime"}, first)
}

// isSpent reports whether r is in the field that Put was called on. The field's
// owner knows, so to hand the owner on is no use of it.
func isSpent(r ref, rel *release) bool {
	if at := lastStore(r); at != nil {
		return rel.trail.includes(at)
	}
	return fieldName(r.to) != "" && r.to.root.origin == param
}

// inReach returns the cells of an object that its user can get at. Of a struct
// variable, a closure gets at only the fields that its code names.
func (m *interpreter) inReach(s *state, object *place) []*place {
	var cells []*place
	add := func(cell *place) { cells = append(cells, cell) }
	if object.closure == nil {
		object.parts(add)
		return cells
	}
	for i, variable := range object.closure.FreeVars {
		captured := m.walk(object, captureStep(i))
		steps, whole := namedFields(variable), s.heap[captured].only()
		if steps == nil || whole == nil || whole.origin != local || whole.parent != nil {
			captured.parts(add)
			continue
		}
		for _, step := range steps {
			m.walk(whole, step).parts(add)
		}
	}
	return cells
}

// namedFields returns the steps to the fields that are selected from v, or nil if v has other uses.
func namedFields(v ssa.Value) []string {
	var steps []string
	for _, user := range *v.Referrers() {
		field, ok := user.(*ssa.FieldAddr)
		if !ok {
			return nil
		}
		if t, _ := fieldOf(field); t != nil {
			steps = append(steps, fieldStep(t, field.Field))
		}
	}
	return steps
}

// runsInPlace reports whether fn is a closure that only its parent calls. The
// parent runs it in place, and sees what becomes of the variables that it sets.
func runsInPlace(fn *ssa.Function) bool {
	if fn.Parent() == nil {
		return false
	}
	for instr := range instructions(fn.Parent()) {
		if closure, ok := instr.(*ssa.MakeClosure); ok && closure.Fn == fn {
			return !slices.ContainsFunc(*closure.Referrers(), func(user ssa.Instruction) bool {
				call, ok := user.(*ssa.Call)
				return !ok || call.Call.Value != closure
			})
		}
	}
	return false
}
