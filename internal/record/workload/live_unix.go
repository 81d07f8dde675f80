//go:build unix

package workload

import (
	"fmt"
	"os"
	"syscall"
)

// Under unheap run -live, these two are unheap's own.
const reportSignal, restartSignal = syscall.SIGUSR1, syscall.SIGUSR2

// LiveUsage tells the user how to give the orders of -live.
func (Binary) LiveUsage() string {
	return fmt.Sprintf("`kill -USR1 %d` takes a report, and `kill -USR2 %[1]d` leaves out all so far", os.Getpid())
}

// notifyLive has nothing to add to gotool.RelayedSignals.
func (Binary) notifyLive(chan<- os.Signal, <-chan struct{}) {}
