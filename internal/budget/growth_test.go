package budget

import (
	"strings"
	"testing"

	"github.com/unheap/unheap/internal/result"
	rt "github.com/unheap/unheap/internal/result/testdata/resulttest"
)

const entryA = "\n[[workload]]\npackage = \"example.com/m\"\nname = \"BenchmarkA\"\nprocs = 2\nops = 1000\nallocs = 1\nbytes = 16\n"

func growing(key, holder string, bytesPerOp int64) *result.Result {
	return rt.Result(rt.Followed(1000, rt.Grows(rt.Site(key, 7, 1000), holder, bytesPerOp)))
}

func judged(b *Budget, r, long *result.Result, update bool) *result.Diff {
	d, gate := b.Check(r, thisPackage), b.LeakGate(update)
	gate.Long = long
	gate.Judge(d)
	return d
}

func TestGrowthIsGated(t *testing.T) {
	r := growing("F: new(T)", "m.all", 16)
	for keys, want := range map[string]result.LeakOutcome{
		"":                                   result.LeakUnknown,
		"retained = 0":                       result.LeakNew,
		"retained = 0\nallow_growth = true":  result.LeakAllowed,
		"retained = 0\nallow_growth = false": result.LeakNew,
		"retained = 0\n[[workload]]\npackage = 'example.com/m'\nname = 'BenchmarkA'\nallow_growth = true": result.LeakAllowed,
		"retained = 1\ngrowing.'F: new(T)' = ''":                                                          result.LeakSame,
		"retained = 1\ngrowing.'G: &T{}' = 'm.all'":                                                       result.LeakSame,
		"retained = 1\ngrowing.'G: new(T)' = 'm.every'":                                                   result.LeakSame,
		"retained = 1\ngrowing.'G: append(log, i)' = 'Server.log'":                                        result.LeakNew,
		"retained = 0\nkept.'F: new(T)' = 20000":                                                          result.LeakUnknown,
		"retained = 0\nkept.'F: new(T)' = 10000":                                                          result.LeakNew,
	} {
		d := judged(mustParse(t, "format = 2"+entryA+"sites.'F: new(T)' = 1\n"+keys), r, r, false)
		if got := d.Changes[0].Leaks[0].Outcome; got != want || d.Failed != (want == result.LeakNew) {
			t.Errorf("%q: got %s and %q, want %s", keys, got, d.Verdict, want)
		}
	}
}

func TestGrowthIsRecorded(t *testing.T) {
	const sites = "sites.\"F a\" = 1\n"
	b := mustParse(t, "format = 1"+entryA+sites)
	leak, cache := growing("F a", "m.all", 16), rt.Result(rt.Followed(9000, rt.Kept(rt.Site("F a", 7, 1000), 64_000)))
	recorded := "retained = 16\n" + sites + "growing.\"F a\" = \"m.all\"\n"
	for _, step := range []struct {
		name    string
		r, long *result.Result
		want    string
	}{
		{"a cache", leak, cache, "retained = 0\n" + sites + "kept.\"F a\" = 64000\n"},
		{"filled at once", cache, cache, "retained = 0\n" + sites + "kept.\"F a\" = 64000\n"},
		{"not filled in time", leak, leak, "retained = 0\n" + sites + "kept.\"F a\" = 64000\n"},
		{"unbounded", leak, growing("F a", "m.all", 128), strings.Replace(recorded, "16", "128", 1)},
		{"far slower", leak, leak, recorded},
		{"another doubling", growing("F a", "m.all", 40), nil, recorded},
		{"without lives", rt.Result(rt.Workload("BenchmarkA", 1000, rt.Site("F a", 7, 1000))), nil, recorded},
		{"mended", cache, cache, "retained = 0\n" + sites},
	} {
		b.Update(step.r, thisPackage, judged(b, step.r, step.long, true).Changes...)
		if got := string(b.Encode()); !strings.HasPrefix(got, "format = 2") || !strings.HasSuffix(got, entryA+step.want) {
			t.Fatalf("%s: got\n%s", step.name, got)
		}
	}
}

func TestFormat1GetsNoNewKeys(t *testing.T) {
	b, r := mustParse(t, "format = 1"+entryA+strings.Replace(entryA, "com/m", "com/other", 1)), growing("F a", "m.all", 16)
	warnings := b.Update(r, thisPackage, judged(b, r, r, true).Changes...)
	if got := string(b.Encode()); b.Format != 1 || strings.Contains(got, "retained") || !strings.Contains(strings.Join(warnings, ""), "format 1") {
		t.Errorf("got %q and\n%s", warnings, got)
	}
}
