# A schema to start from: questions about a chain of shops. Model-written and model-labelled.
# Try it:  aug replace --schema schema.yaml -n 20 -o -

# Each list is optional. Where it is given, a name outside it is an error.
domains: [销售, 库存]
intents: [query_total, query_rank, query_list, query_diff]
slots: [city, shop, time, metric, order, top_n, operator, threshold]

# An entry is a plain value, or a block of values that share settings.
values:
  city: [杭州, 南京, 成都]
  shop:
    # parent: in a question that also names a city, the shop is one of that city's.
    - {parent: 杭州, values: [西湖店, 滨江店]}
    - {parent: 南京, values: [鼓楼店, 江宁店]}
    - {parent: 成都, values: [锦江店, 武侯店]}
  metric:
    # domain: used only there. units: those a threshold on it may have. weight: 1 unless given.
    - {domain: 销售, units: [元], weight: 3, values: [销售额]}
    # canonical: these are other names for it.
    - {domain: 销售, units: [元], canonical: 销售额, values: [营业额, 流水]}
    - {domain: 销售, units: ["%"], values: [毛利率, 退货率]}
    - {domain: 库存, units: [件], values: [库存量, 到货量]}
    - {domain: 库存, units: ["%"], values: [缺货率]}
  order:
    # group: values that are interchangeable at a template position.
    - {group: extreme, values: [最高, 最低]}
    - {group: position, values: [前, 后, 倒数]}
  operator: [超过, 低于, 不到]
  time: [昨天, 上周, 上个月, 3月, 6月, 去年]
  top_n: [3, 5, 十]
  threshold: [5000元, 10万元, 5%, 20%, 100件, 五百件]

# These slots also get values from a grammar, in the style of their listed ones.
grammars: {time: time, top_n: number, threshold: quantity}

# Where a date with no year lies: past, future or current. Inferred from the seeds if omitted.
time_direction: past

# [value](slot)        any value that the domain allows
# [value](slot@group)  a value of that group
# [value](slot!)       never replaced
# {a|b|}               a, b or nothing
wordings:
  - domain: 销售
    intent: query_total
    examples:
      - "{请问|帮我查下|}[杭州](city)[西湖店](shop)[上个月](time)的[销售额](metric){是多少|}"
      - "从[3月](time)到[6月](time)[南京](city)的[流水](metric){有多少|怎么样}"
  - domain: 销售
    intent: query_rank
    examples:
      - "{[上周](time)|}[毛利率](metric)[最高](order@extreme)的是哪家店"
      - "[成都](city)[销售额](metric)排[前](order@position)[5](top_n){名|位}的门店"
  - domain: 销售
    intent: query_diff
    examples:
      - "[鼓楼店](shop)的[营业额](metric)比[去年同期](time!){多了多少|涨了吗}"
  - domain: 库存
    intent: query_list
    examples:
      - "{[杭州](city)|}哪些门店[库存量](metric)[低于](operator)[100件](threshold)"
  - domain: 库存
    intent: query_diff
    examples:
      - "[锦江店](shop){和|跟}[武侯店](shop)[昨天](time)的[到货量](metric)差多少"
