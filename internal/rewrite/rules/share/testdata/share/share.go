package share

import (
	"errors"
	"io"
	"strings"
)

func Check(key string) error {
	if key == "" {
		return errors.New("invalid key") // fix `errors.New(…`
	}
	if key[0] == ' ' {
		return errors.New("invalid key")
	}
	return errors.New(key) // refuse `errors.New(key)`
}

func null(w io.Writer) {
	w.Write([]byte("null")) // fix `[]byte("null")`
	w.Write([]byte{','})    // fix `[]byte{','}`
}

func Null() string {
	var b strings.Builder
	null(&b)
	return b.String()
}

func filled(r io.Reader) error {
	r.Read([]byte("room"))      // refuse `[]byte("room")`
	return errors.New("stored") // refuse `errors.New(…` life `kept` reason `outlive their op`
}
