// Package memory is the engine behind the pool and string analyzers.
//
// It runs each function symbolically, over SSA form, to learn which memory
// every value points to on every path. What a function does to its caller's
// memory is kept as a [Summary], which is applied at each call and crosses
// packages as a fact. So nothing here knows that Buffer.Bytes returns a view,
// or that some Release method wraps Put: both follow from their code.
//
// It looks for faults and proves nothing. Loops run two or three times, a call that cannot
// be resolved is assumed to keep nothing, and paths beyond a budget are
// dropped. Each of these loses findings in preference to inventing them.
package memory

import (
	"cmp"
	"go/token"
	"go/types"
	"iter"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/buildssa"
	"golang.org/x/tools/go/ssa"
)

// Analyzer finds the faults of a package, and leaves reporting to others.
var Analyzer = &analysis.Analyzer{
	Name:       "memoryflow",
	Doc:        "follow pooled and borrowed memory through a package",
	Run:        run,
	Requires:   buildssa.Analyzer.Requires,
	ResultType: reflect.TypeFor[*Faults](),
	FactTypes:  []analysis.Fact{new(fact)},
}

// An analyzer holds the analysis of one package.
type analyzer struct {
	pass      *analysis.Pass
	faults    *Faults
	summaries map[*ssa.Function]*Summary // nil while in progress, or if unknown
	flows     map[*ssa.Function]*controlFlow
	shapes    map[types.Type][]leaf
	reused    map[*types.Var]bool
	arenas    map[*types.Var]bool
	funcVars  map[*ssa.Global]*ssa.Function
	splitters []*ssa.Function
	poolUses  poolUses

	boundWriters bool // whether a pool's New makes writers with a destination
	makesStrings bool // whether any string is made without a copy
	edits        []edit
	getsBorrowed map[parameter]bool
	probed       map[token.Pos]bool // calls by which a test gets a string's bytes from the package under test
}

// running bounds memory, since a driver may start every package at once.
var running = make(chan struct{}, runtime.GOMAXPROCS(0))

func run(pass *analysis.Pass) (any, error) {
	faults := new(Faults)
	if implementsMemoryModel(pass.Pkg.Path()) {
		return faults, nil
	}
	running <- struct{}{}
	defer func() { <-running }()
	// As a requirement, the SSA form of every dependency would be kept to the end.
	built, err := buildssa.Analyzer.Run(pass)
	if err != nil {
		return nil, err
	}
	code := built.(*buildssa.SSA)
	funcs := code.SrcFuncs
	an := &analyzer{
		pass:      pass,
		faults:    faults,
		summaries: map[*ssa.Function]*Summary{},
		flows:     map[*ssa.Function]*controlFlow{},
		shapes:    map[types.Type][]leaf{},
		reused:    reusedFields(funcs),
		arenas:    arenaFields(funcs),
		funcVars:  funcVariables(code.Pkg.Func("init"), funcs),
		splitters: splitFuncs(funcs),
		probed:    map[token.Pos]bool{},

		getsBorrowed: map[parameter]bool{},
		boundWriters: bindsWriters(funcs),
	}
	for _, fn := range funcs {
		summary := an.summaryOf(fn)
		if obj := fn.Object(); summary != nil && obj != nil && obj.Exported() {
			pass.ExportObjectFact(obj, newFact(summary))
		}
	}
	an.poolUses.report(faults)
	an.reportEdits(funcs)
	return faults, nil
}

// implementsMemoryModel reports whether a package implements the memory model, and so
// cannot be understood in its terms.
func implementsMemoryModel(path string) bool {
	switch path {
	case "runtime", "reflect", "internal/reflectlite", "internal/abi", "sync/atomic":
		return true
	}
	return strings.HasPrefix(path, "internal/runtime/")
}

// summaryOf returns what fn does, or nil if that is unknown.
func (an *analyzer) summaryOf(fn *ssa.Function) *Summary {
	if origin := fn.Origin(); origin != nil {
		fn = origin
	}
	if summary, ok := an.summaries[fn]; ok {
		return summary
	}
	an.summaries[fn] = nil // a recursive call is an unknown one
	if len(fn.Blocks) > 0 {
		an.summaries[fn] = an.analyze(fn)
	} else if obj, ok := fn.Object().(*types.Func); ok && obj.Pkg() != nil {
		if f := new(fact); an.pass.ImportObjectFact(obj.Origin(), f) {
			an.summaries[fn] = f.summary()
		}
	}
	return an.summaries[fn]
}

// needsPaths reports whether fn handles pooled or borrowed memory. Only then
// is it worth keeping its paths apart.
func (an *analyzer) needsPaths(fn *ssa.Function) bool {
	for instr := range instructions(fn) {
		switch instr := instr.(type) {
		case *ssa.Convert:
			if isHeaderCast(instr) {
				return true
			}
		case *ssa.Select:
			if slices.ContainsFunc(instr.States, sendsMemory) {
				return true
			}
		case *ssa.MakeClosure:
			if an.needsPaths(instr.Fn.(*ssa.Function)) {
				return true
			}
		case ssa.CallInstruction:
			if an.callNeedsPaths(instr.Common()) {
				return true
			}
		}
	}
	return followsViews(fn)
}

func instructions(funcs ...*ssa.Function) iter.Seq[ssa.Instruction] {
	return func(yield func(ssa.Instruction) bool) {
		for _, fn := range funcs {
			for _, block := range fn.Blocks {
				for _, instr := range block.Instrs {
					if !yield(instr) {
						return
					}
				}
			}
		}
	}
}

// sendsMemory reports whether a case of a select hands bytes or a buffer to
// another goroutine, which it does only on the path where it is chosen.
func sendsMemory(c *ssa.SelectState) bool {
	return c.Send != nil && (is[*types.Slice](c.Send.Type()) || accumulates(c.Send.Type()))
}

func (an *analyzer) callNeedsPaths(call *ssa.CallCommon) bool {
	if builtin, ok := call.Value.(*ssa.Builtin); ok {
		return builtin.Name() == "String" || builtin.Name() == "StringData"
	}
	if poolMethod(call) != "" {
		return true
	}
	callee := cmp.Or(call.StaticCallee(), an.funcIn(call.Value))
	if callee == nil {
		return false
	}
	summary := an.summaryOf(callee)
	return summary != nil && summary.PathSensitive
}
