package cases

type cells []int

func (c *cells) saveTo(all *[]cells) { *all = append(*all, *c) }

func KeptByPointerMethod(xs []int) (all []cells) {
	for _, x := range xs {
		row := make(cells, len(xs)) // refuse `make(cells, len(xs))` reason `may outlive`
		row[0] = x
		row.saveTo(&all)
	}
	return all
}

type badInput []byte

func (b badInput) Error() string { return string(b) }

func reject(b []byte) (int, error) { return 0, badInput(b) }

func KeptInError(words []string) (messages []string) {
	var errs []error
	for _, w := range words {
		b := make([]byte, len(w)) // refuse `make([]byte, len(w))` reason `may outlive`
		copy(b, w)
		_, err := reject(b)
		errs = append(errs, err)
	}
	for _, err := range errs {
		messages = append(messages, err.Error())
	}
	return messages
}
