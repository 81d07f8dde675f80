package budget

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/unheap/unheap/internal/result"
	rt "github.com/unheap/unheap/internal/result/testdata/resulttest"
)

func thisPackage(id result.ID) bool { return id.Package == rt.Module }

func TestLimits(t *testing.T) {
	const recorded = "allocs = 10\nbytes = 160\nsites.'F a' = 10\n"
	const again = "\n[[workload]]\npackage = 'example.com/m'\nname = 'BenchmarkA'\n"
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
		{"BenchmarkA", recorded + "procs = 2" + again + "max_allocs = 9", 10_000, "max_allocs is 9"},
		{"BenchmarkA", recorded + "procs = 2\nmax_allocs = 20" + again + "max_allocs = 9", 10_000, "max_allocs is 9"},
		{"BenchmarkA", recorded + "procs = 2" + again + "allocs = 9", 10_000, "rose above the budget"},
		{"BenchmarkA", recorded + "procs = 2" + again + "max_bytes = 9", 10_000, "max_bytes is 9"},
		{"BenchmarkA", recorded + "procs = 2" + again + "tolerance = 1", 11_000, ""},
		{"BenchmarkA", recorded + "procs = 2" + again + "skip = true", 99_000, ""},
		{"BenchmarkA", "allocs = 100\nbytes = 800\nsites.'F a' = 100", 100_000, ""},
		{"BenchmarkA", "allocs = 100\nbytes = 570\nsites.'F a' = 100", 100_000, "more than doubled, from 570 to 1600"},
		{"BenchmarkA", "allocs = 100\nbytes = 580\nsites.'F a' = 100", 100_000, ""},
		{"BenchmarkA", "allocs = 100\nbytes = 8\nmax_bytes = 1600\nsites.'F a' = 100", 100_000, ""},
		{"BenchmarkA", recorded + "max_allocs = 100", 100_000, "more than doubled, from 160 to 1600"},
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
	if want := "FAIL: no workload was held to a budget; 1 limit matches no workload; 1 new; 1 not compared"; d.Verdict != want {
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

func entry(name, keys string) string {
	return "[[workload]]\npackage = 'example.com/m'\nname = '" + name + "'\n" + keys + "\n"
}

func TestLimitWithoutWorkload(t *testing.T) {
	skipped := rt.Workload("BenchmarkSkips", 1)
	skipped.Status = result.Skipped
	r := rt.Result(rt.Workload("BenchmarkA/sub", 1000), skipped)
	for text, want := range map[string]string{
		entry("BenchmarkTypo", "max_allocs = 0"):                "unheap.toml:5: this limit matches no workload; correct",
		entry("BenchmarkGone", "procs = 2\nmax_bytes = 0"):      "unheap.toml:6: this limit matches no workload; correct",
		entry("BenchmarkA", "max_allocs = 0"):                   "unheap.toml:5: this limit matches no workload; give it to those within",
		entry("BenchmarkGone", "allocs = 0"):                    "",
		entry("BenchmarkGone", "max_allocs = 0\nskip = true"):   "",
		entry("BenchmarkSkips/sub", "max_allocs = 0"):           "",
		entry("BenchmarkA/sub", "procs = 8\nmax_allocs = 1000"): "",
	} {
		d := mustParse(t, "format = 1\n"+text).Check(r, thisPackage)
		if got := strings.Join(d.Changes[len(d.Changes)-1].Failures, ""); !strings.HasPrefix(got, want) || d.Failed != (want != "") {
			t.Errorf("%sgot %q, want %q", text, got, want)
		}
	}
}

func TestLimitForAnyProcsSurvivesUpdate(t *testing.T) {
	b := mustParse(t, "format = 1\n"+entry("BenchmarkA", "procs = 8\nallocs = 0")+entry("BenchmarkA", "max_allocs = 0"))
	if runs := b.Runs(rt.Module); len(runs) != 1 || runs[0].Procs != 8 {
		t.Errorf("the runs are %+v", runs)
	}
	b.Update(rt.Result(rt.Workload("BenchmarkA", 1000)), func(result.ID) bool { return false })
	for _, procs := range []int{2, 8} {
		if e := mustParse(t, string(b.Encode())).rules(result.ID{Package: rt.Module, Name: "BenchmarkA", Procs: procs}); e.MaxAllocs == nil || e.Allocs == nil {
			t.Errorf("at %d the limit or the figure is lost:\n%s", procs, b.Encode())
		}
	}
}

func TestTestsGetNoFigures(t *testing.T) {
	b, r := mustParse(t, "format = 1\n"+entry("TestA", "procs = 2\nallocs = 1\nbytes = 1")), rt.Result(rt.Workload("TestA", 1, rt.Site("F a", 1, 999)))
	if d := b.Check(r, thisPackage); d.Verdict != "ok: no workload was held to a budget; 1 not compared" {
		t.Error(d.Verdict)
	}
	if b.Update(r, thisPackage); !strings.HasSuffix(string(b.Encode()), "name = \"TestA\"\nprocs = 2\n") {
		t.Errorf("the update wrote:\n%s", b.Encode())
	}
}

// TestSaveMerges edits the file between an update's start and its end.
func TestSaveMerges(t *testing.T) {
	start := "format = 1\n" + entry("BenchmarkOff", "skip = true\nallocs = 5") + entry("BenchmarkA", "procs = 2\nops = 1000\nallocs = 0")
	r := rt.Result(rt.Workload("BenchmarkA", 1000, rt.Site("F a", 1, 1000)))
	for _, c := range []struct{ edited, want string }{
		{start + "max_bytes = 99 # mine", "allocs = 1\nbytes = 16\nmax_bytes = 99 # mine"},
		{start + entry("TestNew", "procs = 2"), `"TestNew"`},
		{strings.Replace(start, "skip = true", "", 1), "allocs = 5"},
		{strings.Replace(start, "allocs = 0", "allocs = 7", 1), "were changed while it was measured"},
		{start + "max_by", "unheap.toml:13: "},
	} {
		file := saveText(t, c.edited)
		_, _, err := mustParse(t, start).Save(file, r, thisPackage)
		got, _ := os.ReadFile(file)
		if err != nil && (!strings.Contains(err.Error(), c.want) || string(got) != c.edited) || err == nil && !strings.Contains(string(got), c.want) {
			t.Errorf("want %q, got %v and:\n%s", c.want, err, got)
		}
	}
}

func TestUpdatesAtOnce(t *testing.T) {
	const updates = 8
	file := filepath.Join(t.TempDir(), FileName)
	var group sync.WaitGroup
	for i := range updates {
		group.Go(func() {
			if _, _, err := New().Save(file, rt.Result(rt.Workload(fmt.Sprint("Benchmark", i), 1000)), thisPackage); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	b, err := Load(file)
	if left, _ := os.ReadDir(filepath.Dir(file)); err != nil || len(b.Entries) != updates || len(left) != 1 {
		t.Errorf("got %v, the files %v, and:\n%s", err, left, b.Encode())
	}
}
