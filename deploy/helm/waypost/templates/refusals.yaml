{{- /* Renders nothing. Refuses values that would lose, split or expose data. */ -}}
{{- with .Values }}
{{- $authenticated := or .tokensSecret .tls.clientCaSecret }}

{{- if and (gt (int .replicas) 1) (not .postgresql.url) }}
  {{- fail "replicas: on SQLite each would have graphs of its own; set postgresql.url" }}
{{- end }}
{{- if and (or .postgresql.passwordSecret .postgresql.caSecret) (not .postgresql.url) }}
  {{- fail "postgresql.url: missing, though other postgresql values are set" }}
{{- end }}
{{- if and .postgresql.url (not (regexMatch "^postgres(ql)?://" .postgresql.url)) }}
  {{- fail "postgresql.url: must start with postgresql://" }}
{{- end }}
{{- if regexMatch "://[^/@]*:[^@]*@|password=" .postgresql.url }}
  {{- fail "postgresql.url: has a password, which the pod's spec would show; use postgresql.passwordSecret" }}
{{- end }}

{{- if not (or $authenticated .insecureNoAuth) }}
  {{- fail "tokensSecret: set it, or tls.clientCaSecret, or else insecureNoAuth" }}
{{- end }}
{{- if and $authenticated .insecureNoAuth }}
  {{- fail "insecureNoAuth: contradicts tokensSecret and tls.clientCaSecret" }}
{{- end }}
{{- if and .tls.clientCaSecret (not .tls.secret) }}
  {{- fail "tls.clientCaSecret: needs tls.secret" }}
{{- end }}
{{- if and (ne .service.type "ClusterIP") (not (and $authenticated .tls.secret)) }}
  {{- fail "service.type: reaches beyond the cluster, so it needs tls.secret and authentication" }}
{{- end }}

{{- if not (dig "limits" "memory" "" (.resources | default dict)) }}
  {{- fail "resources.limits.memory: required, since the memory budget comes from it" }}
{{- end }}
{{- range $flag, $_ := .flags }}
  {{- if regexMatch "^(store|(.*-)?listen|tls-.*|tokens-file|insecure-no-auth|drain-.*)$" $flag }}
    {{- fail (printf "flags.%s: the chart sets this flag from its other values" $flag) }}
  {{- end }}
{{- end }}
{{- end }}

{{- /* An upgrade to the other store would start empty. Only a real cluster can tell. */ -}}
{{- $other := ternary "Deployment" "StatefulSet" (empty .Values.postgresql.url) }}
{{- if lookup "apps/v1" $other .Release.Namespace (include "waypost.name" .) }}
  {{- fail "postgresql.url: this release keeps its graphs in the other store; install a new release" }}
{{- end }}
