# Example Prometheus alerts for Tiltyard. They expect the scrape job to be named "tiltyard".
groups:
  - name: tiltyard
    rules:
      - alert: TiltyardDown
        expr: up{job="tiltyard"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The server does not answer."

      - alert: TiltyardRestarting
        expr: changes(process_start_time_seconds{job="tiltyard"}[30m]) > 2
        labels: {severity: critical}
        annotations:
          summary: "The server has started three times in half an hour."

      - alert: TiltyardTicksLate
        expr: histogram_quantile(0.99, rate(tiltyard_tick_lateness_seconds_bucket[5m])) > 0.025
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "More than 1% of ticks run over 25 ms late. The machine is short of processor time."

      - alert: TiltyardRelaySlow
        expr: histogram_quantile(0.99, rate(tiltyard_relay_delay_seconds_bucket[5m])) > 0.005
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "More than 1% of stock frames wait over 5 ms in the server."

      - alert: TiltyardDiskFaults
        expr: increase(tiltyard_disk_faults_total[10m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "Writes to the {{ $labels.store }} fail or are slow. What waits in memory would not survive a crash."

      - alert: TiltyardDesyncs
        expr: increase(tiltyard_desyncs_total[30m]) > 2
        labels: {severity: warning}
        annotations:
          summary: "Stock games keep falling out of step. Look at the log and the replays."

      - alert: TiltyardNearlyFull
        expr: sum without (transport, role) (tiltyard_players{transport=~"enet|web"}) > 0.9 * tiltyard_client_limit
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Over 90% of limits.clients is in use."

      - alert: TiltyardRefusingMuch
        expr: sum without (transport) (rate(tiltyard_refusals_total[5m])) > 10
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Over 10 refusals a second, for the reason {{ $labels.reason }}."

      - alert: TiltyardTokenGuessed
        expr: increase(tiltyard_admin_wrong_tokens_total[10m]) > 20
        labels: {severity: warning}
        annotations:
          summary: "Someone is trying wrong admin tokens. The log has their address."

      - alert: TiltyardDrainStuck
        expr: tiltyard_draining == 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "A drain has waited for an hour. See tiltyard ctl rooms."

      - alert: TiltyardClusterApart
        expr: tiltyard_cluster_connected == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "The node cannot reach NATS, and serves by itself."
