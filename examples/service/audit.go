package service

import (
	"net/http"
	"sync"
)

// A visit is a request that someone may want to look into.
type visit struct{ path, query string }

// audit holds the visits for an exporter that was never written.
var audit struct {
	sync.Mutex
	visits []*visit
}

// audited notes each request that has a query.
func audited(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RawQuery != "" {
			audit.Lock()
			audit.visits = append(audit.visits, &visit{r.URL.Path, r.URL.RawQuery})
			audit.Unlock()
		}
		next.ServeHTTP(w, r)
	})
}
