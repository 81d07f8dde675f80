package cases

import (
	"fmt"
	"strconv"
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

type encoder struct{ out []byte }

func (e *encoder) put(key string, value any) error {
	switch v := value.(type) {
	case int:
		// Numbers need no quotes.
		e.out = append(e.out, key...)
		e.out = strconv.AppendInt(e.out, int64(v), 10)
	case string:
		if v == "" {
			return fmt.Errorf("%s is empty", key)
		}
		e.out = append(e.out, v...)
	case fmt.Stringer:
		e.out = append(e.out, v.String()...)
	case time.Duration:
		e.out = nil
	case int8, int16:
		e.out = fmt.Append(e.out, v)
	case float64:
		if v < 0 {
			break
		}
		e.out = fmt.Append(e.out, value)
	default:
		e.out = fmt.Append(e.out, v)
	}
	return nil
}

func Encode(n int, s string, d time.Duration, small int8, f float64) (string, error) {
	var e encoder
	e.put("n", n)        // fix `n`
	e.put("m", n+1)      // fix `n+1`
	err := e.put("s", s) // fix `s`
	e.put("d", d)        // refuse `d` reason `no case`
	e.put("i", small)    // refuse `small` reason `no case`
	e.put("f", f)        // refuse `f` reason `depends on the rest`
	return string(e.out), err
}
