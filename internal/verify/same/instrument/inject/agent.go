//go:build ignore

package agent

import "runtime"

func init() {
	hooks.arm, hooks.tried, hooks.goroutine = runtime.UnheapArm, runtime.UnheapTried, runtime.UnheapGoroutine
	hooks.allow, hooks.emptyPools = runtime.UnheapAllow, runtime.UnheapEmptyPools
}
