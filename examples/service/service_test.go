package service

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

var stock = []Item{{"tea-1", "green tea", 450}, {"tea-2", "black tea", 390}, {"cup-1", "cup", 900}}

func ask(t *testing.T, target string, status int, body string) {
	t.Helper()
	w := httptest.NewRecorder()
	New(stock...).ServeHTTP(w, httptest.NewRequest(http.MethodGet, target, nil))
	if w.Code != status || !strings.Contains(w.Body.String(), body) {
		t.Errorf("%s: got %d %q, want %d with %q", target, w.Code, w.Body, status, body)
	}
}

func TestGet(t *testing.T) {
	ask(t, "/items/tea-1", http.StatusOK, "green tea")
	ask(t, "/items/tea-9", http.StatusNotFound, "not found")
	ask(t, "/items/tea", http.StatusBadRequest, "an id is")
}

func TestSearch(t *testing.T) {
	ask(t, "/search?q=tea", http.StatusOK, "black tea")
	ask(t, "/search?q=coffee", http.StatusOK, "[]")
}

func TestHealth(t *testing.T) { ask(t, "/healthz", http.StatusNoContent, "") }
