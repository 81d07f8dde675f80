package pool

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"sort"
	"strings"
)

func Render(name string, n int) string {
	var buf bytes.Buffer // fix `buf`
	fmt.Fprintf(&buf, "%s=%5d", name, n)
	return buf.String()
}

func Encode(list []string) (string, error) {
	buf := new(bytes.Buffer) // fix `new(bytes.Buffer)`
	err := json.NewEncoder(buf).Encode(list)
	return buf.String(), err
}

func Sorted(words []string) string {
	var kept []string
	for _, w := range words {
		if w != "" {
			kept = append(kept, w) // fix `append(kept, w)`
		}
	}
	sort.Strings(kept)
	return strings.Join(kept, ",")
}

func fail(format string, args ...any) string { return fmt.Sprintf(format, args...) }

func Path(words []string) string {
	var (
		last string
		path = make([]string, 0, len(words)) // fix `make(…`
	)
	for _, last = range words {
		path = append(path, last)
	}
	return fail("%q %s", path, last)
}

func read(r io.Reader, n int) string {
	p := make([]byte, n) // fix `make([]byte, n)`
	_, err := r.Read(p[:n/2+2])
	return fmt.Sprint(p, err)
}

func header(r io.Reader) ([4]byte, error) {
	var head [4]byte // fix `head`
	_, err := io.ReadFull(r, head[:])
	head[0]++
	return head, err
}

func Read(text string, n int) string {
	head, err := header(strings.NewReader(text))
	return fmt.Sprint(head, err, read(strings.NewReader(text), n))
}

func Distinct(words []string) int {
	seen := map[string]bool{}
	for _, w := range words {
		seen[w] = true // fix `seen[w]`
	}
	return len(seen)
}
