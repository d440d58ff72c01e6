wordings:
  - domain: 客服
    intent: query_rank
    examples:
      - "{[上月](time)|}[本单位](org@own){哪个|哪家}[单位](org_level@unit){的|}[投诉](ticket_type)工单数量[最低](order@extreme){？|}"
      - "{请对|把|}[廊坊](org@city)各[供电所](org_level@station){[这个月](time)|}工单[满意率](indicator@rate)[由高到低](order@direction){排序|排列|排名|排一下}"
      - "{[三月份](time)|}[供电所](org_level)[办结率](indicator) [top](order@top)[十](top_n)"
      - "{[本周](time)|}工单[处理时长](indicator@duration)[垫底](order@edge)的{是哪个[供电所](org_level)|[地市](org_level)是哪个|[县公司](org_level)有哪些|是谁}"
  - domain: 客服
    intent: query_diff
    examples:
      - "{帮我看看|麻烦查下|}[全省](org)[近30天](time)[举报](ticket_type)工单量[环比](compare){增长|下降|增加|减少|涨|降|变化}了多少"
      - "[本公司](org)[十一月份](time@month){的|}[表扬](ticket_type)件数比[上个月](time@month){多了|少了|高了|低了|高出|差}多少{？|}"
      - "{请对比|对比一下|比较一下|请比较}[邯郸](org)[2023年3月](time@month){和|与}[上个月](time@month)的[满意率](indicator@rate)"
      - "{请分析|请提供|}[高邑](org)[今年](time)工单[满意率](indicator@rate){的|}[同比](compare){变化|增长|增减|}[情况](detail@state)"
  - domain: 客服
    intent: query_ratio
    examples:
      - "{[我们公司](org)[上月](time)|[去年](time)[全市](org)|[上个月](time)|}[服务申请](ticket_type){占比是多少|占多大比重|占几成|占百分之几|占比多少}"
      - "{请统计|请计算|请提供}[黄骅](org){[本季度](time)|}[举报](ticket_type)工单{的占比|所占比例|所占比重|占总量的百分比}{。|}"
      - "{[去年](time)|}[全省](org@province)各[地市](org_level@city)[建议](ticket_type){的|}{占比|比例}{分别是多少|[情况](detail@state)|}"
  - domain: 客服
    intent: query_list
    examples:
      - "{查一下|我想知道|}{[本单位](org)[今年3月](time)|[今年](time)[承德](org)|[1到6月](time)|}{有哪些|都有哪些|有哪几条}未办结的[举报](ticket_type)工单"
      - "{请提供|请列出|导出|给我一份|查询|}[临洺关供电所](org){[今年](time)|}[低压用户](customer_type)[意见](ticket_type)工单{的|}[名单](detail@list)"
      - "{列出|请列出|找出|筛选|列举}[曲阳县](org){[本月](time)|}{所有|全部|}[处理时长](indicator@duration)[低于](operator@prefix)[5个工作日](threshold)的工单"
  - domain: 客服
    intent: query_total
    examples:
      - "{请帮我查询|想了解一下|}{[石家庄](org)[去年](time)|[上个季度](time)[咱县](org)|[沧州](org)|}工单[回访率](indicator@rate)是多少{？|}"
      - "{[邯郸](org)[上个月](time)|[上月](time)[邢台](org)|[全省](org) [高考期间](time) |[近半年](time) [我们所](org) |[雄安新区](org)}[满意率](indicator)"
      - "{帮我瞅瞅|给我看看|看一下|}[涿州](org)[近7天](time)[建议](ticket_type)工单数量{咋样啊|怎么样|有多少|多少了}"
      - "{请统计|看看|}[雄安](org)[今年](time@year)[每月](period@month){的|}[意见](ticket_type)工单数量{[情况](detail@state)|}"
      - "[我们单位](org){[这个月](time)|}[举报](ticket_type)工单{有多少|有几|一共多少|总共几}件{？|}"
