package pprof

import (
	"bytes"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/unheap/unheap/internal/result"
	rt "github.com/unheap/unheap/internal/result/testdata/resulttest"
)

func TestEmptyShardMergesWithTheOthers(t *testing.T) {
	var shards []*profile.Profile
	for _, r := range []*result.Result{rt.Result(rt.Workload("BenchmarkA", 10, rt.Site("F new(T)", 1, 10))), rt.Result()} {
		var file bytes.Buffer
		if err := Result(&file, r); err != nil {
			t.Fatal(err)
		}
		p, err := profile.Parse(&file)
		if err != nil {
			t.Fatal(err)
		}
		shards = append(shards, p)
	}
	if _, err := profile.Merge(shards); err != nil {
		t.Error(err)
	}
}
