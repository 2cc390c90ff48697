# For `promtool test rules`: each alert stays quiet at first, and then fires. A value is a minute.
rule_files: [../../deploy/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="tiltyard"}', values: 1x10 0x20}
    alert_rule_test:
      - {alertname: TiltyardDown, eval_time: 11m}
      - alertname: TiltyardDown
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: critical, job: tiltyard}
            exp_annotations:
              summary: "The server does not answer."

  - interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="tiltyard"}', values: 1x5 2x5 3x5 4x5}
    alert_rule_test:
      - {alertname: TiltyardRestarting, eval_time: 15m}
      - alertname: TiltyardRestarting
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical, job: tiltyard}
            exp_annotations:
              summary: "The server has started three times in half an hour."

  - interval: 1m
    input_series:
      - {series: 'tiltyard_tick_lateness_seconds_bucket{le="0.025"}', values: 0+1000x15 15900+900x15}
      - {series: 'tiltyard_tick_lateness_seconds_bucket{le="0.1"}', values: 0+1000x31}
      - {series: 'tiltyard_tick_lateness_seconds_bucket{le="+Inf"}', values: 0+1000x31}
    alert_rule_test:
      - {alertname: TiltyardTicksLate, eval_time: 15m}
      - alertname: TiltyardTicksLate
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "More than 1% of ticks run over 25 ms late. The machine is short of processor time."

  - interval: 1m
    input_series:
      - {series: 'tiltyard_relay_delay_seconds_bucket{le="0.005"}', values: 0+1000x15 15900+900x15}
      - {series: 'tiltyard_relay_delay_seconds_bucket{le="0.1"}', values: 0+1000x31}
      - {series: 'tiltyard_relay_delay_seconds_bucket{le="+Inf"}', values: 0+1000x31}
    alert_rule_test:
      - {alertname: TiltyardRelaySlow, eval_time: 15m}
      - alertname: TiltyardRelaySlow
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "More than 1% of stock frames wait over 5 ms in the server."

  - interval: 1m
    input_series:
      - {series: 'tiltyard_disk_faults_total{store="journal"}', values: 0x10 1x10}
    alert_rule_test:
      - {alertname: TiltyardDiskFaults, eval_time: 10m}
      - alertname: TiltyardDiskFaults
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: critical, store: journal}
            exp_annotations:
              summary: "Writes to the journal fail or are slow. What waits in memory would not survive a crash."

  - interval: 1m
    input_series:
      - {series: 'tiltyard_desyncs_total', values: 0x5 1x5 4x10}
    alert_rule_test:
      - {alertname: TiltyardDesyncs, eval_time: 10m}
      - alertname: TiltyardDesyncs
        eval_time: 14m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "Stock games keep falling out of step. Look at the log and the replays."

  - interval: 1m
    input_series:
      - {series: 'tiltyard_players{transport="web",role="lobby"}', values: 50x30}
      - {series: 'tiltyard_players{transport="sigs",role="playing"}', values: 50x30}
      - {series: 'tiltyard_players{transport="enet",role="playing"}', values: 10x14 45x15}
      - {series: 'tiltyard_client_limit', values: 100x30}
    alert_rule_test:
      - {alertname: TiltyardNearlyFull, eval_time: 14m}
      - alertname: TiltyardNearlyFull
        eval_time: 27m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "Over 90% of limits.clients is in use."

  - interval: 1m
    input_series:
      - {series: 'tiltyard_refusals_total{transport="web",reason="too_fast"}', values: 0+60x14 2000+1200x20}
    alert_rule_test:
      - {alertname: TiltyardRefusingMuch, eval_time: 14m}
      - alertname: TiltyardRefusingMuch
        eval_time: 32m
        exp_alerts:
          - exp_labels: {severity: warning, reason: too_fast}
            exp_annotations:
              summary: "Over 10 refusals a second, for the reason too_fast."

  - interval: 1m
    input_series:
      - {series: 'tiltyard_admin_wrong_tokens_total', values: 0x3 3x7 60+60x5}
    alert_rule_test:
      - {alertname: TiltyardTokenGuessed, eval_time: 10m}
      - alertname: TiltyardTokenGuessed
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "Someone is trying wrong admin tokens. The log has their address."

  - interval: 1m
    input_series:
      - {series: 'tiltyard_draining', values: 0x5 1x70}
    alert_rule_test:
      - {alertname: TiltyardDrainStuck, eval_time: 60m}
      - alertname: TiltyardDrainStuck
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "A drain has waited for an hour. See tiltyard ctl rooms."

  - interval: 1m
    input_series:
      - {series: 'tiltyard_cluster_connected', values: 1x10 0x20}
    alert_rule_test:
      - {alertname: TiltyardClusterApart, eval_time: 11m}
      - alertname: TiltyardClusterApart
        eval_time: 14m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "The node cannot reach NATS, and serves by itself."
