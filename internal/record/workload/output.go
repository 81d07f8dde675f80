package workload

import (
	"fmt"
	"os"
	"strings"

	"github.com/unheap/unheap/internal/gotool"
)

// crash describes how a process ended before its time.
func crash(output *gotool.Tail, state *os.ProcessState) string {
	const lines = 16
	text := "\n" + output.String()
	for _, start := range []string{"\npanic: ", "\nfatal error: ", "panic: ", "fatal error: "} {
		if i := strings.LastIndex(text, start); i >= 0 {
			all := strings.Split(strings.TrimSpace(text[i:]), "\n")
			return strings.Join(all[:min(len(all), lines)], "\n")
		}
	}
	all := strings.Split(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(fmt.Sprintf("the process ended (%v)\n%s", state, strings.Join(all[max(len(all)-lines/2, 0):], "\n")))
}

// unknownFlag explains why a test binary printed its usage, or returns nil.
func unknownFlag(output *gotool.Tail) error {
	_, rest, found := strings.Cut(output.String(), "flag provided but not defined: -")
	if !found {
		return nil
	}
	name, _, _ := strings.Cut(rest, "\n")
	return fmt.Errorf("the test binary has no flag -%s; unheap's own flags go before --, and those of go test are written as -test.%[1]s after it", name)
}

// logged tidies what a test or benchmark logged.
func logged(output string) string {
	const most = 40
	lines := strings.Split(strings.TrimRight(output, "\n"), "\n")
	if len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("... and %d more lines", len(lines)-most))
	}
	for i, line := range lines {
		lines[i] = strings.TrimPrefix(line, "    ")
	}
	return strings.Join(lines, "\n")
}
