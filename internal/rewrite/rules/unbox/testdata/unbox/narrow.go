package cases

// As constants, these would not compile on a 32-bit system.

var maxUpload int64 = 8 << 30

var (
	blockBytes = 4096
	maxBlocks  = 1 << 20
)

func uploadLimits() (int, int, []any) {
	return int(maxUpload), blockBytes * maxBlocks, []any{
		maxUpload,  // refuse `maxUpload` reason `not mean the same`
		blockBytes, // refuse `blockBytes` reason `not mean the same`
	}
}

// As a constant, this would put the line on the stack.
var lineBytes = 32 << 10

func newLine(n int) []byte { return make([]byte, n) }

func lineLimit() (int, any) {
	return len(newLine(lineBytes)),
		lineBytes // refuse `lineBytes` reason `not mean the same`
}
