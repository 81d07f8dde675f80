package advice

import "github.com/unheap/unheap/internal/result"

// For what outlives its function.
var (
	returnValue = remedy("return-value", result.ByValue, "return the value, and not a pointer to it",
		"This changes the signature of $1: callers get a copy, and no nil.",
		"Return the $2 by value.")
	fillIn = remedy("fill-in", result.ByValue, "let the caller pass in the object to fill",
		"This changes the signature of $1.",
		"Have it fill in a $2 that the caller passes, and empty that first. $3")
	appendAPI = remedy("append-api", result.AppendAPI, "add a form that appends to the caller's buffer",
		"It is the result of $1, so only a new API saves it, and only for callers that are done with it before they use the buffer again.",
		"Add a form that appends to a $2 which it is given, and have $3 call that with the [:0] of one that is reused, or of an array on the stack.")
	holdValue = remedy("hold-value", result.ByValue, "store the value, and not a pointer to it",
		"This changes the type of $1: it cannot be nil, and no longer shares the object with other pointers.",
		"Hold the $2 by value in $1.")
	allocateTogether = remedy("allocate-together", result.ByValue, "allocate an object together with its owner",
		"The two are then freed together.",
		"Allocate one struct that holds both the $1 and $2, and point from the one to the other.")
	startInline = remedy("start-inline", result.Preallocate, "start a slice in an array inside its owner",
		"Every $1 gets larger, must not be copied, and has an empty $2 in place of nil. reflect.DeepEqual sees the new field.",
		"Give $1 a field of type [$3]$4, and start $2 as its [:0] when the $1 is made.")
	slab = remedy("slab", result.Redesign, "cut many objects from one slice",
		"One live object then keeps its whole slab alive, the unused end of the last slab costs bytes, and a slab is for one goroutine.",
		"Make a []$1 of $2 elements, and $4. When too little is left, make one twice as long, up to $3. Keep what is left of it $5.")
	textSlab = remedy("text-slab", result.Redesign, "cut many strings from one builder",
		"One live string then keeps the builder's whole array alive, and a builder is for one goroutine and must not be copied.",
		"Keep one strings.Builder for all these strings $1. For each, note its Len, write the whole text to it, and take String()[start:], which later writes leave as it is. "+
			"When the text would not fit in its Cap, first Reset it and Grow it: by $2 bytes, and then by twice as many each time, up to 4096.")
	recycle = remedy("recycle", result.ReuseBuffer, "reuse the entry that a cache drops",
		"Nothing may refer to a dropped one any more, so no pointer to it may have been handed out.",
		"Their number levels off, at $2, so each new one takes the place of an old one. Where a $1 is dropped, keep it, and overwrite it for the next.")
	sendValue = remedy("send-value", result.ByValue, "send the value, and not a pointer to it",
		"The receiver then gets a copy, and the sender does not see its changes.",
		"Make $1 a channel of $2, and send the value.")
	intern = remedy("intern", result.Conversion, "share one copy of equal values",
		"The map is for one goroutine, and needs a limit if the input is not trusted.",
		"Of these $1 are duplicates. Keep them in a $2 that lasts from call to call, look each up with m[$3], which allocates nothing, and convert only a new one.")
	shrink = remedy("shrink", result.Preallocate, "reserve less",
		"This saves bytes, and not the allocation; a slice that outgrows the new size allocates again.",
		"An estimated $1 of the bytes are never written. Lower the capacity of $2.")
	makeLazily = remedy("make-lazily", result.FastPath, "make a map when its first entry comes",
		"Until then the map is nil, so every insert must check, and a copy that is taken meanwhile does not get the entries.",
		"This workload puts nothing in a $1. Make it just before the first insert.")
)

// For what is dead when its function returns.
var (
	reuseInLoop = remedy("reuse-in-loop", result.ReuseBuffer, "make one object before the loop",
		"",
		"Make one $1 before the loop, and in each round $2.")
	reuseField = remedy("reuse-field", result.ReuseBuffer, "keep one object in the receiver",
		"Only one goroutine may use a $3 at a time, as is so already, since this method changes it. Copies of a $3 share what the new field refers to, and reflect.DeepEqual sees it.",
		"Keep one $1 in a field of $3, and before each use $2.")
	reusePool = remedy("reuse-pool", result.Pool, "take a temporary object from a sync.Pool",
		"Nothing may refer to it after the Put.",
		"Take a $1 from a package-level sync.Pool, $2, and put it back when $3 is done with it.")
	overwriteArray = remedy("overwrite-array", result.ReuseBuffer, "reuse the array that a field has",
		"A copy of the struct, or another goroutine that still reads $1, sees it overwritten.",
		"$1 has an array from the last time, and the package keeps no other reference to that. In place of $2, reslice it, clear it if need be, and make a new one only when it is too small.")
	stackBuffer = remedy("stack-buffer", result.StackBuffer, "start from a constant capacity",
		"",
		"Start from make($1, 0, $2), which stays on the stack, and $3.")
	sumBeside = remedy("sum-beside-hash", result.ReuseBuffer, "keep the array for a sum beside its hash",
		"The next Sum overwrites the array, so like the hash it is for one goroutine at a time.",
		"An array on the stack escapes through the interface. Keep one beside $1, in what holds it from call to call, and pass it to Sum as out[:0].")
	coldCopy = remedy("cold-copy", result.ColdCopy, "let a copy escape, in the branch that needs it",
		"Later changes to the one are not seen in the other.",
		"$1 Then only that path allocates.")
	declareLate = remedy("declare-late", result.FastPath, "declare a variable in the branch that uses it",
		"Each branch, in each round of a loop, then has a variable of its own, and computes its first value there.",
		"Nothing else uses $1, so declare it $2. Then only that path allocates.")
	directCall = remedy("direct-call", result.ConcreteType, "call the concrete type's method",
		"$3",
		"Call $1 directly, in place of $2.")
	concreteParameter = remedy("concrete-parameter", result.ConcreteType, "give a parameter its concrete type",
		"$1 then takes no other type.",
		"Declare its parameter as $2, so that the compiler sees which code runs.")
	noInline = remedy("no-inline", result.ConcreteType, "keep a wrapper of generic code from being inlined",
		"",
		"Mark $1 //go:noinline. The compiler then knows what it does with its arguments.")
)

// For what is the same each time.
var (
	makeOnce = remedy("make-once", result.Hoist, "make a constant value once",
		"All callers then share one, so none may change it.",
		"Make $1 once, in a package-level variable$2.")
	sentinelError = remedy("sentinel-error", result.Hoist, "declare a constant error once",
		"Two such errors then compare equal.",
		"Declare $1 once, in a package-level variable of type error, and use that.")
	cacheResult = remedy("cache-result", result.Hoist, "keep what was compiled or loaded",
		"The map needs a lock if goroutines share it, and a limit if the input is not trusted.",
		"$1 does all its work anew on each call. Keep its results in a map, by argument.")
	characterTable = remedy("character-table", result.Hoist, "take one-character strings from a table",
		"This saves only for ASCII.",
		"Fill a package-level [128]string once, with string(rune(i)), and index that where $1 is from 0 to 127.")
	bindOnce = remedy("bind-once", result.DropClosure, "make a func value once",
		"It goes on referring to $2, and not to a copy of that.",
		"Make $1 once, $3, and use that.")
)

// For what grows, or stays.
var (
	reserve = remedy("reserve", result.Preallocate, "reserve the final size",
		"",
		"$1")
	keepCapacity = remedy("keep-capacity", result.ReuseBuffer, "keep a queue's capacity",
		"Each cut then copies all that is left, so a queue that can hold over a few dozen needs a ring in its place. "+
			"This overwrites the elements that are cut off, so copy them out beforehand, in a statement of their own. No other slice or pointer may refer to the array.",
		"No reservation lasts, since $2 gives up capacity. There, copy the rest down: $1 = slices.Delete($4, 0, $3).")
	boundHolder = remedy("bound-holder", result.Redesign, "have the holder let go",
		"What is removed is gone, so first check that the program does not mean to keep it.",
		"$1 Remove what is no longer needed, or set a limit.")
	clonePart = remedy("clone-part", result.Redesign, "copy the part that is kept",
		"This adds a small allocation, and the copy no longer shares the original's bytes.",
		"$1 Copy the part with $2.Clone before it is kept, so that the rest can be freed.")
	rebuildMap = remedy("rebuild-map", result.Redesign, "replace a map that has emptied",
		"Whatever else refers to the old map keeps it.",
		"A map never gives its tables back, after neither delete nor clear. When $1 has lost most of its entries, copy the rest to a new map. If it is still full, limit it.")
)

// For pools.
var (
	putBack = remedy("put-back", result.Pool, "put each value back",
		"Nothing may refer to the value after the Put.",
		"$1")
	sharePool = remedy("share-pool", result.Pool, "use one pool for all calls",
		"Values then pass from call to call, so reset each.",
		"$1 is a new pool, or a copy of one, each time. Make it a package-level variable.")
	raiseLimit = remedy("raise-limit", result.Pool, "raise the limit on what a pool keeps",
		"The pool then holds more memory.",
		"Values are put back only within a limit ($1). Raise it above the size that they reach.")
	limitPool = remedy("limit-pool", result.Pool, "keep large values out of a pool",
		"Large values are then allocated anew each time.",
		"A pool keeps a buffer at the largest size that it ever had. Skip the Put when its capacity is above a limit, such as 64 KiB.")
	poolPointer = remedy("pool-pointer", result.Pool, "keep pointers in a pool",
		"",
		"Have the pool hold a *$1, and put back the very pointer that Get returned.")
	keepGrown = remedy("keep-grown", result.Pool, "put the grown array back",
		"Nothing may refer to the array after the Put.",
		"$1")
)

// For interfaces.
var (
	withoutFmt = remedy("without-fmt", result.FmtToAppend, "format plain values without fmt",
		"",
		"Do without $1: $2.")
	errorType = remedy("error-type", result.FastPath, "format an error when it is read",
		"The error gets another type, and its operands must not change before it is read.$1",
		"Return a pointer to a struct that holds the operands, and formats them in its Error method. That leaves one allocation.")
	checkFirst = remedy("check-first", result.FastPath, "test the condition before the call",
		"This saves only while $1.",
		"The arguments are made before $2 can decline them. Put the call in an if statement that tests $3.")
	typedAttrs = remedy("typed-attrs", result.CheaperCall, "log with typed attributes",
		"",
		"Use $1, which needs no interface.")
	loadFirst = remedy("load-first", result.FastPath, "look a key up before storing it",
		"This saves only where the key is there already.",
		"Call $1.Load first, whose key does not escape, and LoadOrStore only if that fails.")
	typedContainer = remedy("typed-container", result.ConcreteType, "use a container of the element's own type",
		"$3",
		"Replace $1 with $2, which holds its elements without an interface.")
	typedPath = remedy("typed-path", result.FastPath, "handle the common types first",
		"This saves only for $1.",
		"$2 Keep this call for all other types.")
	typedParameter = remedy("typed-parameter", result.ConcreteType, "give a function a typed form",
		"",
		"Add a form of $1 that takes a $2 and does what $1 does for these arguments, with no interface on the way, and call it here.")
)

// For closures and goroutines.
var (
	plainLoop = remedy("plain-loop", result.DropClosure, "loop without an iterator that is not inlined",
		"",
		"$1")
	makeInBranch = remedy("make-in-branch", result.FastPath, "make a func value in the branch that uses it",
		"This saves only on calls that take no such branch, and what it is made from must not change meanwhile.",
		"$1 ($2) is made ahead of a choice. Drop the variable, and make the value in each branch that uses it. Do so for any others beside it.")
	deferPerRound = remedy("defer-per-round", result.DropClosure, "take a defer out of its loop",
		"The deferred call then runs at the end of each round.",
		"Move the loop's body into a function of its own.")
	workers = remedy("workers", result.Redesign, "hand tasks to goroutines that are running",
		"Fewer tasks then run at once, so none may wait for another.",
		"Start a few goroutines once, and send them each task by value on a channel.")
)

// For text.
var (
	buildString = remedy("build-string", result.FmtToAppend, "build a string in one buffer",
		"",
		"$1 is copied again at each step. Write its parts to a strings.Builder, after a Grow to their total length, and take its String once. That leaves one allocation for each finished string.")
	writeParts = remedy("write-parts", result.DropIntermediate, "write the parts without joining them",
		"",
		"Hand the parts to $1 one after another, without joining them first.")
	structKey = remedy("struct-key", result.DropIntermediate, "key a map by a struct",
		"This changes the type of $1, and keys whose parts differ no longer match where they join to one text.",
		"Key it by a struct of the parts.")
	skipConversion = remedy("skip-conversion", result.Conversion, "work on the text as it is",
		"",
		"Do without the conversion: $1.")
	convertLate = remedy("convert-late", result.Conversion, "convert only where the string is kept",
		"",
		"Drop the variable, and write string($1) at each of its uses. A lookup, a comparison or a switch then copies nothing.")
	convertOnce = remedy("convert-once", result.Conversion, "convert the whole input once",
		"Any one part then keeps the whole string alive, and $1 must not change meanwhile.",
		"Convert $1 to a string once, $2, and slice that.")
	sliceInput = remedy("slice-input", result.FastPath, "use a part of the input, and not a copy",
		"The part then keeps all of $1 alive, and its offsets count bytes.",
		"This text is copied from $1. $2")
	skipUnchanged = remedy("skip-unchanged", result.FastPath, "skip a call that would change nothing",
		"",
		"$1 copies the text even if it changes nothing. Call it only if $2, and otherwise use the text as it is.")
	scanByHand = remedy("scan-by-hand", result.CheaperCall, "scan by hand in place of a short regexp",
		"The scan must match just what the pattern does, also in text that is empty or not ASCII, so test the two against each other.",
		"Package regexp allocates on each such call, and the pattern $1 is short. Write a loop over the text in its place, which $2.")
)

// For calls of libraries.
var (
	appendForm = remedy("append-form", result.CheaperCall, "call the form that appends",
		"",
		"Call $1 in its place, and append to $2.")
	cut = remedy("cut", result.SplitToCut, "take the parts without a slice of them",
		"",
		"$1")
	equalFold = remedy("equal-fold", result.CheaperCall, "compare without changing the case",
		`Results change for some text that is not ASCII: "ſ" then equals "s", and "İ" no longer equals "i".$2`,
		"Compare with $1.EqualFold$3.")
	cheaperCall = remedy("cheaper-call", result.CheaperCall, "call a function that does the job with less",
		"",
		"$1")
)

var nothing = remedy(result.NoRemedy, "", "leave it: unheap knows no change at the site that saves the allocation", "", "$1: $2.")
