//go:build ignore

// This file is added to package runtime. It notes the ways on which a walk
// reaches objects, and how much of some of them slices and strings cover.

package runtime

import (
	"internal/abi"
	"internal/goarch"
	"internal/stringslite"
	"unsafe"
)

// An unheapSourceKind is what holds a pointer. Package sample knows the numbers.
type unheapSourceKind uint8

const (
	unheapFromOpaque    unheapSourceKind = iota // an object of unknown type
	unheapFromGlobal                            // the data of the program
	unheapFromFrame                             // a frame on a stack
	unheapFromGoroutine                         // its defers, or what it waits for
	unheapFromTimer                             // the runtime's list of timers
	unheapFromCleanup                           // a finalizer or a cleanup
	unheapFromVariable                          // one that the op's mark names
	unheapFromType                              // an object of known type
	unheapFromClosure                           // the variables that one captured
	unheapFromPool                              // a sync.Pool's tables
	unheapFromPointee                           // a stack object, whose type only the pointer to it tells
)

// An unheapSource is the memory whose pointers a walk is following.
type unheapSource struct {
	kind unheapSourceKind
	way  uint32 // to an object
	// at is where an object of type typ, or an array of them, begins, or else the top of a frame.
	at        uintptr
	typ       *_type
	pc, start uintptr // of the frame, and of its goroutine's function
}

// An unheapWay is a root, or a field and the way to the object that has it. Slices,
// maps, channels and interfaces add no step, since the field's type shows them.
type unheapWay struct {
	kind      unheapSourceKind
	reported  bool
	pooled    bool // it leads through a sync.Pool
	depth     uint8
	parent    uint32
	typ       *_type
	offset    uintptr // in the type, below the top of the frame, or an address
	pc, start uintptr
	name      string
	// untimed is the bytes that the latest walk reached on it, of objects that no op made.
	untimed uintptr
}

const (
	unheapMaxWays  = 1 << 20
	unheapMaxSteps = 24
	// Of each origin's objects, the references to a few are listed.
	unheapSamples        = 8
	unheapSmallestSample = 32
	unheapMaxReferences  = 1 << 18
)

type unheapWayTable struct {
	ways unheapList[unheapWay]
	// byStep indexes the ways, and bySlot remembers where a slot leads.
	byStep, bySlot unheapIndex
	recent         [256]struct {
		typ      *_type
		offset   uintptr
		from, to uint32
	}

	holdings   unheapList[unheapHolding]
	byHolder   unheapIndex
	references unheapList[unheapReference]
}

var unheapWays unheapWayTable

type unheapHolding struct {
	origin, way    uint32
	objects, bytes uintptr
	aged           bool
}

// An unheapReference covers length bytes of an object. If way is not 0, only the
// type of that root can tell, and length is the word after the pointer.
type unheapReference struct {
	origin, way    uint32
	base, size     uintptr
	offset, length uintptr
}

func (t *unheapWayTable) begin() {
	if len(t.ways.items) == 0 {
		t.ways.add(unheapWay{reported: true})
	}
	for i := range t.ways.items {
		t.ways.items[i].untimed = 0
	}
	t.holdings.clear()
	t.byHolder.clear()
	t.references.clear()
}

func (t *unheapWayTable) intern(way unheapWay) uint32 {
	if len(t.ways.items) >= unheapMaxWays || t.ways.items[way.parent].depth >= unheapMaxSteps {
		return way.parent
	}
	hash := uint64(way.parent)<<8 | uint64(way.kind)
	for _, part := range [...]uintptr{uintptr(unsafe.Pointer(way.typ)), way.offset, way.pc, way.start, uintptr(unsafe.Pointer(unsafe.StringData(way.name)))} {
		hash = unheapMix(hash, part)
	}
	id := t.byStep.at(hash)
	if *id == 0 {
		*id, way.depth = uint32(len(t.ways.items)), t.ways.items[way.parent].depth+1
		way.pooled = way.kind == unheapFromPool || t.ways.items[way.parent].pooled
		t.ways.add(way)
	}
	return *id
}

func (t *unheapWayTable) variable(name string, typ *_type) uint32 {
	return t.intern(unheapWay{kind: unheapFromVariable, name: name, typ: typ, pc: unheapOps.markPC})
}

// wayAt returns the way to what a slot points at.
func (from *unheapSource) wayAt(slot uintptr) uint32 {
	t := &unheapWays
	switch from.kind {
	case unheapFromOpaque:
		return from.way
	case unheapFromGlobal:
		return t.intern(unheapWay{kind: from.kind, offset: slot})
	case unheapFromFrame:
		return t.intern(unheapWay{kind: from.kind, offset: from.at - slot, pc: from.pc, start: from.start})
	case unheapFromPointee:
		return t.intern(unheapWay{kind: from.kind, parent: from.way, offset: slot - from.at})
	case unheapFromType:
	default:
		return t.intern(unheapWay{kind: from.kind, start: from.start})
	}
	typ := from.typ
	for typ.Kind() == abi.Array {
		typ = typ.Elem()
	}
	if typ.Kind() != abi.Struct {
		return from.way
	}
	offset := slot - from.at
	if offset >= typ.Size_ {
		offset %= typ.Size_
	}
	recent := &t.recent[(uintptr(unsafe.Pointer(typ))>>4+offset>>3+uintptr(from.way)*31)%uintptr(len(t.recent))]
	if recent.typ == typ && recent.offset == offset && recent.from == from.way {
		return recent.to
	}
	if !typ.HasName() && unheapIsClosure(typ) {
		return t.step(from.way, unheapWay{kind: unheapFromClosure, typ: typ, offset: offset, pc: *(*uintptr)(unsafe.Pointer(slot - offset))})
	}
	if t.bySlot.used >= unheapMaxWays {
		return t.field(from.way, typ, offset)
	}
	known := t.bySlot.at(unheapMix(unheapMix(uint64(from.way), uintptr(unsafe.Pointer(typ))), offset))
	if *known == 0 {
		*known = t.field(from.way, typ, offset) + 1
	}
	recent.typ, recent.offset, recent.from, recent.to = typ, offset, from.way, *known-1
	return recent.to
}

func unheapIsClosure(typ *_type) bool {
	fields := typ.StructType().Fields
	return len(fields) > 1 && fields[0].Typ.Kind() == abi.Uintptr && fields[0].Name.Name() == "F"
}

// field adds the outermost struct at an offset that is not the library's plumbing.
func (t *unheapWayTable) field(parent uint32, typ *_type, offset uintptr) uint32 {
	for ; typ != nil; typ, offset, _ = unheapInside(typ, offset) {
		if typ.Kind() != abi.Struct || !typ.HasName() {
			continue
		}
		switch pkg := toRType(typ).pkgpath(); {
		case toRType(typ).string() == "sync.poolLocal":
			return t.step(parent, unheapWay{kind: unheapFromPool, typ: typ})
		case pkg != "" && pkg != "runtime" && pkg != "sync" && pkg != "sync/atomic" && !stringslite.HasPrefix(pkg, "internal/"):
			// All elements of an array in it count as the first.
			first := uintptr(0)
			for inner, at := typ, offset; inner != nil; {
				var field *abi.StructField
				if inner, at, field = unheapInside(inner, at); field != nil {
					first += field.Offset
				} else if inner == nil {
					first += at
				}
			}
			return t.step(parent, unheapWay{kind: unheapFromType, typ: typ, offset: first})
		}
	}
	return parent
}

// step gives a recursion, as through a list or a tree, only once.
func (t *unheapWayTable) step(parent uint32, way unheapWay) uint32 {
	for at := parent; at != 0; at = t.ways.items[at].parent {
		if earlier := &t.ways.items[at]; earlier.kind == way.kind && earlier.typ == way.typ && earlier.pc == way.pc {
			parent = earlier.parent
			break
		}
	}
	way.parent = parent
	return t.intern(way)
}

// unheapInside returns the field or element at an offset, and the offset in that.
// The type is nil if typ has no parts.
func unheapInside(typ *_type, offset uintptr) (*_type, uintptr, *abi.StructField) {
	switch typ.Kind() {
	case abi.Array:
		return typ.Elem(), offset % typ.Elem().Size_, nil
	case abi.Struct:
		fields := typ.StructType().Fields
		for i := range fields {
			if f := &fields[i]; offset-f.Offset < f.Typ.Size_ {
				return f.Typ, offset - f.Offset, f
			}
		}
	}
	return nil, offset, nil
}

// slotType returns the type of the pointer, slice, string or the like in a slot.
func (from *unheapSource) slotType(slot uintptr) (leaf *_type) {
	for typ, offset := from.typ, (slot-from.at)%from.typ.Size_; typ != nil; typ, offset, _ = unheapInside(typ, offset) {
		leaf = typ
	}
	return leaf
}

// beyond describes the stack object that the pointer p in a slot leads to.
func (from *unheapSource) beyond(p, slot uintptr, holders bool) unheapSource {
	next := unheapSource{kind: unheapFromOpaque}
	if !holders {
		return next
	}
	switch next.way = from.wayAt(slot); from.kind {
	case unheapFromFrame, unheapFromPointee:
		next.kind, next.at = unheapFromPointee, p
	case unheapFromType:
		if leaf := from.slotType(slot); (leaf.Kind() == abi.Pointer || leaf.Kind() == abi.Slice) && leaf.Elem().Size_ > 0 {
			next.kind, next.typ, next.at = unheapFromType, leaf.Elem(), p
		}
	}
	return next
}

func (t *unheapWayTable) hold(o *unheapOrigin, way uint32, size uintptr, aged bool) {
	if h := o.seen.holding; h == 0 || t.holdings.items[h-1].way != way || t.holdings.items[h-1].aged != aged {
		at := t.byHolder.at(unheapMix(uint64(o.id)<<32, uintptr(2*int(way)+bool2int(aged))))
		if *at == 0 {
			t.holdings.add(unheapHolding{origin: o.id, way: way, aged: aged})
			*at = uint32(len(t.holdings.items))
		}
		o.seen.holding = uintptr(*at)
	}
	h := &t.holdings.items[o.seen.holding-1]
	h.objects, h.bytes = h.objects+1, h.bytes+size
}

func (t *unheapWayTable) refer(origin uint32, base, size, p, slot uintptr, from *unheapSource) {
	if len(t.references.items) == unheapMaxReferences {
		return
	}
	r := t.references.add(unheapReference{origin: origin, base: base, size: size, length: size})
	switch from.kind {
	case unheapFromGlobal, unheapFromFrame, unheapFromPointee:
		r.way, r.offset, r.length = from.wayAt(slot), p-base, *(*uintptr)(unsafe.Pointer(slot + goarch.PtrSize))
	case unheapFromType:
		switch leaf := from.slotType(slot); leaf.Kind() {
		case abi.String:
			r.offset, r.length = p-base, uintptr(len(*(*string)(unsafe.Pointer(slot))))
		case abi.Slice:
			r.offset, r.length = p-base, uintptr((*slice)(unsafe.Pointer(slot)).len)*leaf.Elem().Size_
		}
	}
}
