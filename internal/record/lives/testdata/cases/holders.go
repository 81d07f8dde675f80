package cases

import (
	"bytes"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

type entry struct {
	head *Node
	next *entry
}

type Server struct {
	mu    sync.Mutex
	cache map[int]*entry
	ring  [16]*Node
	stats struct{ log []int64 }
}

func NewServer() *Server { return &Server{cache: map[int]*entry{}} }

func (s *Server) Remember(key int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	head := &Node{}         // life: growing retained=48 held_by=goroutine in cases.BenchmarkRemember → s → Server.cache → entry.head
	e := &entry{head: head} // life: growing held_by=goroutine in cases.BenchmarkRemember → s → Server.cache
	s.cache[key] = e        // life: growing
}

func (s *Server) Rotate(i int) {
	s.ring[i%len(s.ring)] = &Node{} // life: kept max_alive=16 retained=0 held_by=goroutine in cases.BenchmarkRotate → s → Server.ring
}

var shared Server

func Log(i int) {
	shared.stats.log = append(shared.stats.log, int64(i)) // life: growing held_by=cases.shared → Server.stats.log
}

var chain *entry

func Chain() {
	head := &Node{}                         // life: growing held_by=cases.chain → entry.head
	chain = &entry{head: head, next: chain} // life: growing held_by=cases.chain → entry.next
}

// Large fills only after more ops than a first look takes.
type Large struct{ nodes []*Node }

func (c *Large) Put(i int) {
	c.nodes[i%len(c.nodes)] = &Node{} // life: kept max_alive=5000
}

func Unrolled(ring []*Node, i int) {
	ring[i%len(ring)] = &Node{} // life: kept max_alive=2000
}

func Filled(cache map[int]*Node, i int) {
	node := &Node{} // life: kept max_alive=500
	cache[i%500] = node
}

var batch []*Node

func Batch() {
	if len(batch) == 300 {
		clear(batch)
		batch = batch[:0]
	}
	node := &Node{} // life: kept
	batch = append(batch, node)
}

var sometimes []*Node

func Sometimes(i int) {
	node := &Node{} // life: scratch growing=0.02 held_by=cases.sometimes
	if Escape(node); i%50 == 0 {
		sometimes = append(sometimes, node)
	}
}

var callbacks []func() int

//go:noinline
func Subscribe() {
	state := &Node{} // life: growing held_by=cases.callbacks → closure cases.Subscribe.func1 → state
	callbacks = append(callbacks, func() int { return state.Size() })
}

var sizers struct{ all [8]Sizer }

func Boxed(i int) {
	sizers.all[i%8] = &Node{} // life: kept held_by=cases.sizers → all
}

var queue = make(chan *Node, 8)

func Queue() {
	if len(queue) == cap(queue) {
		<-queue
	}
	queue <- &Node{} // life: kept max_alive=8 held_by=cases.queue
}

var registry sync.Map

func Register(i int) {
	node := &Node{} // life: kept held_by=cases.registry
	registry.Store(i%10, node)
}

var buffers sync.Pool

func Pooled() {
	buffer := new(bytes.Buffer) // life: kept held_by=cases.buffers → sync.Pool
	buffers.Put(buffer)
}

type Header struct{ id []byte }

var headers [8]Header

func Pin(i, size int) {
	packet := make([]byte, size) // life: kept pinned=0.99 held_by=cases.headers → Header.id
	headers[i%8].id = packet[:40]
}

var words = map[int]string{}

func Substring(i int) {
	text := strings.Repeat("word", 1024) // life: kept pinned=0.75 held_by=cases.words
	words[i%8] = text[1024:2048]
}

func Whole(i int, kept [][]byte) {
	kept[i%len(kept)] = make([]byte, 4096) // life: kept pinned=0 held_by=goroutine in cases.BenchmarkWhole → kept
}

func Forget(never chan *Node) {
	node := &Node{} // life: growing held_by=goroutine in cases.await → node
	go await(never, node)
}

func await(never chan *Node, node *Node) {
	<-never // waits: chan receive
	Escape(node)
}

//go:noinline
func Later() {
	node := &Node{} // life: growing held_by=a pending timer → closure cases.Later.func1 → node
	time.AfterFunc(time.Hour, func() { Escape(node) })
}

func Cancelled() {
	node := &Node{} // life: scratch
	time.AfterFunc(time.Hour, func() { Escape(node) }).Stop()
}

// Flusher drops its batch, but for a few records that go on a list.
type Flusher struct {
	batch []*entry
	retry *entry
}

func (f *Flusher) flush(lose int) {
	for _, e := range f.batch[:lose] {
		e.next, f.retry = f.retry, e
	}
	clear(f.batch)
	f.batch = f.batch[:0]
}

func (f *Flusher) LoseOne() {
	e := &entry{} // life: kept growing=0.004 held_by=goroutine in cases.BenchmarkLoseOne → f → Flusher.retry → entry.next
	if f.batch = append(f.batch, e); len(f.batch) == 250 {
		f.flush(1)
	}
}

func (f *Flusher) LoseMany() {
	e := &entry{} // life: kept growing=0.2
	if f.batch = append(f.batch, e); len(f.batch) == 50 {
		f.flush(10)
	}
}

var failed []*Node

func Fail(i int) {
	node := &Node{} // life: scratch held_by=cases.failed
	if Escape(node); i%2000 == 1999 {
		failed = append(failed, node)
	}
}

func Replace(m map[int]*Node, i int) {
	node := &Node{} // life: kept retained=0
	m[i] = node
}

var current *Node

func Publish() {
	current = &Node{} // life: scratch outlasts=1
}

func Linger(release chan int, size int) {
	packet := make([]byte, size) // life: - pinned=0
	go func() {
		<-release
		firstByte.Add(int64(packet[0]))
	}()
}

var firstByte atomic.Int64
