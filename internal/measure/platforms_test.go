package measure_test

import (
	"bytes"
	"flag"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/measure"
	"github.com/unheap/unheap/internal/record/workload"
)

var platforms = flag.Bool("platforms", false, "test other platforms too; it needs linux/amd64 with qemu-aarch64")

func target(t *testing.T, goos, goarch string) {
	if !*platforms {
		t.Skip("each platform compiles the standard library again; ask for them with -platforms")
	}
	t.Setenv("GOOS", goos)
	t.Setenv("GOARCH", goarch)
}

// 386 has no frame pointers, and its 64-bit words need care.
func TestPlatformLinux386(t *testing.T) {
	target(t, "linux", "386")
	testSituations(t, nil)
	testLives(t, nil)
}

func TestPlatformLinuxArm64(t *testing.T) {
	target(t, "linux", "arm64")
	testSituations(t, []string{"qemu-aarch64"})
	testLives(t, []string{"qemu-aarch64"})
}

// testLives takes a few of package lives' cases, which between them read stacks, globals and debug tables.
func testLives(t *testing.T, exec []string) {
	tool, err := gotool.Open(t.Context(), "../record/lives/testdata/cases", nil)
	if err != nil {
		t.Fatal(err)
	}
	defer tool.Close()
	m, err := measure.Tests(t.Context(), tool, measure.Options{Options: workload.Options{Bench: "Results|Kept|Forget", Benchtime: "100x", Exec: exec}, Lives: true})
	if err != nil || len(m.Workloads) != 3 {
		t.Fatal(err, m)
	}
	var holders []string
	for _, w := range m.Workloads {
		for _, s := range w.Sites {
			if s.Life != nil {
				holders = append(holders, s.Life.HeldBy)
			}
		}
	}
	if results := m.Workloads[0].Lives; math.Round(results.AllocsPerOp.Result) != 130 || !slices.Contains(holders, "cases.headers → Header.id") ||
		!slices.ContainsFunc(holders, func(h string) bool { return strings.HasPrefix(h, "goroutine in cases.await") }) {
		t.Errorf("the lives are %+v, and the holders %q", results, holders)
	}
}

// These cannot be run here, so the command that would run a binary copies it.
func TestPlatformBuilds(t *testing.T) {
	for _, p := range []struct{ goos, goarch, magic string }{
		{"darwin", "arm64", "\xcf\xfa\xed\xfe"},
		{"windows", "amd64", "MZ"},
	} {
		t.Run(p.goos, func(t *testing.T) {
			target(t, p.goos, p.goarch)
			kept := filepath.Join(t.TempDir(), "binary")
			m, err := measure.Tests(t.Context(), openTool(t), measure.Options{
				Options: workload.Options{Bench: "Tiny", Exec: []string{"sh", "-c", `cp "$1" "$0"`, kept}},
			})
			if err != nil {
				t.Fatal(err)
			}
			binary, err := os.ReadFile(kept)
			if err != nil || !m.Exact {
				t.Fatalf("no recorded binary was built: %v; problems %v, warnings %q", err, m.Problems, m.Warnings)
			}
			if !bytes.HasPrefix(binary, []byte(p.magic)) || !bytes.Contains(binary, []byte("runtime.unheapAllocate")) {
				t.Errorf("the binary is not one for %s with the whole recorder in it; it starts with %q", p.goos, binary[:4])
			}
		})
	}
}
