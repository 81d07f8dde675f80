package result

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"testing"
)

// The samples are as a release saved them, so never write one again.
func TestSavedDocumentsOpenWhole(t *testing.T) {
	files, err := filepath.Glob("testdata/saved/*.json")
	if err != nil || len(files) == 0 {
		t.Fatalf("found no samples (%v)", err)
	}
	for _, file := range append(files, "testdata/format1.json") {
		t.Run(filepath.Base(file), func(t *testing.T) {
			saved, err := Open(file)
			if err != nil {
				t.Fatal(err)
			}
			original := saved.data
			var again []byte
			switch saved.Command {
			case DiffCommand, CheckCommand:
				again = reopen(t, saved, (*Saved).Diff)
			case FixCommand:
				again = reopen(t, saved, (*Saved).Fix)
			case "explain":
				again = reopen(t, saved, unchecked[Survey])
			case "vet":
				again = reopen(t, saved, unchecked[Vet])
			case "same":
				again = reopen(t, saved, unchecked[Behaviour])
			default:
				again = reopen(t, saved, (*Saved).Result)
			}
			checkKept(t, "", original, again)
		})
	}
}

// unchecked decodes a document that scripts read, and unheap does not.
func unchecked[Document any](s *Saved) (*Document, error) {
	return decode(s, func(*Document) error { return nil })
}

func reopen[Document any](t *testing.T, s *Saved, read func(*Saved) (*Document, error)) []byte {
	doc, err := read(s)
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	if err := WriteJSON(&out, doc); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// checkKept reports each value of want that got lacks. Objects may gain fields.
func checkKept(t *testing.T, path string, want, got json.RawMessage) {
	var wantFields, gotFields map[string]json.RawMessage
	var wantList, gotList []json.RawMessage
	switch {
	case bytes.Equal(want, got):
	case json.Unmarshal(want, &wantFields) == nil && json.Unmarshal(got, &gotFields) == nil && wantFields != nil:
		for name, field := range wantFields {
			checkKept(t, path+"."+name, field, gotFields[name])
		}
	case json.Unmarshal(want, &wantList) == nil && json.Unmarshal(got, &gotList) == nil && len(wantList) == len(gotList):
		for i := range wantList {
			checkKept(t, fmt.Sprintf("%s[%d]", path, i), wantList[i], gotList[i])
		}
	default:
		t.Errorf("%s was %s, and came back as %q", path, want, got)
	}
}
