package rewrite

// rules are tried on a site in this order. Those that remove an allocation
// come before those that only make it rarer, and those that leave the site's
// own text alone come before those that they may be combined with.
var rules = []*Rule{
	hoist,
	appendInPlace,
	formatWithoutFmt,
	concreteType,
	splitLazily,
	submatchByIndex,
	dropConversion,
	genericTwin,
	stopBoxing,
	byValue,
	coldCopy,
	reuseBuffer,
	preallocate,
	stackBuffer,
}
