package fix

import (
	"slices"
	"strings"
	"testing"
)

func TestWeave(t *testing.T) {
	lines := func(text string) []byte { return []byte(strings.Join(strings.Split(text, ""), "\n") + "\n") }
	versions := []string{"abcdefghijklmnop", "aBcdefghijklmnop", "aBcdefghijklmop", "aBcdEfghijklmop", "aBcdEfghijklmopq", "aBcdEfghIjklmopq"}
	want := [][]int{nil, nil, {0}, {1}, nil}
	w := newWeave(lines(versions[0]))
	for i := range want {
		if got := w.add(i, lines(versions[i]), lines(versions[i+1])); !slices.Equal(got, want[i]) {
			t.Errorf("step %d needs %v, want %v", i, got, want[i])
		}
	}
	for text, steps := range map[string][]int{versions[0]: nil, "abcdefghIjklmop": {1, 4}, versions[5]: {0, 1, 2, 3, 4}} {
		if got := w.text(steps); string(got) != string(lines(text)) {
			t.Errorf("steps %v give %q, want %s", steps, got, text)
		}
	}
}
