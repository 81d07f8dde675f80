package cases

import (
	"strings"
	"sync"
	"sync/atomic"
)

var (
	registryLock sync.Mutex
	registry     = map[string]int{"a": 1}
)

func Registered() []string {
	names := []string{}
	registryLock.Lock()
	defer registryLock.Unlock()
	for name := range registry {
		names = append(names, name) // fix `append(names, name)`
	}
	return names
}

type shard struct {
	lock *sync.Mutex
	keys map[string]bool
}

func allKeys(shards []shard) []string {
	var keys []string
	for _, s := range shards {
		s.lock.Lock()
		for key := range s.keys {
			keys = append(keys, key) // refuse `append(keys, key)` reason `cannot be known`
		}
		s.lock.Unlock()
	}
	return keys
}

type job struct {
	name    string
	done    atomic.Bool
	ready   chan bool
	results map[string]string
	lines   []string
}

func (j *job) summary() string {
	done := j.done.Load()
	var b strings.Builder
	b.WriteString(j.name)
	if done {
		for key := range j.results {
			b.WriteString(key) // refuse `b.WriteString(key)` reason `cannot be known`
		}
	}
	return b.String()
}

func (j *job) awaited() []string {
	var lines []string
	lines = append(lines, j.name)
	<-j.ready
	lines = append(lines, j.lines...) // refuse `append(…` reason `cannot be known`
	return lines
}

func (j *job) wait() map[string]string {
	<-j.ready
	return nil
}

func (j *job) awaitedInRange() int {
	var lines []string
	for key := range j.wait() {
		lines = append(lines, key)
	}
	lines = append(lines, j.lines...) // refuse `append(…` reason `cannot be known`
	return len(lines)
}

// With no rounds, the old code never looked at the results.
func (j *job) repeated(n int) string {
	var b strings.Builder
	for range n {
		for key := range j.results {
			b.WriteString(key) // refuse `b.WriteString(key)` reason `cannot be known`
		}
	}
	return b.String()
}

func (j *job) forEach(finished []int) (lines []string) {
	for range finished {
		lines = append(lines, j.lines...) // refuse `append(…` reason `cannot be known`
	}
	return lines
}
