package workload

import (
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// A fileSignal is sent by making a file of that name, which any shell can do.
type fileSignal string

const reportSignal, restartSignal fileSignal = "report", "restart"

func (fileSignal) Signal()          {}
func (s fileSignal) String() string { return string(s) }

func (b Binary) fileOf(s fileSignal) string { return filepath.Join(b.Tool.Scratch, s.String()) }

// LiveUsage tells the user how to give the orders of -live.
func (b Binary) LiveUsage() string {
	return fmt.Sprintf("`echo 1 >\"%s\"` takes a report, and `echo 1 >\"%s\"` leaves out all so far", b.fileOf(reportSignal), b.fileOf(restartSignal))
}

// notifyLive passes on the user's orders until done is closed.
func (b Binary) notifyLive(signals chan<- os.Signal, done <-chan struct{}) {
	for {
		select {
		case <-done:
			return
		case <-time.After(50 * time.Millisecond):
		}
		for _, s := range []fileSignal{reportSignal, restartSignal} {
			// With no room for it, a file waits for the next look.
			if len(signals) < cap(signals) && os.Remove(b.fileOf(s)) == nil {
				signals <- s
			}
		}
	}
}
