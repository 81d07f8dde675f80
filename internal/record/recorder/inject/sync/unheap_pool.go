//go:build ignore

// This file is added to package sync.

package sync

import "runtime"

// unheapShare moves a P's private value to where the other Ps can find it. The
// caller has pinned the P.
func (l *poolLocal) unheapShare() {
	if l.private != nil {
		owner := runtime.UnheapWorkFor(runtime.UnheapItself)
		l.shared.pushHead(l.private)
		l.private = nil
		runtime.UnheapWorkFor(owner)
	}
}
