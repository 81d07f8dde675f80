package memory

import (
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/unheap/unheap/internal/code/stdlib"
)

// poolMethod returns "Get" or "Put" for those methods of a sync.Pool, or of an
// interface that is called a pool and has both.
func poolMethod(c *ssa.CallCommon) string {
	name, args := calleeName(c), arguments(c)
	if name != "Get" && name != "Put" || len(args) == 0 || c.Signature().Recv() == nil {
		return ""
	}
	recv := args[0].Type()
	if c.IsInvoke() {
		if !strings.HasSuffix(strings.ToLower(typeName(recv)), "pool") || method(recv, "Get") == nil || method(recv, "Put") == nil {
			return ""
		}
	} else if typeName(recv) != "sync.Pool" {
		return ""
	}
	results := c.Signature().Results()
	if name == "Put" && len(args) == 2 && results.Len() == 0 ||
		name == "Get" && results.Len() == 1 && !isAggregate(results.At(0).Type()) {
		return name
	}
	return ""
}

// fullName returns a name such as "(*bytes.Buffer).Reset" for a static call.
func fullName(c *call) string { return staticName(c.instr.Common()) }

func staticName(call *ssa.CallCommon) string {
	if fn, ok := call.Value.(*ssa.Function); ok {
		if obj, ok := fn.Object().(*types.Func); ok {
			return obj.Origin().FullName()
		}
	}
	return ""
}

// refills lists methods whose documentation says that they overwrite what an
// earlier call returned, each with the field that holds it.
var refills = map[string]string{
	"(*bufio.Scanner).Scan":     "/.token",
	"(*bufio.Reader).ReadSlice": "/.buf",
	"(*bufio.Reader).ReadLine":  "/.buf",
}

// wellKnown handles what a function's code does not show, because it lies in
// the runtime, behind unsafe or in a contract. It reports whether the result
// is complete, so that the function's summary is not needed.
func (m *interpreter) wellKnown(s *state, c *call) (result value, complete bool) {
	m.noteMethod(s, c)
	if c.name == "Wait" {
		m.wait(s)
	}
	name := fullName(c)
	if name == "(*sync.Mutex).Lock" {
		s.shares = nil // the goroutines have a protocol of their own
	}
	if strings.HasPrefix(c.name, "Append") || name == "slices.Insert" || name == "slices.Grow" {
		m.outgrowArgument(c)
	}
	if i := filledArgument(c); i >= 0 {
		m.write(s, c.args[i], c.name)
	}
	if i, ok := decoders[name]; ok {
		m.noteDecoding(s, c, c.args[i], c.operands[i])
	} else if isResetName(c.name) && len(c.args) > 0 {
		m.noteZeroing(s, c.args[0])
	}
	if field, ok := refills[name]; ok {
		m.overwrite(s, m.held(s, m.field(c.args[0], field)), c.name)
	}
	switch name {
	case "(*bytes.Buffer).Write", "(*bytes.Buffer).WriteString", "(*bytes.Buffer).WriteByte", "(*bytes.Buffer).WriteRune",
		"(*bytes.Buffer).ReadFrom", "(*bytes.Buffer).Grow":
		return nil, m.outgrow(s, m.field(c.args[0], "/.buf"), c.name)
	case "time.AfterFunc", "context.AfterFunc":
		m.share(s, c.args[1], Captured, c.pos, "AfterFunc will run a function that holds it")
		return nil, true
	case "sort.Slice", "sort.SliceStable":
		m.write(s, c.args[0], c.name)
		return nil, true
	case "sort.Sort", "sort.Stable":
		if boxed, ok := c.operands[0].(*ssa.MakeInterface); ok && is[*types.Slice](boxed.X.Type()) {
			m.write(s, c.args[0], c.name)
		}
	case "(*sync.Map).Store", "(*sync.Map).LoadOrStore", "(*sync.Map).Swap":
		entry := m.element(c.args[0], nil)
		m.store(s, m.field(entry, "/"+mapKey), c.args[1])
		m.store(s, entry, c.args[2])
		return nil, true
	case "(*sync.Map).Delete", "(*sync.Map).LoadAndDelete", "(*sync.Map).CompareAndDelete", "(*sync.Map).Clear":
		m.dropElements(s, c.args[0])
		m.recordAccess(s, c.args[0], removes)
		return nil, true
	case "(*sync/atomic.Value).Store", "(*sync/atomic.Pointer[T]).Store":
		m.store(s, m.field(c.args[0], "/.v"), c.args[1])
		return nil, true
	case "(*bufio.Reader).Reset":
		m.set(s, m.field(c.args[0], "/.rd"), c.args[1])
		return nil, true
	case "(*bufio.Writer).Reset":
		m.set(s, m.field(c.args[0], "/.wr"), c.args[1])
		return nil, true
	case "encoding/xml.CopyToken", "go/format.Source":
		// They return their argument only if it holds nothing.
		return nil, true
	case "(*strings.Builder).String":
		// A Builder never writes below its length, and Reset drops its memory.
		return nil, true
	}
	if stdlib.IsTextIterator(name) {
		return c.args[0].memory().with(sequence), true
	}
	return nil, false
}

// filledArgument returns the index of the bytes that a call overwrites by the
// convention of its name, or -1. The write is often in assembly or the kernel.
func filledArgument(c *call) int {
	common := c.instr.Common()
	results := common.Signature().Results()
	fills := false
	switch c.name {
	case "Read", "ReadAt", "ReadFrom", "ReadFromUDP", "Pread":
		// A parser's Read takes its input in the same way, but is not the standard library's.
		fills = results.Len() > 1 && isKind(results.At(0).Type(), types.Int) && (common.IsInvoke() || isSystemCall(c))
	case "XORKeyStream", "CryptBlocks", "Encrypt", "Decrypt", "PutUint16", "PutUint32", "PutUint64":
		fills = results.Len() == 0 && common.IsInvoke()
	case "XORBytes":
		fills = isSystemCall(c)
	}
	if !fills {
		return -1
	}
	return slices.IndexFunc(c.operands, func(v ssa.Value) bool { return is[*types.Slice](v.Type()) })
}

// isSystemCall reports whether c calls a package that hands bytes to code with no Go source.
func isSystemCall(c *call) bool {
	fn := c.instr.Common().StaticCallee()
	return fn != nil && fn.Object() != nil && fn.Object().Pkg() != nil &&
		slices.Contains([]string{"os", "net", "syscall", "crypto/rand", "crypto/subtle", "crypto/tls"}, fn.Object().Pkg().Path())
}

// isWholeText reports whether r is a string's bytes up to their end, which
// leaves no room to append. A summary cannot tell, as it knows no capacities.
func isWholeText(r ref) bool { return r.to.text && !r.has(short) }

// outgrow runs a write to a bytes.Buffer as the append that it is, if the cell
// holds a string's bytes or an argument that may be some. It reports whether it did.
func (m *interpreter) outgrow(s *state, cell value, by string) bool {
	v := m.held(s, cell)
	if !slices.ContainsFunc(v, func(r ref) bool {
		return isWholeText(r) || r.to.root.origin == param && r.to.depth == 1 && !r.has(short)
	}) {
		return false
	}
	m.extend(s, v, by)
	m.set(s, cell, m.derive(v, grown, "buffer"))
	return true
}

// outgrowArgument gives new memory to a function that by convention lengthens
// its first slice, if that has no room.
func (m *interpreter) outgrowArgument(c *call) {
	i := slices.IndexFunc(c.operands, func(v ssa.Value) bool { return is[*types.Slice](v.Type()) })
	results := c.instr.Common().Signature().Results()
	if i >= 0 && results.Len() > 0 && is[*types.Slice](results.At(0).Type()) && slices.ContainsFunc(c.args[i], isWholeText) {
		c.args = slices.Clone(c.args)
		c.args[i] = m.derive(c.args[i], grown, "argument")
	}
}

// unresolved handles a call whose code is unknown, by the conventions of the
// standard interfaces.
func (m *interpreter) unresolved(s *state, c *call) value {
	common := c.instr.Common()
	results := common.Signature().Results()
	if !common.IsInvoke() {
		result := m.noteCallback(s, c)
		// This is the shape of a pool's reset hook.
		if len(c.args) == 1 && (results.Len() == 0 || results.Len() == 1 && (isBool(results.At(0).Type()) || types.Identical(results.At(0).Type(), c.operands[0].Type()))) {
			m.reset(s, c.args[0])
		}
		return result
	}
	m.recordAccess(s, c.args[0], readsAll)
	returnsSlice := results.Len() > 0 && is[*types.Slice](results.At(0).Type())
	takesSlice := len(c.args) > 1 && is[*types.Slice](c.operands[1].Type())
	var view value
	switch {
	case takesSlice && returnsSlice && (c.name == "Sum" || c.name == "Seal" || c.name == "Open" || strings.HasPrefix(c.name, "Append")):
		m.extend(s, c.args[1], c.name)
		view = m.derive(c.args[1], grown, "")
	case returnsSlice && c.name == "Bytes" && method(c.operands[0].Type(), "Reset") != nil:
		view = m.held(s, m.field(c.args[0], "/.(bytes)"))
		for _, r := range view {
			r.to.owned = true
		}
	}
	if view = m.viewFrom(c, view); results.Len() > 1 {
		return view.nest(resultStep(0))
	}
	return view
}

// held returns what the cells at addr hold.
func (m *interpreter) held(s *state, addr value) value {
	var v value
	for _, cell := range addr.memory() {
		v = v.union(m.content(s, cell))
	}
	return v
}

// viewFrom notes that a call returned memory that it was given.
func (m *interpreter) viewFrom(c *call, v value) value {
	if slices.ContainsFunc(v, isWholeText) && m.isUnderTest(c.instr) {
		m.probed[c.pos] = true
	}
	return v.each(func(r *ref) {
		if !r.has(scalar) && (m.byPath || r.to.text) {
			r.trail = r.trail.then(c.pos, c.name+" returns a view of it, not a copy")
		}
	})
}
