package share

var (
	checked = Check("")
	counted = len(Null())
)
