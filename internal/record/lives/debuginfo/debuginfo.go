// Package debuginfo names the variables at addresses in a Go binary, by its DWARF tables.
package debuginfo

import (
	"cmp"
	"debug/dwarf"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/record/sample"
)

// Tables are a binary's debug tables.
type Tables struct {
	sections
	globals   []global // by address
	functions []function
	// anchors holds the addresses of symbols.
	anchors map[string]uint64
}

type global struct {
	address uint64
	name    string
	typ     dwarf.Offset
}

type function struct {
	start, end uint64
	entry      dwarf.Offset
}

// A Place is Offset bytes into a variable. Type is nil if it is unknown.
type Place struct {
	Name   string
	Type   dwarf.Type
	Offset int64
}

// Open reads the tables of a binary.
func Open(path string) (*Tables, error) {
	s, err := readSections(path)
	if err != nil {
		return nil, err
	}
	t := &Tables{sections: s, anchors: map[string]uint64{}}
	for r := s.data.Reader(); ; {
		e, err := r.Next()
		if e == nil {
			slices.SortFunc(t.globals, func(a, b global) int { return cmp.Compare(a.address, b.address) })
			return t, err
		}
		t.order, t.addressSize = r.ByteOrder(), r.AddressSize()
		name, _ := e.Val(dwarf.AttrName).(string)
		switch e.Tag {
		case dwarf.TagCompileUnit:
			continue
		case dwarf.TagVariable:
			const opAddress = 0x03
			if at, _ := e.Val(dwarf.AttrLocation).([]byte); len(at) == 1+t.addressSize && at[0] == opAddress {
				typ, _ := e.Val(dwarf.AttrType).(dwarf.Offset)
				t.globals, t.anchors[name] = append(t.globals, global{t.address(at[1:]), name, typ}), t.address(at[1:])
			}
		case dwarf.TagSubprogram:
			if ranges, _ := s.data.Ranges(e); len(ranges) == 1 {
				t.functions, t.anchors[name] = append(t.functions, function{ranges[0][0], ranges[0][1], e.Offset}), ranges[0][0]
			}
		}
		r.SkipChildren()
	}
}

func (t *Tables) address(b []byte) uint64 {
	if t.addressSize == 4 {
		return uint64(t.order.Uint32(b))
	}
	return t.order.Uint64(b)
}

// WordSize returns the size of a pointer.
func (t *Tables) WordSize() int64 { return int64(t.addressSize) }

// Linked turns an address of a process into one of the binary, given a symbol
// in the same section. It returns 0, where nothing is, if the binary lacks that symbol.
func (t *Tables) Linked(address uint64, anchor sample.Symbol) uint64 {
	if linked, ok := t.anchors[anchor.Name]; ok {
		return address - anchor.Address + linked
	}
	return 0
}

// Global returns the package's variable at an address.
func (t *Tables) Global(address uint64) (Place, bool) {
	i, _ := slices.BinarySearchFunc(t.globals, address+1, func(g global, a uint64) int { return cmp.Compare(g.address, a) })
	if i == 0 {
		return Place{}, false
	}
	g := t.globals[i-1]
	typ, err := t.data.Type(g.typ)
	offset := int64(address - g.address)
	return Place{g.name, typ, offset}, err == nil && offset < typ.Size()
}

// Local returns the variable at an offset from the top of the frame, while the
// function is at pc.
func (t *Tables) Local(pc uint64, offset int64) (found Place, ok bool) {
	t.eachVariable(pc, func(fn function, e *dwarf.Entry) {
		if place, named := t.variable(e); named && !ok {
			size := place.Type.Size()
			// Of a slice or a string that the compiler took apart, a list may place the pointer as if it were the whole.
			if _, listed := e.Val(dwarf.AttrLocation).(int64); listed && ElemSize(place.Type) > 0 {
				size = t.WordSize()
			}
			if place.Offset, ok = offsetIn(t.location(e, pc, fn.start), offset, size); ok {
				found = place
			}
		}
	})
	return found, ok
}

// Captured returns the variable at an offset in a closure of the function at pc.
func (t *Tables) Captured(pc uint64, offset int64) (found Place, ok bool) {
	const attrClosureOffset = 0x2907
	t.eachVariable(pc, func(_ function, e *dwarf.Entry) {
		if start, captured := e.Val(attrClosureOffset).(int64); captured {
			if place, named := t.variable(e); named && start <= offset && offset < start+place.Type.Size() {
				place.Offset = offset - start
				found, ok = place, true
			}
		}
	})
	return found, ok
}

func (t *Tables) eachVariable(pc uint64, visit func(function, *dwarf.Entry)) {
	i := slices.IndexFunc(t.functions, func(fn function) bool { return fn.start <= pc && pc < fn.end })
	if i < 0 {
		return
	}
	r := t.data.Reader()
	r.Seek(t.functions[i].entry)
	for depth := 0; ; {
		e, _ := r.Next()
		switch {
		case e == nil:
			return
		case e.Tag == dwarf.TagVariable || e.Tag == dwarf.TagFormalParameter:
			visit(t.functions[i], e)
		case e.Children:
			depth++
		case e.Tag == 0:
			depth--
		}
		if depth <= 0 {
			return
		}
	}
}

// variable reports false for the compiler's own variables. The name of one that
// was moved to the heap starts with "&", and its type is a pointer.
func (t *Tables) variable(e *dwarf.Entry) (p Place, ok bool) {
	if origin, inlined := e.Val(dwarf.AttrAbstractOrigin).(dwarf.Offset); inlined {
		r := t.data.Reader()
		r.Seek(origin)
		if e, _ = r.Next(); e == nil {
			return p, false
		}
	}
	p.Name, _ = e.Val(dwarf.AttrName).(string)
	offset, _ := e.Val(dwarf.AttrType).(dwarf.Offset)
	var err error
	p.Type, err = t.data.Type(offset)
	return p, err == nil && p.Name != "" && !strings.ContainsAny(p.Name[:1], ".~_")
}

// location returns the expression that says where a variable is at pc.
func (t *Tables) location(e *dwarf.Entry, pc, start uint64) []byte {
	at, listed := e.Val(dwarf.AttrLocation).(int64)
	if !listed {
		expression, _ := e.Val(dwarf.AttrLocation).([]byte)
		return expression
	}
	if t.lists5 != nil {
		return inList5(t.lists5[min(at, int64(len(t.lists5))):], pc-start)
	}
	// In version 4 a list has pairs of addresses, and the first may set a base.
	base, size := uint64(0), t.addressSize
	for list := t.lists4[min(at, int64(len(t.lists4))):]; len(list) >= 2*size+2; {
		from, to := t.address(list), t.address(list[size:])
		if list = list[2*size:]; from == 0 && to == 0 {
			break
		} else if from == 1<<(8*size)-1 {
			base = to
			continue
		}
		length := min(int(t.order.Uint16(list)), len(list)-2)
		if base+from <= pc && pc < base+to {
			return list[2 : 2+length]
		}
		list = list[2+length:]
	}
	return nil
}

// inList5 reads a list of version 5, whose base Go always sets to the function's start.
func inList5(list []byte, pc uint64) []byte {
	const baseAddress, offsetPair = 1, 4
	for len(list) > 0 {
		kind := list[0]
		if list = list[1:]; kind == baseAddress {
			number(&list)
			continue
		} else if kind != offsetPair {
			break
		}
		from, to := number(&list), number(&list)
		length := number(&list)
		length = min(length, uint64(len(list)))
		if from <= pc && pc < to {
			return list[:length]
		}
		list = list[length:]
	}
	return nil
}

func number(b *[]byte) uint64 {
	n, size := binary.Uvarint(*b)
	*b = (*b)[max(size, min(len(*b), 1)):]
	return n
}

// offsetIn returns where in a variable of some size the word at an offset in the
// frame lies. The expression may put it together from pieces.
func offsetIn(expression []byte, offset, size int64) (int64, bool) {
	const opRegister, opFrameOffset, opPiece, opFrame = 0x90, 0x91, 0x93, 0x9c
	var start, done int64
	inFrame := false
	for len(expression) > 0 {
		op := expression[0]
		switch expression = expression[1:]; op {
		case opFrame:
			start, inFrame = 0, true
		case opFrameOffset:
			// The number is signed: its last byte has the sign in its seventh bit.
			before := len(expression)
			n := number(&expression)
			unused := 64 - min(7*(before-len(expression)), 64)
			start, inFrame = int64(n<<unused)>>unused, true
		case opRegister:
			number(&expression)
		case opPiece:
			length := int64(number(&expression))
			if inFrame && start <= offset && offset < start+length {
				return done + offset - start, true
			}
			done, inFrame = done+length, false
		}
	}
	return offset - start, inFrame && start <= offset && offset < start+size
}
