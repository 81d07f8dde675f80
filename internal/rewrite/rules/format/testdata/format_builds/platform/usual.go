//go:build !dos

package platform

const (
	SocketFormat = "/run/%s.sock"
	Separator    = ":"
	Pattern      = "^/"
	Limit        = 1000
)

type Handle = int

func Handles() []int { return nil }
