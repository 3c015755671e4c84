package result

import "time"

// Charts is what only the HTML page draws.
type Charts struct {
	// Hours has the spend of each hour that has any, oldest first.
	Hours []HourSpend
	// Activity is that of each run or session with a finding, by Finding.Owner.
	Activity map[int64]*Activity
}

// HourSpend is what was spent in one hour of the report's time zone.
type HourSpend struct {
	// At lies within that hour. It is zero for what has no time.
	At time.Time
	Spend
}

// Slots is the number of equal parts that an Activity is cut into.
const Slots = 40

// Activity says when a run or session was busy, and when it failed.
type Activity struct {
	From, To time.Time
	// Steps counts tool results, turns, spawns and settles in each slot, and Failures those that failed.
	Steps, Failures [Slots]int64
}

// Owner is the identity of the finding's run, or else of its session. It is 0 for a finding about a group.
func (f *Finding) Owner() int64 {
	var owner int64
	for i, o := range f.Occurrences {
		own := o.Run
		if own == 0 {
			own = o.Identity
		}
		if i > 0 && own != owner {
			return 0
		}
		owner = own
	}
	return owner
}
