//go:build ignore

// This file is added to package runtime. It writes the records about lives that
// recorder.Reader reads.

package runtime

import (
	"internal/abi"
	"unsafe"
)

func (w *unheapWriter) numbers(all ...uintptr) {
	for _, n := range all {
		w.number(uint64(n))
	}
}

func (w *unheapWriter) flag(set bool) { w.number(uint64(bool2int(set))) }

// unheapCensusBytes is what the latest checkpoint found alive, with the stacks.
var unheapCensusBytes uintptr

// unheapReportCensus reports the walk that has just ended, and returns the number
// of goroutines that wait.
func unheapReportCensus(last bool) (goroutines int) {
	l, t := &unheapLives, &unheapWays
	unheapCensusBytes = unheapWalk.bytes
	goroutines = unheapWaiting.count()
	unheapWrite(func() {
		w := &unheapOut
		for _, h := range t.holdings.items {
			w.way(h.way)
		}
		for _, r := range t.references.items {
			w.way(r.way)
		}
		for i := range unheapWaiting.groups.items {
			for _, pc := range unheapWaiting.groups.items[i].stack() {
				w.frames(pc)
			}
		}
		w.number('A')
		w.number(uint64(l.ops))
		w.number(unheapAllocated())
		w.flag(last)
		for _, o := range l.origins.items {
			if o.seen.alive > 0 {
				w.numbers(uintptr(o.id), o.seen.alive, o.seen.bytes, o.seen.aged, o.seen.agedBytes)
			}
		}
		w.number(0)
		for _, h := range t.holdings.items {
			w.numbers(uintptr(h.origin), uintptr(h.way), h.objects, h.bytes, t.ways.items[h.way].untimed)
			w.flag(h.aged)
		}
		w.number(0)
		if len(t.references.items) < unheapMaxReferences {
			for _, r := range t.references.items {
				w.numbers(uintptr(r.origin), uintptr(r.way), r.base, r.size, r.offset, r.length)
			}
		}
		w.number(0)
		for i := range unheapWaiting.groups.items {
			group := &unheapWaiting.groups.items[i]
			w.numbers(group.count, group.stackBytes)
			w.text(group.reason.String())
			w.numbers(group.stack()...)
			w.number(0)
		}
		w.number(0)
	})
	return goroutines
}

// way describes a way, and those that lead to it, unless that was done.
func (w *unheapWriter) way(id uint32) {
	for ; !unheapWays.ways.items[id].reported; id = unheapWays.ways.items[id].parent {
		way := &unheapWays.ways.items[id]
		way.reported = true
		// A function's entry is described as if it were a return address.
		pc, start := way.pc+uintptr(bool2int(way.kind == unheapFromClosure)), way.start+1
		if way.pc != 0 {
			w.frames(pc)
		}
		if way.start != 0 {
			w.frames(start)
		}
		w.number('Y')
		w.numbers(uintptr(id), uintptr(way.parent), uintptr(way.kind), way.offset, pc, start)
		w.anchor(way)
		if way.kind == unheapFromVariable {
			w.field(nil, way.name, way.typ)
		} else if way.typ != nil && way.kind != unheapFromPool {
			for typ, offset := way.typ, way.offset; typ != nil; {
				var field *abi.StructField
				owner := typ
				if typ, offset, field = unheapInside(typ, offset); field != nil {
					w.field(owner, field.Name.Name(), field.Typ)
				}
			}
		}
		w.flag(false)
	}
}

// unheapData lies among the variables that have pointers from the start.
var unheapData = &unheapLives

// anchor gives a symbol in the section that a way's address is in. Sections move when
// the binary is loaded, and when it is linked again with debug tables.
func (w *unheapWriter) anchor(way *unheapWay) {
	name, address := "runtime.allgs", uintptr(unsafe.Pointer(&allgs))
	if way.kind != unheapFromGlobal {
		name, address = "runtime.unheapAllocate", abi.FuncPCABIInternal(unheapAllocate)
	} else if firstmoduledata.data <= way.offset && way.offset < firstmoduledata.edata {
		name, address = "runtime.unheapData", uintptr(unsafe.Pointer(&unheapData))
	}
	w.text(name)
	w.numbers(address)
}

func (w *unheapWriter) field(owner *_type, name string, typ *_type) {
	if w.flag(true); owner != nil && owner.HasName() {
		w.text(toRType(owner).pkgpath())
		w.text(toRType(owner).string())
	} else {
		w.text("")
		w.text("")
	}
	w.text(name)
	w.text(toRType(typ).string())
}

// UnheapReportLives ends the workload's last round.
func UnheapReportLives() {
	unheapStopped(func() {
		unheapReportOrigins()
		unheapOps.aim, unheapOps.inOp, unheapOps.pending = 0, false, false
		unheapOps.checkpoint, unheapOps.smallest, unheapOps.gained = ^uint32(0), 0, 0
		unheapContents.reset()
	})
}

func unheapReportOrigins() {
	unheapWrite(func() {
		w := &unheapOut
		w.number('L')
		w.number(uint64(unheapLives.ops))
		for _, o := range unheapLives.origins.items {
			if site := o.site; site != nil && (unheapLives.program || unheapLives.op-site.op < unheapLives.ops) {
				w.numbers(uintptr(o.id), uintptr(site.id), site.most, site.peak, site.asked)
				w.number(o.hash)
				for _, a := range [...]unheapAmount{o.watched, o.kept, o.returned, o.outlived} {
					w.number(a.objects)
					w.number(a.bytes)
				}
			}
		}
		w.number(0)
	})
}

// An unheapWaiters is the goroutines that one go statement started and that wait alike.
type unheapWaiters struct {
	count, stackBytes uintptr
	reason            waitReason
	// pcs begins with the go statement.
	pcs   [24]uintptr
	depth int
}

func (group *unheapWaiters) stack() []uintptr { return group.pcs[:group.depth] }

type unheapWaitersTable struct {
	groups  unheapList[unheapWaiters]
	byStack unheapIndex
}

var unheapWaiting unheapWaitersTable

// count sorts the user's waiting goroutines into groups.
func (t *unheapWaitersTable) count() (total int) {
	t.groups.clear()
	t.byStack.clear()
	for _, gp := range allgs {
		if readgstatus(gp)&^_Gscan != _Gwaiting || gp == getg().m.curg || gp.gopc == 0 ||
			isSystemGoroutine(gp, false) || unheapOwnerOf(gp) == UnheapItself || unheapIsBystander(gp) {
			continue
		}
		group := unheapWaiters{reason: gp.waitreason, depth: 1}
		group.pcs[0] = gp.gopc
		hash := unheapMix(uint64(gp.waitreason), gp.gopc)
		var u unwinder
		for u.init(gp, unwindSilentErrors); u.valid() && group.depth < len(group.pcs); u.next() {
			group.pcs[group.depth] = u.symPC() + 1
			group.depth, hash = group.depth+1, unheapMix(hash, u.symPC())
		}
		at := t.byStack.at(hash)
		if *at == 0 {
			t.groups.add(group)
			*at = uint32(len(t.groups.items))
		}
		t.groups.items[*at-1].count++
		t.groups.items[*at-1].stackBytes += gp.stack.hi - gp.stack.lo
		unheapCensusBytes += gp.stack.hi - gp.stack.lo
		total++
	}
	return total
}
