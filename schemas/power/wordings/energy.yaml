wordings:
  - domain: 电量
    intent: query_rank
    examples:
      - "{请帮我查询|想了解一下|}{[上月](time)|}[供电量](indicator)[最高](order@extreme)的[15](top_n)个[供电所](org_level){是哪些|有哪些|都有谁|}"
      - "[灵寿](org@county)[这个月](time){的|}[房地产业](industry)[用电量](indicator@consumed){排第几|排名第几|在[本省](org@province)排第几|排多少名|排名是多少}"
      - "{[秦皇岛](org@city)|}[近7天](time)[尖峰](tariff_period)[售电量](indicator@consumed)排名[前](order@position)[五](top_n){的[县区](org_level@county)|名|位的[县公司](org_level@county)|}"
      - "[正定县供电公司](org@county)各[供电所](org_level@station)[上上个月](time)[光伏用户](customer_type)[售电量](indicator@consumed){排名|排行|排名[情况](detail@state)|排行榜}"
  - domain: 电量
    intent: query_diff
    examples:
      - "{[廊坊](org)[7月](time)|[2024年](time)[全省](org)|[本月](time)|}[发电量](indicator)[环比](compare){增幅|增速|变化|增长率|涨跌|降幅|}"
      - "[上月](time)[正定](org@county)和[行唐县供电公司](org@county)的[最大负荷](indicator@load){差多少|相差多少|差距有多大|对比|哪个高}"
      - "[上月](time@month)[供电量](indicator){和|跟|与}[去年同期](time@base){相比|比}{怎么样|有什么变化|是涨了还是降了|多了还是少了|变化大吗}"
  - domain: 电量
    intent: query_ratio
    examples:
      - "[全省](org){[今年](time)|}[低压用户](customer_type)[售电量](indicator@consumed){占比|比重|比例|所占份额|占比[情况](detail@state)}"
      - "[沧州](org@city){的|}[制造业](industry)用电占[全省](org@province)的{比例|比重|多少|百分之多少|几成}"
  - domain: 电量
    intent: query_list
    examples:
      - "{[全省](org)[去年](time)|[本月](time)[国网唐山供电公司](org)|[藁城公司](org)|[上月](time)}[用电量](indicator@consumed)[不到](operator@prefix)[5000千瓦时](threshold)的[专变用户](customer_type){有哪些|是哪些|都是哪几户|都有啥}{？|}"
      - "把[邢台](org){[2024年三季度](time)|}的[售电量](indicator@consumed)[500万千瓦时](threshold)[以上](operator@suffix)的[大工业](usage_type)用户{列出来|列一下|找出来|给我导出来|筛出来}"
      - "[衡水](org) {[上个月](time)|} [上网电量](indicator@generated)[少于](operator@prefix)[1000kWh](threshold)的用户 [明细](detail@list)"
  - domain: 电量
    intent: query_total
    examples:
      - "{请统计|请提供|请查询|统计|查询|请汇总}{[本单位](org)[上月](time)|[2023年3月](time)[衡水](org)|[河北省](org)}{的|}[最大负荷](indicator)"
      - "{[全省](org)[今年](time)|[去年](time)[元氏县](org)|[石家庄市](org)|}{的|}[用电量](indicator)[情况](detail@state){怎么样|如何|咋样|}"
      - "{[近半年](time)|}[赵县](org@county)各[供电所](org_level@station){的|}[用电量](indicator){分别是多少|是多少|[情况](detail@state)|}"
      - "{[全省](org)[最近](time)|[今年](time)[石家庄供电公司](org)|[这个月](time)|}{有|一共有|共有|总共有}{多少|几}个[用电量](indicator@consumed)[1万度](threshold)[以上](operator@suffix)的[居民](usage_type)用户"
      - "[沧州市](org@city)和[石家庄](org@city)[本月](time)的[最大负荷](indicator@load){分别是多少|各是多少|各有多少}"
