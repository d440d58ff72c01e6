# Questions that power-company staff ask a metrics system. Model-written and model-labelled.
# Every YAML file under this directory is merged: values/ has the pools, wordings/ each domain's templates.
#
# The template determines the intent, never the indicator. Where two fit, the one listed first wins.
# No slot: 的, 各, 哪些, 排名, 占比, 工单, 总, 平均, measure words, counts such as 台数 and 数量,
# and bare 用户, 异常, 电费 and 欠费. Unnamed 台区 and 线路 are device_type even when ranked.
domains: [电量, 台账, 线损, 配变异常, 电费, 客服]
intents: [query_rank, query_diff, query_ratio, query_list, query_total]
slots:
  - org
  - time
  - indicator
  - org_level
  - period
  - compare
  - order
  - top_n
  - operator
  - threshold
  - detail
  - voltage
  - industry
  - usage_type
  - customer_type
  - tariff_period
  - device_type
  - device_status
  - line
  - station_area
  - loss_type
  - anomaly
  - pay_channel
  - ticket_type
time_direction: past
