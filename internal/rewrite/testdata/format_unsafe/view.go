package cases

import (
	"fmt"
	"unsafe"
)

func view(p []byte) string {
	return fmt.Sprintf("%s", unsafe.String(&p[0], len(p))) // refuse `fmt.Sprintf(…` reason `no longer be a copy`
}
