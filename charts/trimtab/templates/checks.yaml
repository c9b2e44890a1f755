{{- /* The operator's arguments are in its Deployment, for anyone to read, and in Git after an export. */}}
{{- range $argument := prepend (.Values.extraArgs | default list) (.Values.prometheus.url | default "") }}
{{- if regexMatch `(?i)https?://([^?]*@|[^/?@\]]*:[0-9]*[^0-9/?@][^@]*@|.*[?&][a-z_.-]*(password|passwd|secret|token|key|auth|signature)=)` (toString $argument) }}
{{- fail "an address in prometheus.url or extraArgs holds credentials, which would be written into the manifests. Take them out of it, put them in a Secret, and name that in prometheus.credentialsSecret, with prometheus.username for a password" }}
{{- end }}
{{- end }}
