wordings:
  - domain: 电费
    intent: query_rank
    examples:
      - "{嗯，|帮忙看一下|}{[本月](time)|}[支付宝](pay_channel)[缴费金额](indicator@paid)[最高](order@extreme)的[3](top_n)个[地市](org_level){是哪些|有哪些|都有谁|}"
      - "[深泽](org@county)[上月](time){的|}[电费回收率](indicator@rate){排第几|排名第几|在[全省](org@province)排第几|排多少名|排名是多少}"
      - "{[衡水](org@city)|}[二季度](time)[大工业](usage_type)[应收电费](indicator@revenue)排名[后](order@position)[十](top_n){的[单位](org_level@unit)|名|位的[公司](org_level@unit)|}"
      - "[井陉县供电公司](org@county)各[供电所](org_level@station)[这个月](time)[欠费金额](indicator@arrears){排名|排行|排名[情况](detail@state)|排行榜}"
  - domain: 电费
    intent: query_diff
    examples:
      - "{[全省](org)[上个月](time)|[今年](time)[衡水](org)|[去年](time)|}[营业厅](pay_channel)[缴费金额](indicator@paid)[同比](compare){增幅|增速|变化|增长率|涨跌|降幅|}"
      - "[2023年08月](time)[曲阳县](org@county)和[景县](org@county)的[陈欠电费](indicator@arrears){差多少|相差多少|差距有多大|对比|哪个高}"
      - "[全省](org)[2022年全年](time@year)[居民](usage_type)[到户电价](indicator@price){和|跟|与}[去年同期](time@base){相比|比}{怎么样|有什么变化|是涨了还是降了|多了还是少了|变化大吗}"
  - domain: 电费
    intent: query_ratio
    examples:
      - "[行唐县](org){[上个月](time)|}[尖峰](tariff_period)[售电收入](indicator@revenue){占比|比重|比例|所占份额|占比[情况](detail@state)}"
      - "[邢台](org@city){的|}[钢铁行业](industry)[售电收入](indicator@revenue)占[全省](org@province)的{比例|比重|多少|百分之多少|几成}"
  - domain: 电费
    intent: query_list
    examples:
      - "{[全市](org)[上个月](time)|[五月](time)[全公司](org)|[全省](org)}用[支付宝](pay_channel)交电费的用户{有哪些|是哪些|都是哪几户|都有啥}{？|}"
      - "把[全省](org){[上月](time)|}的[欠费金额](indicator@arrears)[5万元](threshold)[以上](operator@suffix)的[高耗能行业](industry)用户{列出来|列一下|找出来|给我导出来|筛出来}"
      - "[全省](org) {[今年](time)|} 欠费用户 [列表](detail@list)"
  - domain: 电费
    intent: query_total
    examples:
      - "{请统计|请提供|请查询|统计|查询|请汇总}{[保定](org)[五月](time)|[上月](time)[元氏县](org)|[邢台公司](org)}的[售电收入](indicator@revenue){。|}"
      - "{[承德](org)[去年](time)|[今年](time)[石家庄](org)|[邯郸](org)|}{的|}[大工业](usage_type)[售电均价](indicator@price)[情况](detail@state){怎么样|如何|咋样|}"
      - "{[今年](time)|}[魏县供电公司](org@county)各[供电所](org_level@station){的|}[高压用户](customer_type)[欠费金额](indicator@arrears){分别是多少|是多少|[情况](detail@state)|}"
      - "{[全省](org)[去年](time)|[上月](time)[本单位](org)|[国网石家庄公司](org)|}{有|一共有|共有|总共有}{多少|几}户欠费用户"
      - "[鹿泉](org@county)和[新乐](org@county)[春节期间](time)的[居民](usage_type)[售电均价](indicator@price){分别是多少|各是多少|各有多少}"
