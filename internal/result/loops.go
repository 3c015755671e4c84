package result

// A Loop sums up the runs of one agent whose first iteration failed for one cause.
type Loop struct {
	Agent string `json:"agent"`
	// FirstCause is NoFailure or FailureUnknown where no failure is on record.
	FirstCause string `json:"first_cause"`
	Runs       int64  `json:"runs"`
	Retried    int64  `json:"retried"`
	// Rescued counts the runs in which a retry passed.
	Rescued int64 `json:"rescued"`
	// RetryTokens and RetryCostUSD sum all retries, whether they helped or not.
	RetryTokens  int64    `json:"retry_tokens"`
	RetryCostUSD *float64 `json:"retry_cost_usd"`
	// RescueTokens and RescueCostUSD are the mean of what a rescued run spent on retries.
	RescueTokens  *int64   `json:"rescue_tokens"`
	RescueCostUSD *float64 `json:"rescue_cost_usd"`
	// Estimated says that some of the cost comes from list prices, and Incomplete that some is unknown.
	Estimated  bool `json:"estimated,omitempty"`
	Incomplete bool `json:"incomplete,omitempty"`
}

// The first causes of runs that have none.
const (
	NoFailure      = "none"
	FailureUnknown = "unknown"
)
