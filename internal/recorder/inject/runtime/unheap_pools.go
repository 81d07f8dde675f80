//go:build ignore

// This file is added to package runtime.

package runtime

// UnheapKeepPools stops collections from emptying sync.Pools and the runtime's
// own caches, so that counts do not depend on when the collector runs.
var UnheapKeepPools bool
