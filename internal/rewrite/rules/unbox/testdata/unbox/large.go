package cases

type histogram struct{ buckets [1024]int64 }

type shard struct {
	next    *shard
	latency histogram
}

func firstBucket(metric any) int64 {
	switch h := metric.(type) {
	case histogram:
		return h.buckets[0]
	}
	return 0
}

// As an argument, the histogram would take room in each frame.
func fastCalls(s *shard) int64 {
	if s == nil {
		return 0
	}
	return firstBucket(s.latency) + fastCalls(s.next) // refuse `s.latency` reason `too large for the stack`
}
