package cases

type initial struct{ letter byte }

func newInitial(s string) *initial {
	defer func() { _ = recover() }()
	return &initial{s[0]} // refuse `&initial{s[0]}` reason `recovers`
}

func missing(i *initial) bool { return i == nil }

func Recovered(s string) bool {
	i := newInitial(s)
	return missing(i)
}

type limits struct{ least, most int }

func parseLimits(s string) (l *limits, ok bool) {
	l = &limits{most: 3} // refuse `&limits{most: 3}` reason `are named`
	if s == "" {
		return nil, false
	}
	l.least = len(s)
	return l, true
}

func NamedResult(s string) int {
	l, ok := parseLimits(s)
	if !ok {
		return 0
	}
	return l.most - l.least
}
