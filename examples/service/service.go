// Package service is a small catalogue behind HTTP. Like most services it has
// tests and no benchmark. It also has a leak. See README.md.
package service

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// An Item is one entry of the catalogue.
type Item struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Cents int    `json:"cents"`
}

type catalogue struct{ items []Item }

// New returns the service for some items.
func New(items ...Item) http.Handler {
	c, mux := &catalogue{items}, http.NewServeMux()
	mux.HandleFunc("GET /items/{id}", c.get)
	mux.HandleFunc("GET /search", c.search)
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	return audited(mux)
}

func (c *catalogue) get(w http.ResponseWriter, r *http.Request) {
	id := r.PathValue("id")
	if !regexp.MustCompile(`^[a-z]+-[0-9]+$`).MatchString(id) {
		http.Error(w, "an id is a word, a dash and a number", http.StatusBadRequest)
		return
	}
	i := slices.IndexFunc(c.items, func(item Item) bool { return item.ID == id })
	if i < 0 {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("ETag", fmt.Sprintf(`"%s-%d"`, id, c.items[i].Cents))
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(&c.items[i]) // it fails only if the client has gone
}

func (c *catalogue) search(w http.ResponseWriter, r *http.Request) {
	word, found := r.URL.Query().Get("q"), []Item{}
	for _, item := range c.items {
		if strings.Contains(item.Name, word) {
			found = append(found, item)
		}
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(found)
}
