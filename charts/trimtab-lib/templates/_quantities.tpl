{{/* All arithmetic is on 64-bit integers, in millicores and bytes: floating point would round differently from Trimtab. */}}

{{/* A value as text, empty for null. Helm holds numbers as floats, which toString would give an exponent. */}}
{{- define "trimtab-lib.internal.text" -}}
{{- if kindIs "string" . -}}
  {{- trim . -}}
{{- else if not (kindIs "invalid" .) -}}
  {{- toJson . -}}
{{- end -}}
{{- end }}

{{/* Takes a list of a key and a quantity. Gives millicores for CPU, else whole units, rounded up. */}}
{{- define "trimtab-lib.internal.amount" -}}
{{- $key := first . -}}
{{- $text := last . -}}
{{- if has $key (list "cpu" "dedicatedCPU") -}}
  {{- $unit := regexFind `[A-Za-z]+$` $text -}}
  {{- if and $unit (ne $unit "m") (regexMatch `^[0-9.]` $text) -}}
    {{- fail (printf "%s: %q: %s is not a unit of CPU; write it like 250m or 1.5" $key $text $unit) -}}
  {{- end -}}
  {{- include "trimtab-lib.internal.scaled" (list $key $text 3) -}}
{{- else -}}
  {{- include "trimtab-lib.internal.scaled" (list $key $text 0) -}}
{{- end -}}
{{- end }}

{{/* Takes a list of a key, a quantity and a power of ten. Gives the quantity times that power, rounded up. */}}
{{- define "trimtab-lib.internal.scaled" -}}
{{- $key := index . 0 -}}
{{- $text := index . 1 -}}
{{- $number := regexFind `^\+?([0-9]+\.?[0-9]*|\.[0-9]+)` $text -}}
{{- $suffix := trimPrefix $number $text -}}
{{- $decimal := dict "n" -9 "u" -6 "m" -3 "" 0 "k" 3 "M" 6 "G" 9 "T" 12 "P" 15 "E" 18 -}}
{{- $binary := dict "Ki" 1024 "Mi" 1048576 "Gi" 1073741824 "Ti" 1099511627776 "Pi" 1125899906842624 -}}
{{- $shift := index . 2 -}}
{{- $factor := 1 -}}
{{- if hasPrefix "-" $text -}}
  {{- fail (printf "%s: %q: the amount must be above zero" $key $text) -}}
{{- else if or (not $number) (gt (len $text) 32) -}}
  {{- fail (printf "%s: %q is not an amount; write it like 250m or 512Mi" $key $text) -}}
{{- else if hasPrefix "," $suffix -}}
  {{- fail (printf "%s: %q has a comma; use a point for decimals, and nothing between thousands" $key $text) -}}
{{- else if hasKey $decimal $suffix -}}
  {{- $shift = add $shift (get $decimal $suffix) -}}
{{- else if hasKey $binary $suffix -}}
  {{- $factor = get $binary $suffix -}}
{{- else if regexMatch `^[eE][-+]?[0-9]{1,2}$` $suffix -}}
  {{- $shift = add $shift (substr 1 -1 $suffix | atoi) -}}
{{- else if eq $suffix "Ei" -}}
  {{- $shift = 18 -}}
{{- else -}}
  {{- fail (printf "%s: %q: %s is not a unit of memory; write it like 512Mi or 2Gi" $key $text $suffix) -}}
{{- end -}}
{{- /* Move the decimal point within the digits, padded with zeros on both sides. */ -}}
{{- $parts := trimPrefix "+" $number | splitList "." -}}
{{- $padding := repeat (int (max $shift (sub 0 $shift))) "0" -}}
{{- $digits := print $padding (join "" $parts) $padding -}}
{{- $point := add (len $padding) (len (first $parts)) $shift | int -}}
{{- $whole := regexReplaceAll `^0+` (substr 0 $point $digits) "" -}}
{{- if or (gt (len $whole) 16) (ge (atoi $whole) (div 4503599627370496 $factor)) -}}
  {{- fail (printf "%s: %q is more than any machine has" $key $text) -}}
{{- end -}}
{{- $fraction := 0 -}}
{{- range substr $point -1 $digits | splitList "" | reverse -}}
  {{- $fraction = div (add (mul (atoi .) $factor) $fraction 9) 10 -}}
{{- end -}}
{{- add (mul (atoi $whole) $factor) $fraction -}}
{{- end }}

{{/* Takes a list of a key, its limit and the ratios. CPU rounds up; the others round down, though never to zero. */}}
{{- define "trimtab-lib.internal.request" -}}
{{- $key := index . 0 -}}
{{- $ratio := get (index . 2) $key | default "1000" | atoi -}}
{{- $limit := include "trimtab-lib.internal.amount" (list $key (index . 1)) | atoi -}}
{{- if eq $key "cpu" -}}
  {{- include "trimtab-lib.internal.cpu" (div (add (mul $limit 1000) $ratio -1) $ratio) -}}
{{- else if eq $ratio 1000 -}}
  {{- index . 1 -}}
{{- else -}}
  {{- include "trimtab-lib.internal.bytes" (max (div (mul $limit 1000) $ratio) (min $limit 1)) -}}
{{- end -}}
{{- end }}

{{/* Spells millicores. */}}
{{- define "trimtab-lib.internal.cpu" -}}
{{- if mod . 1000 -}}{{ . }}m{{- else -}}{{ div . 1000 }}{{- end -}}
{{- end }}

{{/* Spells bytes with the largest binary suffix that loses nothing. */}}
{{- define "trimtab-lib.internal.bytes" -}}
{{- $number := . -}}
{{- $suffix := "" -}}
{{- range list "Ki" "Mi" "Gi" "Ti" -}}
  {{- if and $number (not (mod $number 1024)) -}}
    {{- $number = div $number 1024 -}}
    {{- $suffix = . -}}
  {{- end -}}
{{- end -}}
{{- $number }}{{ $suffix -}}
{{- end }}
