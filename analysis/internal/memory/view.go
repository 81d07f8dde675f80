package memory

import (
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/unheap/unheap/internal/code/syntax"
)

// Some methods of the standard library return their receiver's own memory, and
// say that it is valid only until the next read. Their code does not show that,
// since whether a read reuses the memory depends on numbers.

// A view is one result of such a method.
type view struct {
	owner  *place // the reader or buffer
	sturdy bool   // it outlasts a call that only advances
	taken  *note
}

// A viewMethod says where a method's view is in its result, and if it is sturdy.
type viewMethod struct {
	at     string
	sturdy bool
}

// viewMethods lists the methods that return a view. What Peek has shown can be
// read without a refill, and a write to a Buffer goes after what Bytes has shown.
var viewMethods = map[string]viewMethod{
	"(*bufio.Scanner).Bytes":           {},
	"(*bufio.Reader).ReadSlice":        {at: "/#0"},
	"(*bufio.Reader).ReadLine":         {at: "/#0"},
	"(*bufio.Reader).Peek":             {at: "/#0", sturdy: true},
	"(*bytes.Buffer).Bytes":            {sturdy: true},
	"(*bytes.Buffer).Peek":             {at: "/#0", sturdy: true},
	"(*bytes.Buffer).Next":             {},
	"(*encoding/csv.Reader).Read":      {at: "/#0"},
	"(*encoding/xml.Decoder).Token":    {at: "/#0"},
	"(*encoding/xml.Decoder).RawToken": {at: "/#0"},
}

// A viewEnd says how a function ends the views of one of its operands.
type viewEnd struct {
	kind    AccessKind
	operand int
}

var viewEnds = func() map[string]viewEnd {
	table := map[string]viewEnd{}
	add := func(end viewEnd, prefix, names string) {
		for name := range strings.FieldsSeq(names) {
			table[prefix+name] = end
		}
	}
	add(viewEnd{kind: reloads}, "(*bufio.Scanner).", "Scan")
	add(viewEnd{kind: reloads}, "(*bufio.Reader).", "ReadSlice ReadLine ReadBytes ReadString WriteTo")
	add(viewEnd{kind: advances}, "(*bufio.Reader).", "Read ReadByte ReadRune Discard Peek")
	add(viewEnd{kind: advances}, "(*bytes.Buffer).", "Write WriteString WriteByte WriteRune ReadFrom")
	add(viewEnd{kind: reloads}, "(*encoding/csv.Reader).", "Read")
	add(viewEnd{kind: reloads}, "(*encoding/xml.Decoder).", "Token RawToken Skip Decode DecodeElement")
	add(viewEnd{kind: reloads}, "(*database/sql.Rows).", "Next NextResultSet Close")
	add(viewEnd{kind: advances}, "", "io.ReadFull io.ReadAtLeast encoding/binary.Read")
	return table
}()

// followsViews reports whether fn takes a view that it or its caller may keep too long.
func followsViews(fn *ssa.Function) bool {
	var takesBytes, empties bool
	for instr := range instructions(fn) {
		switch instr := instr.(type) {
		case *ssa.MakeInterface:
			if typeName(instr.X.Type()) == rawBytes {
				return true
			}
		case *ssa.Call:
			name := staticName(&instr.Call)
			if method, ok := viewMethods[name]; ok && (!method.sturdy || !isBufferMethod(name)) {
				return true
			} else if ok {
				takesBytes = true
			}
			empties = empties || emptiesBuffer(&instr.Call)
		}
	}
	return takesBytes && empties
}

func isBufferMethod(name string) bool { return strings.HasPrefix(name, "(*bytes.Buffer).") }

func emptiesBuffer(call *ssa.CallCommon) bool {
	name := staticName(call)
	return name == "(*bytes.Buffer).Reset" || name == "(*bytes.Buffer).Truncate" && isZero(call.Args[1])
}

// followsEmptying reports whether the last call before a method's was one that emptied its buffer, so that nothing can have filled it.
func followsEmptying(method ssa.CallInstruction) bool {
	block := method.Block().Instrs
	for _, instr := range slices.Backward(block[:slices.Index(block, ssa.Instruction(method))]) {
		if call, ok := instr.(*ssa.Call); ok {
			return emptiesBuffer(&call.Call) && slices.Contains(method.Common().Args, call.Call.Args[0])
		}
	}
	return false
}

// noteViews ends the views that a call overwrites, and marks the one that it returns.
func (m *interpreter) noteViews(c *call, outcomes []outcome) []outcome {
	name := fullName(c)
	end, ends := viewEnds[name]
	method, lends := viewMethods[name]
	empties := emptiesBuffer(c.instr.Common())
	if !ends && !lends && !empties || m.asksWhatIsBuffered() {
		return outcomes
	}
	owner := c.args[end.operand]
	var all []outcome
	for _, out := range outcomes {
		if ends && len(out.state.viewsOf(owner)) > 0 && !isBufferMethod(name) && c.name != "Close" {
			// A read that fails has brought nothing to overwrite a view with.
			failed, ok := m.withStatus(c, outcome{out.state.clone(), out.result}, false)
			if ok {
				all = append(all, failed)
			}
			if out, ok = m.withStatus(c, out, true); !ok {
				continue
			}
		}
		s := out.state
		switch {
		case isBufferMethod(name) && lends && followsEmptying(c.instr):
		case isBufferMethod(name) && !empties:
			m.reuse(s, owner, "by here, the buffer has been reset and filled again")
		case c.name == "Peek":
			m.reuse(s, owner, "Peek may overwrite it")
		case owner.only() != nil && (empties || end.kind == advances):
			s.emptied = unionOf(s.emptied, []*place{owner.only()})
		}
		if ends {
			m.endViews(s, owner, end.kind, c.name+" may overwrite it")
		}
		if lends && m.byPath && m.lendsMemory(s, c, name) {
			out.result = m.markView(c, out.result, method.at, s.open(m.newView(c, owner, method.sturdy)))
		}
		all = append(all, out)
	}
	return all
}

// asksWhatIsBuffered reports whether the function knows when a read needs no refill.
func (m *interpreter) asksWhatIsBuffered() bool {
	for instr := range instructions(m.frame.fn) {
		if call, ok := instr.(*ssa.Call); ok && staticName(&call.Call) == "(*bufio.Reader).Buffered" {
			return true
		}
	}
	return false
}

// withStatus returns the outcome in which a call's last result, a bool or an
// error, tells of success or of failure, and whether that is possible.
func (m *interpreter) withStatus(c *call, out outcome, success bool) (outcome, bool) {
	results := c.instr.Common().Signature().Results()
	at, truth, status := "", success, m.boolean(success)
	if results.Len() > 1 {
		at = resultStep(results.Len() - 1)
	}
	if !isBool(results.At(results.Len() - 1).Type()) {
		if truth, status = !success, pointTo(m.nilPlace()); !success {
			status = pointTo(m.fresh(opaque, "failure"))
			status[0].to.nonNil = true
		}
	}
	if before, known := out.state.truth(out.result.part(at)); known {
		return out, before == truth
	}
	out.result = out.result.without(at).union(status.nest(at))
	return out, true
}

// lendsMemory reports whether a method's receiver is set up to return views.
func (m *interpreter) lendsMemory(s *state, c *call, name string) bool {
	switch name {
	case "(*encoding/csv.Reader).Read":
		return m.held(s, m.field(c.args[0], "/.ReuseRecord")).only() == m.boolean(true)[0].to
	case "(*bufio.Scanner).Bytes":
		return !slices.ContainsFunc(m.splitters, m.copiesTokens)
	}
	return true
}

// splitFuncs returns what the package passes to Scanner.Split, with nil for code that is not in sight.
func splitFuncs(funcs []*ssa.Function) (splitters []*ssa.Function) {
	for instr := range instructions(funcs...) {
		if call, ok := instr.(*ssa.Call); ok && staticName(&call.Call) == "(*bufio.Scanner).Split" {
			common := ssa.CallCommon{Value: call.Call.Args[1]}
			if conv, ok := common.Value.(*ssa.ChangeType); ok {
				common.Value = conv.X
			}
			splitters = append(splitters, common.StaticCallee())
		}
	}
	return splitters
}

// copiesTokens reports whether nothing shows that a split function returns a part of its input.
func (an *analyzer) copiesTokens(split *ssa.Function) bool {
	if split == nil || an.summaryOf(split) == nil {
		return true
	}
	return !slices.ContainsFunc(an.summaryOf(split).Cases, func(c Case) bool {
		return slices.ContainsFunc(c.Result, func(t Target) bool { return t.At == resultStep(1) && t.To.Root == ParamRoot })
	})
}

// newView returns the view that a call takes, or nil if its owner is in doubt.
func (m *interpreter) newView(c *call, owner value, sturdy bool) *view {
	p := owner.only()
	if p == nil || p.isLiteral() {
		return nil
	}
	identity := m.fresh(opaque, "view"+elementStep(p))
	if identity.view == nil {
		identity.view = &view{p, sturdy, &note{pos: c.pos, text: c.name + " returns a view of memory that will be reused"}}
	}
	return identity.view
}

// open makes v valid on this path, and returns it.
func (s *state) open(v *view) *view {
	if v != nil {
		s.views = unionOf(s.views, []viewState{{view: v}})
	}
	return v
}

// markView marks the part of a call's result that is the view v.
func (m *interpreter) markView(c *call, result value, at string, v *view) value {
	if v == nil {
		return result
	}
	part := result.part(at).memory()
	if strings.HasSuffix(c.name, "Token") {
		// Only some types of token hold bytes, so unbox marks those.
		part = pointTo(m.fresh(opaque, "token"))
		if part[0].to.view = v; isExamined(c.instr.Value()) {
			v = nil
		}
	} else if len(part) == 0 {
		part = pointTo(m.fresh(opaque, "viewed"))
	}
	return result.without(at).union(part.each(func(r *ref) { r.view = v }).nest(at))
}

// isExamined reports whether the first of a call's results may be asked for its type.
func isExamined(results *ssa.Call) bool {
	return results == nil || slices.ContainsFunc(*results.Referrers(), func(user ssa.Instruction) bool {
		first, ok := user.(*ssa.Extract)
		return ok && first.Index == 0 && slices.ContainsFunc(*first.Referrers(), func(user ssa.Instruction) bool {
			return !syntax.Is[*ssa.Store](user) && !syntax.Is[*ssa.BinOp](user) && !syntax.Is[*ssa.Send](user)
		})
	})
}

// tokenBytes returns v, which comes out of an interface as a t, marked as a
// view if it is the bytes of an XML token.
func tokenBytes(boxed, v value, t types.Type) value {
	token := boxed.only()
	if token == nil || token.view == nil {
		return v
	}
	return v.each(func(r *ref) {
		if r.view = nil; is[*types.Slice](t) || r.at == "/.Inst" {
			r.view = token.view
		}
	})
}

const rawBytes = "database/sql.RawBytes"

// scanRawBytes runs a call of Rows.Scan if it fills a RawBytes, and reports whether it did.
func (m *interpreter) scanRawBytes(s *state, c *call) (scanned bool) {
	if c.name != "Scan" || fullName(c) != "(*database/sql.Rows).Scan" || c.args[1].only() == nil {
		return false
	}
	for _, cell := range c.args[1].only().kids {
		if target := s.heap[cell].only(); target != nil && target.boxedAs == rawBytes {
			s.heap[target], scanned = value{{to: m.fresh(opaque, cell.step), view: s.open(m.newView(c, c.args[0], false))}}, true
		}
	}
	return scanned
}

// A viewState is the state of a view on one path.
type viewState struct {
	view  *view
	ended *note
}

// viewsOf returns the indexes of the views of owner that are still valid.
func (s *state) viewsOf(owner value) (indexes []int) {
	for i, v := range s.views {
		if v.ended == nil && v.view.owner == owner.only() {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (m *interpreter) endViews(s *state, owner value, kind AccessKind, text string) {
	m.recordAccess(s, owner, kind)
	for _, i := range s.viewsOf(owner) {
		if kind == reloads || !s.views[i].view.sturdy {
			s.views = slices.Clone(s.views)
			s.views[i].ended = &note{pos: m.frame.pos, text: text}
			m.checkSharedBorrows(s)
		}
	}
}

// reuse is for a buffer that is filled, or shows that it was. That overwrites
// what it held only if it has let go of that, by a Reset or a read.
func (m *interpreter) reuse(s *state, buffer value, text string) {
	if i := slices.Index(s.emptied, buffer.only()); i >= 0 {
		s.emptied = slices.Delete(slices.Clone(s.emptied), i, i+1)
		m.endViews(s, buffer, reloads, text)
	}
}

// disown is for an assignment to a whole struct. A buffer in it lets go of its memory.
func (s *state) disown(addr value) {
	if p := addr.only(); p != nil && len(s.views)+len(s.emptied) > 0 {
		s.views = slices.DeleteFunc(slices.Clone(s.views), func(v viewState) bool { return v.ended == nil && v.view.owner.under(p) })
		s.emptied = slices.DeleteFunc(slices.Clone(s.emptied), func(buffer *place) bool { return buffer.under(p) })
	}
}

func (m *interpreter) checkView(s *state, r ref, pos token.Pos, text string) {
	if r.view == nil || r.has(doubtful|empty) {
		return
	}
	for _, v := range s.views {
		if taken := r.view.taken; v.view == r.view && v.ended != nil {
			m.faults.add(StaleView, taken.pos, taken.then(v.ended.pos, v.ended.text).then(pos, text))
		}
	}
}

// dropStaleElements is for when an inner loop or a helper fills a list by index. The
// list is taken to be filled anew for each line, since its indexes are not told apart.
func (s *state) dropStaleElements() {
	stale := func(r ref) bool {
		return slices.ContainsFunc(s.views, func(v viewState) bool { return v.view == r.view && v.ended != nil })
	}
	maps.DeleteFunc(s.heap, func(cell *place, v value) bool {
		return slices.ContainsFunc(v, stale) && cell.leadsBackTo((*place).isElement)
	})
}

// fillsByIndex reports whether a loop's body assigns to list[i], or to a field of it.
func fillsByIndex(body []*ssa.BasicBlock) bool {
	for _, block := range body {
		for _, instr := range block.Instrs {
			store, ok := instr.(*ssa.Store)
			if !ok || hasInfo(store.Val.Type(), types.IsNumeric|types.IsString) {
				continue
			}
			addr := store.Addr
			if field, ok := addr.(*ssa.FieldAddr); ok {
				addr = field.X
			}
			if element, ok := addr.(*ssa.IndexAddr); ok && !syntax.Is[*ssa.Const](element.Index) {
				return true
			}
		}
	}
	return false
}

// fillsByIndex reports whether c stores to the elements of an argument, other than by appending.
func (c Case) fillsByIndex() bool {
	return !slices.ContainsFunc(c.Result, func(t Target) bool { return t.Flags&grown != 0 }) && slices.ContainsFunc(c.Stores, func(s Store) bool {
		return s.Cell.Root == ParamRoot && strings.Count(s.Cell.Steps, deref) == 1 && strings.Contains(s.Cell.Steps, anyElement)
	})
}

// checkStoredViews looks in the caller's lists and maps. A plain field that holds
// the current line is stale between two lines, and does no harm.
func (m *interpreter) checkStoredViews(s *state) {
	if len(s.views) == 0 {
		return
	}
	for _, cell := range sortedPlaces(s.heap) {
		if !cell.isOutside() || s.isDetached(cell) {
			continue
		}
		for _, stored := range s.heap[cell] {
			if at := lastStore(stored); at != nil && (cell.leadsBackTo((*place).isElement) || stored.has(grown) && stored.view == nil) {
				m.reach(s, value{stored}, func(r ref) { m.checkView(s, r, at.pos, "the view stays stored") })
			}
		}
	}
}

// isListed reports whether the tables above say all that a call does to views.
func isListed(c *call) bool {
	_, listed := viewEnds[fullName(c)]
	return listed
}

// doubtViews is for a function that returns now a copy and now a view. Its
// caller presumably knows which it gets.
func doubtViews(exits []exit) {
	for i := range exits[0].results {
		isCopy := func(r ref) bool { return r.view == nil && r.isMemory() }
		if slices.ContainsFunc(exits, func(e exit) bool { return slices.ContainsFunc(e.results[i], isCopy) }) {
			for _, e := range exits {
				e.results[i] = e.results[i].each(func(r *ref) { r.view = nil })
			}
		}
	}
}
