package cases

import (
	"fmt"
	"log"
	"runtime"
	"slices"
	"strings"
)

type logger interface {
	Output(depth int, s string) error
}

func logLines(l logger, text string) {
	for _, line := range strings.Split(text, ",") { // fix `strings.Split(…`
		l.Output(2, line)
	}
}

func Blamed(text string) (files []string) {
	var out strings.Builder
	logLines(log.New(&out, "", log.Lshortfile), strings.ReplaceAll(text, "\n", ""))
	for line := range strings.Lines(out.String()) {
		file, _, _ := strings.Cut(line, ":")
		files = append(files, file)
	}
	return files
}

type blame int

func (blame) String() string {
	_, file, _, _ := runtime.Caller(6)
	return file
}

func deep1() { deep2() }
func deep2() { deep3() }
func deep3() { deep4() }
func deep4() { deep5() }
func deep5() { runtime.Caller(6) }

func hiddenLooks(s string, visit func(string), keep func(int) bool, list []int) {
	for _, w := range strings.Fields(s) { // refuse `strings.Fields(s)` reason `look at the stack`
		visit(w)
	}
	for range strings.Fields(s) { // refuse `strings.Fields(s)` reason `look at the stack`
		_ = fmt.Sprint([]blame{1})
	}
	for range strings.Fields(s) { // refuse `strings.Fields(s)` reason `look at the stack`
		_ = slices.IndexFunc(list, keep)
	}
	for range strings.Fields(s) { // refuse `strings.Fields(s)` reason `look at the stack`
		deep1()
	}
	look := func() { log.Output(3, s) }
	for range strings.Fields(s) { // refuse `strings.Fields(s)` reason `look at the stack`
		look()
	}
}

func KnownCalls(s string, list []int) string {
	var b strings.Builder
	add := func(w string) { fmt.Fprintf(&b, "%s;", w) }
	for _, w := range strings.Fields(s) { // fix `strings.Fields(s)`
		if !slices.ContainsFunc(list, func(n int) bool { return n == len(w) }) {
			add(w)
		}
	}
	return b.String()
}
