package cases

type window struct{ bytes [4096]byte }

func newWindow() *window {
	return &window{} // refuse `&window{}` cause `returned` reason `large`
}
