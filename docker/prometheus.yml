global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: shardline
    static_configs:
      - targets: ["proxy1:9633", "proxy2:9633"]
