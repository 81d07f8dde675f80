package cases

import "sync"

var (
	registryLock sync.Mutex
	registry     = map[string]int{"a": 1}
)

func Registered(least int) []string {
	names := []string{}
	registryLock.Lock()
	defer registryLock.Unlock()
	for name, n := range registry {
		if n >= least {
			names = append(names, name) // fix `append(names, name)`
		}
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
