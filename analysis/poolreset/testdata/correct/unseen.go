package correct

import (
	"bytes"
	"io"
	"sync"
)

type pagePool interface {
	Get() *bytes.Buffer
	Put(*bytes.Buffer)
}

type cleanPages struct{ sync.Pool }

func (p *cleanPages) Get() *bytes.Buffer { return p.Pool.Get().(*bytes.Buffer) }

func (p *cleanPages) Put(page *bytes.Buffer) {
	page.Reset()
	p.Pool.Put(page)
}

var pages pagePool = new(cleanPages)

func takePage() *bytes.Buffer { return pages.Get() }

func poolMayReset(w io.Writer) {
	page := takePage()
	defer pages.Put(page)
	page.WriteString("page")
	w.Write(page.Bytes())
}

func policyMayReset(pool *sync.Pool, policy interface{ Reset(*bytes.Buffer) }, w io.Writer) {
	page := pool.Get().(*bytes.Buffer)
	page.WriteString("page")
	w.Write(page.Bytes())
	policy.Reset(page)
	pool.Put(page)
}
