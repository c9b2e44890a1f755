{{/*
Each helper takes a dict:
  context  the root context, $
  size     a flat size such as {cpu: 2, memory: 4Gi}; optional
  preset   a preset such as s1.small, which fills in what size lacks; optional
  ratios   allocation ratios for this call alone; optional
*/}}

{{/* A container's requests and limits, as YAML. */}}
{{- define "trimtab-lib.resources" -}}
{{- $flat := include "trimtab-lib.internal.flat" . | fromJson -}}
{{- if hasKey $flat "dedicatedCPU" -}}
  {{- fail "dedicatedCPU belongs in a quota; for a container with pinned cores, use a CPU ratio of 1" -}}
{{- end -}}
{{- if $flat -}}
  {{- $ratios := include "trimtab-lib.internal.ratios" . | fromJson -}}
  {{- $requests := dict -}}
  {{- range $key, $limit := $flat -}}
    {{- $_ := set $requests $key (include "trimtab-lib.internal.request" (list $key $limit $ratios)) -}}
  {{- end -}}
  {{- dict "requests" $requests "limits" $flat | toYaml -}}
{{- else -}}
  {}
{{- end -}}
{{- end }}

{{/* The flat size itself, with what it lacks filled in from the preset, as YAML. */}}
{{- define "trimtab-lib.preset" -}}
{{- include "trimtab-lib.internal.flat" . | fromJson | toYaml -}}
{{- end }}

{{/* The hard limits of a ResourceQuota, as YAML. */}}
{{- define "trimtab-lib.quota" -}}
{{- $flat := include "trimtab-lib.internal.flat" . | fromJson -}}
{{- $ratios := include "trimtab-lib.internal.ratios" . | fromJson -}}
{{- $counts := list "pods" "services" "services.loadbalancers" "services.nodeports" "secrets" "configmaps" "persistentvolumeclaims" "replicationcontrollers" "resourcequotas" -}}
{{- $hard := dict -}}
{{- range $key, $amount := omit $flat "dedicatedCPU" -}}
  {{- if or (has $key $counts) (regexMatch `^count/|\.(storageclass\.storage|deviceclass\.resource)\.k8s\.io/` $key) -}}
    {{- $_ := set $hard $key $amount -}}
  {{- else if or (eq $key "storage") (hasPrefix "hugepages-" $key) -}}
    {{- $_ := set $hard (print "requests." $key) $amount -}}
  {{- else -}}
    {{- $_ := set $hard (print "requests." $key) (include "trimtab-lib.internal.request" (list $key $amount $ratios)) -}}
    {{- $_ := set $hard (print "limits." $key) $amount -}}
  {{- end -}}
{{- end -}}
{{- with $flat.dedicatedCPU -}}
  {{- $dedicated := include "trimtab-lib.internal.amount" (list "dedicatedCPU" .) | atoi -}}
  {{- range $key := list "requests.cpu" "limits.cpu" -}}
    {{- $shared := include "trimtab-lib.internal.amount" (list "cpu" (get $hard $key | default "0")) | atoi -}}
    {{- $_ := set $hard $key (include "trimtab-lib.internal.cpu" (add $shared $dedicated)) -}}
  {{- end -}}
{{- end -}}
{{- toYaml $hard -}}
{{- end }}

{{/* The JVM's -Xms and -Xmx flags. */}}
{{- define "trimtab-lib.heap" -}}
{{- $resources := include "trimtab-lib.resources" . | fromYaml -}}
{{- $memory := dig "limits" "memory" "0" $resources -}}
{{- $limit := include "trimtab-lib.internal.amount" (list "memory" $memory) | atoi -}}
{{- if not $limit -}}
  {{- fail "a heap needs memory; give memory or a preset" -}}
{{- end -}}
{{- $request := include "trimtab-lib.internal.amount" (list "memory" $resources.requests.memory) | atoi -}}
{{- $most := div (div (mul $limit 3) 4) 1048576 -}}
{{- if not $most -}}
  {{- fail (printf "memory: %s leaves less than 1Mi for a heap" $memory) -}}
{{- end -}}
{{- printf "-Xms%dm -Xmx%dm" (div (min $request (div $limit 4)) 1048576) $most -}}
{{- end }}

{{/* A VerticalPodAutoscaler's minAllowed and maxAllowed, as YAML. In place of size and preset it takes min, max, minPreset and maxPreset. */}}
{{- define "trimtab-lib.vpaBounds" -}}
{{- $ratios := include "trimtab-lib.internal.ratios" . | fromJson -}}
{{- $min := include "trimtab-lib.internal.flat" (dict "size" .min "preset" .minPreset) | fromJson -}}
{{- $max := include "trimtab-lib.internal.flat" (dict "size" .max "preset" .maxPreset) | fromJson -}}
{{- range $key := list "cpu" "memory" -}}
  {{- if and (hasKey $min $key) (hasKey $max $key) -}}
    {{- if gt (include "trimtab-lib.internal.amount" (list $key (get $min $key)) | atoi) (include "trimtab-lib.internal.amount" (list $key (get $max $key)) | atoi) -}}
      {{- fail (printf "%s: min %s is above max %s" $key (get $min $key) (get $max $key)) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- $bounds := dict -}}
{{- range $field, $flat := dict "minAllowed" $min "maxAllowed" $max -}}
  {{- $requests := dict -}}
  {{- range $key, $limit := pick $flat "cpu" "memory" -}}
    {{- $_ := set $requests $key (include "trimtab-lib.internal.request" (list $key $limit $ratios)) -}}
    {{- $_ := set $bounds $field $requests -}}
  {{- end -}}
{{- end -}}
{{- toYaml $bounds -}}
{{- end }}
