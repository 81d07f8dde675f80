// Program has sites whose lives are known, in the notation of package cases.
package main

import (
	"os"
	"runtime"
	"strconv"
	"time"
)

type item struct {
	next *item
	data [48]byte
}

type store struct{ items map[int]*item }

var (
	global = store{items: map[int]*item{}}
	recent [100]*item
	use    = func(*item) {}
)

func temporary(n int) {
	var head *item
	for range n {
		head = &item{next: head} // life: op
		use(head)
	}
}

// burst is the program's peak.
func burst() {
	var blocks [][]byte
	for range 500 {
		block := make([]byte, 64<<10) // life: op
		blocks = append(blocks, block)
	}
	runtime.KeepAlive(blocks)
}

func wait(never chan int) {
	buffer := make([]byte, len(os.Args)<<10) // life: growing pinned=0
	<-never                                  // waits: chan receive
	_, _ = os.Stdout.Write(buffer)
}

func main() {
	table := make([]*item, 10000)
	for i := range table {
		table[i] = &item{} // life: kept max_alive=10000 held_by=goroutine in main.main → table
	}
	burst()
	var local []*item
	ring := make([]*item, len(os.Args)*100)
	never := make(chan int)
	for i := range 50_000 {
		global.items[i] = nil            // life: growing held_by=main.global → store.items
		leaked := &item{}                // life: growing at_end=50000 held_by=main.global → store.items
		global.items[i] = leaked         //
		recent[i%100] = &item{}          // life: kept at_end=100 held_by=main.recent
		ring[i%100] = &item{}            // life: kept at_end=100
		use(&item{})                     // life: scratch
		use(table[len(strconv.Itoa(i))]) // life: scratch
		mine := &item{}                  // life: growing
		local = append(local, mine)
		if i%100 == 0 {
			temporary(50)
			go wait(never)
		}
	}
	use(local[len(local)-1])
	use(ring[0])
	if len(os.Args) > 1 {
		time.Sleep(time.Hour)
	}
}
