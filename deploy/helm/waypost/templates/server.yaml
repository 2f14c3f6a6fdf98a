{{- $name := include "waypost.name" . }}
{{- $labels := include "waypost.labels" . }}
{{- with .Values }}
{{- $secrets := dict "tokens" .tokensSecret "tls" .tls.secret "client-ca" .tls.clientCaSecret "store-ca" .postgresql.caSecret }}
apiVersion: apps/v1
kind: {{ if .postgresql.url }}Deployment{{ else }}StatefulSet{{ end }}
metadata:
  name: {{ $name }}
  labels: {{ $labels }}
spec:
  replicas: {{ .replicas }}
  selector:
    matchLabels: {{ $labels }}
  {{- if .postgresql.url }}
  progressDeadlineSeconds: {{ .startupSeconds }}
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  {{- else }}
  serviceName: {{ $name }}-pods
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .sqlite.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: { storage: {{ quote .sqlite.size }} }
  {{- end }}
  template:
    metadata:
      labels: {{ $labels }}
      annotations: {{ dict "prometheus.io/scrape" "true" "prometheus.io/port" "7313" | merge (deepCopy .podAnnotations) | toJson }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # They would add WAYPOST_ variables.
      terminationGracePeriodSeconds: {{ add .drainDelaySeconds .drainTimeoutSeconds 5 }}
      nodeSelector: {{ toJson .nodeSelector }}
      tolerations: {{ toJson .tolerations }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{ $labels }}
      imagePullSecrets:
        {{- range .image.pullSecrets }}
        - name: {{ quote . }}
        {{- end }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: waypost
          image: {{ required "image.repository: required" .image.repository }}:{{ .image.tag | default $.Chart.AppVersion }}
          args:
            - --listen=0.0.0.0:7311
            - --status-listen=0.0.0.0:7313
            - {{ print "--store=" (.postgresql.url | default "/data/store") | quote }}
            - --drain-delay={{ .drainDelaySeconds }}
            - --drain-timeout={{ .drainTimeoutSeconds }}
            {{- if .http }}
            - --http-listen=0.0.0.0:7312
            {{- $qualified := print $name "." $.Release.Namespace }}
            - --http-allow-host={{ $name }},{{ $qualified }},{{ $qualified }}.svc,{{ $qualified }}.svc.cluster.local
            {{- end }}
            {{- if .tokensSecret }}
            - --tokens-file=/secrets/tokens/tokens
            {{- end }}
            {{- if .tls.secret }}
            - --tls-cert=/secrets/tls/tls.crt
            - --tls-key=/secrets/tls/tls.key
            {{- end }}
            {{- if .tls.clientCaSecret }}
            - --tls-client-ca=/secrets/client-ca/ca.crt
            {{- end }}
            {{- if .insecureNoAuth }}
            - --insecure-no-auth
            {{- end }}
            {{- range $flag, $value := .flags }}
            - {{ print "--" $flag "=" (ternary $value (toJson $value) (kindIs "string" $value)) | quote }}
            {{- end }}
          env:
            {{- with .postgresql.passwordSecret }}
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef: { name: {{ quote . }}, key: password }
            {{- end }}
            {{- if .postgresql.caSecret }}
            - { name: PGSSLMODE, value: verify-full }
            - { name: PGSSLROOTCERT, value: /secrets/store-ca/ca.crt }
            {{- end }}
          ports:
            - { name: grpc, containerPort: 7311 }
            {{- if .http }}
            - { name: http, containerPort: 7312 }
            {{- end }}
            - { name: status, containerPort: 7313 }
          # /healthz answers while graphs load, so a long start needs no probe of its own.
          livenessProbe:
            httpGet: { path: /healthz, port: status }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: status }
            periodSeconds: 2
            timeoutSeconds: 2
          resources: {{ toJson .resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            {{- if not .postgresql.url }}
            - { name: data, mountPath: /data }
            {{- end }}
            {{- range $volume, $secret := $secrets }}{{ if $secret }}
            - { name: {{ $volume }}, mountPath: /secrets/{{ $volume }}, readOnly: true }
            {{- end }}{{ end }}
      volumes:
        {{- range $volume, $secret := $secrets }}{{ if $secret }}
        - name: {{ $volume }}
          secret: { secretName: {{ quote $secret }}, defaultMode: 288 } # 0440
        {{- end }}{{ end }}
{{- end }}
