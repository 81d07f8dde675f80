package cli

// terms are the words that reports and help use in a sense of their own.
var terms = []topic{
	{
		"Terms", "workload", "one thing that is measured",
		`It is a benchmark, a test, a call of testing.AllocsPerRun or a program. With -op it is the calls of one function, or the requests of one route.

Its figures are per op: one iteration of a benchmark, one call or one request. A test or a program has no ops, so its figures are totals.`,
	},
	{
		"Terms", "site", "an expression in your code that allocates",
		`A site has one type and one cause. Your code is the main modules, and the workload's own package with its tests. What a library allocates belongs to your call of it.

Its key is its package, function and expression, without a line number. diff and check match sites by their keys.`,
	},
	{
		"Terms", "steady", "allocated again and again, as the ops go on",
		`A site is steady if its count grows with the number of ops. Set-up, first use, growth that gets ever rarer, pool refills and the runtime's own needs are not. They stay in a workload's total, but are listed apart.

diff and check compare steady allocations only.`,
	},
	{
		"Terms", "life", "what becomes of a site's objects",
		`An object has the first kind that fits:

	growing  alive after later ops, and more with each op: a leak, unless the program means it
	kept     alive after later ops, in a number that levels off, as in a cache
	result   reachable from the results or arguments of the op's call
	scratch  temporary, and one of at most two that are alive at a time
	op       temporary, and one of many that are alive together

For growing and kept objects the report names the holder: the variables and fields that lead to them.`,
	},
}
