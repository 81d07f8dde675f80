package loop

import (
	"strconv"
	"syscall"
	"testing"
)

var sink string

func BenchmarkItoa(b *testing.B) {
	for range b.N {
		sink = strconv.Itoa(12345)
	}
	b.StopTimer()
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(float64(usage.Maxrss), "maxrss")
}
