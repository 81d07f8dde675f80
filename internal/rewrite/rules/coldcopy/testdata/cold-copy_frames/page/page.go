package page

func New() []byte { return make([]byte, 16<<10) }
