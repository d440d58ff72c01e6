# Query modifiers. The values of a group are interchangeable at a template position.
values:
  order:
    - {group: extreme, weight: 8, values: [最高]}
    - {group: extreme, weight: 5, values: [最低]}
    - {group: extreme, weight: 2, values: [最大]}
    - {group: extreme, weight: 0.8, values: [最小]}
    - {group: count, weight: 4, values: [最多]}
    - {group: count, weight: 1.5, values: [最少]}
    - {group: size, values: [最大, 最小]}
    - {group: length, weight: 4, values: [最长]}
    - {group: length, values: [最短]}
    - {group: duration, weight: 4, values: [最长]}
    - {group: duration, values: [最短, 最久]}
    - {group: speed, weight: 3, values: [最快]}
    - {group: speed, values: [最慢]}
    - {group: quality, weight: 3, values: [最差, 最好]}
    - {group: quality, weight: 0.4, values: [最优, 最佳]}
    - {group: severity, weight: 4, values: [最严重]}
    - {group: severity, weight: 0.7, values: [最厉害, 最频繁, 最突出, 最明显]}
    - {group: position, weight: 6, values: [前]}
    - {group: position, weight: 2, values: [后, 倒数]}
    - {group: position, weight: 0.4, values: [最后]}
    - {group: top, weight: 2, values: [top, TOP]}
    - {group: top, values: [Top]}
    - {group: direction, weight: 6, values: [从高到低]}
    - {group: direction, weight: 2, values: [从低到高, 降序, 升序, 从大到小, 由高到低]}
    - group: direction
      weight: 0.7
      values: [从小到大, 从多到少, 从少到多, 由低到高, 由大到小, 由多到少, 倒序, 从高往低, 由高至低]
    - {group: edge, weight: 5, values: [垫底]}
    - {group: edge, weight: 2, values: [靠前, 靠后]}
    - {group: edge, weight: 0.6, values: [最靠前, 最靠后, 领先]}
  top_n:
    - {weight: 6, values: ["10", "5", "3", 十, 五, 三]}
    - values: ["20", "8", "6", "15", 二十, 八, 六, 四, "4", "7", "30", "50",
        "100", 十五, 九, "12"]
  operator:
    - {group: prefix, weight: 10, values: [超过]}
    - {group: prefix, weight: 5, values: [大于, 低于, 高于]}
    - {group: prefix, weight: 2, values: [小于, 不足, 不到, 超, 少于]}
    - group: prefix
      weight: 0.7
      values: [超出, 多于, 不低于, 不超过, 不少于, 不高于, 达到, 大于等于, 小于等于, 未达到, 不满, 高过]
    - {group: suffix, weight: 8, values: [以上]}
    - {group: suffix, weight: 3, values: [以下]}
    - {group: suffix, weight: 0.7, values: [以内, 及以上, 及以下]}
  threshold:
    - domain: 线损
      group: percent
      weight: 2
      values: ["5%", "6%", "7%", "8%", "10%", "3%", "4%", "12%", "15%",
        "20%", "7.5%", "4.5%", "2%", 百分之十, 百分之八]
    - domain: 配变异常
      group: percent
      weight: 2
      values: ["80%", "100%", "70%", "90%", "120%", "85%", "60%", "50%",
        "30%", "25%", "20%", "15%", 百分之八十]
    - domain: [电费, 客服, 台账]
      group: percent
      weight: 2
      values: ["90%", "95%", "98%", "99%", "100%", "85%", "80%", "99.5%",
        "96%", 百分之九十, 百分之九十五]
    - domain: 电量
      group: percent
      values: ["10%", "20%", "5%", "30%", "50%", "60%", "15%", 百分之二十]
    - domain: [电量, 线损]
      group: energy
      values: [100万千瓦时, 50万千瓦时, 10万千瓦时, 500万千瓦时, 1000万千瓦时, 1亿千瓦时, 2.5亿千瓦时,
        5000千瓦时, 2000千瓦时, 1万度, 10万度, 100万度, 500度, 3000度, 一万度, 五千度, 1000kWh,
        20万kWh]
    - domain: 电量
      group: power
      values: [500千瓦, 1000千瓦, 5000kW, 800kW, 10万千瓦, 100万千瓦, 50MW, 20兆瓦]
    - domain: 电费
      group: money
      values: [5000元, 1000元, 500元, 2000元, 100元, 1万元, 5万元, 10万元, 50万元, 100万元,
        1亿元, 一万元, 五千元, 十万元, 1万, 10万, 一千块, 500块]
    - {domain: 电费, group: price, values: [0.5元/千瓦时, 0.6元/千瓦时, 0.65元/度]}
    - domain: 台账
      group: years
      values: [15年, 20年, 10年, 8年, 5年, 30年, 25年, 十年, 二十年, 十五年, 八年]
    - domain: 台账
      group: capacity
      values: [400kVA, 630kVA, 315kVA, 200kVA, 100kVA, 1000kVA, 800KVA,
        400千伏安, 315千伏安, 1000千伏安, 50MVA]
    - domain: 台账
      group: length
      values: [10公里, 15公里, 20公里, 5公里, 30千米, 50km, 8km, 500米, 十公里]
    - {domain: 台账, group: customers, values: [100户, 200户, 500户, 1000户, 50户, 1万户, 三百户]}
    - domain: [配变异常, 客服]
      group: duration
      values: [2小时, 4小时, 24小时, 48小时, 1小时, 8小时, 12小时, 两小时, 3个小时, 两个小时, 30分钟,
        45分钟, 90分钟, 3天, 5天, 7天, 三天]
    - {domain: 客服, group: duration, values: [3个工作日, 5个工作日]}
    - {domain: [配变异常, 客服, 电费], group: times, values: [3次, 5次, 10次, 2次, 三次, 两次, 五次, 20次]}
    - {domain: 客服, group: tickets, values: [10件, 20件, 50件, 100件, 5件, 十件, 30单, 200张]}
    - {domain: [配变异常, 台账], group: devices, values: [10台, 20台, 5台, 50台, 100台, 十台]}
    - {domain: 电费, group: overdue, values: [3个月, 6个月, 两个月, 半年, 30天, 90天, 一年]}
    - {domain: 电费, group: payments, values: [100笔, 1000笔, 500笔, 1万笔]}
  detail:
    - {group: state, values: [情况]}
    - {group: list, weight: 6, values: [明细, 名单, 清单]}
    - {group: list, weight: 3, values: [列表, 详情]}
    - {group: list, weight: 0.4, values: [明细表, 详单, 详细信息, 一览表]}
grammars:
  top_n: number
  threshold: quantity
