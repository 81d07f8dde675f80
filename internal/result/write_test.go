package result

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"
)

func TestLayout(t *testing.T) {
	doc := struct {
		Numbers, None []int
		Texts         []string
		Empty         struct{}
	}{[]int{-1, 2}, []int{}, []string{`a\`, `"[1, {:`}, struct{}{}}
	const want = `{
 "Numbers": [-1,2],
 "None": [],
 "Texts": [
  "a\\",
  "\"[1, {:"
 ],
 "Empty": {}
}
`
	var got strings.Builder
	if err := WriteJSON(&got, &doc); err != nil || got.String() != want {
		t.Errorf("got %s, %v", &got, err)
	}
}

// FuzzLayout checks that the layout changes nothing but the space between tokens.
func FuzzLayout(f *testing.F) {
	sample, err := os.ReadFile("testdata/format1.json")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(sample)
	f.Add([]byte(`[1,{"a\\":[[],"\","]},2]`))
	f.Fuzz(func(t *testing.T, data []byte) {
		var want, written, got bytes.Buffer
		if json.Compact(&want, data) != nil {
			return
		}
		if err := WriteJSON(&written, (*json.RawMessage)(&data)); err != nil {
			t.Fatal(err)
		}
		if err := json.Compact(&got, written.Bytes()); err != nil || got.String() != want.String() {
			t.Errorf("%s was written as %s (%v)", &want, &written, err)
		}
	})
}
