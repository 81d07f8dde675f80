// This file is added to a copy of examples/service, which has no benchmark.

package service

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func serve(b *testing.B, target string) {
	service := New(stock...)
	for b.Loop() {
		service.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, target, nil))
	}
}

func BenchmarkGet(b *testing.B)    { serve(b, "/items/tea-1") }
func BenchmarkHealth(b *testing.B) { serve(b, "/healthz") }

// BenchmarkSearch leaks.
func BenchmarkSearch(b *testing.B) { serve(b, "/search?q=tea") }
