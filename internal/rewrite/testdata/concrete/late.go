package cases

type meter struct {
	total int
	seen  *int
}

func (m *meter) add(n int) { m.total += n }
func (m meter) report()    { *m.seen = m.total }

type metering interface {
	add(int)
	report()
}

func measure(m metering, n int) {
	defer m.report()
	m.add(n)
}

func DeferredValueMethod(n int) (seen int) {
	measure(&meter{seen: &seen}, n) // refuse `&meter{seen: &seen}` reason `needs m to be an interface`
	return seen
}
