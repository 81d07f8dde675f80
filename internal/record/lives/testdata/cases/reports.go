package cases

// These leaks have the shapes of those in public bug reports, which each comment names.

import (
	"bytes"
	"context"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A Limiter expires only the address that it is asked about (vavallee/bindery#2137).
type Limiter struct{ events map[string][]time.Time }

func (l *Limiter) Record(address int) {
	key := "10." + strconv.Itoa(address) // life: - held_by=goroutine in cases.BenchmarkLimiter → l → Limiter.events
	events := l.events[key]
	for len(events) > 0 && time.Since(events[0]) > time.Minute {
		events = events[1:]
	}
	events = append(events, time.Now()) // life: growing retained=24 held_by=goroutine in cases.BenchmarkLimiter → l → Limiter.events
	l.events[key] = events              // life: growing
}

// A Finding's secret is a part of the whole file (betterleaks/betterleaks#308).
type Finding struct{ Secret string }

type Scanner struct{ findings []Finding }

func (s *Scanner) Scan(file []byte) {
	text := string(file) // life: growing pinned=0.995 held_by=goroutine in cases.BenchmarkScanner → s → Scanner.findings → Finding.Secret
	if at := strings.Index(text, "key="); at >= 0 {
		s.findings = append(s.findings, Finding{text[at : at+20]})
	}
}

// Check gives up, and leaves its goroutine with nobody to send to (hellofresh/health-go#224).
func Check(ctx context.Context) error {
	done := make(chan error) // life: growing
	go func() {
		<-ctx.Done()
		done <- nil // waits: chan send
	}()
	return ctx.Err()
}

var replies = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// Reply puts back a buffer of any size (golang/go#23199).
func Reply(size int) {
	buffer := replies.Get().(*bytes.Buffer)
	defer replies.Put(buffer)
	buffer.Reset()
	buffer.Grow(size) // life: kept pinned=1 held_by=cases.replies → sync.Pool → bytes.Buffer.buf
}

// A Channel never drops the callback of a select that has ended (cadence-workflow/cadence-go-client#460).
type Channel struct{ blocked []func() }

//go:noinline
func (c *Channel) Select() {
	activity := make([]byte, 256) // life: growing held_by=goroutine in cases.BenchmarkSelect → root → Channel.blocked → closure cases.(*Channel).Select.func1 → activity
	c.blocked = append(c.blocked, func() { _, _ = Discard.Write(activity) })
}
