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
