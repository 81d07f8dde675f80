//go:build ignore

// This file is added to package runtime. It makes ops of HTTP requests, and names them.

package runtime

import (
	"internal/bytealg"
	"internal/runtime/atomic"
	"internal/stringslite"
)

// unheapRequest is the part of a call that only a request has.
type unheapRequest struct {
	// served is set if net/http's loop reads and answers it, and inServer while that works for itself.
	served, inServer bool
	// reached is set once a handler has it, and byUser if one of those is no test code.
	reached, byUser bool
	// pattern is a hash of the latest one, or 0, and method is one of unheapMethods.
	pattern uint64
	method  int
	// match is the innermost one whose handler is running. While a sub-request is open, nothing names the request.
	match       unheapMatch
	subRequests atomic.Int32
}

// An unheapMatch is a pattern that a ServeMux has matched.
type unheapMatch struct {
	// mount is the route below which the path was last cut, or nil.
	route, mount *unheapWorkload
	isSubtree    bool
	pathLen      int
	lastSegment  uintptr // a hash
}

// An UnheapRouting is what to undo when the handler of a ServeMux returns.
type UnheapRouting struct {
	request      *unheapCall
	outer        unheapMatch
	isSubRequest bool
}

// unheapMethods leaves out the names that a client can make up.
var unheapMethods = [...]string{"", "GET ", "HEAD ", "POST ", "PUT ", "PATCH ", "DELETE ", "CONNECT ", "OPTIONS ", "TRACE "}

func unheapOpenRequest() *unheapCall {
	return unheapFindCall(func(c *unheapCall) bool { return c.kind == unheapHandler })
}

// unheapHearDispatch runs before and after a test's statement that calls ServeHTTP.
// The method may be a router's in the module cache, where no hook can go.
func unheapHearDispatch(hook unheapHook) {
	unheapEndCalls(0)
	if c := unheapCallOf(getg()); c != nil && c.isOwn() && c.function == unheapAnyServeHTTP && !unheapOnStack(c.function, 0) {
		c.reached = true
		c.end()
	}
	if hook&unheapDispatch != 0 && unheapOpenRequest() == nil {
		unheapBeginCall(unheapHandler, unheapAnyServeHTTP, unheapWorkloadOf(true, 0), nil)
	}
}

// unheapEnterHandler names a request after its innermost handler, unless it has a pattern.
func unheapEnterHandler(hook unheapHook, function uint64, prologue *unheapCall) {
	c, number := unheapOpenRequest(), hook/unheapHookUnit
	if c == nil {
		c = unheapBeginCall(unheapHandler, function, unheapWorkloadOf(true, number), prologue)
	} else if c.pattern == 0 && (hook&unheapNamesRoute != 0 || c.workload.function == 0) {
		c.workload = unheapWorkloadOf(true, number)
	}
	unheapEachFrame(func(f *unheapFrame) bool {
		c.byUser = c.byUser || !f.hidden && !f.inTest
		return f.hidden
	})
	c.reached = true
}

// unheapHearRoute takes what a handler finds in its request. A router's pattern lacks the method.
func unheapHearRoute(hook unheapHook, text string) {
	switch c := unheapOpenRequest(); {
	case c == nil || text == "" || c.subRequests.Load() > 0:
	case hook&unheapMethod != 0:
		for i, method := range &unheapMethods {
			if i > 0 && method[:len(method)-1] == text {
				c.method = i
			}
		}
	case uint64(stringHash(text, 0)) != c.pattern && text[0] == '/':
		c.route(unheapMethods[c.method], text, nil)
	case uint64(stringHash(text, 0)) != c.pattern:
		c.route("", text, nil)
	}
}

// route names the workload by its pattern, with the mount's on the lines after that.
func (c *unheapCall) route(method, pattern string, mount *unheapWorkload) {
	if c.pattern = uint64(stringHash(pattern, 0)); mount == nil {
		c.workload = unheapWorkloadOf(true, 0, method, pattern)
	} else {
		c.workload = unheapWorkloadOf(true, 0, method, pattern, "\n", mount.pattern)
	}
}

// UnheapRoute hears of the pattern that a ServeMux has matched, which may be none.
// isNew is set if the Request is known to have passed no router, nor to be a copy of one that has.
func UnheapRoute(pattern, path string, isNew bool) UnheapRouting {
	const longestMount = 256 // a mux can be mounted in itself
	c := unheapOpenRequest()
	if c == nil {
		return UnheapRouting{}
	}
	outer, now := c.match, unheapMatch{
		mount: c.match.mount, isSubtree: stringslite.HasSuffix(pattern, "/") || stringslite.HasSuffix(pattern, "...}"),
		pathLen: len(path), lastSegment: stringHash(path[bytealg.LastIndexByteString(path, '/')+1:], 0),
	}
	isInner := outer.route != nil
	switch {
	case c.subRequests.Load() > 0, isInner && !outer.isSubtree && now.lastSegment != outer.lastSegment, isNew && (isInner || c.pattern != 0 && !c.isOwn()):
		c.subRequests.Add(1)
		return UnheapRouting{request: c, isSubRequest: true}
	case pattern != "":
		if isInner && now.pathLen != outer.pathLen && len(outer.route.pattern) < longestMount {
			now.mount = outer.route
		}
		c.route("", pattern, now.mount)
		now.route = c.workload
		c.match = now
	case c.pattern == 0:
		c.workload = unheapWorkloadOf(true, 0) // and not the middleware's
	}
	return UnheapRouting{request: c, outer: outer}
}

// End is deferred.
func (r UnheapRouting) End() {
	switch c := r.request; {
	case c == nil || c != unheapOpenRequest():
	case r.isSubRequest:
		c.subRequests.Add(-1)
	default:
		c.match = r.outer
	}
}

// UnheapReadRequest begins a request that a server is about to read.
func UnheapReadRequest() {
	if unheapCalls.on {
		UnheapEndRequest()
		c := unheapBeginCall(unheapHandler, 0, unheapWorkloadOf(true, 0), nil)
		c.served, c.inServer = true, true
	}
}

// UnheapEndRequest ends a server's request. The call that started the server has no part in the next.
func UnheapEndRequest() {
	for c := unheapCallOf(getg()); c != nil && (c.kind != unheapNamed || unheapOpenRequest() != nil); c = unheapCallOf(getg()) {
		c.ended = c.ended || c.isOwn()
		c.leave()
	}
}

// UnheapServe runs as a server gives a request to its handler. Only HTTP/1 has begun it by then.
func UnheapServe() {
	c := unheapOpenRequest()
	if unheapCalls.on && (c == nil || !c.isOwn() || !c.inServer) {
		UnheapReadRequest()
		c = unheapOpenRequest()
		c.served = false
	}
	if c != nil {
		if c.inServer, c.reached = false, true; unheapFollow.name != "" {
			c.follow(false)
		}
	}
}

// UnheapServed runs as the handler returns, or panics.
func UnheapServed() {
	unheapEndCalls(0)
	if c := unheapOpenRequest(); c != nil && c.served {
		c.inServer = true
	} else {
		UnheapEndRequest()
	}
}
