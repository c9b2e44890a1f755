package change

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"trimtab.dev/trimtab/api/v1alpha1"
)

// FieldError is what is wrong with one field of a change.
type FieldError struct {
	// Container is the container concerned, if one is.
	Container string `json:"container,omitempty"`
	// Field is a path in the spec or in the container: profile, memory, cpu.limit, autoscale.maxReplicas.
	// It is empty for a refusal of the whole change.
	Field string `json:"field,omitempty"`
	// Message can stand alone.
	Message string `json:"message"`
}

// Invalid is a change that was refused for what it says, by this package or by the cluster.
type Invalid []FieldError

func (v Invalid) Error() string {
	lines := make([]string, len(v))
	for i, e := range v {
		lines[i] = e.Message
		if e.Container != "" && !strings.Contains(e.Message, "container "+e.Container) {
			lines[i] = "container " + e.Container + ": " + e.Message
		}
	}
	return strings.Join(lines, "\n")
}

var (
	denial = regexp.MustCompile(`(?s)^.*?(admission webhook "[^"]*" denied the request|with binding '[^']*' denied request): `)
	// valuePrefix is what the API server puts before a rule's own message.
	valuePrefix   = regexp.MustCompile(`^Invalid value(: ("[^"]*"|null))?: `)
	tooLong       = regexp.MustCompile(`^Too long: may not be (?:more|longer) than (\d+)`)
	wordStart     = regexp.MustCompile(`([a-z])([A-Z])`)
	containerPath = regexp.MustCompile(`^containers\[([^\]]+)\]\.?(.*)$`)
)

// Refusal turns the cluster's refusal of any object into Invalid. Other errors pass.
func Refusal(err error) error { return asInvalid(err, nil) }

// asInvalid turns the cluster's refusal of a change into Invalid. Other errors, a missing permission among them, pass.
func asInvalid(err error, sizing *v1alpha1.Sizing) error {
	refusal, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok {
		return err
	}
	status := refusal.Status()
	byWebhook := strings.Contains(status.Message, "admission webhook") && denial.MatchString(status.Message)
	if !byWebhook && !apierrors.IsInvalid(err) {
		return err
	}
	var invalid Invalid
	if status.Details != nil {
		for _, cause := range status.Details.Causes {
			if cause.Field == "" || cause.Field == "<nil>" {
				if valuePrefix.MatchString(cause.Message) && !strings.Contains(cause.Message, "rules were not checked") {
					invalid = append(invalid, FieldError{Message: valuePrefix.ReplaceAllString(cause.Message, "")})
				}
				continue
			}
			e := FieldError{Field: strings.TrimPrefix(cause.Field, "spec."), Message: cause.Message}
			if parts := containerPath.FindStringSubmatch(e.Field); parts != nil {
				e.Container, e.Field = containerAt(sizing, parts[1]), parts[2]
			}
			if most := tooLong.FindStringSubmatch(cause.Message); most != nil {
				e.Message = "the " + inWords(e.Field) + " is too long: use at most " + most[1] + " characters"
			} else if !byWebhook {
				e.Message = e.Field + ": " + e.Message
			}
			e.Message = strings.TrimPrefix(e.Message, "Forbidden: ")
			invalid = append(invalid, e)
		}
	}
	if len(invalid) == 0 {
		return Invalid{{Message: denial.ReplaceAllString(status.Message, "")}}
	}
	return invalid
}

// inWords spells a plain field's name for people. A path stays as it is, so that it can be found.
func inWords(field string) string {
	if strings.ContainsAny(field, ".[") {
		return "value of " + field
	}
	return strings.ToLower(wordStart.ReplaceAllString(field, "$1 $2"))
}

// containerAt names the container that a path gives by index or by name.
func containerAt(sizing *v1alpha1.Sizing, key string) string {
	if i, err := strconv.Atoi(key); err == nil && sizing != nil && i >= 0 && i < len(sizing.Spec.Containers) {
		return sizing.Spec.Containers[i].Name
	}
	return key
}
