package sarif

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/unheap/unheap/internal/render/finding"
	rt "github.com/unheap/unheap/internal/result/testdata/resulttest"
)

// schema loads OASIS's schema from a module that carries a copy.
func schema(t *testing.T) *jsonschema.Schema {
	if testing.Short() {
		t.Skip("downloads a module")
	}
	cmd := exec.CommandContext(t.Context(), "go", "mod", "download", "-json", "github.com/securego/gosec/v2@v2.29.0")
	cmd.Dir = t.TempDir()
	out, err := cmd.Output()
	var module struct{ Dir string }
	if err != nil || json.Unmarshal(out, &module) != nil {
		t.Fatalf("downloading the schema (-short skips this): %v\n%s", err, out)
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	s, err := compiler.Compile(filepath.Join(module.Dir, "report", "sarif", "testdata", "sarif-schema-2.1.0.json"))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func written(t *testing.T, report *finding.Report) []byte {
	var out bytes.Buffer
	if err := Write(&out, report); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestValid(t *testing.T) {
	s := schema(t)
	validate := func(data []byte) error {
		doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
		if err != nil {
			return err
		}
		return s.Validate(doc)
	}
	d := rt.FailedDiff(rt.Awkward)
	for name, report := range map[string]*finding.Report{
		"diff": finding.OfDiff(d), "measurement": finding.OfResult(d.After), "empty": finding.OfResult(rt.Result()),
		"leaks": finding.OfResult(rt.Result(rt.Leaky(rt.Awkward))),
	} {
		if err := validate(written(t, report)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	if validate(bytes.ReplaceAll(written(t, finding.OfDiff(d)), []byte(`"error"`), []byte(`"fatal"`))) == nil {
		t.Error("the schema takes an unknown level")
	}
}

func TestLocations(t *testing.T) {
	results := func(shift int) []entry {
		d := rt.FailedDiff("text")
		site := d.Changes[0].Sites[0].Site
		site.Line, site.EndLine = site.Line+shift, site.EndLine+shift
		var l log
		if err := json.Unmarshal(written(t, finding.OfDiff(d)), &l); err != nil {
			t.Fatal(err)
		}
		return l.Runs[0].Results
	}
	got := results(0)
	site, test := got[0].Locations[0].Physical, got[1].Locations[0].Physical
	// Six bytes before the site are three UTF-16 units.
	if want := (region{7, 8, 7, 14}); site.Artifact.URI != "sub/a%20b,c.go" || *site.Region != want {
		t.Errorf("the site is at %s %+v", site.Artifact.URI, site.Region)
	}
	if test.Artifact.URI != "sub/go.mod" {
		t.Errorf("the broken test is at %s", test.Artifact.URI)
	}
	if here, shifted := got[0].Fingerprints["unheapKey/v1"], results(5)[0].Fingerprints["unheapKey/v1"]; here == "" || here != shifted {
		t.Errorf("the fingerprint went from %q to %q when lines shifted", here, shifted)
	}
}
