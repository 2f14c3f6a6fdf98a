{{- /* A budget for a lone pod would either do nothing or block every drain of its node. */ -}}
{{- if gt (int .Values.replicas) 1 }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "waypost.name" . }}
  labels: {{ include "waypost.labels" . }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{ include "waypost.labels" . }}
{{- end }}
