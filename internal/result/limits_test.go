package result

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestLimits(t *testing.T) {
	list := func(name, item string, n int) string {
		return `"` + name + `":[` + strings.Repeat(item+",", n-1) + item + `]`
	}
	file := filepath.Join(t.TempDir(), "r.json")
	for _, c := range []struct{ fields, want string }{
		{list("workloads", `{"sites":[]}`, 100_000), ""},
		{list("workloads", "{}", 100_001), "limit of 100000 workloads"},
		{list("workloads", "{"+list("sites", "{}", 1001)+"}", 1000), "limit of 1000000 sites"},
		{list("SITES", "{}", 100_001), "limit of 100000 workloads"},
		{list("frames", "{}", 5_000_001), "limit of 5000000 frames"},
		{`"go":"\"[` + strings.Repeat(",", 100_001) + `"`, ""},
	} {
		if err := os.WriteFile(file, []byte(`{"format":1,`+c.fields+`}`), 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := Open(file); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40s: got %v, want %q", c.fields, err, c.want)
		}
	}
	if err := os.Truncate(file, SizeLimit+1); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(file); err == nil || !strings.Contains(err.Error(), "over the limit of 1 GiB") {
		t.Errorf("a large file: %v", err)
	}
}
