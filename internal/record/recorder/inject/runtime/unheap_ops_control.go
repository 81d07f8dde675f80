//go:build ignore

// This file is added to package runtime. It carries out the orders of recorder.Control.

package runtime

func unheapObey(order byte) {
	switch {
	case order == 'r':
		unheapStopped(func() {
			UnheapBegin("program", "", int(gomaxprocs))
			unheapSettle(true)
			unheapWrite(func() { unheapOut.window(1, unheapTotal.mallocs, unheapTotal.bytes) })
			unheapReportWorkloads(false)
			UnheapEnd("ok", "")
		})
	case unheapCalls.on:
		UnheapForgetCalls() // the calls' rows point into the tables, so those stay
	default:
		UnheapSwitch(UnheapClear | UnheapStart)
	}
}
