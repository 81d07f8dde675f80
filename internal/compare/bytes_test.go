package compare

import (
	"math/rand/v2"
	"testing"

	"github.com/unheap/unheap/internal/result"
	rt "github.com/unheap/unheap/internal/result/testdata/resulttest"
)

// sized returns a site that makes count allocations of one size.
func sized(key string, count, size int64) *result.Site {
	s := rt.Site(key, 1, count)
	s.Bytes, s.SteadyBytes, s.MinSize, s.MaxSize = count*size, count*size, size, size
	return s
}

func TestBytes(t *testing.T) {
	small := func() *result.Site { return sized("F a", 1000, 64) }
	growing := sized("F b", 30, 1<<20)
	growing.MinSize, growing.MaxSize = 8, 6<<20
	for _, c := range []struct {
		name          string
		before, after *result.Result
		want          result.ByteRise
		blamed        string
	}{
		{"a thousand times", bench(1000, small(), sized("F b", 1000, 999)), bench(1000, sized("F a", 1000, 64_000), sized("F b", 1000, 999)), result.BytesDoubled, "F a"},
		{"with another expression", bench(1000, small()), bench(1000, sized("F b", 1000, 64_000)), result.BytesDoubled, "F b"},
		{"in fewer allocations", bench(1000, sized("F a", 9000, 64)), bench(1000, sized("F a", 1000, 64_000)), result.BytesDoubled, "F a"},
		{"in a slow op", bench(2, sized("F a", 2, 1<<20)), bench(2, sized("F a", 2, 3<<20)), result.BytesDoubled, "F a"},
		{"on a rare op", bench(50_000), bench(50_000, sized("F a", 12, 8<<20)), result.BytesDoubled, "F a"},
		{"by 1 KiB", bench(1000, small()), bench(1000, sized("F a", 1000, 64+1024)), result.BytesRose, "F a"},
		{"twice", bench(1000, sized("F a", 1000, 4096)), bench(1000, sized("F a", 1000, 8192)), result.BytesRose, "F a"},
		{"one size class", bench(1000, small()), bench(1000, sized("F a", 1000, 80)), result.BytesRose, "F a"},
		{"a tiny object", bench(1000, sized("F a", 1000, 5)), bench(1000, sized("F a", 1000, 6)), "", ""},
		{"fewer", bench(1000, sized("F a", 1000, 64_000)), bench(1000, small()), "", ""},
		{"pool refills", bench(1000, small()), bench(1000, small(), caused(result.PoolMiss, sized("F b", 30, 1<<20))), "", ""},
		{"growth across ops", bench(1000, small()), bench(1000, small(), caused(result.AppendGrowth, growing)), "", ""},
		{"a fresh copy now and then", bench(1000, small()), bench(1000, small(), caused(result.AppendGrowth, sized("F b", 30, 1<<20))), result.BytesDoubled, "F b"},
		{"strays", bench(1000, small()), bench(1000, small(), sized("F b", 4, 64<<10)), "", ""},
		{"twice, and large", bench(200, sized("F a", 200, 64)), bench(200, sized("F a", 200, 64), sized("F b", 2, 1<<20)), result.BytesDoubled, "F b"},
		{"a rare site by chance", bench(1000, sized("F a", 7, 1<<20)), bench(1000, sized("F a", 16, 1<<20)), "", ""},
	} {
		d := Results(c.before, c.after)
		change, blamed := d.Changes[0], ""
		for _, s := range change.Sites {
			if s.Larger {
				blamed += s.Key
			}
		}
		if change.ByteRise != c.want || blamed != c.blamed || d.Failed != (c.want == result.BytesDoubled) || (change.Note != "") != (c.want == result.BytesRose) {
			t.Errorf("%s: got %q at %q, the note %q, and %q", c.name, change.ByteRise, blamed, change.Note, d.Verdict)
		}
	}
}

// TestBytesByChance measures a site that asks for 1 MiB on one op in a hundred,
// at random, and otherwise for 64 bytes.
func TestBytesByChance(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	measure := func(large float64) *result.Result {
		s := sized("F a", 1000, 64)
		for range s.Count {
			if random.Float64() < large {
				s.SteadyBytes, s.MaxSize = s.SteadyBytes+1<<20, 1<<20
			}
		}
		return bench(1000, s)
	}
	alarms, misses := 0, 0
	for range 300 {
		if Repeated(measure(0.01), measure(0.01), again(measure(0.01), measure(0.01))).Failed {
			alarms++
		}
		if !Repeated(measure(0), measure(0.01), again(measure(0.01), measure(0.01))).Failed {
			misses++
		}
	}
	if alarms > 3 || misses > 3 {
		t.Errorf("%d false alarms and %d misses in 300", alarms, misses)
	}
}
