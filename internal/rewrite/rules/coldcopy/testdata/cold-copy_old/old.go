// go 1.16
package cases

import "fmt"

func Word(b []byte) error {
	s := string(b) // fix `string(b)`
	if len(s) > 3 {
		return fmt.Errorf("%s", s)
	}
	return nil
}

// Every pointer is to the one variable that the rounds share.
func All(ids []int) (out []*int) {
	for _, id := range ids { // refuse `id`
		if id > 0 {
			out = append(out, &id)
		}
	}
	return out
}
