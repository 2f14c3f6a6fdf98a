global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: waypost
    static_configs:
      - targets: ["waypost-a:7313", "waypost-b:7313"]
