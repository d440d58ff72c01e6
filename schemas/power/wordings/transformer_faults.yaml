wordings:
  - domain: 配变异常
    intent: query_rank
    examples:
      - "{[本月](time)|}[省公司](org@province){哪个|哪家}[地市](org_level@city){的|}[配变](device_type@transformer)[负载率](indicator@rate)[最高](order@extreme){？|}"
      - "{请对|把|}[涿州](org@county)各[供电所](org_level@station){[今年](time)|}[配变](device_type@transformer)[负载率](indicator@rate)[从大到小](order@direction){排序|排列|排名|排一下}"
      - "{[这个月](time)|}[供电所](org_level)异常[配变](device_type@transformer)数 [top](order@top)[5](top_n)"
      - "{[2022年](time)|}[配变](device_type@transformer)[过载](anomaly)次数[垫底](order@edge)的{是哪个[供电所](org_level)|[单位](org_level)是哪个|[地市](org_level)有哪些|是谁}"
  - domain: 配变异常
    intent: query_diff
    examples:
      - "{嗯，|帮忙看一下|}[石家庄](org)[上周](time)[三相不平衡](anomaly)[持续时长](indicator@duration)[同比](compare){增长|下降|增加|减少|涨|降|变化}了多少"
      - "[全省](org)[这个月](time@month){的|}[低电压](anomaly)[配变](device_type@transformer)数量比[本月](time@month){多了|少了|高了|低了|高出|差}多少{？|}"
      - "{请对比|对比一下|比较一下|请比较}[全省](org)[上半年](time@quarter){和|与}[今年上半年](time@quarter)的[配变](device_type@transformer)[低电压](anomaly)次数"
      - "{请分析|请提供|}[全市](org)[去年](time)异常[配变](device_type@transformer)数{的|}[同比](compare){变化|增长|增减|}[情况](detail@state)"
  - domain: 配变异常
    intent: query_ratio
    examples:
      - "{[全省](org)[二季度](time)|[春节期间](time)[河北](org)|[保定市](org)|}[轻载](anomaly)[配变](device_type@transformer){占比是多少|占多大比重|占几成|占百分之几|占比多少}"
      - "{请统计|请计算|请提供}[石家庄](org){[本月](time)|}[三相不平衡](anomaly)[配变](device_type@transformer){的占比|所占比例|所占比重|占总量的百分比}{。|}"
      - "{[昨天](time)|}[全市](org@own)各[单位](org_level@unit)[三相不平衡](anomaly)[台区](device_type@area){的|}{占比|比例}{分别是多少|[情况](detail@state)|}"
  - domain: 配变异常
    intent: query_list
    examples:
      - "{请问|帮我查一下|}{[全省](org)[这个月](time)|[今年七月](time)[邢台](org)|[全市](org)|[今年](time)}{有哪些|都有哪些|有哪几个}[低电压](anomaly)[台区](device_type@area)"
      - "{请提供|请列出|导出|给我一份|查询|}[邯郸](org){[这个月](time)|}[三相不平衡度](indicator@rate)[低于](operator@prefix)[20%](threshold)的[变压器](device_type@transformer){的|}[名单](detail@list)"
      - "{列出|请列出|找出|筛选|列举}[全省](org){[今年](time)|}{所有|全部|}[负载率](indicator@rate)[大于](operator@prefix)[120%](threshold)的[变压器](device_type@transformer)"
  - domain: 配变异常
    intent: query_total
    examples:
      - "{请问|帮我查一下|}{[全省](org)[九月份](time)|[上周](time)[国网衡水供电公司](org)|[这个月](time)|}[配变](device_type@transformer)[不平衡度](indicator@rate)是多少{？|}"
      - "{[清河县公司](org)[近三个月](time)|[四季度](time)[本单位](org)|[石家庄](org) [近半年](time) |[过去24小时](time) [沧州](org) |[唐山](org)}[配变](device_type@transformer)[负载率](indicator@rate)"
      - "{帮我瞅瞅|给我看看|看一下|}[石家庄](org)[7月](time)[配变](device_type@transformer)[三相不平衡度](indicator@rate){咋样啊|怎么样|有多少|多少了}"
      - "{请统计|看看|}[衡水](org)[去年](time@year)[每个月](period@month){的|}[过载](anomaly)[持续时长](indicator@duration){[情况](detail@state)|}"
      - "[邢台市](org){[上月](time)|}[低电压](anomaly)[时长](indicator@duration)[大于](operator@prefix)[30分钟](threshold)的[配变](device_type@transformer){有多少|有几|一共多少|总共几}台{？|}"
