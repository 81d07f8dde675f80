package cases

import (
	"crypto/sha256"
	"testing"
)

var seven any = T{n: 7}

func BenchmarkAll(b *testing.B) {
	for range b.N {
		returned()
		namedResult()
		manyWays()
		heldByResult()
		variableAndReturned()
		movedFromStack()
		parameter(T{})
		recursive(&node{depth: 1})
		typeSwitch(seven)
		for _, run := range plain {
			run()
		}
		for _, run := range counting {
			run()
		}
		tooLarge()
		variableSize()
	}
}

var plain = []func(){
	inlinedConstructor, twoOnALine, sameTypeOnALine, acrossPackages, intoLibrary, fromLibrary,
	coldBranch, warmBranch, afterEarlyExit, coldCallOfWarmHelper, closure, methodValue, goroutine, funcValue,
	standardLibrary, constantError, generic, storedAtomically, deferInLoop, sortSlice,
	boxing, multiline, reservedOneShort, grownInCallee, grownField, buffers, twins, forgottenPut, variadic, inlinedLiteral, inlinedLookalike, genericValue, generated, grammar, returnFromRange, parameterBesideBox,
}

var counting = []func() int{outerLoop, rangeOverFunc, concat, conversions, maps}

func BenchmarkLoopBody(b *testing.B) {
	for b.Loop() {
		h := sha256.New() // site sha256.New() | sha256.Digest | interface-call @hash ! b.Loop may be the cause
		h.Write(raw)      // @hash
	}
}
