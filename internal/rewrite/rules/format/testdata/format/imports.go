package cases

import "fmt"

func OnlyUse(n int) string {
	return fmt.Sprint(n) // fix `n`
}
