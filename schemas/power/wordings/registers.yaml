wordings:
  - domain: 台账
    intent: query_rank
    examples:
      - "{[5月份](time)|}[衡水](org@city){哪个|哪家}[县公司](org_level@county){的|}[采集终端](device_type@meter)数量[最高](order@extreme){？|}"
      - "{请对|把|}[本单位](org@own)各[单位](org_level@unit){[去年](time)|}[配电变压器](device_type@transformer)[容量](indicator@capacity)[从高到低](order@direction){排序|排列|排名|排一下}"
      - "{[这个月](time)|}[区县](org_level)[电能表](device_type@meter)数量 [TOP](order@top)[三](top_n)"
      - "{[今年](time)|}[高压用户](customer_type)数量[垫底](order@edge)的{是哪个[供电所](org_level)|[县公司](org_level)是哪个|[地区](org_level)有哪些|是谁}"
  - domain: 台账
    intent: query_diff
    examples:
      - "{帮我看看|麻烦查下|}[沧州公司](org)[这个月](time)[配变](device_type@transformer)[运行年限](indicator@age)[同比](compare){增长|下降|增加|减少|涨|降|变化}了多少"
      - "[全市](org)[八月份](time@month){的|}[采集终端](device_type@meter)数量比[上月](time@month){多了|少了|高了|低了|高出|差}多少{？|}"
      - "{请对比|对比一下|比较一下|请比较}[邯郸](org)[这个月](time@month){和|与}[上月](time@month)的[光伏用户](customer_type)数量"
      - "{请分析|请提供|}[全省](org)[2025年](time)[配变](device_type@transformer)[铭牌容量](indicator@capacity){的|}[同比](compare){变化|增长|增减|}[情况](detail@state)"
  - domain: 台账
    intent: query_ratio
    examples:
      - "我想问下{[西柏坡供电所](org)[去年](time)|[四季度](time)[本单位](org)|[保定](org)|[过去24小时](time)}[退役](device_status)[变压器](device_type){占比是多少|占多大比重|占几成|占百分之几|占比多少}"
      - "{请统计|请计算|请提供}[全公司](org){[上月](time)|}[低压用户](customer_type)数量{的占比|所占比例|所占比重|占总量的百分比}{。|}"
      - "{[上个月](time)|}[石家庄](org@city)各[单位](org_level@unit)[光伏用户](customer_type)数量{的|}{占比|比例}{分别是多少|[情况](detail@state)|}"
  - domain: 台账
    intent: query_list
    examples:
      - "{问一下|看下|}{[石家庄公司](org)[今年](time)|[本月](time)[南因供电所](org)|[唐山](org)}{有哪些|都有哪些|有哪几台}[运行年限](indicator@age)[不到](operator@prefix)[8年](threshold)的[配变](device_type@transformer)"
      - "{请提供|请列出|导出|给我一份|查询|}[我们公司](org){[上周](time)|}[在运](device_status)[配变](device_type@transformer){的|}[明细](detail@list)"
      - "{列出|请列出|找出|筛选|列举}[邢台](org){[上周](time)|}{所有|全部|}[在运](device_status)[主变](device_type@transformer)"
  - domain: 台账
    intent: query_total
    examples:
      - "{问一下|看下|}{[咱们所](org)[上月](time)|[本月](time)[市公司](org)|[全市](org)|[今年](time)}[居民](usage_type)[用户数](indicator@customers)是多少{？|}"
      - "{[邯郸供电公司](org)[上个月](time)|[去年](time)[全公司](org)|[全省](org) [这个月](time) |[昨天](time) [邢台](org) |[石家庄](org)}[用户数](indicator@customers)"
      - "{帮我瞅瞅|给我看看|看一下|}[全省](org)[上月](time)[10kV](voltage)[线路长度](indicator@length){咋样啊|怎么样|有多少|多少了}"
      - "{请统计|看看|}[河西供电所](org)[今年](time@year)[按月](period@month){的|}[农村居民](usage_type)[用户数](indicator@customers){[情况](detail@state)|}"
      - "[涿州](org){[上月](time)|}[10kV](voltage)[线路](device_type@line){有多少|有几|一共多少|总共几}条{？|}"
