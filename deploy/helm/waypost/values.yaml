image:
  repository: "" # Required: where you pushed the image.
  tag: "" # Empty: the chart's appVersion.
  pullSecrets: [] # Names of Secrets.

replicas: 1 # More than one needs PostgreSQL.

# Without a URL, graphs are kept in SQLite, on a volume that outlives the release.
postgresql:
  url: "" # postgresql://USER@HOST/DATABASE, with no password.
  passwordSecret: "" # A Secret with the key `password`.
  caSecret: "" # A Secret with `ca.crt`. The database's certificate must then match it and the host.
sqlite:
  size: 10Gi
  storageClass: "" # Empty: the default. It must not be a network file system.

# One of tokensSecret, tls.clientCaSecret and insecureNoAuth is required.
tokensSecret: "" # A Secret with the key `tokens`.
tls:
  secret: "" # A Secret with `tls.crt` and `tls.key`.
  clientCaSecret: "" # A Secret with `ca.crt`, by which callers' certificates must be signed.
insecureNoAuth: false # Lets whoever reaches the pods read, change and delete every graph.

service:
  type: ClusterIP # Any other needs TLS and authentication.
  annotations: {}
http: false # Also serves JSON over HTTP on port 7312.

# The server's memory budget is 80% of the limit.
resources:
  requests: { cpu: 1, memory: 2Gi }
  limits: { memory: 2Gi }

startupSeconds: 600 # How long a rollout waits for a pod to load its graphs.
drainDelaySeconds: 5 # How long a pod serves on after it turns unready.
drainTimeoutSeconds: 10 # How long open calls then get.

# Other flags of the server, such as {threads: 4, serve-prefix: "eu/"}. Lists are comma-separated.
flags: {}

podAnnotations: {}
nodeSelector: {}
tolerations: []
