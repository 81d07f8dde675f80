// This program collects once for each line of its input, and then ends as its
// argument says.
package main

import (
	"bufio"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"
)

var sink *[2]int

func main() {
	// The recorder gets many samples here, and nothing else collects.
	debug.SetGCPercent(-1)
	for range 2_000_000 {
		sink = new([2]int)
	}
	lines := 0
	for in := bufio.NewScanner(os.Stdin); in.Scan(); lines++ {
		runtime.GC()
	}
	fmt.Println("read", lines)
	switch os.Args[1] {
	case "exit":
		os.Exit(3)
	case "panic":
		panic("as asked")
	case "signal":
		self, _ := os.FindProcess(os.Getpid())
		_ = self.Signal(syscall.SIGTERM)
		time.Sleep(time.Minute)
	}
}
