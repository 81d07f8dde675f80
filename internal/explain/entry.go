package explain

import (
	"regexp"
	"strings"

	"github.com/unheap/unheap/internal/explain/operation"
)

// An entry is the way in which compiled code called the runtime.
type entry uint8

const (
	unrecorded entry = iota // a heap profile leaves the runtime's frames out
	newObject
	makeSlice
	growSlice
	moveSlice // append filled a stack buffer, and the slice now escapes
	box
	concat
	convert
	mapWork
	makeChannel
	goStatement
	runtimeInternal // the runtime allocated for itself
	runtimeAPI      // a library function that is written in the runtime
)

// entries is searched in order, by the start of a name in package runtime.
var entries = []struct {
	prefix string
	entry  entry
}{
	{"newobject", newObject}, {"mallocgc", newObject}, {"malloc", newObject},
	{"makeslice", makeSlice}, {"growslice", growSlice}, {"moveSlice", moveSlice},
	{"convT", box}, {"concatstring", concat}, {"concatbyte", concat},
	{"slicebytetostring", convert}, {"stringtoslice", convert}, {"slicerunetostring", convert}, {"intstring", convert},
	{"gostring", convert}, {"gobytes", makeSlice}, // C.GoString and C.GoBytes
	{"makemap", mapWork}, {"mapassign", mapWork}, {"makechan", makeChannel}, {"newproc", goStatement},
}

// ownWorkers allocate for the runtime, whichever call brought them about.
var ownWorkers = map[string]bool{
	"runtime.gcStart": true, "runtime.gcBgMarkStartWorkers": true, "runtime.gcAssistAlloc": true,
	"runtime.allocm": true, "runtime.newm": true, "runtime.newextram": true, "runtime.procresize": true,
	"runtime.acquireSudog": true, "runtime.(*timers).addHeap": true,
}

// entryOf reads the runtime's frames at the top of a stack, innermost first.
func entryOf(frames []*frame) entry {
	if len(frames) == 0 {
		return unrecorded
	}
	for _, f := range frames {
		if ownWorkers[f.Function] {
			return runtimeInternal
		}
	}
	name, inRuntime := strings.CutPrefix(frames[len(frames)-1].Function, "runtime.")
	if !inRuntime || runtimeAPIName.MatchString(name) {
		return runtimeAPI
	}
	for _, candidate := range entries {
		if strings.HasPrefix(name, candidate.prefix) {
			return candidate.entry
		}
	}
	return runtimeInternal
}

// runtimeAPIName matches what the runtime exports, or lends to a package such as iter
// or pprof, whose name it then mostly bears.
var runtimeAPIName = regexp.MustCompile(`^((\(\*)?[A-Z]|newcoro$|pprof_)`)

// kinds returns the operations that compile to the entry.
func (en entry) kinds() operation.Kind {
	switch en {
	case newObject:
		return operation.Objects | operation.MakeSlice | operation.Conversion | operation.MakeMap
	case makeSlice:
		return operation.MakeSlice
	case growSlice, moveSlice:
		return operation.Append
	case box:
		return operation.Box
	case concat:
		return operation.Concat
	case convert:
		return operation.Conversion
	case mapWork:
		return operation.MakeMap | operation.MapInsert
	case makeChannel:
		return operation.MakeChannel
	case goStatement:
		return operation.Go
	case unrecorded:
		return operation.Any &^ operation.Call
	default:
		return calls
	}
}

// calls are the operations that run other code.
const calls = operation.Call | operation.LoopBody

// deed says what a library did at the entry.
func (en entry) deed() string {
	switch en {
	case makeSlice:
		return "makes a slice"
	case growSlice, moveSlice:
		return "makes or grows a slice"
	case box:
		return "copies a value into an interface"
	case concat:
		return "joins strings"
	case convert:
		return "copies bytes to or from a string"
	case mapWork:
		return "makes or grows a map"
	case makeChannel:
		return "makes a channel"
	case goStatement:
		return "starts a goroutine"
	default:
		return "allocates"
	}
}
