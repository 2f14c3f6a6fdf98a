{{- define "waypost.name" -}}
{{- if contains "waypost" .Release.Name -}}
{{- .Release.Name -}}
{{- else -}}
{{- .Release.Name -}}-waypost
{{- end -}}
{{- end -}}

{{- define "waypost.labels" -}}
{app.kubernetes.io/name: waypost, app.kubernetes.io/instance: {{ quote .Release.Name }}}
{{- end -}}
