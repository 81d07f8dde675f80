package cases

import (
	"fmt"
	"regexp"
	"sort"
	"strings"
	"unsafe"

	"cases.test/format_builds/platform"
)

var limit = platform.Limit

var table [len(newline)]int

const (
	width = unsafe.Sizeof(0)
	height
)

var (
	size = len(table)
	tall = height
	ones = ^uint(0)
)

func otherPackage(s string, h platform.Handle) []any {
	_ = fmt.Sprintf(platform.SocketFormat, s)      // refuse `s` reason `not a literal`
	_ = fmt.Sprintf("#%d", h)                      // refuse `h` reason `another type in another build`
	_ = len(strings.Split(s, platform.Separator))  // refuse `strings.Split(…` rule `split` reason `may be empty`
	_, _ = regexp.MatchString(platform.Pattern, s) // refuse `regexp.MatchString(…` rule `hoist` reason `not a constant`
	return []any{
		limit, // refuse `limit` rule `unbox` reason `not mean the same`
		size,  // refuse `size` rule `unbox` reason `not mean the same`
		tall,  // refuse `tall` rule `unbox` reason `not mean the same`
		ones,  // refuse `ones` rule `unbox` reason `not mean the same`
	}
}

func letters(s string) bool {
	return regexp.MustCompile("^a").MatchString(s) // refuse `regexp.MustCompile(…` rule `hoist` reason `another build initialises`
}

func sortHandles() {
	handles := platform.Handles()
	sort.Slice(handles, func(i, j int) bool { return handles[i] > handles[j] }) // refuse `handles` rule `generic` reason `another build`
}
