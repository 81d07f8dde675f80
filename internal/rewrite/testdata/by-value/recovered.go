package cases

type initial struct{ letter byte }

func newInitial(s string) *initial {
	defer func() { _ = recover() }()
	return &initial{s[0]} // fix `&initial{s[0]}` cause `returned`
}

func missing(i *initial) bool { return i == nil }

func Recovered(s string) bool {
	i := newInitial(s)
	return missing(i)
}
