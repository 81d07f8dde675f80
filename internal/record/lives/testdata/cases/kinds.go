// Package cases has sites whose lives are known. A comment that starts with "life:" gives
// the kind of the sites on its line, and then what else must hold.
package cases

import (
	"bytes"
	"io"
	"strconv"
	"strings"
	"sync"
)

type Node struct {
	Name string
	Next *Node
	pad  [3]int
}

type Sizer interface{ Size() int }

func (n *Node) Size() int { return len(n.Name) }

// Escape has its argument go to the heap, and keeps nothing.
var Escape = func(Sizer) {}

var Discard io.Writer = io.Discard

func Scratch(n int) {
	for range n {
		Escape(&Node{Name: "same"}) // life: scratch max_alive=1 duplicate=1
	}
}

func Pairs(n int) {
	var previous *Node
	for range n {
		next := &Node{} // life: scratch max_alive=2
		Escape(previous)
		previous = next
	}
}

func Triples(n int) {
	var a, b *Node
	for range n {
		c := &Node{} // life: op max_alive=3
		Escape(a)
		a, b = b, c
	}
}

func Together(n int) (length int) {
	var head *Node
	for i := range n {
		head = &Node{Next: head, pad: [3]int{2: -1 - i}} // life: op max_alive=100 duplicate=0 unused=0
	}
	for ; head != nil; head = head.Next {
		length++
	}
	return length
}

func Dropped(n int) (head *Node, err error) {
	for range n {
		Escape(&Node{})          // life: scratch
		head = &Node{Next: head} // life: result max_alive=50
	}
	return head, nil
}

func Sunk(n int) (head *Node) {
	for range n {
		head = &Node{Next: head} // life: result max_alive=50
	}
	return head
}

func IntoVariable(head **Node) {
	for range 5 {
		*head = &Node{Next: *head} // life: result
	}
}

func IntoUnnamed(head *Node) {
	for range 5 {
		head.Next = &Node{Next: head.Next} // life: result
	}
}

func InHelper() *Node {
	Escape(&Node{})                           // life: scratch
	return &Node{Next: &Node{pad: [3]int{1}}} // life: result
}

func InnerLoop() *Node {
	return &Node{} // life: result
}

func Batches(n int) {
	for range n {
		Escape(&Node{}) // life: scratch
	}
}

// A Router leaves each request's path in a pooled context.
type Router struct{ contexts sync.Pool }

func (r *Router) Route() {
	context, _ := r.contexts.Get().(*Node)
	if context == nil {
		context = new(Node)
	}
	context.Next = &Node{} // life: scratch result=0
	r.contexts.Put(context)
}

// Half returns every other node.
func Half(n int) (head *Node) {
	for i := range n {
		node := &Node{Next: head} // life: result result=0.5 op=0.5
		if Escape(node); i%2 == 0 {
			head = node
		}
	}
	return head
}

// Tiny's objects would share blocks.
func Tiny(names []string) {
	for i := range names {
		_, _ = io.WriteString(Discard, strconv.Itoa(1000+i)) // life: scratch duplicate=0
		names[i] = strconv.Itoa(2000 + i%2)                  // life: result duplicate=1
	}
}

func Unused(size int) {
	buffer := make([]byte, size) // life: scratch unused=0.75
	for i := range size / 4 {
		buffer[i] = 1
	}
	_, _ = Discard.Write(buffer)
}

func Parallel(n int) *Node {
	for range n {
		Escape(&Node{}) // life: scratch max_alive=1
	}
	return &Node{} // life: result
}

func OwnGoroutines(n int) *Node {
	for range n {
		Escape(&Node{}) // life: scratch
	}
	return &Node{} // life: result
}

// Fan has other goroutines make its result.
func Fan(nodes []*Node) {
	var wg sync.WaitGroup // life: scratch
	for i := range nodes {
		wg.Add(1)
		go fill(&nodes[i], &wg)
	}
	wg.Wait()
}

func fill(node **Node, wg *sync.WaitGroup) {
	defer wg.Done()
	*node = &Node{} // life: result
}

// Send leaves a node with a worker, which drops it in its own time.
func Send(work chan<- *Node) {
	work <- &Node{} // life: scratch
}

func Drain(work <-chan *Node) {
	for node := range work {
		Escape(node)
	}
}

func Counted() *Node {
	Escape(&Node{}) // life: scratch
	return &Node{}  // life: result
}

func Seldom(i int) {
	if i%500 == 499 {
		Escape(&Node{}) // life: scratch
	}
}

// Visit's callback makes calls of its own, whose results are not the op's.
func Visit(f func()) { f() }

func InCallback() *Node {
	return &Node{} // life: scratch
}

// Collect mostly needs ten elements.
func Collect(i int) (all []int64) {
	n := 10
	if i%6 == 5 {
		n = 1000
	}
	for i := range n {
		all = append(all, int64(i+1)) // life: scratch min=10 median=10 max=1000 reserve=10
	}
	return all
}

func Index(n int) int {
	index := map[int]int{}
	for i := range n {
		index[i] = i // life: - min=3000 max=3000 reserve=3000
	}
	return len(index)
}

func Buffered(n int) int {
	var buffer bytes.Buffer
	for range n {
		buffer.WriteString("0123456789") // life: - min=1000 max=1000
	}
	return buffer.Len()
}

func Built(n int) string {
	var text strings.Builder
	for range n {
		text.WriteString("0123456789") // life: scratch min=1000 max=1000 result=0.125 result_bytes=0.425
	}
	return text.String()
}

// Skewed needs many elements too seldom for a few ops to show it.
func Skewed(i int) (all []int64) {
	n := 10
	if i%100 == 99 {
		n = 2000
	}
	for i := range n {
		all = append(all, int64(i+1)) // life: - median=10 max=2000
	}
	return all
}

// Flags ends in zeros, which look like room that was never used.
func Flags() (all []bool) {
	for i := range 1000 {
		all = append(all, i < 3) // life: - sized=0
	}
	return all
}
