package cases

type window struct{ bytes [4096]byte }

func newWindow() *window {
	return &window{} // refuse `&window{}` cause `returned` reason `large`
}

type session struct{ id int }

func (w *window) NewSession(next func() int) *session {
	return &session{id: next()} // refuse `&session{…` cause `returned` reason `place on the stack`
}

//nolint:exhaustruct
func (w *window) EmptySession(id int) *session {
	return &session{id: id} // refuse `&session{…` cause `returned` reason `directive`
}
