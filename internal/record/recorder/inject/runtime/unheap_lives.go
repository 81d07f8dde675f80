//go:build ignore

// This file is added to package runtime. It starts the pass that follows lives,
// and notes where and when each object is born. docs/lives.md has the method.

package runtime

import (
	"internal/runtime/maps"
	"internal/stringslite"
	"unsafe"
)

// An unheapOrigin is a stack and a type, or for the objects that no op made,
// only a type.
type unheapOrigin struct {
	hash uint64 // as in its entries
	id   uint32
	typ  *_type
	site *unheapSite // nil for a type alone
	tiny uintptr     // the size that it asked for, if that was tiny
	// isGroups is set for a map's storage, isPool for a pool's, and isPools for the list of all pools.
	isGroups, isPool, isPools bool

	unheapTally
	cohorts [2]unheapCohort // by the parity of their op
	// seen is what the latest walk found. An aged object has outlived a later op, and
	// holding is one more than the index of the one that was last added to.
	seen struct{ alive, bytes, aged, agedBytes, sampled, holding uintptr }
}

// An unheapTally counts the objects of watched ops, and what became of some.
type unheapTally struct {
	watched, kept, returned unheapAmount
	outlived                unheapAmount // alive when their op ended, and none of the above
}

// An unheapCohort is the objects that an origin made in one watched op.
type unheapCohort struct {
	born, returned, outlived unheapAmount
	alive, aliveReturned     unheapAmount // in the latest walk
}

type unheapAmount struct{ objects, bytes uint64 }

func (a *unheapAmount) count(size uintptr) { *a = a.plus(unheapAmount{1, uint64(size)}) }

func (a unheapAmount) plus(b unheapAmount) unheapAmount {
	return unheapAmount{a.objects + b.objects, a.bytes + b.bytes}
}

func (a unheapAmount) minus(b unheapAmount) unheapAmount {
	return unheapAmount{a.objects - min(a.objects, b.objects), a.bytes - min(a.bytes, b.bytes)}
}

// An unheapSite stands for an expression of the user's code. It joins the origins
// that agree in that place, in the innermost one outside the runtime, and in type.
type unheapSite struct {
	id uint32
	// mayStop is set if the runtime holds none of its semaphores there.
	mayStop bool
	// It has made count objects in op, and made previous in the one before.
	op              uint32
	count, previous uintptr
	young           uintptr // those of op that the latest walk found
	unheapSiteWatch
}

var unheapLives struct {
	on, program bool
	users       string // the starts of the names of the user's functions
	lock        unheapLock
	// To call mallocgc by name would make a cycle in the runtime's initialisation.
	mallocgc func(size uintptr, typ *_type, zeroed bool) unsafe.Pointer

	origins unheapList[*unheapOrigin]
	sites   unheapList[*unheapSite]
	// byStack and byPlace index those. The hash of a type alone is its address.
	byStack, byPlace unheapIndex

	// op numbers the ops of the whole process, and may wrap around. The latest
	// ops of them belong to this round. In a program an op is the time between two checkpoints.
	op, ops uint32
}

func unheapLivesInit() {
	l := &unheapLives
	if l.users = unheapSetting("UNHEAP_LIVES"); l.users == "" || !UnheapEnabled() {
		return
	}
	l.origins.add((*unheapOrigin)(unheapTake(unsafe.Sizeof(unheapOrigin{}))))
	l.sites.add(nil)
	l.mallocgc, maps.UnheapGrows = mallocgc, unheapMapGrows
	if l.program = unheapState.Load() == unheapOn; l.program {
		unheapFollowProgram()
	}
	l.on, unheapDebugMalloc, debug.malloc = true, true, true
}

// UnheapFollowsLives reports whether this process is the pass that follows lives.
func UnheapFollowsLives() bool { return unheapLives.on }

// unheapPassing marks a goroutine's next call of the allocator as unheapAllocate's own.
const unheapPassing = ^(^uintptr(0) >> 1)

// unheapAllocate takes the allocator's place, to learn the address. It has all memory
// zeroed, which shows what is never written, and gives each tiny object a whole block.
//
//go:noinline
func unheapAllocate(size uintptr, typ *_type) unsafe.Pointer {
	l, gp := &unheapLives, getg()
	if gp.valgrindStackID&unheapPassing != 0 {
		gp.valgrindStackID &^= unheapPassing
		return nil
	}
	mp := acquirem()
	mayStop := gp == mp.curg && mp.locks == 1 && mp.mallocing == 0 && mp.preemptoff == ""
	e := unheapRecordOp(size, typ)
	o := unheapOriginOf(e, typ)
	room := size
	if size < maxTinySize && (typ == nil || !typ.Pointers()) {
		if room, o.tiny = maxTinySize, size; e != nil && l.program {
			unheapPackTiny(mp, size)
		}
	}
	growth := unheapGrowthOf(o)
	if releasem(mp); mayStop {
		unheapMarkPrologue()
	}

	watched, listed := false, false
	if site := o.site; site != nil && l.program {
		listed = unheapProgramBirth(site, e.count, mayStop && site.mayStop)
	} else if site != nil {
		watched = unheapOpBirth(site, mayStop && site.mayStop)
		listed = watched && (site.watchedOps == 1 || unheapOps.listing) || unheapOps.sizing && unheapOps.inOp
		if growth != (unheapGrowth{}) {
			unheapContents.grew = true
		}
	}
	op := l.op

	gp.valgrindStackID |= unheapPassing
	x := l.mallocgc(room, typ, true)
	if s := unheapSpanOf(uintptr(x)); s != nil {
		if !unheapHasCells(s) {
			l.lock.lock()
			if !unheapHasCells(s) {
				unheapGiveCells(s)
			}
			l.lock.unlock()
		}
		*unheapCellOf(s, s.objIndex(uintptr(x))) = unheapCell{origin: o.id, op: op}
		if watched {
			l.lock.lock()
			o.cohorts[op%2].born.count(o.sizeIn(s))
			l.lock.unlock()
		}
		if listed {
			unheapListObject(unheapObject{uintptr(x), size, o.id, op, growth})
		}
	}
	return x
}

// sizeIn returns the size of one of the origin's objects, as it would be without this pass.
func (o *unheapOrigin) sizeIn(s *mspan) uintptr {
	if o.tiny != 0 && s.elemsize == maxTinySize {
		return o.tiny
	}
	return s.elemsize
}

// unheapOriginOf returns the origin of an entry, or if that is nil, of a type.
func unheapOriginOf(e *unheapEntry, typ *_type) *unheapOrigin {
	l := &unheapLives
	hash := unheapMix(0, uintptr(unsafe.Pointer(typ)))
	if e != nil && e.origin != 0 {
		return (*unheapOrigin)(unsafe.Pointer(e.origin))
	} else if e != nil {
		hash = e.hash
	}
	l.lock.lock()
	id := l.byStack.at(hash)
	if *id == 0 {
		*id = uint32(len(l.origins.items))
		o := *l.origins.add((*unheapOrigin)(unheapTake(unsafe.Sizeof(unheapOrigin{}))))
		o.hash, o.id, o.typ = hash, *id, typ
		if typ != nil {
			name := stringslite.TrimPrefix(toRType(typ).string(), "noalg.")
			o.isGroups, o.isPool, o.isPools = stringslite.HasPrefix(name, "map.group["), name == "sync.poolLocal", name == "*sync.Pool"
		}
		if e != nil {
			o.site = unheapSiteOf(e)
		}
	}
	o := l.origins.items[*id]
	l.lock.unlock()
	if e != nil {
		e.origin = uintptr(unsafe.Pointer(o))
	}
	return o
}

// unheapSiteOf returns nil for the caches of type switches, which grow by chance for a while.
func unheapSiteOf(e *unheapEntry) *unheapSite {
	l := &unheapLives
	hash, inRuntime, mayStop := unheapMix(0, e.typ), true, true
frames:
	for _, pc := range e.pcs() {
		f := findfunc(pc - 1)
		if !f.valid() {
			continue
		}
		for u, uf := newInlineUnwinder(f, pc-1); uf.valid(); uf = u.next(uf) {
			name := u.srcFunc(uf).name()
			if name == "runtime.typeAssert" || name == "runtime.interfaceSwitch" {
				return nil
			}
			if rest, ok := stringslite.CutPrefix(name, "runtime."); ok || stringslite.HasPrefix(name, "internal/runtime/") {
				mayStop = mayStop && !(inRuntime && ok && 'A' <= rest[0] && rest[0] <= 'Z')
				continue
			}
			users := unheapIsUsers(name)
			if inRuntime || users {
				mayStop = mayStop && !stringslite.HasPrefix(name, "runtime/")
				file, _ := u.fileLine(uf)
				line, _ := pcvalue(f, f.pcln, uf.pc, false) // with its column still encoded
				hash = unheapMix(unheapMix(hash, stringHash(file, 0)), uintptr(line))
			}
			if inRuntime = false; users {
				break frames
			}
		}
	}
	id := l.byPlace.at(hash)
	if *id == 0 {
		*id = uint32(len(l.sites.items))
		site := *l.sites.add((*unheapSite)(unheapTake(unsafe.Sizeof(unheapSite{}))))
		site.id, site.mayStop = *id, mayStop && !inRuntime
	}
	return l.sites.items[*id]
}

func unheapIsUsers(function string) bool {
	for rest := unheapLives.users; rest != ""; {
		var prefix string
		if prefix, rest, _ = stringslite.Cut(rest, " "); stringslite.HasPrefix(function, prefix) {
			return true
		}
	}
	return false
}

// unheapStopped calls f on the system stack, with the world stopped.
func unheapStopped(f func()) {
	owner := UnheapWorkFor(UnheapItself)
	stop := stopTheWorld(stwReadMemStats)
	systemstack(func() { f() })
	startTheWorld(stop)
	UnheapWorkFor(owner)
}
