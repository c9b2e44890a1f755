package kit

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"
)

// Format is a value of -o.
type Format string

// The formats. A command writes CSV and HTML itself.
const (
	FormatTable Format = "table"
	FormatWide  Format = "wide"
	FormatJSON  Format = "json"
	FormatYAML  Format = "yaml"
	FormatCSV   Format = "csv"
	FormatHTML  Format = "html"
)

// OutputFlag adds -o. The first format is the default; with none given they are table, wide, json and yaml.
func OutputFlag(cmd *cobra.Command, formats ...Format) *Format {
	if len(formats) == 0 {
		formats = []Format{FormatTable, FormatWide, FormatJSON, FormatYAML}
	}
	format := formats[0]
	ChoiceFlag(cmd, &format, "output", "o", "Output format", formats...)
	return &format
}

// IsData reports whether the format is JSON or YAML.
func (f Format) IsData() bool { return f == FormatJSON || f == FormatYAML }

// PrintData writes a value to Out as YAML if the format says so, else as JSON. Both follow the value's JSON tags.
func (e *Env) PrintData(format Format, value any) error {
	if format != FormatYAML {
		encoder := json.NewEncoder(e.Out)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(value)
	}
	text, err := yaml.Marshal(value)
	if err != nil {
		return fmt.Errorf("writing YAML: %w", err)
	}
	_, err = e.Out.Write(text)
	return err
}
