// Package split has a scanner whose tokens are copies.
package split

import (
	"bufio"
	"bytes"
)

func lines(sc *bufio.Scanner) (all [][]byte) {
	sc.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		n, line, err := bufio.ScanLines(data, atEOF)
		return n, bytes.Clone(line), err
	})
	for sc.Scan() {
		all = append(all, sc.Bytes())
	}
	return all
}
