package budget

import (
	"strings"
	"testing"

	"github.com/unheap/unheap/internal/result"
	rt "github.com/unheap/unheap/internal/result/resulttest"
)

func thisPackage(id result.ID) bool { return id.Package == rt.Module }

func TestLimits(t *testing.T) {
	const recorded = "allocs = 10\nbytes = 160\nsites.'F a' = 10\n"
	for _, c := range []struct {
		name, keys string
		count      int64 // in 1000 ops, or in one test
		want       string
	}{
		{"BenchmarkA", recorded, 10_000, ""},
		{"BenchmarkA", recorded, 9_000, ""},
		{"BenchmarkA", recorded, 10_100, "rose above the budget"},
		{"BenchmarkA", recorded + "tolerance = 1", 11_000, ""},
		{"BenchmarkA", recorded + "tolerance = 1", 11_100, "tolerance of 1"},
		{"BenchmarkA", recorded + "tolerance = '20%'", 12_000, ""},
		{"BenchmarkA", recorded + "tolerance = '20%'", 13_000, "tolerance of 20%"},
		{"BenchmarkA", recorded + "max_allocs = 12", 12_000, ""},
		{"BenchmarkA", recorded + "max_allocs = 9", 10_000, "allocations per op are 10, and max_allocs is 9"},
		{"BenchmarkA", recorded + "max_bytes = 160", 10_000, ""},
		{"BenchmarkA", recorded + "max_bytes = 159", 10_000, "bytes per op are 160, and max_bytes is 159"},
		{"BenchmarkA", recorded + "skip = true", 99_000, ""},
		{"BenchmarkA", "max_allocs = 0", 100, "max_allocs is 0"},
		{"BenchmarkA", "allocs = 11\nsites.'F a' = 10", 11_000, ""},
		{"BenchmarkA", "allocs = 9\nsites.'F a' = 10", 10_000, "rose above the budget"},
		{"TestA", "allocs = 10", 99, ""},
		{"TestA", "allocs = 10\nmax_allocs = 98", 99, "allocations are 99, and max_allocs is 98"},
	} {
		n := 1000
		if c.name == "TestA" {
			n = 1
		}
		b := mustParse(t, "format = 1\n[[workload]]\npackage = 'example.com/m'\nname = '"+c.name+"'\n"+c.keys)
		d := b.Check(rt.Result(rt.Workload(c.name, n, rt.Site("F a", 7, c.count))), thisPackage)
		got := strings.Join(d.Changes[0].Failures, "; ")
		if !strings.Contains(got, c.want) || d.Failed != (c.want != "") {
			t.Errorf("%d against %q: got %q, want %q", c.count, c.keys, got, c.want)
		}
		if sites := d.Changes[0].Sites; d.Failed && (len(sites) == 0 || sites[0].Site.Line != 7) {
			t.Errorf("%d against %q: the failure names no line", c.count, c.keys)
		}
	}
}

func TestNewGoneAndOtherGo(t *testing.T) {
	r := rt.Result(rt.Workload("BenchmarkNew", 1000), rt.Workload("BenchmarkFlaky/sub", 1000))
	r.Go = "go1.27.3"
	d := mustParse(t, sample(t)).Check(r, thisPackage)
	if want := "ok: no workload was held to a budget; 1 new; 1 gone; 1 not compared"; d.Verdict != want {
		t.Errorf("got %q, want %q", d.Verdict, want)
	}
	if len(d.Warnings) != 1 || !strings.Contains(d.Warnings[0], "go1.26.8 on linux/amd64, and this is go1.27.3") {
		t.Errorf("warnings: %q", d.Warnings)
	}
}

func TestUpdate(t *testing.T) {
	update := func(text string, workloads ...*result.Workload) (string, []string) {
		b := mustParse(t, text)
		warnings := b.Update(rt.Result(workloads...), thisPackage)
		return string(b.Encode()), warnings
	}
	text := sample(t)

	noisy := rt.Workload("BenchmarkA", 1000, rt.Site("F a", 1, 2001), rt.Site(`F g("x")`, 2, 107), rt.SetUp(rt.Site("F once", 3, 50)))
	if got, _ := update(text, noisy); got != text {
		t.Errorf("noise changed the file:\n%s", got)
	}

	changed := rt.Workload("BenchmarkA", 1000, rt.Site("F a", 1, 3000), rt.Site("example.com/m.F b", 2, 1000))
	want := strings.NewReplacer("allocs = 2.1\nbytes = 34", "allocs = 4\nbytes = 64",
		`"F a" = 2`, `"F a" = 3`, `sites.'F g("x")' = 0.1 # rare`, "sites.\"m.F b\" = 1\n# rare").Replace(text)
	if got, _ := update(text, changed); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	if d := mustParse(t, want).Check(rt.Result(changed), thisPackage); len(d.Changes[0].Sites) > 0 {
		t.Errorf("after an update, %s still differs", d.Changes[0].Sites[0].Key)
	}

	failed := rt.Workload("BenchmarkA", 1000)
	failed.Status = result.Failed
	if got, _ := update(text, failed); got != text {
		t.Errorf("a failed workload changed the file:\n%s", got)
	}

	got, warnings := update(text, rt.Workload("BenchmarkRenamed", 1000))
	if !strings.Contains(got, "max_bytes = 64 # one cache line") || strings.Contains(got, "sites") || len(warnings) != 1 {
		t.Errorf("a gone workload must keep the user's limit, and lose its figures; got %q and:\n%s", warnings, got)
	}
	if got, _ = update(got); strings.Contains(got, "BenchmarkRenamed") {
		t.Errorf("a gone workload with nothing of the user's stayed:\n%s", got)
	}
}
