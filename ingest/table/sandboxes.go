package table

// The kinds of event that concern sandboxes.
var (
	Sandbox = eventKind("sandbox",
		"The record of a sandbox. ref: its run. excerpt: its key. state: the verdict on that key. target: the key that is "+
			"looked for now. amount: commits between the two. cause: why the verdict is unknown.")
	Sweep = eventKind("sweep",
		"Processes that an iteration left were swept. turn: that iteration. state: done or failed. amount: processes killed.")
)
