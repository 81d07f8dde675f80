package cli

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/unheap/unheap/internal/render/text"
)

const (
	// A log gets a line of progress this often, and a terminal at each tick.
	logEvery = 5 * time.Second
	tick     = 100 * time.Millisecond
)

// A progress tells the user what is being done: on one line that it rewrites
// in a terminal, and now and then in a log. Quick jobs stay silent.
type progress struct {
	w     io.Writer
	width int // 0 for a log

	mu            sync.Mutex
	doing, logged string
	since, shown  time.Time
	timer         *time.Timer
	onScreen      bool
	warnedSlow    bool
}

// HandOver leaves the terminal to a program, whose last line must not be erased.
func (p *progress) HandOver() {
	p.stop()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.width = 0
}

// FirstBuild says, once, why the wait is long.
func (p *progress) FirstBuild() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.warnedSlow {
		p.erase()
		p.print("unheap: " + p.doing + ": a first build is slow, since it compiles everything, the standard library too, with unheap's flags; later ones come from Go's build cache\n")
		p.warnedSlow, p.logged = true, p.doing
	}
}

// Doing sets what is being done.
func (p *progress) Doing(doing string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.doing, p.since = text.Printable(doing), time.Now()
	if p.timer == nil {
		p.shown = time.Now()
		p.timer = time.AfterFunc(tick, p.show)
	}
}

func (p *progress) show() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer == nil {
		return
	}
	p.timer.Reset(tick)
	elapsed := time.Since(p.since)
	switch {
	case p.width > 0:
		line := []rune(p.doing)
		if elapsed > time.Second {
			line = append(line, []rune(fmt.Sprintf(" (%.0fs)", elapsed.Seconds()))...)
		}
		p.print("\r\x1b[K" + string(line[:min(len(line), p.width-1)]))
		p.onScreen = true
	case time.Since(p.shown) > logEvery && p.doing != p.logged:
		p.print("unheap: " + p.doing + "\n")
		p.shown, p.logged = time.Now(), p.doing
	}
}

// stop clears the line, until the next report.
func (p *progress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer != nil {
		p.timer.Stop()
		p.timer = nil
	}
	p.erase()
}

// Write lets other output share stderr with the line of progress.
func (p *progress) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	p.width = 0 // a rewritten line would erase a partial line of that output
	return p.w.Write(data)
}

func (p *progress) erase() {
	if p.onScreen {
		p.print("\r\x1b[K")
		p.onScreen = false
	}
}

func (p *progress) print(s string) {
	_, _ = io.WriteString(p.w, s) // progress is not worth failing for
}
