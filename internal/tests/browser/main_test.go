// Package browser opens the HTML page in headless Chromium.
package browser

import (
	"testing"

	"github.com/inquest/inquest/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }
