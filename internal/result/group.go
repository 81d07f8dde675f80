package result

// A SiteGroup identifies the sites that read best as one: a library call often
// allocates in many places inside.
type SiteGroup struct {
	Place, Because Place
	Cause          Cause
	// Function and Type are empty where they do not tell groups apart.
	Function, Type string
}

// Group returns the group that s is shown in.
func (s *Site) Group() SiteGroup {
	g := SiteGroup{Place: s.Place, Because: s.Because, Cause: s.Cause}
	if s.File == "" || s.Cause != Library && s.Cause != PoolMiss && s.Cause != Runtime {
		g.Function, g.Type = s.Function, s.Type
	}
	return g
}
