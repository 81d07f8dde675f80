package cases

import (
	"fmt"
	"time"
)

var maxDepth = 1000

var (
	// timeout is generous.
	timeout = 5 * time.Second // or so
	version = "dev"
	ratio   = 0.1
	room    = 60000
	changed = 300
	Public  = 300
)

func Settings(n int) []any {
	changed = 301
	return []any{
		maxDepth, // fix `maxDepth`
		float64(n / maxDepth),
		fmt.Sprint(timeout), // fix `timeout`
		version,             // refuse `version` reason `not mean the same`
		room,                // refuse `room` reason `not mean the same`
		len(make([]byte, room)),
		ratio, // refuse `ratio` reason `not mean the same`
		ratio * 3,
		changed, // refuse `changed` reason `may be assigned`
		Public,  // refuse `Public` reason `may be assigned`
	}
}
