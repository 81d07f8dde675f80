package recorder

// A hook is a statement that the recorder adds to a function of the standard
// library. What it calls is in the inject folder.
type hook struct {
	pkg, function string
	// The hook goes before or after the nth statement, from 0, whose source
	// starts with anchor. Without an anchor it goes first in the function.
	anchor string
	nth    int
	after  bool
	code   string
	// imports is an import that the code needs, and that its file may lack.
	imports string
	// ahead puts it before the others at the same place.
	ahead bool
	// only, if it is set, keeps the hook to one family of systems.
	only family
}

type family int

const (
	unixFamily family = iota + 1
	windowsFamily
)

func familyOf(goos string) family {
	if goos == "windows" {
		return windowsFamily
	}
	return unixFamily
}

// Patched lists the packages of the standard library that the recorder changes.
var Patched = []string{"internal/runtime/maps", "runtime", "sync", "testing"}

const readStats = "runtime.ReadMemStats("

var hooks = []hook{
	{pkg: "runtime", function: "preMallocgcDebug", code: "unheapRecord(size, typ, unsafe.Pointer(getfp()))"},
	{pkg: "runtime", function: "readmemstats_m", code: "unheapFire()"},
	{pkg: "runtime", function: "main", anchor: "gcenable()", after: true, code: "unheapInit()"},
	{pkg: "runtime", function: "runExitHooks", anchor: "exithook.Run(", after: true, code: "unheapExit()"},
	{pkg: "runtime", function: "fatalpanic", code: "unheapExit()"},
	{pkg: "runtime", function: "fatalthrow", code: "unheapExit()"},
	{pkg: "runtime", function: "dieFromSignal", code: "unheapExit()", only: unixFamily},
	{pkg: "runtime", function: "fatalsignal", code: "unheapExit()", only: unixFamily},
	{pkg: "runtime", function: "winthrow", code: "unheapExit()", only: windowsFamily},
	{pkg: "runtime", function: "ctrlHandler", anchor: "if sigsend(s)", after: true, code: "unheapUnhandled(s)", only: windowsFamily},
	{pkg: "runtime", function: "newproc1", anchor: "newg.startpc =", after: true, code: "unheapInherit(newg, callergp)"},
	{pkg: "runtime", function: "ready", code: "unheapWake(gp)"},
	{pkg: "runtime", function: "clearpools", code: "if UnheapKeepPools { return }"},
	{pkg: "runtime", function: "funcline1", anchor: "file = funcfile(", code: "line = unheapPlainLine(line)"},
	{pkg: "runtime", function: "runtime_FrameStartLine", code: "f.startLine = int(unheapPlainLine(int32(f.startLine)))"},

	{pkg: "sync", function: "(*Pool).Put", anchor: "if l.private == nil", after: true, code: "if runtime.UnheapKeepPools { l.unheapShare() }"},

	// A test's count must not depend on the pattern that picked it, nor on how names hash.
	{pkg: "testing", function: "(*T).Run", anchor: "running.Store(", code: "unheapOwner := unheapPause()"},
	{pkg: "testing", function: "(*T).Run", anchor: "running.Store(", after: true, code: "unheapResume(unheapOwner)"},
	{pkg: "testing", function: "(*matcher).fullName", anchor: "elem :=", after: true, code: "defer unheapResume(unheapPause())"},
	{pkg: "testing", function: "(*common).makeTempDir", anchor: "if c.tempDirErr == nil", code: "unheapTempDir(c)"},
	{pkg: "testing", function: "runExamples", code: "if unheapPlan.active && unheapPlan.rounds == 0 { return false, true }"},
	{pkg: "testing", function: "runFuzzTests", code: "if unheapPlan.active && unheapPlan.rounds == 0 { return false, true }"},
	// A second call of M.Run would add to the list, and run everything once more.
	{pkg: "testing", function: "parseCpuList", code: "if unheapPlan.active { cpuList = nil }"},

	{pkg: "testing", function: "runBenchmarks", code: "unheapInBenchmarks = unheapPlan.active; defer func() { unheapInBenchmarks = false }()"},
	{pkg: "testing", function: "runBenchmarks", anchor: "main :=", code: "unheapBenchmarks = len(bs)"},
	{pkg: "testing", function: "(*B).Run", anchor: "if !ok", code: "ok = ok && unheapWantsBenchmark(b, benchName)"},
	{pkg: "testing", function: "(*B).Run", anchor: "if sub.run1()", code: "unheapBenchmarkBegin(sub)"},
	{pkg: "testing", function: "(*B).Run", anchor: "if sub.run1()", after: true, code: "unheapBenchmarkEnd(sub)"},
	{pkg: "testing", function: "(*B).StartTimer", anchor: readStats, code: "unheapTimer(b, runtime.UnheapStart)"},
	{pkg: "testing", function: "(*B).StopTimer", anchor: readStats, code: "unheapTimer(b, runtime.UnheapStop)"},
	{pkg: "testing", function: "(*B).ResetTimer", anchor: "if b.timerOn", code: "unheapResetTimer(b)"},
	{pkg: "testing", function: "(*B).runN", code: "unheapBeforeRun(b)"},
	{pkg: "testing", function: "(*B).runN", anchor: "b.benchFunc(b)", code: "unheapInside(b, true)"},
	{pkg: "testing", function: "(*B).runN", anchor: "b.benchFunc(b)", after: true, code: "unheapInside(b, false)"},
	{pkg: "testing", function: "(*B).launch", anchor: "if b.loop.n == 0", code: "unheapLaunch(b)"},
	{pkg: "testing", function: "(*B).stopOrScaleBLoop", code: "if more, decided := unheapLoop(b); decided { return more }"},

	{pkg: "testing", function: "(*T).Run", anchor: "testName, ok,", after: true, code: "ok = ok && unheapWantsTest(t, testName)"},
	{pkg: "testing", function: "tRunner", anchor: "fn(t)", code: "unheapTestBegin(t)"},
	{pkg: "testing", function: "tRunner", anchor: "t.report()", code: "unheapTestEnd(t)"},
	{pkg: "testing", function: "(*T).Parallel", anchor: "t.isParallel = true", code: "if unheapStaysSerial(t) { return }"},

	{pkg: "testing", function: "AllocsPerRun", code: "var unheapCall unheapAllocs; unheapCall.begin(runs); defer unheapCall.end()"},
	{pkg: "testing", function: "AllocsPerRun", anchor: readStats, code: "unheapCall.start()"},
	{pkg: "testing", function: "AllocsPerRun", anchor: "f()", nth: 1, code: "unheapCall.step()"},
	{pkg: "testing", function: "AllocsPerRun", anchor: readStats, nth: 1, code: "unheapCall.stop()"},
}
