// Hoard fills a map with so many megabytes of small objects, so many times.
package main

import (
	"fmt"
	"os"
	"strconv"
	"syscall"
	"time"
)

type record struct {
	name  string
	next  *record
	value [9]int
}

var index = map[int]*record{}

func main() {
	start := time.Now()
	megabytes, _ := strconv.Atoi(os.Args[1])
	rounds, _ := strconv.Atoi(os.Args[2])
	// An entry takes 250 bytes: two records, their names, and its place in the map.
	for range rounds {
		for i := range megabytes * 4000 {
			first := &record{name: fmt.Sprint("the first of ", i)}
			index[i] = &record{name: strconv.Itoa(i), next: first}
		}
	}
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	fmt.Println(time.Since(start).Seconds(), "own-seconds", usage.Maxrss, "maxrss")
}
