package recorder

import (
	"fmt"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/record/sample"
	"github.com/unheap/unheap/internal/result"
)

// opsHooks serve -op, with the files whose names start with unheap_ops.
var opsHooks = []hook{
	{pkg: "runtime", function: "main", anchor: "gcenable()", after: true, code: "unheapControlInit()", only: unixFamily},
	// Windows calls back, and a callback that comes before the packages are initialised may wait for ever.
	{pkg: "runtime", function: "main", anchor: "inittrace.active = false", code: "unheapControlInit()", only: windowsFamily},
	{pkg: "runtime", function: "main", anchor: "gcenable()", after: true, code: "unheapOpsInit()"},
	{pkg: "runtime", function: "preMallocgcDebug", ahead: true, code: "if unheapCalls.on && !unheapLives.on { unheapRecordOp(size, typ); return nil }"},
	{pkg: "runtime", function: "printlock", imports: `unheapsys "internal/runtime/sys"`, code: `if unheapIsHook(unheapsys.GetCallerPC(), "", false) { return }`},
	{pkg: "runtime", function: "printstring", code: "if unheapIsHook(unheapsys.GetCallerPC(), s, true) { return }"},
	{pkg: "runtime", function: "printnl", code: `if unheapIsHook(unheapsys.GetCallerPC(), "", true) { return }`},
	{pkg: "runtime", function: "printunlock", code: "if getg().m.printlock == 0 { return }"},
	{pkg: "runtime", function: "newproc", code: "unheapBeforeGo()"},
	{pkg: "runtime", function: "newcoro", code: "unheapBeforeGo()"},
	{pkg: "runtime", function: "newproc1", anchor: "newg.startpc =", after: true, code: "unheapAfterInherit(newg)"},
	{pkg: "runtime", function: "gdestroy", code: "if unheapCalls.on { unheapCalls.onExit(gp) }"},

	{pkg: "testing", function: "(*M).Run", anchor: "testRan, testOk :=", code: "unheapRound:"},
	{pkg: "testing", function: "(*M).Run", anchor: "exampleRan, exampleOk :=", after: true, code: "if unheapAnotherRound() { goto unheapRound }; testRan = testRan || unheapPlan.rounds > 0"},
	{pkg: "testing", function: "(*T).Run", anchor: "testName, ok,", after: true, code: "ok = ok && unheapWantsRun(testName, t.tstate.match)"},
	{pkg: "testing", function: "tRunner", anchor: "fn(t)", code: "unheapBeginRun(t.name, &t.common)"},
	{pkg: "testing", function: "tRunner", anchor: "t.report()", code: "unheapEndTest(&t.common)"},
	{pkg: "testing", function: "(*T).Parallel", anchor: "t.isParallel = true", code: "if unheapRounds.test == &t.common { return }"},
	{pkg: "testing", function: "runFuzzTests", anchor: "if !matched", code: "matched = matched && unheapWantsRun(testName, tstate.match)"},
	{pkg: "testing", function: "fRunner", anchor: "fn(f)", code: "unheapBeginRun(f.name, &f.common)"},
	{pkg: "testing", function: "fRunner", anchor: "f.report()", code: "unheapEndTest(&f.common)"},
	{pkg: "testing", function: "runExamples", anchor: "if !matched", code: "matched = matched && unheapWantsRun(eg.Name, m)"},
	{pkg: "testing", function: "runExamples", anchor: "if !runExample(eg)", code: "unheapBeginRun(eg.Name, nil); unheapOK := ok; ok = true"},
	{pkg: "testing", function: "runExamples", anchor: "if !runExample(eg)", after: true, code: "unheapEndExample(ok); ok = ok && unheapOK"},
}

// requestHooks are only in a build for -op http.
var requestHooks = []hook{
	{function: "(*conn).serve", code: "runtime.UnheapEndRequest()"},
	{function: "(*conn).serve", anchor: "w, err := c.readRequest(", code: "runtime.UnheapReadRequest()"},
	{function: "(*conn).serve", anchor: "w.finishRequest()", after: true, code: "runtime.UnheapEndRequest()"},
	{function: "serverHandler.ServeHTTP", code: "runtime.UnheapServe(); defer runtime.UnheapServed()"},
	{function: "(*ServeMux).ServeHTTP", anchor: "var h Handler", after: true, code: "unheapIsNew := r.Pattern == ``"},
	// Before Go 1.22, and in a module of that age, a ServeMux did not note the pattern in the request.
	{function: "(*ServeMux).ServeHTTP", anchor: "h, _ = mux.mux121.findHandler(r)", after: true, code: "owner := runtime.UnheapWorkFor(runtime.UnheapItself); " +
		"_, pattern := mux.mux121.findHandler(r); if _, moved := h.(*redirectHandler); moved { pattern = `` }; runtime.UnheapWorkFor(owner); defer runtime.UnheapRoute(pattern, r.URL.Path, false).End()"},
	{function: "(*ServeMux).ServeHTTP", anchor: "h, r.Pattern, r.pat,", after: true, code: "pattern := r.Pattern; if r.pat == nil { pattern = `` }; " +
		"defer runtime.UnheapRoute(pattern, r.URL.Path, unheapIsNew).End()"},
}

// PatchHTTP returns the files that make ops of the requests that net/http serves and routes.
func PatchHTTP(graph *gotool.Graph, base gotool.Overlay) (gotool.Overlay, error) {
	patch, pkg := gotool.Overlay{}, lookUp(graph, "net/http")
	if pkg == nil {
		return patch, nil
	}
	wanted := make([]hook, len(requestHooks))
	for i, h := range requestHooks {
		wanted[i], wanted[i].pkg = h, "net/http"
	}
	return patch, addHooks(patch, base, pkg, wanted)
}

// A Hook says what a call of print in the user's code stands for. Without arguments, that is the
// cheapest call to the inliner, and it needs no import. The patched runtime knows it by its line.
type Hook int

// The hooks. The first four can be joined, at the start of a function.
const (
	// Named begins an op unless the function is on the stack, and API if test code calls it.
	Named Hook = 1 << iota
	API
	// Handler begins a request unless one is open. With NamesRoute, it names one that has no pattern.
	Handler
	NamesRoute
	// Dispatch and Dispatched stand around a test's call of ServeHTTP.
	Dispatch
	Dispatched
	// Method and Pattern print those of the request.
	Method
	Pattern
	hookUnit
)

const hookBase = columnBase / 2

// Line returns the line of the hook in the function with the given number, which is from 1, or 0 for none.
func (h Hook) Line(function int) int { return hookBase + function*int(hookUnit) + int(h) }

// IsHookLine reports whether a line, as the compiler gives it, is a hook's.
func IsHookLine(line int) bool { return hookBase <= line && line < columnBase }

// RecordCalls is the setting that has a binary with hooks make ops of calls.
const RecordCalls = "UNHEAP_OPS=1"

// FollowCalls returns the setting that makes one workload's calls the ops of the pass that follows lives.
func FollowCalls(kind result.Kind, function int, pattern string) string {
	return fmt.Sprintf("UNHEAP_FOLLOW=%c%d %s", kind[0], function, pattern)
}

// readCalls reads what follows the window of a workload of calls or requests:
//
//	K function byUser least most served server unfinished {calls allocs} 0, with least, most and server as allocations and bytes
func (r *Reader) readCalls(rec *Recording) {
	totals := func() sample.Totals { return sample.Totals{Allocs: r.count(), Bytes: r.count()} }
	c := &sample.Calls{Function: r.int(), ByUser: r.flag(), Least: totals(), Most: totals(), Served: r.count(), Server: totals(), Unfinished: r.int(), Counts: map[int64]int64{}}
	for calls := r.count(); calls > 0; calls = r.count() {
		c.Counts[r.count()] = calls
	}
	rec.calls = c
}
