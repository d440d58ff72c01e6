wordings:
  - domain: 线损
    intent: query_rank
    examples:
      - "{我想问下|给我查查|}{[年初到现在](time)|}[10kV](voltage@medium)[线路](device_type@line)[线损率](indicator@rate)[最高](order@extreme)的[十](top_n)个[供电所](org_level){是哪些|有哪些|都有谁|}"
      - "[张家口](org@city)[上个月](time){的|}[馈线](device_type)[综合线损率](indicator@rate){排第几|排名第几|在[全省](org@province)排第几|排多少名|排名是多少}"
      - "{[番禺供电局](org@county)|}[今年](time)[10kV](voltage@medium)[线路](device_type@line)[线损率](indicator@rate)排名[倒数](order@position)[3](top_n){的[供电所](org_level@station)|名|位的[乡镇供电所](org_level@station)|}"
      - "[秦皇岛](org@city)各[县公司](org_level@county)[上周](time)[10千伏](voltage@medium)[线路](device_type@line)[线损率](indicator@rate){排名|排行|排名[情况](detail@state)|排行榜}"
  - domain: 线损
    intent: query_diff
    examples:
      - "{[全省](org)[一季度](time)|[上周](time)[张家口公司](org)|[本所](org)|}[损失电量](indicator@amount)[环比](compare){增幅|增速|变化|增长率|涨跌|降幅|}"
      - "[4月份](time)[石家庄](org@city)和[邯郸](org@city)的[高损](loss_type)[线路](device_type)数量{差多少|相差多少|差距有多大|对比|哪个高}"
      - "{[衡水](org)|}[上季度](time@quarter)[10kV](voltage)[线损率](indicator@rate){和|跟|与}[去年同期](time@base)相比{怎么样|有什么变化|是涨了还是降了|多了还是少了|变化大吗}"
  - domain: 线损
    intent: query_ratio
    examples:
      - "[全省](org){[这个月](time)|}[负损](loss_type)[台区](device_type@area){占比|比重|比例|所占份额|占比[情况](detail@state)}"
      - "[衡水](org@city){的|}[高损](loss_type)[台区](device_type@area)[损失电量](indicator@amount)占[全省](org@province)的{比例|比重|多少|百分之多少|几成}"
  - domain: 线损
    intent: query_list
    examples:
      - "{[全省](org)[上个月](time)|[上月](time)[唐山](org)|[本月](time)|}[负损](loss_type)[线路](device_type@line){有哪些|是哪些|都是哪几条|都有啥}{？|}"
      - "把[衡水](org){[这个月](time)|}的[高损](loss_type)[台区](device_type){列出来|列一下|找出来|给我导出来|筛出来}"
      - "[东关供电所](org) {[本月](time)|} [10kV](voltage@medium)[负损](loss_type)[线路](device_type@line) [清单](detail@list)"
  - domain: 线损
    intent: query_total
    examples:
      - "{请统计|请提供|请查询|统计|查询|请汇总}{[沧州](org)[本季度](time)|[今年](time)[保定](org)|[全省](org)}{的|}[线路](device_type)[线损率](indicator@rate)"
      - "{[全省](org)[2023年一季度](time)|[去年](time)[邯郸](org)|[3月份](time)|}{的|}[线损率](indicator)[情况](detail@state){怎么样|如何|咋样|}"
      - "{[2023年](time)|}[栾城](org@county)各[供电所](org_level@station){的|}[10kV](voltage@medium)[线路](device_type@line)[综合线损率](indicator@rate){分别是多少|是多少|[情况](detail@state)|}"
      - "{[邢台供电公司](org)[这个月](time)|[上个月](time)[全省](org)|[全公司](org)|}{有|一共有|共有|总共有}{多少|几}个[高损](loss_type)[台区](device_type)"
      - "[开发区供电所](org@station)和[位伯供电所](org@station)[2022年](time)的[高损](loss_type)[台区](device_type)数量{分别是多少|各是多少|各有多少}"
