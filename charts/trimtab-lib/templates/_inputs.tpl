{{/* The checked flat size of a helper's arguments, as JSON with every amount a string. */}}
{{- define "trimtab-lib.internal.flat" -}}
{{- $flat := dict -}}
{{- with .preset -}}
  {{- $flat = include "trimtab-lib.internal.preset" (toString .) | fromJson -}}
{{- end -}}
{{- $size := .size | default dict -}}
{{- if not (kindIs "map" $size) -}}
  {{- fail (printf "a flat size is a map such as {cpu: 2, memory: 4Gi}, not %s" (toJson $size)) -}}
{{- end -}}
{{- $spellings := dict "cpu" "cpu" "cpus" "cpu" "memory" "memory" "mem" "memory" "ephemeralstorage" "ephemeral-storage" "dedicatedcpu" "dedicatedCPU" -}}
{{- range $key, $value := $size -}}
  {{- if regexMatch `^(requests|limits)(\.|$)` $key -}}
    {{- fail (printf "%s: a flat size takes no requests or limits; state the limit alone, such as cpu: 2, and the request follows from the ratio" $key) -}}
  {{- end -}}
  {{- $meant := get $spellings (lower $key | replace "-" "") | default $key -}}
  {{- if ne $meant $key -}}
    {{- fail (printf "unknown key %s; did you mean %s?" $key $meant) -}}
  {{- end -}}
  {{- $text := include "trimtab-lib.internal.text" $value -}}
  {{- if $text -}}
    {{- $_ := include "trimtab-lib.internal.amount" (list $key $text) -}}
    {{- $_ := set $flat $key $text -}}
  {{- end -}}
{{- end -}}
{{- toJson $flat -}}
{{- end }}

{{/* Each series has twice the memory per CPU of the one before, and each size twice the CPU. */}}
{{- define "trimtab-lib.internal.preset" -}}
{{- $series := list "t1" "c1" "s1" "u1" "m1" -}}
{{- $sizes := list "nano" "micro" "small" "medium" "large" "xlarge" "2xlarge" "4xlarge" -}}
{{- $doubled := list 1 2 4 8 16 32 64 128 -}}
{{- $flat := dict -}}
{{- range $i, $seriesName := $series -}}
  {{- range $j, $sizeName := $sizes -}}
    {{- if eq $ (print $seriesName "." $sizeName) -}}
      {{- $cpu := include "trimtab-lib.internal.cpu" (mul 250 (index $doubled $j)) -}}
      {{- $memory := include "trimtab-lib.internal.bytes" (mul 134217728 (index $doubled $i) (index $doubled $j)) -}}
      {{- $flat = dict "cpu" $cpu "memory" $memory "ephemeral-storage" "2Gi" -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- if not $flat -}}
  {{- fail (printf "unknown preset %q; a preset is SERIES.SIZE, such as t1.nano, with the series %s and the sizes %s" . (join ", " $series) (join ", " $sizes)) -}}
{{- end -}}
{{- toJson $flat -}}
{{- end }}

{{/*
The ratios in thousandths, as JSON by resource name. Each comes from the first that has it: the call, the values
allocationRatios and global.allocationRatios, the cluster's Settings, the defaults.
*/}}
{{- define "trimtab-lib.internal.ratios" -}}
{{- if not (and .context .context.Capabilities) -}}
  {{- fail `pass the root context, as in (dict "context" $ "size" .Values.resources)` -}}
{{- end -}}
{{- $names := dict "cpu" "cpu" "memory" "memory" "ephemeralStorage" "ephemeral-storage" -}}
{{- $values := .context.Values -}}
{{- $given := dict -}}
{{- range $source := list ($values.global | default dict).allocationRatios $values.allocationRatios .ratios -}}
  {{- range $field, $value := $source | default dict -}}
    {{- if not (hasKey $names $field) -}}
      {{- fail (printf "unknown allocation ratio %s; the ratios are cpu, memory and ephemeralStorage" $field) -}}
    {{- end -}}
    {{- with include "trimtab-lib.internal.text" $value -}}
      {{- $_ := set $given $field . -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- $stored := dict -}}
{{- if and (lt (len $given) (len $names)) (.context.Capabilities.APIVersions.Has "trimtab.dev/v1alpha1/Settings") -}}
  {{- $stored = lookup "trimtab.dev/v1alpha1" "Settings" "" "default" | dig "spec" "allocationRatios" dict -}}
{{- end -}}
{{- $ratios := dict -}}
{{- range $field, $fallback := dict "cpu" "10" "memory" "1" "ephemeralStorage" "40" -}}
  {{- $text := coalesce (get $given $field) (include "trimtab-lib.internal.text" (get $stored $field)) $fallback -}}
  {{- if not (regexMatch `^-?[0-9]{1,12}(\.[0-9]{1,12})?[mk]?$` $text) -}}
    {{- fail (printf "allocationRatios.%s: %q is not a ratio; write a number such as 10 or 1.5" $field $text) -}}
  {{- end -}}
  {{- $ratio := 0 -}}
  {{- if not (hasPrefix "-" $text) -}}
    {{- $ratio = include "trimtab-lib.internal.scaled" (list $field $text 3) | atoi -}}
  {{- end -}}
  {{- if or (lt $ratio 1000) (gt $ratio 1000000) -}}
    {{- fail (printf "allocationRatios.%s: a ratio must be from 1 to 1000, since request = limit / ratio; this one is %s" $field $text) -}}
  {{- end -}}
  {{- $_ := set $ratios (get $names $field) (toString $ratio) -}}
{{- end -}}
{{- toJson $ratios -}}
{{- end }}
