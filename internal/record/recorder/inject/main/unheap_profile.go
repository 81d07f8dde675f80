//go:build ignore

// This file is added to a program's main package by the stock recorder. Its
// imports are renamed so as not to clash with the program's own names.

package main

import (
	unheapos "os"
	unheapruntime "runtime"
	unheappprof "runtime/pprof"
)

func init() { unheapruntime.MemProfileRate = 1 }

//go:noinline
func unheapWriteProfile() {
	f, err := unheapos.Create(unheapos.Getenv("UNHEAP_PROFILE"))
	if err != nil {
		return
	}
	defer f.Close()
	unheapruntime.GC() // the profile lags by one collection
	_ = unheappprof.Lookup("allocs").WriteTo(f, 0)
}
