apiVersion: v1
kind: Service
metadata:
  name: {{ include "waypost.name" . }}
  labels: {{ include "waypost.labels" . }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  # With SQLite there is no other pod to send calls to, and loaded graphs answer while others load.
  publishNotReadyAddresses: {{ not .Values.postgresql.url }}
  selector: {{ include "waypost.labels" . }}
  ports:
    - { name: grpc, port: 7311, targetPort: grpc }
    {{- if .Values.http }}
    - { name: http, port: 7312, targetPort: http }
    {{- end }}
---
# An address for each pod, for proxies that balance calls and for Prometheus. The status port has no
# authentication, so it is only here, where it cannot leave the cluster.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "waypost.name" . }}-pods
  labels: {{ include "waypost.labels" . }}
spec:
  clusterIP: None
  publishNotReadyAddresses: {{ not .Values.postgresql.url }}
  selector: {{ include "waypost.labels" . }}
  ports:
    - { name: grpc, port: 7311, targetPort: grpc }
    - { name: status, port: 7313, targetPort: status }
