package budget

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"
)

func sample(t *testing.T) string {
	t.Helper()
	data, err := os.ReadFile("testdata/format1.toml")
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func mustParse(t *testing.T, text string) *Budget {
	t.Helper()
	b, err := parse([]byte(text))
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return b
}

func saveText(t *testing.T, text string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), FileName)
	if err := os.WriteFile(file, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestEveryFormatOpensWhole(t *testing.T) {
	for format := 1; format <= Format; format++ {
		file := fmt.Sprintf("testdata/format%d.toml", format)
		b, err := Load(file)
		if err != nil {
			t.Fatal(err)
		}
		if data, _ := os.ReadFile(file); b.Format != format || !bytes.Equal(b.Encode(), data) {
			t.Errorf("%s came back as:\n%s", file, b.Encode())
		}
	}
}

func TestEncodingsReadTheSame(t *testing.T) {
	text := sample(t)
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	for name, c := range map[string]struct{ in, want string }{
		"plain": {text, text}, "BOM": {"\uFEFF" + text, text}, "CRLF": {crlf, crlf},
		"UTF-16": {string(wide), text}, "no last newline": {strings.TrimSpace(text), text},
	} {
		b, err := Load(saveText(t, c.in))
		if err != nil {
			t.Fatal(err)
		}
		if got := string(b.Encode()); got != c.want {
			t.Errorf("%s came back as:\n%s", name, got)
		}
	}
}

func TestSpellingsReadTheSame(t *testing.T) {
	const want = `format = 1

# one
[[workload]]
package = "p"
name = "BenchmarkA"
ops = 1000
max_allocs = 16
tolerance = 10
sites."F a" = 2 # two
`
	for _, text := range []string{
		want,
		`"format"=0x1
# one
[[ 'workload' ]]
	tolerance = 1_0
	name = """Benchmark\u0041"""
	'package' = 'p'
	max_allocs = 1.6e1
	ops = 1_000
[workload . "sites"]
'F a' = +2.0 # two
`,
		`format = 1
workload = [
  # one
  {package = "p", name = "BenchmarkA", ops = 0o1750, max_allocs = 0b10000, tolerance = 0xA, sites = {"F a" = 2}}, # two
]`,
	} {
		if got := string(mustParse(t, text).Encode()); got != want {
			t.Errorf("%s\ncame back as:\n%s", text, got)
		}
	}
}

func TestErrorsNameTheLine(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"ops = 1000", "ops = = 3", "line 13: "},
		{"ops = 1000", "opps = 1000", `line 13: unknown key "opps"; the keys here are package`},
		{"platform", "plaftorm", `line 5: unknown key "plaftorm"; the keys here are format`},
		{"ops = 1000", "ops = -1", "line 13: ops is negative"},
		{"ops = 1000", "ops = 1.5", "line 13: ops must be a whole number"},
		{"ops = 1000", "procs = 3", "line 13: "},
		{"ops = 1000", "<<<<<<< HEAD", "line 13: a merge conflict"},
		{"max_allocs = 50", "max_allocs = -50", "line 34: max_allocs is negative"},
		{"max_allocs = 50", "max_allocs = nan", "line 34: max_allocs must be a finite number"},
		{"max_allocs = 50", `max_allocs = "50"`, "line 34: max_allocs must be a number"},
		{"max_allocs = 50", "[workload.sites]\nmax_allocs = 50", "line 35: max_allocs is in the table of sites"},
		{`"10%"`, `"-10%"`, "line 6: tolerance is negative"},
		{`"10%"`, `"some"`, "line 6: tolerance must be"},
		{`"10%"`, `true`, "line 6: tolerance must be"},
		{`"F a" = 2`, `"F a" = -2`, "line 19: a site's count is negative"},
		{"skip = true", "skip = 1", "line 26: skip must be true or false"},
		{`name = "TestB"`, "", "line 28: a workload needs a package and a name"},
		{`"BenchmarkFlaky"`, "'BenchmarkA'\nprocs = 2", "line 23: BenchmarkA is at line 9 too"},
		{"format = 1\n", "format = 3\nfuture = true\n", "upgrade unheap"},
		{"format = 1\n", "", "must start with `format = 2`"},
	} {
		_, err := parse([]byte(strings.Replace(sample(t), c.old, c.new, 1)))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.new, err, c.want)
		}
	}
}

func FuzzRoundTrip(f *testing.F) {
	data, _ := os.ReadFile("testdata/format1.toml")
	f.Add(string(data))
	f.Add("format=1\nworkload=[{package='\"\\',name=\"\\n'\",sites={\"'\\\"\\u007f\"=1}}]")
	f.Fuzz(func(t *testing.T, text string) {
		b, err := parse([]byte(text))
		if err != nil {
			return
		}
		if again := mustParse(t, string(b.Encode())); len(again.Entries) != len(b.Entries) {
			t.Errorf("%d entries came back as %d", len(b.Entries), len(again.Entries))
		}
	})
}

func TestSizeLimit(t *testing.T) {
	file := saveText(t, sample(t))
	if err := os.Truncate(file, SizeLimit+1); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(file); err == nil || !strings.Contains(err.Error(), "over the limit of 16 MiB") {
		t.Errorf("got %v", err)
	}
	for _, text := range []string{strings.Repeat("a.", mostEntryKeys) + "a=1", "workload=[" + strings.Repeat("{},", mostItems) + "]"} {
		if _, err := parse([]byte(text)); err == nil || !strings.Contains(err.Error(), "over the limit") {
			t.Errorf("%.20s: got %v", text, err)
		}
	}
}
