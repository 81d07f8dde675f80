package explain

import (
	"regexp"
	"slices"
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

// entries gives each entry the operations that compile to it, and the starts of
// its functions' names in package runtime.
var entries = [...]struct {
	kinds    operation.Kind
	prefixes []string
}{
	unrecorded:      {operation.Any &^ operation.Call, nil},
	newObject:       {operation.Objects | operation.MakeSlice | operation.Conversion | operation.MakeMap, []string{"newobject", "malloc"}},
	makeSlice:       {operation.MakeSlice, []string{"makeslice", "gobytes"}}, // the last is C.GoBytes
	growSlice:       {operation.Append, []string{"growslice"}},
	moveSlice:       {operation.Append, []string{"moveSlice"}},
	box:             {operation.Box, []string{"convT"}},
	concat:          {operation.Concat, []string{"concatstring", "concatbyte"}},
	convert:         {operation.Conversion, []string{"slicebytetostring", "stringtoslice", "slicerunetostring", "intstring", "gostring"}},
	mapWork:         {operation.MakeMap | operation.MapInsert, []string{"makemap", "mapassign"}},
	makeChannel:     {operation.MakeChannel, []string{"makechan"}},
	goStatement:     {operation.Go, []string{"newproc"}},
	runtimeInternal: {calls, nil},
	runtimeAPI:      {calls, nil},
}

// runtimeInternals allocate for the runtime, whichever call brought them about.
var runtimeInternals = map[string]bool{
	"runtime.gcStart": true, "runtime.gcBgMarkStartWorkers": true, "runtime.gcAssistAlloc": true,
	"runtime.allocm": true, "runtime.newm": true, "runtime.newextram": true, "runtime.procresize": true,
	"runtime.acquireSudog": true, "runtime.(*timers).addHeap": true,
}

// entryOf reads the runtime's frames at the top of a stack, innermost first.
func entryOf(frames []*frame) entry {
	if len(frames) == 0 {
		return unrecorded
	}
	if slices.ContainsFunc(frames, func(f *frame) bool { return runtimeInternals[f.Function] }) {
		return runtimeInternal
	}
	name, inRuntime := strings.CutPrefix(frames[len(frames)-1].Function, "runtime.")
	if !inRuntime || runtimeAPIName.MatchString(name) {
		return runtimeAPI
	}
	for i, en := range entries {
		if slices.ContainsFunc(en.prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			return entry(i)
		}
	}
	return runtimeInternal
}

// runtimeAPIName matches what the runtime exports, or lends to a package such as iter
// or pprof, whose name it then mostly bears.
var runtimeAPIName = regexp.MustCompile(`^((\(\*)?[A-Z]|newcoro$|pprof_)`)

func (en entry) kinds() operation.Kind { return entries[en].kinds }

// calls are the operations that run other code.
const calls = operation.Call | operation.LoopBody
