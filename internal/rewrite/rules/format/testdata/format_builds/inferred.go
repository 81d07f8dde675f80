package cases

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strings"

	"cases.test/format_builds/level"
)

type socket descriptor

var stdin, members = handle(), groups()

func inferred(w *bytes.Buffer, s socket, l level.Level) {
	dev, _ := device("/")
	_ = fmt.Sprintf("#%d", dev)            // refuse `dev` reason `another type in another build`
	_ = fmt.Sprintf("#%d", stdin)          // refuse `stdin` reason `another type in another build`
	_ = fmt.Sprintf("#%d", s)              // refuse `s` reason `another type in another build`
	_ = fmt.Sprintf("#%v", l)              // refuse `l` reason `String method`
	binary.Write(w, binary.BigEndian, dev) // refuse `binary.Write(…` rule `concrete` reason `in every build`
	for _, id := range groups() {
		_ = fmt.Sprintf("#%d", id) // refuse `id` reason `another type in another build`
	}
}

func bell(w io.Writer, n byte) {
	w.Write([]byte{7, n}) // refuse `[]byte{7, n}` rule `concrete` reason `type is not known`
}

func ring(n int) {
	bell(console, 1)
	fmt.Fprintf(console, "#%d", n) // refuse `n` rule `append`
}

func spelledTypes() (n int) {
	sorted := slices.Clone(groups()) // refuse `slices.Clone(…` rule `stack-buffer` size `64` reason `another type in another build`
	for range sorted {
		n += len(slices.Clone(members)) // refuse `slices.Clone(…` rule `hoist` reason `another type in another build`
	}
	for range 3 {
		row := make([]int, stdin) // refuse `make(…` rule `reuse` reason `in every build`
		n += len(row)
	}
	var list []int
	for range stdin {
		list = append(list, n) // refuse `append(…` rule `preallocate` reason `in advance`
	}
	return len(list)
}

func isBeta(b *strings.Builder) bool {
	b.WriteString(string(release()))                   // refuse `string(release())` rule `append`
	return strings.Contains(string(release()), "beta") // refuse `string(release())` rule `conversion`
}
