package strategy

import (
	"fmt"
	"strconv"
	"time"

	"trimtab.dev/trimtab/internal/engine/history"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Forecast tells of the next rise in the coming day that the request does not cover, or returns the zero Reason.
func Forecast(usage *history.Usage, r size.Resource, request int64, now time.Time) (history.Rise, reason.Reason) {
	rise, found := usage.NextRise(r, now, float64(request))
	if !found {
		return rise, reason.Reason{}
	}
	return rise, reason.New(RiseExpected, "%s", riseText{r, rise})
}

// riseText begins a sentence such as "CPU usually rises to 1.8 cores at 02:00 UTC".
type riseText struct {
	resource size.Resource
	history.Rise
}

func (t riseText) String() string {
	// The height is known to within 5%, so it has two digits.
	name, height := "Memory", t.resource.UsageText(float64(size.Mi)*twoDigits(t.Usual/float64(size.Mi))).String()
	switch cores := twoDigits(t.Usual) / float64(size.Core); {
	case t.resource == size.CPU && cores > 1:
		name, height = "CPU", fmt.Sprintf("%g cores", cores)
	case t.resource == size.CPU:
		name, height = "CPU", t.resource.UsageText(twoDigits(t.Usual)).String()
	case t.Usual >= float64(size.Gi):
		height = fmt.Sprintf("%gGi", twoDigits(t.Usual/float64(size.Gi)))
	}
	day := ""
	if t.Weekly {
		day = t.Start.Format(" on Monday") + "s"
	}
	return fmt.Sprintf("%s usually rises to %s at %s UTC%s", name, height, t.Start.Format("15:04"), day)
}

func twoDigits(value float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 2, 64), 64) // It has just been formatted.
	return rounded
}
