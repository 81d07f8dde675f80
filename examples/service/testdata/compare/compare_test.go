// Package compare has a benchmark for each of the lesson's routes, with the requests
// of its tests. They are what unheap's figures from those tests are held against.
package compare

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/unheap/unheap/examples/service"
)

func serve(b *testing.B, targets ...string) {
	handler := service.New(
		service.Item{ID: "tea-1", Name: "green tea", Cents: 450},
		service.Item{ID: "tea-2", Name: "black tea", Cents: 390},
		service.Item{ID: "cup-1", Name: "cup", Cents: 900},
	)
	recorders, requests := make([]*httptest.ResponseRecorder, b.N), make([]*http.Request, b.N)
	for i := range b.N {
		recorders[i], requests[i] = httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, targets[i%len(targets)], nil)
	}
	b.ResetTimer()
	for i := range b.N {
		handler.ServeHTTP(recorders[i], requests[i])
	}
}

func BenchmarkGet(b *testing.B)    { serve(b, "/items/tea-1", "/items/tea-9", "/items/tea") }
func BenchmarkSearch(b *testing.B) { serve(b, "/search?q=tea", "/search?q=coffee") }
func BenchmarkHealth(b *testing.B) { serve(b, "/healthz") }
